"""The Gaussian loss is Σ w (y - η)² / 2.

y is centred and given unit variance, so there is no intercept and no result depends on its units.
Weights become a factor √w on each row, of y here and of the columns by whoever makes a design.
"""

import math
from typing import NamedTuple

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.solver.loss_kernels import Evaluation
from leanfit.solver.losses.loss import Loss, Observed
from leanfit.solver.products import BLOCK, add_cross

_ONES = np.ones(BLOCK)


class GaussianKernels(NamedTuple):
    y: Floats
    ones: Floats

    def derivatives(
        self,
        start: int,
        stop: int,
        intercept: Floats,
        residual: Floats,
        curvature: Floats,
        intercept_gradient: Floats,
    ) -> float:
        y, error, diagonal = self.y[start:stop], residual[0][start:], curvature[0][start:]
        total = 0.0
        for i in range(len(y)):
            error[i] -= y[i]
            diagonal[i] = 1.0
            total += error[i] * error[i]
        return total / 2

    def add_hessian(
        self, xt: Floats, left: Ints, right: Ints, curvature: Floats, out: Floats, lower: int
    ) -> None:
        for start in range(0, len(self.y), BLOCK):
            add_cross(xt, left, xt, right, start, self.ones[: len(self.y) - start], out, 0, lower)

    def add_intercept_hessian(self, curvature: Floats, out: Floats) -> None:
        pass


class Gaussian(Loss):
    name = "gaussian"
    # The heavier two are four times the binomial's, whose curvature is a quarter at even odds.
    ridges = (96.0, 16.0, 0.5)
    penalty_name = "alpha"
    least_squares = rowwise = True
    known_dispersion = False

    def __init__(self, observed: Observed) -> None:
        super().__init__(observed)
        y = observed.y - self.offset
        # A constant keeps its exact value, which a mean would round.
        self.mean = float(y[0] if y.min() == y.max() else self.weights @ y / self.rows)
        y -= self.mean
        if self.sqrt_weights is not None:
            y *= self.sqrt_weights
        self.l1_unit = math.sqrt(y @ y / self.rows) or 1.0
        self.y = y / self.l1_unit
        self.kernels, self.null_intercept = GaussianKernels(self.y, _ONES), np.empty(0)
        self.offset = np.zeros(self.rows)

    @classmethod
    def hyperparameter(cls, penalty: Floats, rows: int, with_l1: bool) -> Floats:
        return penalty if with_l1 else rows * penalty

    def outputs(self, coef: Floats, intercept: Floats, xt: Floats) -> tuple[Floats, Floats]:
        coef *= self.l1_unit
        return coef, np.full((len(coef), 1), self.mean)

    def at(self, linear: Floats, intercept: Floats) -> Evaluation:
        error = linear - self.y
        return Evaluation(
            float(error[0] @ error[0]) / 2, error, np.ones_like(error), self.null_intercept
        )
