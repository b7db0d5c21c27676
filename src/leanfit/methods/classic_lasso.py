"""The classic protocol's lasso tries the same 200 penalties in every fold, whatever their size."""

import numpy as np

from leanfit.methods.shared import lasso_path
from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.training import Training, loss_of

# This is the protocol's own grid (docs/statistics.md, "The classic protocol").
C = np.logspace(-2.1, 0.9, 200)
# Where scikit-learn does not call the penalty C, these shares of λmax serve instead.
FRACTIONS = np.geomspace(1, 1e-3, 200)


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    hyperparameters = C if loss_of(plan.family).penalty_name == "C" else FRACTIONS
    size = plan.sizing.total
    return tuple(
        Candidate("lasso", size, hyperparameter, fixed=True)
        for hyperparameter in hyperparameters.tolist()
    )


def fit(training: Training) -> Path:
    if training.loss.penalty_name == "C":
        n_lambda = 1 / C
    else:
        n_lambda = lasso_path.n_lambda_max(training) * FRACTIONS
    return lasso_path.path_of(training, (lasso_path.lasso_at(training, n_lambda), slice(None)))
