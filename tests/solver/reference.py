"""Seeded problems, and plain statements of what their solutions must satisfy."""

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

FAMILIES = ["binomial", "gaussian"]
# Before scikit-learn 1.8, `l1_ratio` counts only beside this penalty.
_OLD = LogisticRegression().get_params().get("penalty") == "l2"
MIXED = {"penalty": "elasticnet"} if _OLD else {}


def close(found, expected, tolerance=1e-4):
    """Compare to the accuracy that docs/solver.md promises, unless told otherwise."""
    np.testing.assert_allclose(found, expected, atol=tolerance, rtol=0)


def problem(family, rows, terms, seed=0, correlation=0.5):
    """Return standardised AR(1) columns, and a target that depends on the first few."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, terms))
    for j in range(1, terms):
        x[:, j] = correlation * x[:, j - 1] + np.sqrt(1 - correlation**2) * x[:, j]
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    link = x[:, :5] @ random.normal(size=min(terms, 5))
    if family == "gaussian":
        return x, 10 + 3 * (link + random.standard_normal(rows))
    y = (random.random(rows) < expit(link - 0.5)).astype(float)
    y[:2] = 0, 1
    return x, y


def mean_of(family, link):
    return expit(link) if family == "binomial" else link


def violation(x, y, family, path, l1_ratio=1.0, weights=1.0):
    """Return the largest violation of the optimality conditions along a path."""
    residual = mean_of(family, path.coef @ x.T + path.intercept[:, None]) - y
    penalty = path.lambdas[:, None] * weights
    slope = residual @ x / len(y) + penalty * (1 - l1_ratio) * path.coef
    inside = np.abs(slope + penalty * l1_ratio * np.sign(path.coef))
    outside = np.abs(slope) - penalty * l1_ratio
    return max(np.where(path.coef != 0, inside, outside).max(), np.abs(residual.mean(axis=1)).max())


def newton(x, y, family, ridge, push=0.0, start=None):
    """Return the intercept and coefficients that minimise Σ loss + push·β + Σ ridge β² / 2."""
    z = np.column_stack([np.ones(len(y)), x])
    ridge, push = (np.append(0, np.broadcast_to(part, x.shape[1])) for part in (ridge, push))
    theta = np.zeros(z.shape[1]) if start is None else start
    for _ in range(200):
        mean = mean_of(family, z @ theta)
        weight = mean * (1 - mean) if family == "binomial" else 1.0
        gradient = z.T @ (mean - y) + push + ridge * theta
        step = np.linalg.solve((z.T * weight) @ z + np.diag(ridge), gradient)
        theta = theta - step
        if np.abs(step).max() < 1e-9:
            return theta
    raise AssertionError("the reference did not converge")


def distance(x, y, family, path, l1_ratio=1.0):
    """Return the furthest that a point lies from the exact solution with its signs."""
    worst = 0.0
    for penalty, coef, intercept in zip(path.lambdas, path.coef, path.intercept, strict=True):
        used, summed = coef != 0, len(y) * penalty
        ours = np.append(intercept, coef[used])
        push = summed * l1_ratio * np.sign(coef[used])
        exact = newton(x[:, used], y, family, summed * (1 - l1_ratio), push, ours)
        worst = max(worst, np.abs(exact - ours).max())
    return worst
