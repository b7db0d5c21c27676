"""skglm's lasso path, called as adelie_path.py's is. Each fit starts from the last."""

import numpy as np
from skglm import datafits, penalties, solvers
from skglm.utils.jit_compilation import compiled_clone

MOST_SECONDS = 10
_LOSSES = {
    "binomial": datafits.Logistic,
    "gaussian": datafits.Quadratic,
    "poisson": datafits.Poisson,
    "cox": datafits.Cox,
}


def fit(x, y, lambdas, family, variant, tolerance, weights=None):
    """A variant is one of its solvers. It takes no weights."""
    intercept, columns = family != "cox", x.shape[1]
    y = 2 * y - 1 if family == "binomial" else y
    solver = getattr(solvers, variant)(tol=tolerance, max_iter=1000, fit_intercept=intercept)
    loss, penalty = compiled_clone(_LOSSES[family]()), compiled_clone(penalties.L1(1.0))
    coef, linear, path = np.zeros(columns + intercept), np.zeros(len(y)), []
    for penalty.alpha in lambdas:
        coef = solver._solve(x, y, loss, penalty, coef, linear)[0]  # `solve` would copy and check
        path.append(coef[:columns].copy())
    return path


def coefficients(path, columns):
    return np.array(path)
