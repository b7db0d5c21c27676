"""The bends that a number is offered, from its training rows and without the outcome.

Throughout, `rising` holds the number's known training values, sorted. Knots and cuts are round
numbers, so that a model can be read and gives away no row's value.
"""

import math
from functools import cache

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.design.blocks import Logarithm, Number, Pieces, Stairs
from leanfit.design.rounding import round_quantile, roundest, tidy
from leanfit.solver.jit import inner, kernel

# All of these are judgements, as are the shares in the kernels below. The `shapes` benchmark
# measures the curves that result.
FEWEST_KNOTS, MOST_KNOTS = 4, 10
MOST_CUTS = 16
RISE_CORRELATION = 0.4  # In the prior, the rises of neighbouring pieces correlate so.
# Before it is moved outward, an outer knot leaves so many rows beyond it, or this share if more.
TAIL_ROWS, TAIL_SHARE = 8, 0.01
STEP_SHARE = 0.04  # The smallest step has this share of the rows.
_ROWS_FOR_A_SPREAD = 256  # At most so many rows give the scale of a logarithm.


def logarithm(number: Number, rising: Floats) -> Logarithm | None:
    """Offer the logarithm of a number that is never negative. Zeros get a small shift."""
    if number.low < 0:
        return None
    shift, origin, sd = _logarithm(rising, number.low == 0)
    return Logarithm(number, tidy(shift), tidy(origin), 1 / sd) if sd > 1e-6 else None


def pieces(number: Number, rising: Floats, monotone: bool) -> Pieces | None:
    """Offer piecewise linear functions that give a smooth curve under a ridge penalty.

    Under a known direction each is the rise of one piece, so that its sign can be constrained.
    """
    count = min(max(round(len(rising) ** (1 / 3)), FEWEST_KNOTS), MOST_KNOTS)
    tail = max(TAIL_ROWS / len(rising), TAIL_SHARE)
    knots = _knots(rising, count, tail, number.low, number.high)
    if len(knots) < 2:
        return None
    return Pieces(number, knots, _rises(len(knots), 0.0 if monotone else RISE_CORRELATION))


def stairs(number: Number, rising: Floats) -> Stairs | None:
    """Offer a step function for each cut, which rises there."""
    fewest = max(FEWEST_NAMED_ROWS, round(STEP_SHARE * len(rising)))
    cuts = _cuts(rising, min(MOST_CUTS, len(rising) // (2 * FEWEST_NAMED_ROWS)), fewest)
    if not len(cuts):
        return None
    # A step of 2 that halves the rows has a variance of 1, as a standardised term has.
    steps = 2 * np.tri(len(cuts) + 1)[:, 1:].T
    return Stairs(number, np.array([tidy(cut) for cut in cuts]), steps)


@cache
def _rises(knots: int, correlation: float) -> Floats:
    """Return (knots − 1, knots) functions whose independent coefficients give correlated rises.

    The rises follow an autoregression of order 1. The variances over the knots add up to 1.
    """
    apart = np.abs(np.subtract.outer(np.arange(knots - 1), np.arange(knots - 1)))
    values = np.zeros((knots - 1, knots))
    values[:, 1:] = np.linalg.cholesky(correlation**apart).cumsum(axis=0).T
    return values / np.sqrt(values.var(axis=1).sum())


@kernel
def _logarithm(rising: Floats, has_zeros: bool) -> tuple[float, float, float]:
    """Return the shift, a round number near the geometric mean, and the logarithms' SD."""
    zeros = 0
    while rising[zeros] <= 0:
        zeros += 1
    shift = round_quantile(rising[zeros:], 0.05, 0.04) if has_zeros else 0.0
    sample = rising[:: 1 + len(rising) // _ROWS_FOR_A_SPREAD]
    total, squares = 0.0, 0.0
    middle = sample[len(sample) // 2] + shift
    for number in sample:
        log = math.log((number + shift) / middle)
        total += log / len(sample)
        squares += log * log / len(sample)
    sd = math.sqrt(max(squares - total * total, 0.0))
    centre = middle * math.exp(total)
    low, high = centre * math.exp(-sd / 10) - shift, centre * math.exp(sd / 10) - shift
    return shift, roundest(centre - shift, low, high), sd


@inner
def _reach_out(knots: Floats, rising: Floats, low: float, high: float) -> None:
    """Extend the outer pieces into the tails, by their own length at most."""
    if len(knots) > 2 and knots[0] > rising[0]:
        far = 2 * knots[0] - knots[1]
        knots[0] = max(roundest(far, far, (far + knots[0]) / 2), low)
    if len(knots) > 2 and knots[-1] < rising[-1]:
        far = 2 * knots[-1] - knots[-2]
        knots[-1] = min(roundest(far, (far + knots[-1]) / 2, far), high)


@kernel
def _knots(rising: Floats, count: int, tail: float, low: float, high: float) -> Floats:
    """Place up to `count` knots at round numbers near quantiles, within `low` and `high`.

    A number with only a few distinct values gets a knot at each common one instead.
    """
    knots, thinned = np.empty(MOST_KNOTS + 2), np.empty(len(rising))
    distinct = common = kept = run = 0
    for i in range(len(rising)):
        run = run + 1 if i and rising[i] == rising[i - 1] else 1
        distinct += run == 1
        if run == FEWEST_NAMED_ROWS and common < len(knots):
            knots[common] = rising[i]
            common += 1
        # Ties are thinned, or one common value would take several knots.
        if run <= max(len(rising) // (2 * count), FEWEST_NAMED_ROWS):
            thinned[kept] = rising[i]
            kept += 1
    placed = 0
    tail = min(tail * len(rising) / kept, 0.2)
    if distinct <= len(knots):
        placed = common if distinct > 2 else 0
        count = 0
    for knot in range(count):
        even = knot / (count - 1)
        # Halfway between even and S-shaped spacing, the quantiles lie closer in the sparse tails.
        share = tail + (1 - 2 * tail) * (even + even * even * (3 - 2 * even)) / 2
        leeway = min(0.2 / count, share / 2, (1 - share) / 2)
        knots[placed] = round_quantile(thinned[:kept], share, leeway)
        placed += placed == 0 or knots[placed] > knots[placed - 1] + 1e-9 * (rising[-1] - rising[0])
    _reach_out(knots[:placed], rising, low, high)
    return knots[:placed]


@kernel
def _cuts(rising: Floats, count: int, fewest: int) -> Floats:
    """Choose round cuts that leave about equal shares, and at least `fewest` rows, in each step."""
    rows = len(rising)
    cuts = np.empty(count + 1)
    placed = 0
    start = 0  # The present step starts at this row, and should end near row `end`.
    width = max(fewest, rows // (count + 1))
    end = fewest
    while end <= rows - fewest and placed <= count:
        first, last = max(end - width // 2, start + fewest), min(end + width // 2, rows - fewest)
        # A cut cannot fall among tied values.
        while rising[first - 1] == rising[last] and last < rows - fewest:
            last += 1
        below, top = rising[first - 1], rising[last]
        if below == top:
            break
        # A number on the cut is in the upper step, so the cut must be above the one below.
        above = first
        while rising[above] == below:
            above += 1
        low = below + (rising[above] - below) * 1e-3
        cuts[placed] = roundest(max(rising[min(end, last)], rising[above]), low, top)
        while start < rows and rising[start] < cuts[placed] - 1e-13 * abs(cuts[placed]):
            start += 1
        placed += 1
        end = max(min(start + width, rows - fewest), start + fewest)
    return cuts[:placed]
