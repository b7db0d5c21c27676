"""Earlier fits on a path predict the next one, and fill in those that are skipped.

While no coefficient changes sign, β(λ) is smooth and close to a + bλ + c log λ. It is linear where
the loss is nearly quadratic, and logarithmic where the classes separate. Three fits on a geometric
grid of λ determine that curve, and one pass over the rows usually confirms its prediction.

Where the prediction is good, the path takes strides of several λ. The fits that it skips are read
from the curve through the new fit and two before it. That is interpolation, whose error is about an
eighth of the extrapolation's.
"""

import math
from typing import NamedTuple

from leanfit.arrays import Floats
from leanfit.solver.jit import inner
from leanfit.solver.problem import Design
from leanfit.solver.working_set.objective import largest_change, term_norm
from leanfit.solver.working_set.quadratic import Quadratic, slot_of, width_of, working_size

# Both are judgements, and the tests compare the interpolated fits with solved ones. Skipped fits
# are interpolated if the prediction was within this many tolerances.
MOST_ERROR = 16
# A term whose gradient is under this share of its l1 at both ends of a stride is assumed to stay at
# zero between them. That is not checked.
_SAFE_SHARE = 0.98


class History(NamedTuple):
    """The penalties and solutions of a path. The fits that are not yet made are zero."""

    l1: Floats  # (fits,)
    l2: Floats  # (fits,)
    coef: Floats  # (fits, width, terms)
    intercept: Floats  # (fits, intercepts)


@inner
def _ratio(history: History, k: int, earlier: int) -> float:
    """Return λ of fit k over λ of an earlier fit."""
    return (history.l1[k] + history.l2[k]) / (history.l1[earlier] + history.l2[earlier])


@inner
def is_geometric(history: History, last: int, spacing: int, k: int) -> bool:
    """Tell whether λ falls at one rate over the three fits that end at `last`, and on to fit k.

    Those three are `spacing` apart, and k is one or two spacings further on.
    """
    if last < 2 * spacing:
        return False
    ratio = _ratio(history, last, last - spacing)
    before = _ratio(history, last - spacing, last - 2 * spacing)
    onward = ratio if k - last == spacing else ratio * ratio
    uneven = abs(ratio / before - 1) + abs(_ratio(history, k, last) / onward - 1)
    return ratio < 0.9999 and uneven < 1e-6


@inner
def extrapolate(
    model: Quadratic, history: History, last: int, spacing: int, k: int, out: Floats
) -> bool:
    """Predict fit k into `out`, by slot, and tell whether every penalised term keeps its sign.

    The curve passes through fit `last` and the two before it, `spacing` apart. A term that has just
    entered is extrapolated linearly in log λ, and one that would cross zero is set to zero.
    """
    # Each prediction is the last fit, plus multiples of the first and second differences.
    ratio, to_k = _ratio(history, last, last - spacing), _ratio(history, k, last)
    first_order = math.log(to_k) / math.log(ratio)
    second_order = (to_k - 1 - first_order * (1 - 1 / ratio)) / (1 - 1 / ratio) ** 2
    for slot in range(model.count.intercepts):
        fits = history.intercept[:, slot]
        a, b, c = fits[last - 2 * spacing], fits[last - spacing], fits[last]
        out[slot] = c + first_order * (c - b) + second_order * (c - 2 * b + a)
    width, same_signs = width_of(model.group_size), True
    for place in range(working_size(model)):
        first, term = slot_of(model, place), model.columns[place]
        used, ac, bc, onward = False, 0.0, 0.0, 0.0
        for j in range(width):
            fits = history.coef[:, j, term]
            a, b, c = fits[last - 2 * spacing], fits[last - spacing], fits[last]
            out[first + j] = c + first_order * (c - b) + second_order * (c - 2 * b + a)
            used |= a != 0 or b != 0 or c != 0
            ac, bc, onward = ac + a * c, bc + b * c, onward + out[first + j] * c
        if model.l1[first] and used and min(ac, bc, onward) <= 0:
            same_signs = False
            for j in range(width):
                b, c = history.coef[last - spacing, j, term], history.coef[last, j, term]
                out[first + j] = c + first_order * (c - b) if onward > 0 else 0.0
    return same_signs


@inner
def none_near_entering(model: Quadratic) -> bool:
    """Tell whether every zero term of the working set has a gradient well below its l1."""
    for first in range(model.count.intercepts, model.count.slots, width_of(model.group_size)):
        near = term_norm(model.gradient, first, model.group_size) > _SAFE_SHARE * model.l1[first]
        if near and not term_norm(model.coef, first, model.group_size):
            return False
    return True


@inner
def extrapolation_error(
    design: Design, model: Quadratic, history: History, last: int, spacing: int, k: int
) -> float:
    """Return the distance of fit k from its prediction in tolerances, or ∞ if a sign changed."""
    predicted, width, rows = model.scratch[0], width_of(model.group_size), len(design.offset)
    if not extrapolate(model, history, last, spacing, k, predicted):
        return math.inf
    for first in range(0, model.count.slots, width):
        along = 0.0
        for slot in range(first, first + width):
            along += predicted[slot] * model.coef[slot]
        used = term_norm(predicted, first, model.group_size)
        used += term_norm(model.coef, first, model.group_size)
        if model.l1[first] and used and along <= 0:
            return math.inf
        for slot in range(first, first + width):
            # Under a heavy ridge, coefficients are small and must be all the closer.
            predicted[slot] = (predicted[slot] - model.coef[slot]) * (1 + 2 * model.l2[slot] / rows)
    return largest_change(design, model, predicted) / design.tolerance
