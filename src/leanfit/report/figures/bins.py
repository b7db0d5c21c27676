"""Rows are drawn in bins that are too large to give one of them away.

Values are (repeats, rows). Weights enter every mean and share, but a bin's size counts its rows.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from leanfit.arrays import Floats, Ints
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import fixed_scale
from leanfit.report.charts.marks import SQUARE, Layers, alt, diagonal, source, tooltips
from leanfit.report.charts.theme import BLUE
from leanfit.report.state import OF_CHOSEN_MODEL
from leanfit.study.decisions import wilson
from leanfit.study.scoring.coarse import large_enough

_ROWS_PER_BIN = 12  # A small table gets fewer bins, to keep this many in each. It is a judgement.


@dataclass(frozen=True)
class QuantileBins:
    """Rows are binned by the quantiles of their predictions. Each array has a value per bin."""

    rows: Floats  # These are counted in one repeat.
    weight: Floats  # This too is of one repeat.
    effective_rows: Floats  # By Kish's formula, so many equal rows would give as exact a mean.
    predicted: Floats
    observed: Floats
    sd: Floats  # This is the standard deviation of the outcome.
    edges: Floats  # Each bin but the first starts at one of these predictions.

    @classmethod
    def of(cls, predictions: Floats, observed: Floats, weights: Floats | None, most: int) -> Self:
        """Make at most `most` bins, and merge any that would hold too few rows."""
        if weights is None:
            weights = np.ones(len(observed))
        elif not (used := weights > 0).all():
            predictions, observed, weights = predictions[:, used], observed[used], weights[used]
        repeats, size = predictions.shape
        if size < FEWEST_NAMED_ROWS:
            return cls(*np.empty((7, 0)))
        count = int(np.clip(size // _ROWS_PER_BIN, 1, most))
        edges, bin_of = _cut_at_quantiles(predictions, count)

        # This counts, as (bins, rows), how many repeats put each row in each bin.
        pairs = (bin_of * size + np.arange(size)).ravel()
        membership = np.bincount(pairs, minlength=count * size).reshape(count, size)
        # Centring keeps the digits of a variance where the outcome is far from zero.
        centre = observed.mean()
        offset = observed - centre
        by_row = np.array(
            [np.ones(size), weights, weights**2, weights * offset, weights * offset**2]
        )
        predicted = np.bincount(bin_of.ravel(), (weights * predictions).ravel(), count)
        sums = np.vstack([by_row @ membership.T, predicted]) / repeats

        starts = large_enough(sums[0])
        merged = np.add.reduceat(sums, starts, axis=1)
        rows, weight, squared_weight, offsets, squared_offsets, predicted = merged
        return cls(
            rows=rows,
            weight=weight,
            effective_rows=weight**2 / squared_weight,
            predicted=predicted / weight,
            observed=centre + offsets / weight,
            sd=np.sqrt((squared_offsets / weight - (offsets / weight) ** 2).clip(0)),
            edges=edges[starts[1:] - 1],
        )

    def table(self, low: Floats, high: Floats) -> pd.DataFrame:
        columns = {"predicted": self.predicted, "observed": self.observed, "low": low, "high": high}
        return pd.DataFrame({**columns, "rows": self.rows})


def _cut_at_quantiles(predictions: Floats, count: int) -> tuple[Floats, Ints]:
    """Give the inner edges of `count` bins, or of fewer if they tie, and each prediction's bin."""
    ordered = np.sort(predictions, axis=None)
    edges = np.unique(ordered[np.arange(1, count) * len(ordered) // count])
    bin_of = np.zeros(predictions.shape, np.uint8)
    for edge in edges:  # For so few edges, this is much quicker than a binary search.
        bin_of += predictions >= edge
    return edges, bin_of.astype(np.intp)


def event_rates(
    risks: Floats, events: Floats, weights: Floats | None, most: int = 10
) -> pd.DataFrame:
    """Give the event rate in bins of predicted risk, with its 95% interval."""
    bins = QuantileBins.of(risks, events, weights, most)
    return bins.table(*wilson(bins.observed, bins.effective_rows))


def histogram(values: Floats, edges: Floats, weights: Floats | None) -> dict[str, Floats]:
    """Make bars that widen where rows are few. The outermost also hold all rows beyond them."""
    index, count = edges[1:-1].searchsorted(values.ravel(), "right"), len(edges) - 1
    rows = np.bincount(index, minlength=count) / len(values)
    weight = rows if weights is None else np.bincount(index, np.tile(weights, len(values)), count)
    filled = np.flatnonzero(rows)
    starts = large_enough(rows[filled])
    first, beyond = filled[starts], filled[[*(starts[1:] - 1), -1]] + 1
    share = np.add.reduceat(weight[filled], starts) / weight.sum()
    height = share / (beyond - first)  # So a bar's area stays in proportion to its rows.
    return {
        "start": edges[first],
        "end": edges[beyond],
        "share": share,
        "height": height,
    }


@cached_chart
def binned_chart(shares: bool) -> Layers:
    """Draw observed against predicted means, with their intervals, about the diagonal."""
    axis = alt.Axis(format="~%") if shares else alt.Axis()
    rows = source(where=f"{OF_CHOSEN_MODEL} && $where").encode(
        alt.X("predicted:Q", title="Predicted $name", scale=fixed_scale(), axis=axis)
    )
    y = alt.Y("observed:Q", title="Observed $name", scale=fixed_scale(), axis=axis)
    bars = rows.mark_rule(color=BLUE, opacity=0.45, strokeWidth=2, clip=True)
    return alt.layer(
        diagonal(),
        rows.mark_line(color=BLUE, strokeWidth=1.2).encode(y, detail="site:N"),
        bars.encode(y="low:Q", y2="high:Q"),
        rows.mark_circle(color=BLUE, size=50, opacity=1).encode(
            y, tooltip=tooltips("predicted", "observed", "rows")
        ),
    ).properties(**SQUARE)
