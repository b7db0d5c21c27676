"""The binomial loss is Σ w (log(1 + exp η) - yη), where y is 0 or 1 and η is the log odds."""

import math
from typing import NamedTuple

import numpy as np

from leanfit.arrays import Floats
from leanfit.solver.loss_kernels import RowwiseHessian
from leanfit.solver.losses.elementary import log, sigmoids
from leanfit.solver.losses.loss import Loss, Observed


class _BinomialRows(NamedTuple):
    y: Floats
    weights: Floats
    weighted: bool


class BinomialKernels(_BinomialRows, RowwiseHessian):
    def derivatives(
        self,
        start: int,
        stop: int,
        intercept: Floats,
        residual: Floats,
        curvature: Floats,
        intercept_gradient: Floats,
    ) -> float:
        """Compute each row's loss as max(η, 0) - yη - log max(p, 1 - p), which cannot overflow."""
        y, weights, shift = self.y[start:stop], self.weights[start:], intercept[0]
        gradient, diagonal = residual[0][start:], curvature[0][start:]
        loss = total = 0.0
        if self.weighted:
            for i in range(len(y)):
                eta = gradient[i] + shift
                p, q = sigmoids(eta)
                gradient[i] = weights[i] * ((1 - y[i]) * p - y[i] * q)
                diagonal[i] = weights[i] * p * q
                loss += weights[i] * (max(eta, 0.0) - y[i] * eta - log(max(p, q)))
                total += gradient[i]
        else:
            # One logarithm of a product serves the block. Its factors are at least 1/2, and BLOCK
            # is under 1022, so the product cannot underflow.
            product = 1.0
            for i in range(len(y)):
                eta = gradient[i] + shift
                p, q = sigmoids(eta)
                gradient[i], diagonal[i] = (1 - y[i]) * p - y[i] * q, p * q
                loss += max(eta, 0.0) - y[i] * eta
                product *= max(p, q)
                total += gradient[i]
            loss -= math.log(product)
        intercept_gradient[0] += total
        return loss


class Binomial(Loss):
    name = "binomial"
    rowwise = True

    def __init__(self, observed: Observed) -> None:
        super().__init__(observed)
        y = np.array(observed.y, np.float64)
        events, others = self.weights @ y, self.weights @ (1 - y)
        if not (events and others):  # Half a row of the other class keeps the log odds finite.
            events, others = events + 0.5, others + 0.5
            y[:] = events / (events + others)
        self.kernels = BinomialKernels(y, self.weights, self.sqrt_weights is not None)
        self.null_intercept = np.array([math.log(events / others)])
        if observed.offset is not None:
            self._fit_null()
