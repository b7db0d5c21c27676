"""Fit skglm's lasso path by warm starts, with the interface of adelie_path.py."""

import numpy as np
from skglm import datafits, penalties, solvers
from skglm.utils.jit_compilation import compiled_clone

GIVE_UP_SECONDS = 10  # serve_path.py interrupts a slower path.
_LOSSES = {
    "binomial": datafits.Logistic,
    "gaussian": datafits.Quadratic,
    "poisson": datafits.Poisson,
    "cox": datafits.Cox,
}


def fit(x, y, lambdas, family, variant, tolerance, weights=None):
    """A variant is one of skglm's solvers, which take no weights."""
    intercept, columns = family != "cox", x.shape[1]
    y = 2 * y - 1 if family == "binomial" else y
    solver = getattr(solvers, variant)(tol=tolerance, max_iter=1000, fit_intercept=intercept)
    loss, penalty = compiled_clone(_LOSSES[family]()), compiled_clone(penalties.L1(1.0))
    coef, linear, path = np.zeros(columns + intercept), np.zeros(len(y)), []
    for penalty.alpha in lambdas:
        # The public `solve` would copy and check the table at every penalty.
        coef = solver._solve(x, y, loss, penalty, coef, linear)[0]
        path.append(coef[:columns].copy())
    return path


def coefficients(path, columns):
    return np.array(path)
