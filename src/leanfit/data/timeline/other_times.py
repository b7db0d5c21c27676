"""Tell how another column of numbers or dates stands to the end of follow-up.

It may be the start of follow-up, the time of the event, or the end itself in another form.
"""

from collections.abc import Callable, Mapping

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.data.timeline.histories import Histories, StudyRows
from leanfit.data.timeline.moments import (
    FEW_MISTAKES,
    FEWEST_TIMES,
    NEARLY_ALL,
    Moments,
    starts_before,
)
from leanfit.data.timeline.visits import Neighbours, highest

# These are judgements, and decide only whether to ask about a start.
_MANY_TIES = 0.25  # A column that equals the end in a larger share of the rows is a second outcome.
# A start is on the end's scale if subtracting it leaves under this share of the end's sum of
# squares.
_NEAR_THE_END = 0.25
_MOSTLY_FILLED = 0.9  # A late start is known in more than this share of the rows that have an end.
_LATE_ENTRIES = 0.05  # A late start passes the end of this share of the other rows.
_COST_OF_REVERSAL = 10  # That share rises by this multiple of the starts that pass their own end.
# This is a judgement. Whole months correlate with days at about this, and no measurement does.
_SAME_TIME = 0.995


def possible_entries(candidates: Mapping[str, Moments], end: Moments) -> list[str]:
    """Find the columns at which follow-up may have started, the latest first.

    If such a start is missed, an age or a date at exit is studied as a length of follow-up.
    """
    rows_with_end = np.sum(~np.isnan(end.values))
    mean_lengths = {}
    for name, values in starts_before(candidates, end).items():
        known = ~np.isnan(values + end.values)
        start, stop = values[known], end.values[known]
        # The time of a second outcome equals this one for all who had neither.
        if np.mean(start == stop) > _MANY_TIES or (start.min() < 0 and not end.dates):
            continue
        same_scale = end.dates or np.sum((stop - start) ** 2) < _NEAR_THE_END * np.sum(stop**2)
        # The time of a treatment looks like a late entry, but is blank for all who never had it.
        is_filled = known.sum() > _MOSTLY_FILLED * rows_with_end
        if same_scale or (is_filled and _enters_late(start, stop)):
            mean_lengths[name] = float(np.mean(stop - start))
    return sorted(mean_lengths, key=mean_lengths.__getitem__)


def _enters_late(start: Floats, stop: Floats) -> bool:
    """Tell whether a row's start often passes the end of another row, but hardly ever its own."""
    passes_another = np.mean(np.sort(stop).searchsorted(start)) / len(stop)
    return bool(passes_another > _LATE_ENTRIES + _COST_OF_REVERSAL * np.mean(start > stop))


def is_time_of_event(column: Moments, end: Moments, ended: Callable[[], Bools]) -> bool:
    """Tell whether a column is filled in just where there was an event, and passes the end there.

    `ended` marks the events. It is called last, since it may raise a question of its own.
    """
    filled = ~np.isnan(column.values)
    if (column.dates, column.calendar) != (end.dates, end.calendar) or filled.all():
        return False
    earlier = np.sum(column.values < end.values)
    later = np.sum(column.values > end.values)
    if later < FEWEST_TIMES or earlier > FEW_MISTAKES * filled.sum():
        return False
    events = ended()
    return bool(np.sum(filled & events) >= NEARLY_ALL * np.sum(filled | events))


def known_at_the_end(
    columns: Mapping[str, Floats], histories: Histories, chosen: StudyRows
) -> list[str]:
    """Name the columns that equal an end or a length of follow-up, or move with each row's end.

    As predictors, they would tell the model how long each person lived.
    """
    start, end, person = histories.start, histories.end, histories.person
    last_contact = histories.last_contact[person]
    entry = histories.entry[person]
    # The number of a person's visits, and the time of their last, also tell how long they lived.
    last_visit = highest(person, start)[person]
    visits = np.bincount(person)[person].astype(float)
    lengths = end - start, last_contact - entry, last_visit - entry, visits
    pairs = Neighbours.of(person, start)

    def equals_an_end(values: Floats) -> bool:
        # An age at entry can correlate closely with an age at exit, so only equality counts here.
        known = ~np.isnan(values + end)
        ties = max(np.sum((values == time)[known]) for time in (end, last_contact))
        return bool(ties > NEARLY_ALL * known.sum())

    def moves_with(values: Floats, times: Floats) -> bool:
        later, earlier = pairs.later, pairs.earlier
        return _are_same_times(values[later] - values[earlier], times[later] - times[earlier])

    return [
        name
        for name, values in columns.items()
        if equals_an_end(values)
        or any(_are_same_times(values, length) for length in lengths)
        or (moves_with(values, end) and not moves_with(values, start))
        or _are_same_times(values[chosen.rows], chosen.follow_up)
    ]


def _are_same_times(values: Floats, times: Floats) -> bool:
    """Tell whether the values are these times, in any units."""
    known = ~np.isnan(values + times)
    if len(np.unique(times[known])) < FEWEST_TIMES or not np.ptp(values[known]):
        return False
    return bool(np.corrcoef(values[known], times[known])[0, 1] > _SAME_TIME)
