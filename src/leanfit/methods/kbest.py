"""K-best refits the variables that are strongest alone, by the F test."""

import numpy as np
from scipy.special import betainc, betaln

from leanfit.arrays import Floats, Ints
from leanfit.methods.shared import refit
from leanfit.methods.shared.limits import affordable_sets
from leanfit.methods.shared.marginal import marginal
from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.size_limit import within_limit
from leanfit.methods.shared.training import Training


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    return refit.candidates("kbest", plan)


def fit(training: Training, wanted: Ints | None = None) -> Path:
    plan, alone = training.plan, marginal(training)
    usable = np.flatnonzero((alone.rank > 0) & ~plan.keep)
    r2, rank = alone.r2[usable], alone.rank[usable]
    # Among variables of one term each, R² gives the same order as the p-value.
    weakness = -r2 if (rank == 1).all() else log_p_value(r2, rank, training.rows, alone.outputs)
    # Single precision keeps rounding from choosing between copies of a column.
    order = usable[np.argsort(weakness.astype(np.float32), kind="stable")]
    return refit.refit(training, within_limit(training, affordable_sets(plan, order)), wanted)


def log_p_value(r2: Floats, rank: Floats, rows: int, outputs: int = 1) -> Floats:
    """Return the logarithm of the F test's p-value.

    That is the incomplete beta function I(1 - R²; (rows - rank - 1) / 2, rank / 2). Several outputs
    take Pillai's (1955) approximation, which is exact for one term.
    """
    most = np.minimum(rank, outputs)
    a, b = most * (rows - rank - 1 + most - outputs).clip(1e-9) / 2, rank * outputs / 2
    x = (1 - r2 / most).clip(1e-16, 1 - 1e-16)
    p = betainc(a, b, x)
    # Where that underflows, the first step of its continued fraction (DLMF 8.17.22) is close.
    far = a * np.log(x) + b * np.log1p(-x) - np.log(a) - betaln(a, b)
    far -= np.log((1 - x * (a + b) / (a + 1)).clip(1e-300))
    return np.where(p > 1e-290, np.log(p.clip(1e-290)), far)
