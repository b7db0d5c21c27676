"""A figure is put together from charts, the tables that they draw, and its sentences."""

import json
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from string import Template
from typing import Any

import pandas as pd

from leanfit.report.charts.data import for_vega
from leanfit.report.charts.theme import LABEL_LINE, LINE_HEIGHT
from leanfit.report.state import LiveText

Spec = dict[str, Any]

_TITLE_WIDTH, _LEGEND_WIDTH = 38, 32  # A line has room for this many characters.


@dataclass(frozen=True)
class Panel:
    charts: tuple[Spec, ...]  # These stand one above the other.
    note: str | LiveText = ""
    models: tuple[str, ...] | None = None  # If any are given, only these models have the panel.
    title: str = ""  # It stands outside the charts, so that the page can wrap it.


@dataclass(frozen=True, kw_only=True)
class Figure:
    name: str  # The picture files take this name.
    title: str
    # The reading is a sentence that says what the numbers show. It is also the text alternative.
    reading: str | LiveText
    key: str  # The key stands below the charts, and says what their marks mean.
    panels: Sequence[Panel]
    tables: Mapping[str, pd.DataFrame]  # A chart and a CSV file know a table by this name.
    # Where it draws only a part of a table, the file gets the whole.
    whole_tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    half_width: bool = False
    in_answer: bool = False  # If so, the page also opens with its reading.
    control: str = ""  # A slider above it moves this field of the state.
    start: int = 0  # That slider starts here.
    texts: Mapping[str, LiveText] = field(default_factory=dict)  # Its control shows these.
    # If any are given, only these models have something to draw.
    models: tuple[str, ...] | None = None
    follows: str = "model"  # The names in `models` are values of this field of the state.
    prefix: str = ""  # This starts its id and its files' names, where a page has two of a kind.

    @property
    def id(self) -> str:
        return self.prefix + self.name


def fill_chart(
    chart: str,
    table: str,
    rows: Iterable[str] = (),
    series: Iterable[str] = (),
    **placeholders: Any,
) -> Spec:
    """Fill each `$name` in a chart's JSON. Text is only ever put inside a string, and stays one.

    `rows` are the labels down the chart's side, which get the room to wrap. `series` are those of
    its legend, which get as many columns as a phone has room for.
    """
    longest = max(map(len, series), default=0)
    placeholders |= {"table": table, "columns": max(1, _LEGEND_WIDTH // (longest + 4))}
    escaped = {name: _inside_a_string(value) for name, value in placeholders.items()}
    spec = json.loads(Template(chart).substitute(escaped), object_hook=with_wrapped_title)
    if lines := [len(re.findall(LABEL_LINE, label)) for label in set(rows)]:
        spec["height"]["step"] += LINE_HEIGHT * (max(lines) - 1)
    return spec


def _inside_a_string(value: Any) -> str:
    """Escape a value for a JSON string. Anything but text goes in as a Vega expression."""
    text = for_vega(value) if isinstance(value, str) else json.dumps(value)
    return json.dumps(text)[1:-1]


def with_wrapped_title(part: Spec) -> Spec:
    if isinstance(title := part.get("title"), str) and len(title) > _TITLE_WIDTH:
        part["title"] = textwrap.wrap(title, _TITLE_WIDTH)
    return part


def panel(chart: str, table: str, **placeholders: Any) -> Panel:
    """Make a panel of one chart. The arguments are those of `fill_chart`."""
    return Panel((fill_chart(chart, table, **placeholders),))
