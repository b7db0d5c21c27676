"""The lasso's best fit shows how large a refitted model is worth fitting.

K-best, stepwise and the relaxed lasso shrink less than the lasso, so their best model is smaller
than its best. The multiples are judgements, which docs/solver.md lists under "Where paths stop".
"""

from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Bools
from leanfit.methods.shared import lasso_path
from leanfit.methods.shared.limits import SMALL_MODEL_TERMS, allowances, solver_limit
from leanfit.methods.shared.training import Training, once_per_fold


@dataclass(frozen=True)
class SizeLimit:
    """A refitted model may add this cost, and so many terms, to the kept variables."""

    cost: float
    terms: int


@once_per_fold
def size_limit(training: Training) -> SizeLimit:
    """Return the limit. The lasso is not fitted if every size would be within it anyway."""
    plan = training.plan
    unlimited = SizeLimit(solver_limit(plan, allowances(plan)), training.terms)
    least_cost = (SMALL_MODEL_TERMS / 2 + 1e-9) * plan.typical_cost
    least_terms = max(2 * SMALL_MODEL_TERMS, training.rows // 20)
    # A variable enters with all its terms, of which the lasso may need few.
    widest = int(np.diff(plan.starts).max(initial=0))
    few_terms = widest == 1 or training.terms <= least_terms + widest
    if (unlimited.cost <= least_cost and few_terms) or training.terms <= SMALL_MODEL_TERMS:
        return unlimited
    lasso = lasso_path.lasso(training)
    if (best := lasso.best) is None:
        return unlimited
    cost = max(least_cost, 1.3 * float(lasso.fits.cost[best]))
    return SizeLimit(min(cost, unlimited.cost), max(least_terms, 3 * lasso.terms(best)) + widest)


def within_limit(training: Training, chosen: Bools) -> Bools:
    """Give each size that is over the limit the last set of variables that was not.

    `chosen` is (sizes, variables).
    """
    plan, limit = training.plan, size_limit(training)
    if limit.terms == training.terms and limit.cost >= solver_limit(plan, allowances(plan)):
        return chosen
    new = chosen & ~plan.keep
    within = (new @ plan.prices <= limit.cost) & (new @ np.diff(plan.starts) <= limit.terms)
    within[:1] = True
    return chosen[np.maximum.accumulate(within * np.arange(len(within)))]


def overfitting_terms(training: Training) -> float:
    """Return the terms past which a refit overfits, so that only its heaviest ridge could win."""
    if training.loss.least_squares or training.terms <= SMALL_MODEL_TERMS:
        return np.inf  # The other ridges then take little time.
    lasso = lasso_path.lasso(training)
    if lasso.best is None:
        return np.inf
    return max(lasso_path.small_model_terms(training), 2 * lasso.terms(lasso.best))
