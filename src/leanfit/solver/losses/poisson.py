"""The Poisson loss is Σ w (μ - y log μ), where η = log μ and y is any amount of 0 or more.

y is divided by its dispersion about the null fit. It then varies as a count would, so a ridge means
the same for visits as for costs in any currency.
"""

import math
from typing import NamedTuple

import numpy as np

from leanfit.arrays import Floats
from leanfit.solver.loss_kernels import RowwiseHessian
from leanfit.solver.losses.elementary import exp
from leanfit.solver.losses.loss import Loss, Observed

_LARGEST_ETA = 600.0  # η is clipped here, where its exponential can still be summed.


class _PoissonRows(NamedTuple):
    y: Floats
    weights: Floats
    saturated: Floats  # (rows,) the loss at μ = y, which is subtracted to leave half the deviance


class PoissonKernels(_PoissonRows, RowwiseHessian):
    def derivatives(
        self,
        start: int,
        stop: int,
        intercept: Floats,
        residual: Floats,
        curvature: Floats,
        intercept_gradient: Floats,
    ) -> float:
        y, weights, saturated = self.y[start:stop], self.weights[start:], self.saturated[start:]
        gradient, diagonal, shift = residual[0][start:], curvature[0][start:], intercept[0]
        loss = total = 0.0
        for i in range(len(y)):
            eta = min(gradient[i] + shift, _LARGEST_ETA)
            mean = exp(max(eta, -_LARGEST_ETA))
            gradient[i], diagonal[i] = weights[i] * (mean - y[i]), weights[i] * mean
            loss += weights[i] * (mean - y[i] * eta - saturated[i])
            total += gradient[i]
        intercept_gradient[0] += total
        return loss


class Poisson(Loss):
    name = "poisson"
    penalty_name = "alpha"
    rowwise = True
    known_dispersion = False

    def __init__(self, observed: Observed) -> None:
        super().__init__(observed)
        highest = self.offset.max()
        self.offset -= highest
        exposure, weights = np.exp(self.offset), self.weights
        share = exposure / (weights @ exposure)
        # With nothing counted, half a count keeps the intercept finite.
        y = observed.y if observed.y.any() else 0.5 * share
        total = float(weights @ y)
        unit = total * float(weights @ (y / total - share) ** 2)
        unit = max(unit, 1e-4 * total / self.rows)  # The floor is for a y that hardly varies.
        self.l1_unit = self.l2_unit = unit
        self.shift = math.log(unit) - highest
        y = y / unit
        self.kernels = PoissonKernels(y, weights, y - y * np.log(y.clip(1e-300)))
        self.null_intercept = np.array([math.log(total / unit / (weights @ exposure))])

    @classmethod
    def hyperparameter(cls, penalty: Floats, rows: int, with_l1: bool) -> Floats:
        return penalty

    def outputs(self, coef: Floats, intercept: Floats, xt: Floats) -> tuple[Floats, Floats]:
        return coef, intercept + self.shift
