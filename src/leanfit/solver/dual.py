"""An elastic net with far more non-zero coefficients than rows is solved through its dual.

Each step of Newton's method on F is a penalised, weighted least-squares problem with a response z.
Given its residuals r, a penalised coefficient is soft(x'r, l1) / l2, and r minimises

    D(r) = ‖r‖² / 2 - z'r + Σⱼ soft(xⱼ'r, l1ⱼ)² / (2 l2ⱼ).

D is convex and piecewise quadratic in n unknowns, and is minimised by semi-smooth Newton steps.
They end when a full step changes no sign, which is exact. The outer steps end when one moves no
row's η by as much as 1e-3. Convergence is quadratic, so the error is then about the square of that.

Compare Boschi, Reimherr and Chiaromonte (2020), "An efficient semi-smooth Newton augmented
Lagrangian method for elastic net".
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import orth

from leanfit.arrays import Floats
from leanfit.solver.losses.loss import Loss
from leanfit.solver.problem import Design, Solutions

_MOST_STEPS = 200
_LENGTHS = 0.5 ** np.arange(40)  # The line search tries these in turn, by Armijo's rule.


class _Dual:
    """The least-squares subproblem. Columns are divided by √weight, so that l2 is one number."""

    def __init__(self, design: Design, weights: Floats) -> None:
        self.scale = np.divide(1, np.sqrt(weights), out=np.zeros_like(weights), where=weights > 0)
        self.xt = design.xt * self.scale[:, None]
        rows = len(design.offset)
        ones = np.ones((len(design.null_intercept), rows))
        self.free = np.vstack([ones, design.xt[weights == 0]]).T  # Z, the unpenalised columns
        self.active = np.zeros(len(weights), np.bool_)
        self.products = np.zeros((rows, rows))  # This is X X' over the active columns.

    def _activate(self, coef: Floats) -> None:
        """Update XX' to the columns whose coefficients are not zero."""
        active = coef != 0
        joining, leaving = self.xt[active & ~self.active], self.xt[self.active & ~active]
        self.products += joining.T @ joining - leaving.T @ leaving
        self.active = active

    def least_squares(
        self, sqrt_curvature: Floats, target: Floats, residual: Floats, l1: Floats, l2: float
    ) -> tuple[Floats, Floats, bool]:
        """Minimise ‖target - sqrt_curvature × (Zc + Xβ)‖² / 2 plus the penalties on β.

        Z is the intercept and the unpenalised columns. Start from the given `residual`. Return β,
        the residuals, and whether the minimum was reached.
        """
        basis = orth(self.free * sqrt_curvature[:, None])
        projection = np.eye(len(sqrt_curvature)) - basis @ basis.T  # off the free columns
        operator = projection * sqrt_curvature
        target, residual = projection @ target, projection @ residual
        correlation = self.xt @ (residual @ operator)
        coef = _soft_threshold(correlation, l1) / l2
        for _ in range(_MOST_STEPS):
            self._activate(coef)
            gradient = residual - target + operator @ (coef @ self.xt)
            curvature = np.eye(len(sqrt_curvature)) + operator @ self.products @ operator.T / l2
            step = -np.linalg.solve(curvature, gradient)
            change = self.xt @ (step @ operator)
            before = residual @ (residual / 2 - target) + l2 * (coef @ coef) / 2
            for length in _LENGTHS:
                moved = residual + length * step
                new = _soft_threshold(correlation + length * change, l1) / l2
                after = moved @ (moved / 2 - target) + l2 * (new @ new) / 2
                if after <= before + 1e-4 * length * (gradient @ step) + 1e-13 * abs(before):
                    break
            # A full step that stays on one quadratic piece has reached the minimum.
            if length == 1 and (np.sign(new) == np.sign(coef)).all():
                return new, moved, True
            residual, correlation, coef = moved, correlation + length * change, new
        return coef, residual, False


def _soft_threshold(values: Floats, threshold: Floats) -> Floats:
    return values - values.clip(-threshold, threshold)


def follow_dual(
    loss: Loss, design: Design, l1: Floats, l2: Floats, weights: Floats, start: Solutions
) -> Iterator[Solutions]:
    """Yield one fit for each l1 and l2, from the last of `start` on. The loss must be `rowwise`."""
    dual = _Dual(design, weights)
    free, intercepts = weights == 0, len(design.null_intercept)
    coef, intercept = start.coef[-1, 0], start.intercept[-1]
    no_intercept = np.zeros(intercepts)  # `link` includes the intercept.
    link = coef @ design.xt + intercept.sum()

    def objective(coef: Floats, link: Floats, k: int) -> float:
        penalty = weights @ (l1[k] * np.abs(coef) + l2[k] * coef**2 / 2)
        return float(loss.at(link[None], no_intercept).loss + penalty)

    for k in range(len(l1)):
        converged = False
        for _ in range(_MOST_STEPS):
            point = loss.at(link[None], no_intercept)
            sqrt_curvature = np.sqrt(point.curvature[0].clip(1e-12))
            residual = -point.gradient[0] / sqrt_curvature
            target = sqrt_curvature * link + residual
            new, residual, solved = dual.least_squares(
                sqrt_curvature, target, residual, l1[k] * np.sqrt(weights), l2[k]
            )
            new *= dual.scale
            fitted = new @ design.xt
            free_columns = dual.free * sqrt_curvature[:, None]
            free_coef = np.linalg.lstsq(free_columns, target - sqrt_curvature * fitted)[0]
            new[free] = free_coef[intercepts:]
            change = fitted + dual.free @ free_coef - link
            last = design.quadratic or np.abs(change).max() < 1e-3
            length, ceiling = 1.0, objective(coef, link, k)
            while not last and length > 1e-9:
                if objective(coef + length * (new - coef), link + length * change, k) <= ceiling:
                    break
                length /= 2
            coef, link = (1 - length) * coef + length * new, link + length * change
            intercept = intercept + length * (free_coef[:intercepts] - intercept)
            if last:
                converged = solved
                break
        yield Solutions(coef[None, None], intercept[None], np.array([converged]), np.zeros(1))
