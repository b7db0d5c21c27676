"""The lasso (Tibshirani 1996) gives a model for each size."""

import numpy as np

from leanfit.methods.shared import lasso_path
from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.training import Training

# These 40 fits are scored in every inner fold, only so that the report can draw the sweep. The
# path passes them anyway. On heart they are 40 of 339 candidates, and scoring all 339 takes under
# 3% of a run, so this costs less than a cross-validation for the figure alone would.
_SWEEP = np.arange(0, len(lasso_path.FRACTIONS), 3)


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    everything = plan.sizing.total
    sweep = lasso_path.FRACTIONS[_SWEEP].tolist()
    return (
        *(Candidate("lasso", size, size) for size in plan.sizes.tolist()),
        *(Candidate("lasso", everything, fraction, eligible=False) for fraction in sweep),
    )


def fit(training: Training) -> Path:
    path = lasso_path.lasso(training)
    sweep = np.minimum(_SWEEP, len(path.fits.cost) - 1)  # The path may have stopped early.
    taken = np.concatenate([lasso_path.lasso_by_size(training), sweep])
    return lasso_path.path_of(training, (path, taken))
