"""Shorten and format the table of participants for the page."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from leanfit.report.participants import Participants
from leanfit.report.text.formats import UNDEFINED, percent, score

_MOST_DESCRIBED_VARIABLES = 60
_MOST_DESCRIBED_LEVELS = 8


@dataclass(frozen=True)
class TableLine:
    label: str
    # Each group has a mean and its SD, or a count and its share.
    cells: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class DescribedVariable:
    line: TableLine  # For a categorical variable, this line has no cells.
    blanks: int
    levels: tuple[TableLine, ...]  # A number's special values count as its levels.


def described(participants: Participants, first: tuple[str, ...]) -> list[DescribedVariable]:
    """Describe the variables `first`, and then as many of the others as a page allows."""
    lines = participants.lines
    names = list(dict.fromkeys([*first, *lines["variable"].tolist()]))[:_MOST_DESCRIBED_VARIABLES]
    parts: dict[str, list[Any]] = {name: [] for name in names}
    for line in lines[lines["variable"].isin(names)].to_dict("records"):
        parts[line["variable"]].append(line)
    return [_describe(name, part, participants) for name, part in parts.items() if part]


def _describe(name: str, lines: list[Any], participants: Participants) -> DescribedVariable:
    labels, groups = participants.labels, len(participants.rows)
    blanks, head = int(lines[0]["blanks"]), TableLine(labels.with_unit(name), ())
    if math.isnan(lines[0].get("count_0", math.nan)):
        head, lines = TableLine(head.label, tuple(_moments(lines[0], groups))), lines[1:]
    shown = [(line["level"], [line]) for line in lines]
    if len(lines) > _MOST_DESCRIBED_LEVELS:
        lines = sorted(lines, key=lambda line: -line["count_0"])
        shown = [(line["level"], [line]) for line in lines[: _MOST_DESCRIBED_LEVELS - 1]]
        shown.append(("(all other levels)", lines[_MOST_DESCRIBED_LEVELS - 1 :]))
    levels = (
        TableLine(labels.value(name, level), tuple(_counts(own, groups))) for level, own in shown
    )
    return DescribedVariable(head, blanks, tuple(levels))


def _counts(lines: list[Any], groups: int) -> Iterator[tuple[str, str]]:
    for index in range(groups):
        rows, share = (sum(line[f"{of}_{index}"] for line in lines) for of in ("count", "share"))
        yield f"{rows:,.0f}", percent(min(share, 1))


def _moments(line: Any, groups: int) -> Iterator[tuple[str, str]]:
    for index in range(groups):
        mean, sd = line[f"mean_{index}"], line[f"sd_{index}"]
        scale = line["sd_0"]
        yield (
            (UNDEFINED, "") if math.isnan(mean) else (score(mean, scale), f"SD {score(sd, scale)}")
        )
