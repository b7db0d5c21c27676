"""Exact lasso paths for any loss, by accelerated proximal gradient steps from a near solution.

It shares no code with any solver that is measured. Where it starts does not matter to where it
ends, which is only where the optimality conditions hold to 1e-10.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, softmax

from leanfit.arrays import Floats

# The gradient of the mean loss in the linear predictors, both (outputs, rows).
Gradient = Callable[[Floats], Floats]


def gradient_of(family: str, y: Floats, weights: Floats | None) -> Gradient:
    """Cox's times must not tie."""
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


def polished(
    x: Floats, gradient: Gradient, penalty: float, coef: Floats, intercept: Floats
) -> Floats:
    """(outputs, columns), from such coefficients and their intercepts."""
    design, beta = np.column_stack([np.ones(len(x)), x]), np.column_stack([intercept, coef])
    penalties = np.append(0, np.full(x.shape[1], penalty))
    for _ in range(20):
        slope = gradient(beta @ design.T) @ design
        if _breach(beta, slope, penalties) < 1e-10:
            return beta[:, 1:]
        near = beta.any(axis=0) | (np.linalg.norm(slope, axis=0) >= 0.99 * penalties)
        beta[:, near] = _descend(design[:, near], gradient, penalties[near], beta[:, near])
    raise RuntimeError(f"the reference did not converge at λ = {penalty}")


def _breach(beta: Floats, slope: Floats, penalties: Floats) -> float:
    length = np.linalg.norm(beta, axis=0)
    pull = np.linalg.norm(slope + penalties * beta / length.clip(1e-300), axis=0)
    return float(np.where(length > 0, pull, pull - penalties).max())


def _descend(design: Floats, gradient: Gradient, penalties: Floats, beta: Floats) -> Floats:
    """Beck and Teboulle's (2009) FISTA, which restarts whenever its momentum points uphill."""
    ahead, slope, step, run = beta, gradient(beta @ design.T) @ design, 10.0, 0
    for _ in range(5000):
        moved = ahead - step * slope
        new = moved * (1 - step * penalties / np.linalg.norm(moved, axis=0).clip(1e-300)).clip(0)
        new_slope = gradient(new @ design.T) @ design
        if _breach(new, new_slope, penalties) < 5e-11:
            return new
        if step * np.vdot(new_slope - slope, new - ahead) > np.vdot(new - ahead, new - ahead):
            step /= 2
            continue
        run = 0 if np.vdot(ahead - new, new - beta) > 0 else run + 1
        ahead, beta = new + run / (run + 3) * (new - beta), new
        slope = gradient(ahead @ design.T) @ design
    return beta
