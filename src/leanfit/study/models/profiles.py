"""Record where a model's numbers and predictions lay in training, so that drift can be seen later.

A model may be shared, so its ranges and bin edges are round numbers that give no row away.
"""

import math
from itertools import pairwise

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.table import FEWEST_NAMED_ROWS, Table
from leanfit.design.blocks import Number
from leanfit.design.encode import Encoded
from leanfit.design.rounding import round_down, round_quantile, step_at_most, tidy
from leanfit.design.values import looks_like_code
from leanfit.model.definition.fields import ModelData, Numeric, Special, SumBins
from leanfit.model.definition.shapes import Line
from leanfit.model.prediction.predict import linear_predictor
from leanfit.solver.jit import kernel
from leanfit.study.scoring.coarse import large_enough, round_step

DRIFT_BINS = 10  # Deciles are the convention for a population stability index.
MOST_VARIABLES = 1_000  # Predicting by a larger model would slow every study of a wide table.


def numeric_profile(encoded: Encoded, number: Number) -> Numeric:
    """Describe a numeric variable's training rows. The caller fills in its shape and effects."""
    variable = encoded.table.variables[number.variable]
    numbers = encoded.table.values(variable)
    rows, blanks = len(numbers), int(np.count_nonzero(np.isnan(numbers)))
    ordinary = np.sort(encoded.numbers(number.variable))
    ordinary = ordinary[: ordinary.searchsorted(np.nan)]
    sd, least, most, *cuts = map(tidy, _describe(ordinary, number.low, number.high).tolist())
    edges = sorted({cut for cut in cuts if cut < ordinary[-1]})
    bin_ends = [0, *ordinary.searchsorted(edges, "right").tolist(), len(ordinary)]
    specials = (
        Special(
            number=special,
            value=(),
            share=float(np.mean(numbers == special)),
            may_mean_blank=(special == 0 or looks_like_code(special, least))
            and blanks < FEWEST_NAMED_ROWS,
        )
        for special in encoded.encoder.values.specials(variable.column).tolist()
    )
    return Numeric(
        name=variable.name,
        shape=Line(centre=0.0, slope=()),
        blank=(),
        low=finite_bound(number.low),
        high=finite_bound(number.high),
        specials=tuple(specials),
        sd=sd,
        range=(least, most),
        edges=tuple(edges),
        shares=tuple((end - start) / rows for start, end in pairwise(bin_ends)),
        blank_share=blanks / rows,
    )


def finite_bound(bound: float) -> float | None:
    """Return a bound as a model stores it, which is None where it is infinite."""
    return tidy(bound) if math.isfinite(bound) else None


@kernel
def _describe(rising: Floats, low: float, high: float) -> Floats:
    """Return the standard deviation, the two ends of the range, and then the round bin edges.

    The range is rounded outward, but not past the clipping bounds `low` and `high`.
    """
    summary, rows = np.zeros(2 + DRIFT_BINS), len(rising)
    span = rising[-1] - rising[0] or abs(rising[0]) or 1.0
    mean = squares = 0.0
    for number in rising:  # Dividing by the span keeps the squares from overflowing.
        mean += (number - rising[0]) / span / rows
    for number in rising:
        squares += ((number - rising[0]) / span - mean) ** 2
    summary[0] = math.sqrt(squares / rows) * span
    # The upper end is found as the lower end of the negated numbers.
    for end, side, clip in ((0, 1, low), (rows - 1, -1, high)):
        inward = min(max(end + side * (FEWEST_NAMED_ROWS - 1), 0), rows - 1)
        least, step = side * rising[end], step_at_most(span / 10)
        if 0 < least < step:
            step = step_at_most(least)
        bound = round_down(least, step)
        if least and rising[inward] != rising[end] and bound > least - step * 1e-6:
            bound -= step  # Otherwise it would be a few people's own value.
        summary[1 if side > 0 else 2] = side * max(bound, side * clip)
    for edge in range(1, DRIFT_BINS):
        summary[2 + edge] = round_quantile(rising, edge / DRIFT_BINS, 0.2 / DRIFT_BINS)
    return summary


def sum_bins(model: ModelData, table: Table) -> tuple[SumBins, ...]:
    """Bin each linear predictor of the training rows, less its intercept."""
    if not 0 < len(model.variables) <= MOST_VARIABLES:
        return ()
    return tuple(map(_bins, (linear_predictor(model, table) - model.intercept).T))


def _bins(sums: Floats) -> SumBins:
    """Put the edges halfway between round numbers, so that no common sum, such as 0, is on one."""
    step = round_step(max(sums.std() / 50, 1e-100))
    near = np.quantile(sums, np.linspace(0, 1, DRIFT_BINS + 1)[1:-1], method="lower")
    edges = np.array([tidy(one) for one in np.unique(np.round(near / step) + 0.5) * step])
    counts = np.bincount(edges.searchsorted(sums), minlength=len(edges) + 1)
    starts = large_enough(counts.astype(np.float64))
    shares = np.add.reduceat(counts, starts) / len(sums)
    return SumBins(edges=tuple(edges[starts[1:] - 1].tolist()), shares=tuple(shares.tolist()))
