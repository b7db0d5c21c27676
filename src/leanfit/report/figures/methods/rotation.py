"""This figure shows the most correlated pair, as measured and as principal components."""

from __future__ import annotations

import numpy as np
import pandas as pd

from leanfit.arrays import Floats
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import fixed_scale
from leanfit.report.charts.data import stacked
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt, source, tooltips
from leanfit.report.charts.theme import BLUE, INK, RED, SKY
from leanfit.report.text.formats import number, percent, sentences
from leanfit.study.illustrations.illustrate import Illustrations

_VIEW_SDS = 3.5  # Both views reach this many standard deviations from the centre.


def figure(illustrations: Illustrations) -> Figure | None:
    pair = illustrations.pair
    if pair is None:
        return None
    # Two standardised variables always have the diagonals as their principal axes.
    sign, strength = np.copysign(1, pair.correlation), abs(pair.correlation)
    rotation = np.array([[1, -sign], [sign, 1]]) / np.sqrt(2)
    # Each axis is drawn to two standard deviations.
    ends = 2 * np.sqrt([1 + strength, 1 - strength])
    cells, axes = {}, {}
    for view, turn in {"variables": np.eye(2), "components": rotation}.items():
        cells[view] = density(*(pair.values @ turn).T)
        x, y = turn.T @ rotation * ends
        axes[view] = pd.DataFrame({"axis": [1, 2], "x": x, "y": y, "x2": -x, "y2": -y})
    if min(map(len, cells.values())) < 3:
        return None
    first, second = pair.names
    shared = {"axes": "pair-axes", "domain": [-_VIEW_SDS, _VIEW_SDS]}
    views = {
        "variables": {"title": "As measured, standardised", "x": first, "y": second},
        "components": {"title": "As component scores", "x": "Component 1", "y": "Component 2"},
    }
    among = f"The pair is from the {pair.searched or 0:,} variables closest to the outcome."
    return Figure(
        name="pair",
        title="The most correlated pair, rotated",
        reading=f"{first} and {second} correlate at {number(pair.correlation, 2)}, so a single "
        f"component holds {percent((1 + strength) / 2)} of their variance.",
        key=sentences(
            f"Darker cells hold more rows; cells of fewer than {FEWEST_NAMED_ROWS} are left out.",
            among if pair.searched else "",
            "The red lines are the principal axes.",
            illustrations.note,
        ),
        panels=[
            panel(_chart(), "pair", view=view, **shared, **placeholders)
            for view, placeholders in views.items()
        ],
        tables={"pair": stacked(cells, "view"), "pair-axes": stacked(axes, "view")},
    )


def density(x: Floats, y: Floats) -> pd.DataFrame:
    """Count the rows on a square grid, and leave out the cells that hold too few."""
    edges = np.linspace(-_VIEW_SDS, _VIEW_SDS, int(np.clip(np.sqrt(len(x)) * 0.75, 5, 31)) + 1)
    counts = np.histogram2d(x, y, (edges, edges))[0]
    i, j = np.nonzero(counts >= FEWEST_NAMED_ROWS)
    corners = {"x": edges[i], "x2": edges[i + 1], "y": edges[j], "y2": edges[j + 1]}
    return pd.DataFrame({**corners, "rows": counts[i, j]})


@cached_chart
def _chart() -> Layers:
    x = alt.X("x:Q", title="$x", scale=fixed_scale())
    y = alt.Y("y:Q", title="$y", scale=fixed_scale())
    where = "datum.view == '$view'"
    shade = alt.Color("rows:Q", scale=alt.Scale(range=["#d5e9f6", SKY, BLUE]), legend=None)
    axes = source("$axes", where).encode(x, y)
    return alt.layer(
        source(where=where)
        .mark_rect()
        .encode(x, y, shade, x2="x2:Q", y2="y2:Q", tooltip=tooltips("rows")),
        axes.mark_rule(color=RED, strokeWidth=2).encode(x2="x2:Q", y2="y2:Q"),
        axes.mark_text(color=INK, dy=-9, fontWeight="bold").encode(text="axis:N"),
    ).properties(title="$title", width=260, height=260)
