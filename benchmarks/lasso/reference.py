"""Solve lasso paths exactly, with no code of any solver that is measured.

Both methods end only where the optimality (KKT) conditions hold to 1e-10, so the point that they
start from has no say in the answer.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, softmax

from leanfit.arrays import Floats
from leanfit.solver.path import FittedPath

# This maps the linear predictors to the gradient of the mean loss. Both are (outputs, rows).
Gradient = Callable[[Floats], Floats]


def newton_path(x: Floats, y: Floats, family: str, lambdas: Floats) -> Floats:
    """Solve an unweighted "binomial" or "gaussian" path by active-set Newton steps."""
    design = np.asfortranarray(np.column_stack([np.ones(len(y)), x]))
    beta = np.zeros(design.shape[1])
    path = []
    for penalty in lambdas:
        beta = _newton(design, y, family == "binomial", beta.copy(), penalty)
        path.append(beta[1:])
    return np.array(path)


def _newton(design: Floats, y: Floats, binomial: bool, beta: Floats, penalty: float) -> Floats:
    """Solve for one penalty, starting from `beta`, whose first entry is the intercept."""
    rows = len(design)
    for _ in range(1000):
        mean = expit(design @ beta) if binomial else design @ beta
        gradient = design.T @ (mean - y) / rows
        sign = np.where(beta, np.sign(beta), -np.sign(gradient))
        sign[0] = 0
        residual = gradient + penalty * sign
        active = np.append(True, beta[1:] != 0)
        excess = np.where(active, 0, np.abs(gradient) - penalty)
        unsolved = np.abs(residual[active]).max()
        if max(unsolved, excess.max()) < 1e-11:
            return beta

        # Once the active terms are nearly solved, add up to ten of the worst violators.
        if unsolved < excess.max() / 100:
            worst = np.argsort(-excess)[: np.clip(rows - active.sum(), 1, 10)]
            active[worst[excess[worst] > 0]] = True
        weighted = design * np.sqrt(mean * (1 - mean))[:, None] if binomial else design
        used = np.flatnonzero(active)
        columns = weighted[:, used]
        hessian = columns.T @ columns / rows
        while True:  # A new term that would start with the wrong sign stays out.
            step = -np.linalg.solve(hessian, residual[used])
            stays = (beta[used] != 0) | (step * sign[used] >= 0)
            if stays.all():
                break
            used, hessian = used[stays], hessian[np.ix_(stays, stays)]

        # Shorten the step to where the first coefficient reaches zero.
        shrinks = step * sign[used] < 0
        to_zero = np.divide(-beta[used], step, out=np.full(len(used), np.inf), where=shrinks)
        length = min(1.0, to_zero.min())
        beta[used] = np.where(to_zero <= length, 0, beta[used] + length * step)
    raise RuntimeError(f"the reference did not converge at λ = {penalty}")


def polished_path(
    x: Floats, y: Floats, family: str, weights: Floats | None, near: FittedPath
) -> Floats:
    """Solve the path of any loss by accelerated proximal gradient steps from a near solution."""
    gradient = _gradient_of(family, y, weights)
    points = zip(near.lambdas, near.coef, near.intercept, strict=True)
    return np.array(
        [
            _polished(x, gradient, penalty, np.atleast_2d(coef), np.atleast_1d(intercept))
            for penalty, coef, intercept in points
        ]
    )


def _gradient_of(family: str, y: Floats, weights: Floats | None) -> Gradient:
    """For Cox's loss, `y` has the columns time and event, and the times must not tie."""
    share = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    if family == "cox":
        order = np.argsort(y[:, 0])
        back, events = np.argsort(order), share * y[:, 1]

        def partial_likelihood(linear: Floats) -> Floats:
            risk = share * np.exp(linear)
            hazard = (events[order] / risk[0, order[::-1]].cumsum()[::-1]).cumsum()
            return risk * hazard[back] - events

        return partial_likelihood
    if family == "multinomial":
        classes = y == np.arange(y.max() + 1)[:, None]
        return lambda linear: share * (softmax(linear, axis=0) - classes)
    mean = {"gaussian": np.positive, "binomial": expit, "poisson": np.exp}[family]
    return lambda linear: share * (mean(linear) - y)


def _polished(
    x: Floats, gradient: Gradient, penalty: float, coef: Floats, intercept: Floats
) -> Floats:
    """Return the exact (outputs, columns) coefficients, from near ones and their intercepts."""
    design, beta = np.column_stack([np.ones(len(x)), x]), np.column_stack([intercept, coef])
    penalties = np.append(0, np.full(x.shape[1], penalty))
    for _ in range(20):
        slope = gradient(beta @ design.T) @ design
        if _kkt_violation(beta, slope, penalties) < 1e-10:
            return beta[:, 1:]
        # Descend only on the terms that are in the model, or close to entering it.
        near = beta.any(axis=0) | (np.linalg.norm(slope, axis=0) >= 0.99 * penalties)
        beta[:, near] = _descend(design[:, near], gradient, penalties[near], beta[:, near])
    raise RuntimeError(f"the reference did not converge at λ = {penalty}")


def _kkt_violation(beta: Floats, slope: Floats, penalties: Floats) -> float:
    """Return the largest violation of the optimality conditions of the group lasso."""
    length = np.linalg.norm(beta, axis=0)
    pull = np.linalg.norm(slope + penalties * beta / length.clip(1e-300), axis=0)
    return float(np.where(length > 0, pull, pull - penalties).max())


def _descend(design: Floats, gradient: Gradient, penalties: Floats, beta: Floats) -> Floats:
    """Run Beck and Teboulle's (2009) FISTA, and restart whenever its momentum points uphill."""
    ahead, slope, step, run = beta, gradient(beta @ design.T) @ design, 10.0, 0
    for _ in range(5000):
        moved = ahead - step * slope
        new = moved * (1 - step * penalties / np.linalg.norm(moved, axis=0).clip(1e-300)).clip(0)
        new_slope = gradient(new @ design.T) @ design
        if _kkt_violation(new, new_slope, penalties) < 5e-11:
            return new
        if step * np.vdot(new_slope - slope, new - ahead) > np.vdot(new - ahead, new - ahead):
            step /= 2
            continue
        run = 0 if np.vdot(ahead - new, new - beta) > 0 else run + 1
        ahead, beta = new + run / (run + 3) * (new - beta), new
        slope = gradient(ahead @ design.T) @ design
    return beta
