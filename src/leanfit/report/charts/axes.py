"""Make a chart's axes, and choose their limits and ticks."""

from __future__ import annotations

import math
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from leanfit.metrics.metric import Metric
from leanfit.report.charts.marks import alt

Channel = TypeVar("Channel", "alt.X", "alt.Y")


def axis_limits(*values: Any, margin: float = 0.04) -> list[float]:
    """Give the limits of an axis that holds all of `values`."""
    joined = np.concatenate([np.ravel(value) for value in values]).astype(float)
    known = joined[np.isfinite(joined)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    room = margin * ((high - low) or abs(high) or 1)
    return [float(low - room), float(high + room)]


def log_ticks(values: Any, most: int = 5) -> list[float]:
    """Give round numbers along a log axis, as close together as `most` labels allow."""
    low, high = float(np.min(values)), float(np.max(values))
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    ticks: list[float] = []
    for steps in ((1, 2, 3, 5), (1, 2, 5), (1, 3), (1,)):
        every = (float(f"{step}e{power}") for power in powers for step in steps)
        ticks = [tick for tick in every if low <= tick <= high]
        if len(ticks) <= most:
            break
    stride = math.ceil(len(ticks) / most)
    first = ticks.index(1) % stride if 1 in ticks else 0  # The axis of a ratio needs its 1.
    return ticks[first::stride] if ticks else [float(f"{low:.2g}")]


def metric_title(metric: Metric) -> str:
    return metric.label if metric.sign > 0 else f"{metric.label} (lower is better)"


def fixed_scale(domain: str = "$domain") -> alt.Scale:
    """Make a scale whose limits come from a placeholder, and not from the rows drawn."""
    return alt.Scale(domain=alt.ExprRef(domain), nice=False, zero=False)


def percent_axis(
    channel: type[Channel], name: str, title: str | None, domain: str = "[0, 1]"
) -> Channel:
    return channel(f"{name}:Q", title=title, scale=fixed_scale(domain), axis=alt.Axis(format="~%"))


def row_labels(field: str, title: str | None = None, **axis: Any) -> alt.Y:
    """List labels down the side, in the order of the column `rank`."""
    order = alt.EncodingSortField("rank", op="min")
    return alt.Y(f"{field}:N", title=title, sort=order, axis=alt.Axis(**axis))


def axis_with_ticks(title: str, **more: Any) -> alt.Axis:
    """Make an axis that shows every one of `$ticks`, which Vega would otherwise thin out."""
    values = alt.ExprRef("$ticks")
    return alt.Axis(title=title, grid=False, format=",.7~g", values=values, tickCount=99, **more)


def hyperparameter_axis() -> alt.X:
    """Make the axis of a method's hyperparameter, with the simplest model on the left."""
    scale = alt.Scale(
        type="log",
        domain=alt.ExprRef("$hyperparameters"),
        nice=False,
        reverse=alt.ExprRef("$reverse"),
    )
    return alt.X(
        "hyperparameter:Q", scale=scale, axis=axis_with_ticks("$hyperparameter", labelFlush=20)
    )


def hyperparameter_placeholders(name: str, values: pd.Series, most: int = 5) -> dict[str, Any]:
    """Fill the placeholders of `hyperparameter_axis`. The values start at the simplest model."""
    falls = bool(values.iloc[0] > values.iloc[-1])
    ends = [float(values.min()), float(values.max())]
    return {
        "hyperparameter": name,
        "hyperparameters": ends,
        "reverse": falls,
        "ticks": log_ticks(values, most),
    }
