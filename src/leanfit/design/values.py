"""What stands apart in a column of numbers: special values, and lone far ones.

The body of a column grows outward from its middle, by the smaller gap first, until what is left on
a side stands apart. Of that, a repeated number is special. Any other is clipped at the body's edge,
so that it cannot decide a fit. A new row may lie well past that edge, and a line still follows it.

The rules are stated under "Values" in docs/shapes.md. In the kernels, `rising` is a sorted column
with `count` distinct numbers, of which the i-th fills rising[starts[i] : starts[i + 1]]. The body
runs from the `low`-th of them to the `high`-th.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.design.rounding import round_up, step_at_most
from leanfit.solver.jit import inner, kernel

# These two are judgements: the most special values of a column, and the most distinct numbers that
# may stand apart on one side.
MOST_SPECIALS = 6
MOST_APART = 12
# This is a judgement: more lone values than one in so many rows are a cluster, and no mistakes.
ROWS_PER_LONE = 40
# A line is followed for so many widths of the body. This is a judgement: ten years of a trend carry
# it twenty more, and a slipped decimal point is still stopped.
LINE_REACH = 2
_EDGE = 4  # So many distinct numbers show how the body thins out. This is a judgement.
_CELLS_SORTED_AT_ONCE = 2**18
# These are the places in the survey of a column. Its special values fill the rest.
_LOW, _HIGH, _REACH_LOW, _REACH_HIGH, _VARIED, _FIRST_SPECIAL = range(6)


@dataclass(frozen=True)
class Values:
    """The bounds and the special values that some rows show in each column of `Table.numbers`.

    Attributes
    ----------
    low, high : (columns,)
        The bounds at which a training row's number is clipped.
    reach_low, reach_high : (columns,)
        The wider bounds to which a line follows a new row's number.
    varied : (columns,)
        The number of rows in the body that differ from its commonest number.
    special_column, special : (special values,)
        Each special value's column, in rising order, and its number. Within a column, the commonest
        is first.
    """

    low: Floats
    high: Floats
    reach_low: Floats
    reach_high: Floats
    varied: Floats
    special_column: Ints
    special: Floats

    @classmethod
    def as_given(cls, columns: int, rows: int) -> Self:
        """Take the numbers as they are, with none clipped, special or rare."""
        high = np.full(columns, np.inf)
        varied = np.full(columns, float(rows))
        return cls(-high, high, -high, high, varied, np.empty(0, np.int64), np.empty(0))

    @classmethod
    def of(cls, numbers: Floats, rows: Ints, room: Ints, codes_only: Bools) -> Self:
        """Survey these rows of `numbers`, which is (columns, all rows).

        `room` says how many special values of each column can get a term. Where `codes_only` marks
        a column, a number must also look like a code to be special.
        """
        survey = np.full((len(numbers), _FIRST_SPECIAL + MOST_SPECIALS), np.nan)
        at_once = max(1, _CELLS_SORTED_AT_ONCE // len(rows))
        for start in range(0, len(numbers), at_once):
            batch = slice(start, start + at_once)
            rising = numbers[batch].take(rows, axis=1)
            rising.sort(axis=1)
            _survey(rising, room[batch], codes_only[batch], survey[batch])
        low, high, reach_low, reach_high, varied = survey[:, :_FIRST_SPECIAL].T.copy()
        column, place = np.nonzero(~np.isnan(survey[:, _FIRST_SPECIAL:]))
        special = survey[column, _FIRST_SPECIAL + place]
        return cls(low, high, reach_low, reach_high, varied, np.ascontiguousarray(column), special)

    def specials(self, column: int) -> Floats:
        """Return a column's special values, from the commonest."""
        first, end = self.special_column.searchsorted([column, column + 1])
        return self.special[first:end]

    def ordinary(self, column: int, numbers: Floats) -> Floats:
        """Return the numbers clipped, and blank where they are special."""
        clipped = numbers.clip(self.low[column], self.high[column])
        for special in self.specials(column):
            clipped[numbers == special] = np.nan
        return clipped


@inner
def looks_like_code(number: float, least: float) -> bool:
    """Tell whether this is 9, 88, 97, 999.9 or the like, or negative where `least` is not."""
    if number < 0 <= least:
        return True
    nines = 9.0
    while nines < 1e10:
        for code in (nines, nines - 1, nines - 2, nines / 9 * 8, nines / 9 * 7, nines + 0.9):
            if abs(abs(number) - code) < 1e-4:
                return True
        nines = 10 * nines + 9
    return False


@inner
def _may_be_special(number: float, rows: int, least: float, codes_only: bool) -> bool:
    """Tell whether a number is repeated often enough. The counts here are judgements."""
    if rows >= 2 and looks_like_code(number, least):
        return True
    return not codes_only and rows >= (3 if number == 0 else FEWEST_NAMED_ROWS)


@inner
def _stands_apart(
    rising: Floats, starts: Ints, count: int, low: int, high: int, side: int, codes_only: bool
) -> bool:
    """Tell whether the numbers beyond `low` (side −1) or `high` (+1) are not of that body.

    The ratios and counts here are judgements.
    """
    edge = high if side > 0 else low
    inside = high - low + 1
    outside = count - 1 - high if side > 0 else low
    if outside >= inside:
        return False
    least = rising[starts[low]]
    span = rising[starts[high]] - least
    number = rising[starts[edge + side]]
    gap = abs(number - rising[starts[edge]])
    # The gap is judged against the width of the body's last few steps.
    steps = min(_EDGE, inside - 1)
    edge_width = abs(rising[starts[edge]] - rising[starts[edge - side * steps]]) * _EDGE / steps
    negative = number < 0 <= least and inside >= 10
    if gap < edge_width * (1 - 1e-9) and not negative:
        return False

    lone = heaped = 0
    nearest_is_special = False
    for beyond in range(edge + side, edge + side * (outside + 1), side):
        value, rows = rising[starts[beyond]], starts[beyond + 1] - starts[beyond]
        # Several repeated numbers that look like no code are the thin end of a scale.
        if _may_be_special(value, rows, least, codes_only or (outside > 1 and value != 0)):
            heaped += rows
            nearest_is_special |= beyond == edge + side
        else:
            lone += rows
    if lone > 1 + starts[count] // ROWS_PER_LONE:
        return False
    if not nearest_is_special:
        return gap > span and gap > 3 * edge_width
    if gap >= span * (1 if number == 0 or looks_like_code(number, least) else 2):
        return True

    # Nearer than that, it must be a heap where the body has thinned out.
    first = high - steps + 1 if side > 0 else low
    edge_rows = starts[first + steps] - starts[first]
    is_heap = heaped >= FEWEST_NAMED_ROWS and heaped * steps >= 3 * edge_rows
    if negative:
        return is_heap or (heaped >= FEWEST_NAMED_ROWS and gap >= edge_width)
    quarter = (starts[high + 1] - starts[low]) // 4
    middle_half = rising[starts[high + 1] - 1 - quarter] - rising[starts[low] + quarter]
    return is_heap and inside >= 8 and (gap >= middle_half / 2 or looks_like_code(number, least))


@inner
def _body(rising: Floats, starts: Ints, count: int, codes_only: bool) -> tuple[int, int]:
    """Grow the body from the middle, and return its `low` and `high`."""
    low, high = min(MOST_APART, count // 2), max(count - 1 - MOST_APART, count // 2)
    open_below, open_above = low > 0, high < count - 1
    while open_below or open_above:
        upward = open_above
        if open_below and open_above:
            below = rising[starts[low]] - rising[starts[low - 1]]
            upward = rising[starts[high + 1]] - rising[starts[high]] < below
        apart = _stands_apart(rising, starts, count, low, high, 1 if upward else -1, codes_only)
        if upward:
            high += not apart
            open_above = not apart and high < count - 1
        else:
            low -= not apart
            open_below = not apart and low > 0
    return low, high


@inner
def _clip_above(top: float, fifth: float, span: float, rows: int, finest: float) -> float:
    """Place the upper bound just past the top, or well past it for a long tail or few rows.

    `top` and `fifth` are the body's largest and fifth largest values, and `finest` is the smallest
    step of rounding. The bound keeps the sign of the top. The shares here are judgements.
    """
    tail = top - fifth
    bound = top + span * max(1 / 20, 10 / rows, 4 * (tail / span) ** 2)
    step = max(step_at_most(span / 20), finest)
    if top > 0 or round_up(bound, step) < 0:
        return round_up(bound, step)
    return min(round_up(top / 2, max(step_at_most(-top / 2), finest)), -finest) if top else 0.0


@inner
def _reach_above(top: float, span: float, finest: float) -> float:
    """Return how far a line is followed. It stops just short of 0, which is often a code."""
    reach = round_up(top + LINE_REACH * span, max(step_at_most(span / 10), finest))
    if top > 0 or reach < 0:
        return reach
    return -step_at_most(-top / 10) if top else 0.0


@kernel
def _survey(rising: Floats, room: Ints, codes_only: Bools, survey: Floats) -> None:
    """Write each sorted column's bounds, its reach, its varied rows and then its specials."""
    starts = np.empty(rising.shape[1] + 1, np.int64)
    special, special_rows = np.empty(2 * MOST_APART), np.empty(2 * MOST_APART, np.int64)
    for column in range(len(rising)):
        numbers, out = rising[column], survey[column]
        count, known = 0, rising.shape[1]
        while known and np.isnan(numbers[known - 1]):
            known -= 1
        for i in range(known):
            starts[count] = i
            count += i == 0 or numbers[i] != numbers[i - 1]
        starts[count] = known
        out[_LOW] = out[_REACH_LOW] = -np.inf
        out[_HIGH] = out[_REACH_HIGH] = np.inf
        out[_VARIED] = 0.0
        if count < 2 or not 1e-300 < numbers[known - 1] - numbers[0] < 1e300:
            continue

        low, high = _body(numbers, starts, count, codes_only[column])
        first, last = starts[low], starts[high + 1] - 1
        span = numbers[last] - numbers[first]
        inward = min(FEWEST_NAMED_ROWS - 1, (last - first) // 4)
        commonest, finest = 0, 1.0  # Whole numbers are clipped at whole numbers.
        for distinct in range(low, high + 1):
            commonest = max(commonest, starts[distinct + 1] - starts[distinct])
        for distinct in range(low, high + 1):
            if numbers[starts[distinct]] != np.floor(numbers[starts[distinct]]):
                finest = 0.0
                break
        # A lower bound is the upper bound of the negated numbers.
        out[_LOW] = -_clip_above(-numbers[first], -numbers[first + inward], span, known, finest)
        out[_HIGH] = _clip_above(numbers[last], numbers[last - inward], span, known, finest)
        out[_REACH_LOW] = min(-_reach_above(-numbers[first], span, finest), out[_LOW])
        out[_REACH_HIGH] = max(_reach_above(numbers[last], span, finest), out[_HIGH])
        out[_VARIED] = last + 1 - first - commonest

        listed = 0
        for beyond in range(low + count - 1 - high):
            distinct = beyond if beyond < low else beyond - low + high + 1
            number, rows = numbers[starts[distinct]], starts[distinct + 1] - starts[distinct]
            if _may_be_special(number, rows, numbers[first], codes_only[column]):
                special[listed], special_rows[listed] = number, rows
                listed += 1
        # The commonest come first. One with rows enough for a term is listed only if it has room.
        place = _FIRST_SPECIAL
        for _ in range(listed):
            best = 0
            for other in range(listed):
                best = other if special_rows[other] > special_rows[best] else best
            needs_term = special_rows[best] >= FEWEST_NAMED_ROWS
            if place < (_FIRST_SPECIAL + room[column] if needs_term else len(out)):
                out[place] = special[best]
                place += 1
            special_rows[best] = 0
