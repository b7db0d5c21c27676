"""Of many variables, only the most promising are searched, and fewer still may bend."""

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.methods.shared.lasso_path import order_of_entry
from leanfit.methods.shared.marginal import largest_gradients
from leanfit.methods.shared.training import Training
from leanfit.solver.jit import kernel

# These are judgements that keep the search quick.
MOST_UNSCREENED = 100  # Up to so many variables are all searched.
_SCREENED = 40  # Of more, only so many are, beside those that the user named.
_MOST_BENT = 24  # So many may bend unasked, and the others are offered as lines.
_STRAIGHT_PER_BENT = 3  # The ranking has so many straight effects for each bent one.


def screen(training: Training) -> tuple[Ints, Ints]:
    """Return the variables to search among, and those of them that may bend unasked.

    The strongest come first, so that nothing depends on the order of the table's columns.
    """
    plan = training.plan
    if plan.variables <= _MOST_BENT:
        order: Ints = np.argsort(-largest_gradients(training), kind="stable")
        return order, order
    is_named = plan.keep.copy()
    for pair in plan.constraints.pairs if plan.constraints else ():
        is_named[list(pair)] = True
    # After the named variables, the lasso's ranking is merged with that by bending alone.
    straight_rank = order_of_entry(training).argsort()
    bends = _bends(training.xt, plan.starts[:-1], training.null_residual)
    bent_rank = np.argsort(-bends, kind="stable").argsort()
    merged = np.minimum(straight_rank, _STRAIGHT_PER_BENT * bent_rank)
    order, named = np.lexsort((straight_rank, merged, ~is_named)), int(is_named.sum())
    searched = order if len(order) <= MOST_UNSCREENED else order[: named + _SCREENED]
    return searched, order[: min(named, _MOST_BENT) + _MOST_BENT]


@kernel
def _bends(xt: Floats, terms: Ints, residual: Floats) -> Floats:
    """Return, for each centred term x, the sum of squares that |x| explains beyond x itself."""
    explained, rows = np.zeros(len(terms)), xt.shape[1]
    for place in range(len(terms)):
        x = xt[terms[place]]
        total = squares = cross = 0.0
        for i in range(rows):
            total += abs(x[i])
            squares += x[i] * x[i]
            cross += abs(x[i]) * x[i]
        # Regress |x| on x. If nothing is left, as for an indicator, the term cannot bend.
        slope = cross / (squares + 1e-100)
        left = squares - total * total / rows - slope * cross
        for output in range(len(residual) if left > 1e-6 * squares else 0):
            score = 0.0
            for i in range(rows):
                score += (abs(x[i]) - total / rows - slope * x[i]) * residual[output, i]
            explained[place] += score * score / left
    return explained
