"""The multinomial loss is Σ w (log Σₖ exp ηₖ - η_y), with one η for each class k.

Adding a constant to all of them changes nothing, so the solver returns the fit whose coefficients
sum to zero over the classes. A row's Hessian in η is diag(p) - pp', which is the sum over pairs of
classes of p_a p_b (e_a - e_b)(e_a - e_b)'.
"""

from typing import NamedTuple

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.solver.jit import inner
from leanfit.solver.loss_kernels import Sample
from leanfit.solver.losses.elementary import exp_of_minus, log
from leanfit.solver.losses.loss import Loss, Observed
from leanfit.solver.products import BLOCK, cross_tile, dot, fill


@inner
def _add_pair(out: Floats, row: int, column: int, a: int, b: int, value: float) -> None:
    """Add value × (e_a - e_b)(e_a - e_b)' to the block of `out` at this row and column."""
    out[row + a, column + a] += value
    out[row + b, column + b] += value
    out[row + a, column + b] -= value
    out[row + b, column + a] -= value


class MultinomialKernels(NamedTuple):
    """The multinomial loss. `curvature` has the second derivatives, and then the probabilities."""

    y: Floats  # (classes, rows) each column sums to 1
    weights: Floats
    scratch: Floats  # (2, BLOCK)

    def derivatives(
        self,
        start: int,
        stop: int,
        intercept: Floats,
        residual: Floats,
        curvature: Floats,
        intercept_gradient: Floats,
    ) -> float:
        classes, weights, loss = len(self.y), self.weights[start:stop], 0.0
        top, total = self.scratch[0][: len(weights)], self.scratch[1][: len(weights)]
        fill(top, -np.inf)
        fill(total, 0.0)
        for k in range(classes):
            eta, shift = residual[k][start:], intercept[k]
            for i in range(len(top)):
                top[i] = max(top[i], eta[i] + shift)
        for k in range(classes):
            eta, y, p = residual[k][start:], self.y[k][start:], curvature[classes + k][start:]
            shift = intercept[k]
            for i in range(len(top)):
                behind = top[i] - eta[i] - shift
                p[i] = exp_of_minus(behind)
                total[i] += p[i]
                loss += weights[i] * y[i] * behind
        for i in range(len(top)):
            loss += weights[i] * log(total[i])
            total[i] = 1 / total[i]
        for k in range(classes):
            gradient, diagonal = residual[k][start:], curvature[k][start:]
            y, p, class_gradient = self.y[k][start:], curvature[classes + k][start:], 0.0
            for i in range(len(top)):
                p[i] = chance = p[i] * total[i]
                gradient[i] = weights[i] * (chance - y[i])
                diagonal[i] = weights[i] * chance * (1 - chance)
                class_gradient += gradient[i]
            intercept_gradient[k] += class_gradient
        return loss

    def add_hessian(
        self, xt: Floats, left: Ints, right: Ints, curvature: Floats, out: Floats, lower: int
    ) -> None:
        classes = len(self.y)
        for start in range(0, len(self.weights), BLOCK):
            weights = self.weights[start : start + BLOCK]
            both = self.scratch[0][: len(weights)]
            for a in range(classes):
                for b in range(a):
                    of_a, of_b = curvature[classes + a][start:], curvature[classes + b][start:]
                    for i in range(len(both)):
                        both[i] = weights[i] * of_a[i] * of_b[i]
                    _add_cross(xt, left, right, start, both, out, lower, classes, a, b)

    def add_intercept_hessian(self, curvature: Floats, out: Floats) -> None:
        classes = len(self.y)
        for a in range(classes):
            for b in range(a):
                of_a, of_b, both = curvature[classes + a], curvature[classes + b], 0.0
                for i in range(len(of_a)):
                    both += self.weights[i] * of_a[i] * of_b[i]
                _add_pair(out, 0, 0, a, b, both)

    def add_sampled_hessian(
        self, xt: Floats, terms: Ints, first: int, curvature: Floats, sample: Sample, out: Floats
    ) -> None:
        """Estimate the Hessian from a `Sample`. In most rows, most pairs have next to no weight."""
        classes, rows, side = len(self.y), len(self.weights), len(self.y) - 1
        for row in range(first * side, (len(terms) + 1) * side):
            fill(out[row][: (row // side + 1) * side], 0.0)
        for a in range(classes):
            for b in range(a):
                drawn = 0
                for start in range(0, rows, BLOCK):
                    drawn = _draw(self, curvature, sample, start, drawn, a, b)
                    if drawn + BLOCK > len(sample.rows) or start + BLOCK >= rows:
                        _add_drawn(xt, terms, first, sample, drawn, out, a, b)
                        drawn = 0
        # So far each block has only its pairs: below the diagonal, or on it for the last class.
        for row in range(first * side, (len(terms) + 1) * side, side):
            for column in range(0, row + 1, side):
                for a in range(side):
                    for b in range(a):
                        pair = out[row + a, column + b]
                        out[row + a, column + b] = out[row + b, column + a] = -pair
                        out[row + a, column + a] += pair
                        out[row + b, column + b] += pair


@inner
def _draw(
    loss: MultinomialKernels,
    curvature: Floats,
    sample: Sample,
    start: int,
    drawn: int,
    a: int,
    b: int,
) -> int:
    """Draw the pair a, b from one block of rows, and return how many pieces are now `drawn`.

    A piece's probability follows its share of those classes' curvature. It has a floor that follows
    its share p_a + p_b of its row's, because some column may rest on rows of little curvature.
    """
    classes, weights = len(loss.y), loss.weights[start : start + BLOCK]
    of_a, of_b = curvature[classes + a][start:], curvature[classes + b][start:]
    rate, by_row = sample.rates[a] + sample.rates[b], sample.rates[classes]
    importance, uniform = sample.importance[start:], sample.uniform[start:]
    chances = loss.scratch[0]
    for i in range(len(weights)):
        both = weights[i] * of_a[i] * of_b[i]
        chances[i] = importance[i] * max(rate * both, by_row * (of_a[i] + of_b[i]))
    rows, count = sample.rows[drawn:], np.uint32(0)
    for i in range(len(weights)):  # This loop has no branch to mispredict.
        rows[count] = i
        count = np.uint32(count + np.uint32(chances[i] > uniform[i]))
    for k in range(count):
        row = rows[k]
        sample.weights[drawn + k] = weights[row] * of_a[row] * of_b[row] / min(chances[row], 1.0)
        rows[k] += start
    return drawn + int(count)


@inner
def _add_drawn(
    xt: Floats,
    terms: Ints,
    first: int,
    sample: Sample,
    drawn: int,
    out: Floats,
    a: int,
    b: int,
) -> None:
    """Add the drawn pieces of the pair a, b to one cell in each block of `out`."""
    panel, side, groups = sample.panel, len(sample.rates) - 2, len(terms) + 1
    for j in range(len(terms)):
        column, gathered = xt[terms[j]], panel[j + 1]
        for i in range(drawn):
            gathered[i] = column[sample.rows[i]]
    indices, weights, slot = sample.indices[:groups], sample.weights[:drawn], a if a < side else b
    for j in range(first, groups, 4):
        for k in range(0, min(j + 4, groups), 4):
            tile = cross_tile(panel, indices, j, panel, indices, k, 0, weights)
            for row in range(j, min(j + 4, groups)):
                for other in range(k, min(k + 4, row + 1)):
                    out[row * side + slot, other * side + b] += tile[4 * (row - j) + other - k]


@inner
def _add_cross(
    xt: Floats,
    left: Ints,
    right: Ints,
    start: int,
    both: Floats,
    out: Floats,
    lower: int,
    classes: int,
    a: int,
    b: int,
) -> None:
    """Add one pair of classes to the Hessian, over len(both) rows from `start`."""
    for j in range(len(left)):
        _add_pair(out, j * classes, 0, a, b, dot(xt[left[j]][start:], both, len(both)))
    for j in range(0, len(left), 4):
        for k in range(0, min(len(right), j + 4 + lower), 4):
            tile = cross_tile(xt, left, j, xt, right, k, start, both)
            for row in range(min(4, len(left) - j)):
                for column in range(min(4, len(right) - k)):
                    value = tile[4 * row + column]
                    _add_pair(out, (j + row) * classes, (1 + k + column) * classes, a, b, value)


class Multinomial(Loss):
    name = "multinomial"
    grouped = True
    # Two classes have opposite coefficients, so these ridges are then the binomial's.
    ridges = (48.0, 8.0, 1.0)

    def __init__(self, observed: Observed) -> None:
        super().__init__(observed)
        self.width, self.curvature_rows = observed.classes, 2 * observed.classes
        y = (observed.y == np.arange(observed.classes)[:, None]).astype(np.float64)
        absent = ~y.any(axis=1)
        if absent.any():  # Half a row of each keeps its intercept finite.
            y[absent] = 0.5 / self.rows
            y /= y.sum(axis=0)
        self.kernels = MultinomialKernels(y, self.weights, np.empty((2, BLOCK)))
        logs = np.log(y @ self.weights)
        self.null_intercept = logs - logs.mean()
