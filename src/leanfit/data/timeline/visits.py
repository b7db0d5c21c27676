"""Tell whether several rows of one person are visits or stretches of one follow-up.

Throughout, `person` holds a code for each row, which is negative where the ID is blank.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.hints import named_like_time
from leanfit.data.names import words
from leanfit.data.timeline.moments import FEWEST_TIMES, NEARLY_ALL, Moments, starts_before
from leanfit.data.timeline.people import FEWEST_PEOPLE

# These limits are judgements.
_MOST_UNEXPLAINED = 0.9  # The last visit leaves at most this share of the variance of the end.
# A last visit is in a larger unit than the end if they correlate so well, though its standard
# deviation is so many times smaller.
_OTHER_UNIT_CORRELATION = 0.7
_OTHER_UNIT_RATIO = 5
_MANY_OVERLAPS = 0.25  # This share of overlapping rows is more than a few mistakes.


@dataclass(frozen=True)
class Neighbours:
    """The pairs of one person's rows that follow each other, as two arrays of (pairs,)."""

    earlier: Ints
    later: Ints

    @classmethod
    def of(cls, person: Ints, *times: Floats) -> Self:
        """Pair each person's rows in the order of these times, or else of the table."""
        rows = np.lexsort((*times[::-1], person))
        same = (person[rows[1:]] == person[rows[:-1]]) & (person[rows[1:]] >= 0)
        return cls(rows[:-1][same], rows[1:][same])

    def share(self, relation: np.ufunc, first: Floats, second: Floats) -> float:
        """Return how often `relation(first[earlier], second[later])` holds, or 0 if few tell."""
        before, after = first[self.earlier], second[self.later]
        known = ~np.isnan(before + after)
        return float(relation(before, after)[known].mean()) if known.sum() >= FEWEST_TIMES else 0.0


def highest(person: Ints, values: Floats) -> Floats:
    """Return each person's highest value. The last place is that of a blank ID."""
    by_person = np.full(person.max() + 2, np.nan)
    np.fmax.at(by_person, person, values)
    return by_person


def lowest(person: Ints, values: Floats) -> Floats:
    """Return each person's lowest value. The last place is that of a blank ID."""
    return -highest(person, -values)


def with_final_ends(person: Ints, end: Floats) -> Floats:
    """Fill each blank end with the last end of that person."""
    return np.where(np.isnan(end) & (person >= 0), highest(person, end)[person], end)


def start_columns(candidates: Mapping[str, Moments], person: Ints, end: Moments) -> list[str]:
    """Find the columns that may say when each of a person's rows began, the likeliest first."""
    ends = with_final_ends(person, end.values)
    last_end = highest(person, ends)
    one_end = share_one_end(person, ends)
    unexplained = {}
    for name, start in starts_before(candidates, replace(end, values=ends)).items():
        if not are_one_follow_up(person, start, ends):
            continue
        last_start = highest(person, start)
        variance = float(np.nanvar(last_end - last_start))
        # Any marker may stay below an end that the rows share. But visits go on until near it.
        is_time = candidates[name].calendar or named_like_time(name)
        is_near = variance < _MOST_UNEXPLAINED * np.nanvar(last_end)
        if not one_end or ((is_time or is_near) and not _in_larger_unit(last_start, last_end)):
            unexplained[name] = variance
    return sorted(unexplained, key=unexplained.__getitem__)


def _in_larger_unit(last_start: Floats, last_end: Floats) -> bool:
    """Tell whether the visits count months, say, while follow-up counts days.

    Such a column always lies below the end, as a start does, but cannot be subtracted from it.
    """
    known = ~np.isnan(last_start + last_end)
    start, end = last_start[known], last_end[known]
    if not 0 < _OTHER_UNIT_RATIO * start.std() < end.std():
        return False
    return bool(np.corrcoef(start, end)[0, 1] > _OTHER_UNIT_CORRELATION)


def counter_column(candidates: Mapping[str, Moments], person: Ints) -> str | None:
    """Find a column that puts each person's visits in order: their number, a date or an age."""
    ranks = {}
    for name, moments in candidates.items():
        values = moments.values
        if Neighbours.of(person, values).share(np.less, values, values) < NEARLY_ALL:
            continue
        # A marker differs between visits too, but most people do not start at one value of it.
        firsts = lowest(person, values)[:-1]
        from_one_value = np.mean(firsts == np.nanmedian(firsts)) > 0.5
        signs = [from_one_value, moments.dates, "age" in words(name)]  # The surest comes first.
        if any(signs) and np.mean(np.isnan(firsts)) <= 1 - NEARLY_ALL:
            ranks[name] = signs.index(True)
    return min(ranks, key=ranks.__getitem__, default=None)


def share_one_end(person: Ints, end: Floats) -> bool:
    """Tell whether each person's rows repeat one end. Two eyes, or two pups, have their own."""
    pairs = Neighbours.of(person)
    varied = len(np.unique(end[pairs.earlier])) >= FEWEST_TIMES
    return varied and pairs.share(np.equal, end, end) >= NEARLY_ALL


def are_one_follow_up(person: Ints, start: Floats, end: Floats) -> bool:
    """Tell whether each person's rows start in turn, and either share one end or never overlap."""
    pairs = Neighbours.of(person, start)
    end = with_final_ends(person, end)
    if pairs.share(np.less, start, start) < 0.5:
        return False
    return share_one_end(person, end) or pairs.share(np.less_equal, end, start) >= NEARLY_ALL


def overlap(person: Ints, start: Floats, end: Floats) -> bool:
    """Tell whether rows often run side by side to different ends, as one follow-up cannot."""
    pairs = Neighbours.of(person, start)
    first, second = end[pairs.earlier], end[pairs.later]
    side_by_side = (first > start[pairs.later]) & (np.abs(first - second) > 0)
    return bool(side_by_side.sum() >= max(FEWEST_TIMES, _MANY_OVERLAPS * len(first)))


def end_in_their_event(person: Ints, end: Floats, status: Ints) -> bool:
    """Tell whether the times are those of visits: no one is free of the event after having it.

    One eye can fail while the other is followed further, so separate follow-ups soon break this.
    It is not yet known which `status` is the event, so any but the usual first one counts.
    """
    pairs = Neighbours.of(person, end)
    if pairs.share(np.less, end, end) < NEARLY_ALL:
        return False
    firsts = np.setdiff1d(pairs.earlier, pairs.later)
    ended = status + 1 != np.bincount(status[firsts] + 1).argmax()

    def recoveries(pairs: Neighbours) -> int:
        return int(np.sum(ended[pairs.earlier] & ~ended[pairs.later]))

    # The rows of strangers show how many recoveries there would be by chance.
    by_chance = recoveries(Neighbours.of(np.random.default_rng(0).permutation(person), end))
    return by_chance >= FEWEST_PEOPLE and recoveries(pairs) <= (1 - NEARLY_ALL) * by_chance
