"""Round steps and merged bins, which are too coarse to give a row away.

A model file, a summary and a report may be shared, so what they hold goes through these.
"""

import math
from collections.abc import Iterable

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import EVENT, Outcome
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.metrics.performance import Subgroup


def round_step(least: float) -> float:
    """Return the smallest of 1, 2 or 5 times a power of ten that reaches `least`."""
    power = math.floor(math.log10(least))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 5, 10))
    return next(step for step in steps if step >= least)


def multiples(step: float, low: float, high: float) -> Floats:
    """Return the multiples from the last at or below `low` to the first at or above `high`."""
    counts = np.arange(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    return np.array([float(f"{count * step:.15g}") for count in counts])


def large_enough(rows: Floats) -> Ints:
    """Merge neighbouring bins until each has enough `rows` to be shown.

    The result lists the first of the old bins in each new one, as `np.add.reduceat` takes it.
    """
    starts, merged, remaining = [0], 0.0, rows.sum()
    for index, count in enumerate(rows.tolist()):
        merged, remaining = merged + count, remaining - count
        if merged >= FEWEST_NAMED_ROWS and remaining >= FEWEST_NAMED_ROWS:
            starts.append(index + 1)
            merged = 0.0
    return np.array(starts)


def round_times(outcome: Outcome, until: float, most: int) -> Floats:
    """Return round times from 0, with the events of several rows between each and the next."""
    times = multiples(round_step(until / most), 0, until)
    times = times[times <= until]
    events = np.sort(np.asarray(outcome.time)[outcome.values[:, 0] == EVENT])
    between = np.diff(np.append(0, events.searchsorted(times[1:], "right")))
    return np.append(times[large_enough(between)], times[-1])


def shareable(subgroups: Iterable[Subgroup]) -> list[Subgroup]:
    """Leave out the subgroups that are so small that they would give their rows away."""
    return [subgroup for subgroup in subgroups if subgroup.rows >= FEWEST_NAMED_ROWS]
