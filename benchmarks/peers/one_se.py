"""Imitate the default of `cv.glmnet`, `lambda.1se`, on leanfit's encoding and path solver.

The ten folds, the grid of penalties and the loss are glmnet's defaults.
"""

import numpy as np
from scipy.special import expit

from leanfit import fit_path
from leanfit.arrays import Floats, Ints
from leanfit.study.problem import Problem
from leanfit.study.splits.units import Units

_FOLD_COUNT = 10


def one_se_lasso(problem: Problem, train: Ints, test: Ints) -> tuple[Floats, int]:
    """Return the predictions for `test`, and the number of variables that they need."""
    y = problem.dataset.outcome.values[:, 0]
    family = "gaussian" if problem.dataset.outcome.positive is None else "binomial"

    def linear(fitted: Ints, scored: Ints, lambdas: Floats) -> tuple[Floats, Floats]:
        encoder, training = problem.training(fitted)
        path = fit_path(training.x, y[fitted], family, lambdas)
        return problem.design(encoder, scored) @ path.coef.T + path.intercept, path.coef

    x = problem.training(train)[1].x
    largest = np.abs(x.T @ (y[train] - y[train].mean())).max() / len(train)
    lambdas = largest * np.geomspace(1, 1e-2 if x.shape[1] > len(train) else 1e-4, 100)

    splits = Units.of(problem.dataset, train).split(_FOLD_COUNT, 1, problem.settings.seed)
    rows = [len(split.test) for split in splits]
    deviance = np.empty((len(rows), len(lambdas)))
    for fold, split in enumerate(splits):
        fitted, scored = train[split.train], train[split.test]
        deviance[fold] = _deviance(y[scored, None], linear(fitted, scored, lambdas)[0], family)
    mean = np.average(deviance, axis=0, weights=rows)
    error = np.sqrt(np.average((deviance - mean) ** 2, axis=0, weights=rows) / (len(rows) - 1))
    chosen = np.argmax(mean <= (mean + error)[mean.argmin()])

    predicted, coef = linear(train, test, lambdas[: chosen + 1])
    variables = len(set(problem.layout.owner[coef[-1] != 0]))
    return (expit(predicted[:, -1]) if family == "binomial" else predicted[:, -1]), variables


def _deviance(y: Floats, linear: Floats, family: str) -> Floats:
    if family == "gaussian":
        return ((y - linear) ** 2).mean(axis=0)
    chance = expit(linear).clip(1e-5, 1 - 1e-5)  # cv.glmnet clips it so.
    return -2 * np.log(np.where(y == 1, chance, 1 - chance)).mean(axis=0)
