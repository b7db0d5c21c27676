"""Numbers that a person would write. A model shows only these, so it gives away no row's value.

The allowances of 1e-9 keep a number that is round, but for binary noise, from being passed over.
"""

import math

from leanfit.arrays import Floats
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.solver.jit import inner, kernel


@inner
def step_at_most(most: float) -> float:
    """Return the largest of ..., 0.5, 1, 2, 5, 10, ... that is at most this."""
    power = 10.0 ** math.floor(math.log10(most) + 1e-9)
    ratio = most / power + 1e-9
    return power * (5 if ratio >= 5 else 2 if ratio >= 2 else 1)


@inner
def round_up(number: float, step: float) -> float:
    return -round_down(-number, step)


@inner
def round_down(number: float, step: float) -> float:
    return (number / step + 1e-9) // 1 * step


@inner
def roundest(number: float, low: float, high: float) -> float:
    """Return the roundest number from `low` to `high`. Ties go to the one nearest `number`."""
    if low <= 0 <= high:
        return 0.0
    if not high - low > 1e-12 * abs(number):
        return number
    step = 10.0 ** math.ceil(math.log10(high - low) + 1)
    for turn in range(8):  # The steps run 100, 50, 10, 5, 1, ...
        first, last = round_up(low, step), round_down(high, step)
        if first <= last + step / 2:
            return min(max(round_down(number + step / 2, step), first), last)
        step /= 5 if turn % 2 else 2
    return number


@kernel
def round_near(number: float, within: float) -> float:
    """Return the roundest number that is no further from this one than `within`."""
    return roundest(number, number - within, number + within)


@inner
def round_quantile(rising: Floats, share: float, leeway: float) -> float:
    """Return the roundest number near a quantile of the sorted values.

    It may move by the share `leeway` of the rows, or by a few rows if that is more.
    """
    last = len(rising) - 1
    at = int(share * last + 0.5)
    reach = max(int(leeway * last), FEWEST_NAMED_ROWS // 2)
    return roundest(rising[at], rising[max(at - reach, 0)], rising[min(at + reach, last)])


def tidy(number: float) -> float:
    """Remove the noise of binary arithmetic, so that 0.30000000000000004 becomes 0.3."""
    return float(f"{number:.15g}") + 0.0
