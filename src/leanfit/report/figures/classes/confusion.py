"""This figure shows which classes are mistaken for which."""

from __future__ import annotations

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.metrics.metric import row_weights
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import row_labels
from leanfit.report.charts.data import joined
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt, source, tooltips
from leanfit.report.charts.theme import BLUE, INK
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.state import OF_CHOSEN_MODEL
from leanfit.report.text.formats import percent, sentences

_HEADING_ROOM = 30  # All the columns' headings together have room for this many characters.
_MOST_WITH_TEXT = 10  # With more classes than this, the cells are too small for numbers.


def figure(scored: ScoredModels) -> Figure:
    outcome, classes = scored.outcome, tuple(scored.outcome.classes_in_words)
    matrices = {name: matrix(own.values, outcome) for name, own in scored.models.items()}
    headings = sides = np.array(classes, object)
    if numbered := max(map(len, classes)) * len(classes) > _HEADING_ROOM:
        headings = np.array([str(place + 1) for place in range(len(classes))], object)
        sides = headings + ". " + sides
    row, column = np.indices((len(classes), len(classes))).reshape(2, -1)
    cells = {"rank": row, "observed": sides[row], "column": column, "predicted": headings[column]}
    table = joined(
        [
            {"model": name, **cells, "rows": own.ravel(), "share": _row_shares(own).ravel()}
            for name, own in matrices.items()
        ]
    )
    weighted = outcome.score_weights is not None
    with_text = len(classes) <= _MOST_WITH_TEXT
    text = "format(datum.share, '.0%')" if weighted else "format(datum.rows, ',.0f')"
    counts = "Numbers are rows: rounded means over the repeats." if scored.repeats > 1 else ""
    return Figure(
        name="confusion",
        title="Confusion matrix",
        reading=scored.live(lambda name: _reading(matrices[name], classes)),
        key=sentences(
            "Each case is given its likeliest class. The darker a cell, the larger its "
            "share of the observed class; right answers lie on the diagonal.",
            "Columns are numbered as the classes are." if numbered else "",
            counts if with_text and not weighted else "",
        ),
        panels=[panel(_chart(), "confusion", rows=sides, text=text if with_text else "''")],
        tables={"confusion": table},
        in_answer=True,
    )


def matrix(probabilities: Floats, outcome: Outcome) -> Floats:
    """Count rows in a mean repeat by (observed, predicted) class, with weights of mean 1."""
    count, weights = len(outcome.classes), row_weights(outcome)
    cells = outcome.values[:, 0].astype(int) * count + probabilities.argmax(axis=2)
    found = [np.bincount(own, weights / weights.mean(), count**2) for own in cells]
    return np.mean(found, axis=0).reshape(count, count)


def _row_shares(matrix: Floats) -> Floats:
    return matrix / matrix.sum(axis=1, keepdims=True).clip(1e-300)


def _reading(matrix: Floats, classes: tuple[str, ...]) -> str:
    shares = _row_shares(matrix)
    balanced = shares.diagonal()[matrix.any(axis=1)].mean()
    text = (
        f"The likeliest class is right in {percent(matrix.trace() / matrix.sum())} of rows "
        f"({percent(balanced)} if every class counts alike: the balanced accuracy)"
    )
    np.fill_diagonal(shares, 0)
    if not shares.any():
        return f"{text}."
    own, other = np.unravel_index(shares.argmax(), shares.shape)
    worst = f"{percent(shares.max())} of “{classes[own]}” for “{classes[other]}”"
    return f"{text}; the worst confusion takes {worst}."


@cached_chart
def _chart() -> Layers:
    order = alt.EncodingSortField("column", op="min")
    across = alt.Axis(labelAngle=0, orient="top", labelOverlap=True, labelColor=INK, ticks=False)
    rows = source(where=OF_CHOSEN_MODEL).encode(
        alt.X("predicted:N", title="Predicted", sort=order, axis=across),
        row_labels("observed", title="Observed"),
    )
    shade = alt.Color(
        "share:Q", scale=alt.Scale(domain=[0, 1], range=["#f4f7f9", BLUE]), legend=None
    )
    ink = alt.condition("datum.share > 0.55", alt.value("white"), alt.value(INK))
    tooltip = tooltips("rows", "share", names=("observed", "predicted"))
    return alt.layer(
        rows.mark_rect(stroke="white").encode(shade, tooltip=tooltip),
        rows.transform_calculate(text="$text").mark_text().encode(text="text:N", color=ink),
    ).properties(height=alt.Step(28))
