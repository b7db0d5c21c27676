"""These functions choose the limits of axes, and round numbers along them."""

from typing import Any

import numpy as np
import pandas as pd

from leanfit.metrics.metric import Metric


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
    stride = -(-len(ticks) // most)
    first = ticks.index(1) % stride if 1 in ticks else 0  # The axis of a ratio needs its 1.
    return ticks[first::stride] if ticks else [float(f"{low:.2g}")]


def metric_title(metric: Metric) -> str:
    return metric.label if metric.sign > 0 else f"{metric.label} (lower is better)"


def hyperparameter_blanks(name: str, values: pd.Series, most: int = 5) -> dict[str, Any]:
    """Fill the blanks of `marks.hyperparameter_axis`. The values start from the simplest model."""
    falls = bool(values.iloc[0] > values.iloc[-1])
    ends = [float(values.min()), float(values.max())]
    return {
        "hyperparameter": name,
        "hyperparameters": ends,
        "reverse": falls,
        "ticks": log_ticks(values, most),
    }
