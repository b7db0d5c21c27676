"""Choose the times at which a risk is stated. They are round, and enough rows support them.

A horizon needs `FEWEST_NAMED_ROWS` events before it, and as many rows that are still followed. As
many events lie between two stored times, so that a model file gives away no one's own time.
"""

import math

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.errors import InputError
from leanfit.findings import Answer

FEWEST = FEWEST_NAMED_ROWS
MOST_TIMES = 60  # This is a judgement. About so many stored times draw a baseline closely enough.
_ROUND_NUMBERS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def _two_digits(time: float, direction: np.ufunc) -> float:
    """Round to two significant digits, by `np.floor` or `np.ceil`."""
    unit = 10.0 ** (math.floor(math.log10(time)) - 1) if time > 0 else 1.0
    return float(f"{direction(round(time / unit, 9)) * unit:.12g}")


def _last_followed(times: Floats) -> float:
    """Return the last time at which enough rows are still followed."""
    return float(np.sort(times)[-min(FEWEST, len(times))])


def _latest_horizon(times: Floats) -> float:
    """Return that time rounded down, unless the study ended then for many rows at once."""
    last = _last_followed(times)
    return last if np.count_nonzero(times == last) >= FEWEST else _two_digits(last, np.floor)


def supported(times: Floats, horizon: float) -> float:
    """Keep the horizon or, if too few rows were followed so long, return the latest possible."""
    return horizon if _last_followed(times) >= horizon else _latest_horizon(times)


def choose(name: str, times: Floats, event_times: Floats, asked: float | None) -> float:
    """Check the horizon that was asked for, or else choose a round one near the median time.

    That is the median of the observed times, whether they end in an event or in censoring.
    """
    first = _two_digits(np.sort(event_times)[FEWEST - 1], np.ceil)
    last = _latest_horizon(times)
    if asked is not None:
        if asked <= _last_followed(times) and np.count_nonzero(event_times <= asked) >= FEWEST:
            return asked
        possible = 0 < first <= last
        nearest = min(max(asked, first), last)
        within = f"from {first:g} to {last:g}" if possible else "that the rows support"
        instead = Answer(f"Predict the risk by {name} = {nearest:g}", {"horizon": nearest})
        raise InputError(
            f"A risk by {asked:g} needs {FEWEST} events by then, and {FEWEST} rows that are still "
            f"followed. In the units of {name}, give a time {within}.",
            *([instead] if possible else []),
            kind="horizon",
            variables=[name],
            about=["horizon"],
        )
    if first > last or not last:
        raise InputError(
            f"By the time that {FEWEST} events have happened, under {FEWEST} rows are still "
            f"followed in {name}, so no risk can be checked. Add rows.",
            kind="few-rows",
            variables=[name],
        )
    median = float(np.median(times[times > 0]))
    rounds = np.multiply(_ROUND_NUMBERS, 10.0 ** math.floor(math.log10(median)))
    nearest = float(f"{rounds[np.abs(rounds - median).argmin()]:.12g}")
    return min(max(nearest, first), last)


def stored_times(times: Floats, event_times: Floats, horizon: float) -> list[float]:
    """Choose round times, the horizon among them, with several events between any two."""
    events = np.sort(event_times)
    last = max(_latest_horizon(times), horizon)
    events_between = max(FEWEST, len(events) // MOST_TIMES)
    by_horizon, by_last = events.searchsorted([horizon, last], "right")
    ends = [(horizon, by_horizon)]
    if by_last - by_horizon >= FEWEST:
        ends.append((last, by_last))

    stored = []
    passed = 0  # So many events came by the time that was stored last.
    for end, by_end in ends:
        while by_end - passed >= 2 * events_between:
            time = _two_digits(events[passed + events_between - 1], np.ceil)
            passed = int(events.searchsorted(time, "right"))
            if by_end - passed < events_between:
                break
            if time:
                stored.append(time)
        stored.append(end)
        passed = int(by_end)
    return stored
