"""This figure shows how each penalty shrinks the coefficients, and which it sets to zero."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from leanfit.arrays import Bools
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import (
    axis_limits,
    fixed_scale,
    hyperparameter_axis,
    hyperparameter_placeholders,
    row_labels,
)
from leanfit.report.charts.data import joined, literal
from leanfit.report.charts.figure import Figure, Panel, fill_chart
from leanfit.report.charts.marks import Layers, alt, bar_values, source, tooltips
from leanfit.report.charts.theme import INK, PALE, SERIES
from leanfit.report.state import LiveText
from leanfit.report.text.formats import count, equals, listing, sentences
from leanfit.report.text.protocols import protocol_words
from leanfit.study.illustrations.illustrate import Illustrations
from leanfit.study.illustrations.penalty_paths import STEPS, TRAILING, PenaltyPath, PenaltyPaths
from leanfit.study.result import Result

_LEADING_BARS = 10
_COLOURED = 6
_PENALTIES = {1.0: "L1", 0.0: "L2"}  # The key is the l1 ratio.


def figure(result: Result, illustrations: Illustrations) -> Figure | None:
    found = illustrations.paths
    if found is None:
        return None
    names, ranks = np.array(found.names, object), np.arange(len(found.names))
    # The last terms to enter have bars too, so that some zeros show for as long as there are any.
    has_bar = (ranks < _LEADING_BARS) | (ranks >= len(ranks) - TRAILING)
    largest = [np.abs(path.coefficients).max(axis=0).argmax() for path in found.paths]
    has_bar[largest] = True  # However late it enters, a reader asks which one it is.
    step, rank = np.indices((STEPS, len(names))).reshape(2, -1)
    lines = {"step": step, "rank": rank, "term": names[rank], "bar": has_bar[rank]}
    table = joined(
        [
            {"method": path.method.name, "hyperparameter": path.hyperparameters[step], **lines}
            | {"coefficient": path.coefficients.ravel(), "largest": rank == own}
            for path, own in zip(found.paths, largest, strict=True)
        ]
    )
    return Figure(
        name="paths",
        title="Coefficients as the penalty weakens",
        reading=LiveText(("penalty",), [_reading(found, at) for at in range(STEPS)]),
        key=sentences(_key(result, found, int(has_bar.sum())), illustrations.note),
        panels=[_panel(path, names, has_bar) for path in found.paths],
        tables={"paths": table},
        control="penalty",
        start=STEPS // 3,
    )


def _panel(path: PenaltyPath, names: Any, has_bar: Bools) -> Panel:
    label, method = path.method.label, literal(path.method.name)
    penalty = _PENALTIES.get(path.method.l1_ratio or 0.0, "L1 and L2")
    placeholders: dict[str, Any] = {
        "title": f"{label.capitalize()} ({penalty})",
        "domain": axis_limits(path.coefficients, 0),
    }
    placeholders |= hyperparameter_placeholders(
        path.hyperparameter, pd.Series(path.hyperparameters)
    )
    lines = fill_chart(_lines(), "paths", method=method, **placeholders)
    # On one scale for all steps, the bars would vanish under a strong penalty.
    domains = [
        [float(f"{end:.3g}") for end in axis_limits(own, 0)]
        for own in path.coefficients[:, has_bar]
    ]
    bars = fill_chart(_bars(), "paths", rows=names[has_bar], method=method, domains=domains)
    largest = names[np.abs(path.coefficients).max(axis=0).argmax()]
    return Panel((lines, bars), f"The thick line is {largest}, which grows the largest.")


def _reading(found: PenaltyPaths, step: int) -> str:
    def keeps(kept: int) -> str:
        if kept == found.terms:
            return "all" if kept > 1 else "it"
        return f"{kept:,}" if kept else "none"

    parts = [
        f"the {path.method.label} ({equals(path.hyperparameter, path.hyperparameters[step])}) "
        f"keeps {keeps(path.kept[step])}"
        for path in found.paths
    ]
    return f"Of {count(found.terms, 'term')}, {listing(parts)}."


def _key(result: Result, found: PenaltyPaths, bars: int) -> str:
    dataset, scaled = result.dataset, protocol_words(result).scaling
    key = [
        f"Coefficients are of straight lines, {scaled}. The bars show them at the vertical line, "
        "on a scale that follows the penalty, and a ring is exactly zero."
    ]
    if found.terms > bars:
        key.append(
            f"The bars are the first {_LEADING_BARS} terms to enter, the largest, and some of "
            "the last."
        )
    if found.terms > len(found.names):
        key.append(f"The lines are {len(found.names)} of the terms.")
    if len(dataset.outcome.names) > 1:
        key.append(f"The target is {dataset.labels.name(dataset.outcome.names[0])}.")
    if found.outputs_differ:
        key.append(f"The class is {dataset.outcome.classes_in_words[0]}.")
    if result.sizing.is_priced or dataset.keep is not None:
        key.append("Every term bears the same penalty here, whatever it costs and if it is kept.")
    return sentences(*key)


def _term_colour() -> alt.Color:
    """Give each of the strongest terms a colour, which is the same in lines and bars."""
    steps, colours = list(range(1, _COLOURED + 1)), [*SERIES[:_COLOURED], PALE]
    return alt.Color(
        "rank:Q", scale=alt.Scale(type="threshold", domain=steps, range=colours), legend=None
    )


@cached_chart
def _lines() -> Layers:
    rows = source(where="datum.method == $method").encode(hyperparameter_axis())
    y = alt.Y("coefficient:Q", title="Coefficient", scale=alt.Scale(domain=alt.ExprRef("$domain")))
    lines = rows.mark_line(strokeWidth=1.5, clip=True).encode(
        y, _term_colour(), detail="rank:O", tooltip=tooltips(names=("term",))
    )
    cursor = rows.transform_filter("datum.step == penalty && datum.rank == 0").mark_rule(color=INK)
    largest = lines.transform_filter("datum.largest").encode(strokeWidth=alt.value(3))
    layers = alt.layer(lines, lines.transform_filter(f"datum.rank < {_COLOURED}"), largest, cursor)
    return layers.properties(title="$title", height=190)


@cached_chart
def _bars() -> Layers:
    terms = source(where="datum.method == $method && datum.step == penalty && datum.bar")
    terms = terms.encode(row_labels("term"))
    rows = terms.encode(
        alt.X(
            "coefficient:Q",
            title="Coefficient",
            scale=fixed_scale("($domains)[penalty]"),
            axis=alt.Axis(tickCount=2, format="~g"),
        ),
        tooltip=tooltips("coefficient", names=("term",)),
    )
    zero, other = (rows.transform_filter(f"datum.coefficient {is_} 0") for is_ in ("==", "!="))
    return alt.layer(
        rows.mark_bar(height=13).encode(_term_colour()),
        # A tick keeps even the shortest bar visible.
        other.mark_tick(size=13, thickness=2, opacity=1).encode(_term_colour()),
        zero.mark_point(color=INK, size=26, strokeWidth=1, opacity=1),
        bar_values(terms, "coefficient", ".2~g"),
    ).properties(height=alt.Step(17))
