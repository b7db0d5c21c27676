"""The ordinal loss is that of proportional odds (McCullagh 1980).

The log odds of a class above threshold k are η + θ_k. With a = η + θ below a row's class and
b = η + θ above it, the class has the probability σ(a) σ(-b) (1 - exp(b - a)). So the loss is two
log losses, and a term in the thresholds alone.
"""

import math
from typing import NamedTuple

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.solver.jit import inner
from leanfit.solver.losses.elementary import log, sigmoids
from leanfit.solver.losses.loss import Loss, Observed
from leanfit.solver.products import BLOCK, add_cross, fill

_FAR = 1e4  # This stands for the thresholds beyond the first and last class.


@inner
def _gap_terms(
    totals: Floats, thresholds: Floats, intercept_gradient: Floats, curvature: Floats
) -> float:
    """Return the part of the loss that has only the thresholds, and add its derivatives.

    That is -Σ weight × log(1 - exp(-gap)) over the inner classes, or ∞ if the thresholds cross.
    """
    loss = 0.0
    for k in range(1, len(thresholds)):
        gap = thresholds[k - 1] - thresholds[k]
        if gap <= 0:
            return math.inf
        odds = 1 / math.expm1(gap)
        loss += totals[k] * math.log1p(odds)
        intercept_gradient[k - 1] -= totals[k] * odds
        intercept_gradient[k] += totals[k] * odds
        curvature[k - 1] = totals[k] * odds * (1 + odds)
    return loss


class OrdinalKernels(NamedTuple):
    """The ordinal loss. The rows of `curvature` are in η, in a, in b and in each gap a - b."""

    y: Ints  # (rows,) each row's class, counted among those that have rows
    weights: Floats  # (rows,)
    totals: Floats  # (classes,) of the weights
    scratch: Floats  # (2, BLOCK)
    sums: Floats  # (classes + 1,) by threshold, the far ones included

    def derivatives(
        self,
        start: int,
        stop: int,
        intercept: Floats,
        residual: Floats,
        curvature: Floats,
        intercept_gradient: Floats,
    ) -> float:
        y, weights, gradient = self.y[start:stop], self.weights[start:], residual[0][start:]
        diagonal, of_a, of_b = curvature[0][start:], curvature[1][start:], curvature[2][start:]
        below, above, last, loss = self.scratch[0], self.scratch[1], len(intercept), 0.0
        for i in range(len(y)):
            below[i] = gradient[i] + intercept[y[i] - 1] if y[i] > 0 else _FAR
            above[i] = gradient[i] + intercept[y[i]] if y[i] < last else -_FAR
        for i in range(len(y)):
            a, b = below[i], above[i]
            (p_a, q_a), (p_b, q_b) = sigmoids(a), sigmoids(b)
            likelier = max(p_a, q_a) * max(p_b, q_b)
            loss += weights[i] * (max(-a, 0.0) + max(b, 0.0) - log(likelier))
            below[i], above[i] = -weights[i] * q_a, weights[i] * p_b
            of_a[i], of_b[i] = weights[i] * p_a * q_a, weights[i] * p_b * q_b
        fill(self.sums, 0.0)
        for i in range(len(y)):
            gradient[i], diagonal[i] = below[i] + above[i], of_a[i] + of_b[i]
            self.sums[y[i]] += below[i]
            self.sums[y[i] + 1] += above[i]
        for k in range(last):
            intercept_gradient[k] += self.sums[k + 1]
        if start == 0:  # This is added once for all the blocks.
            loss += _gap_terms(self.totals, intercept, intercept_gradient, curvature[3])
        return loss

    def add_hessian(
        self, xt: Floats, left: Ints, right: Ints, curvature: Floats, out: Floats, lower: int
    ) -> None:
        y, sums, last = self.y, self.sums, len(self.totals) - 1
        for start in range(0, len(y), BLOCK):
            weight = curvature[0][start : start + BLOCK]
            add_cross(xt, left, xt, right, start, weight, out, last, lower)
        for j in range(len(left)):
            column = xt[left[j]]
            fill(sums, 0.0)
            for i in range(len(y)):
                sums[y[i]] += curvature[1, i] * column[i]
                sums[y[i] + 1] += curvature[2, i] * column[i]
            for k in range(last):
                out[j, k] += sums[k + 1]

    def add_intercept_hessian(self, curvature: Floats, out: Floats) -> None:
        y, sums, last = self.y, self.sums, len(self.totals) - 1
        fill(sums, 0.0)
        for i in range(len(y)):
            sums[y[i]] += curvature[1, i]
            sums[y[i] + 1] += curvature[2, i]
        for k in range(last):
            out[k, k] += sums[k + 1]
        for k in range(1, last):
            of_gap = curvature[3, k - 1]
            out[k, k] += of_gap
            out[k - 1, k - 1] += of_gap
            out[k, k - 1] -= of_gap
            out[k - 1, k] -= of_gap


def _thresholds(totals: Floats) -> Floats:
    """Return the log odds of being above each threshold, given the classes' total weights."""
    return np.log(totals[::-1].cumsum()[::-1][1:] / totals.cumsum()[:-1])


class Ordinal(Loss):
    """The ordinal loss. It fits the classes that have rows, and gives any other half a row."""

    name = "ordinal"
    curvature_rows = 4

    def __init__(self, observed: Observed) -> None:
        super().__init__(observed)
        y = observed.y.astype(np.int64)
        totals = np.bincount(y, self.weights, observed.classes).astype(np.float64)
        present = totals > 0
        rank = present.cumsum() - 1
        self.kernels = OrdinalKernels(
            y=rank[y],
            weights=self.weights,
            totals=totals[present],
            scratch=np.empty((2, BLOCK)),
            sums=np.empty(present.sum() + 1),
        )
        self.null_intercept = _thresholds(totals[present])
        # Each threshold among all the classes lies a fixed distance from the nearest fitted one.
        self.nearest = rank[:-1].clip(0, len(self.null_intercept) - 1)
        self.distance = _thresholds(np.where(present, totals, 0.5))
        if len(self.null_intercept):
            self.distance -= self.null_intercept[self.nearest]
        if observed.offset is not None:
            self._fit_null()

    def outputs(self, coef: Floats, intercept: Floats, xt: Floats) -> tuple[Floats, Floats]:
        fitted = np.zeros((len(coef), 1))
        if len(self.null_intercept):
            fitted = intercept[:, self.nearest]
        return coef.repeat(len(self.distance), axis=1), fitted + self.distance
