"""The relaxed lasso refits the variables that the lasso chose (Meinshausen 2007)."""

import numpy as np

from leanfit.arrays import Ints
from leanfit.methods.shared import lasso_path, refit
from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.size_limit import within_limit
from leanfit.methods.shared.training import Training


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    return refit.candidates("relaxed", plan)


def fit(training: Training, wanted: Ints | None = None) -> Path:
    coef = lasso_path.lasso(training).fits.coef[lasso_path.lasso_by_size(training)]
    chosen = training.plan.variables_of(np.any(coef, axis=1)) | training.plan.keep
    return refit.refit(training, within_limit(training, chosen), wanted)
