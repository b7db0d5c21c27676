"""The interface between the compiled solver and a loss.

A loss is a function of some unpenalised intercepts, and of `width` linear predictors η in each row.
Its compiled part is a named tuple with the methods of `Kernels`. Numba cannot call a method of a
named tuple, so kernels call the functions of the same names here, and are compiled afresh for each
loss. Python calls `evaluate_loss` and `hessian_at`.
"""

from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.solver.jit import by_class, driver
from leanfit.solver.products import BLOCK, add_cross, dot, total_of

_MOST_DRAWN = BLOCK + 296  # The buffer holds one block's pieces, and a few from before.
_GOLDEN = (5**0.5 - 1) / 2


class Sample(NamedTuple):
    """An importance sample for the multinomial Hessian, with scratch space for drawing it.

    That Hessian is a sum of *pieces*, one for each row and pair of classes. A piece is drawn with a
    probability that grows with its row's `importance` and with the `rates`, and is then divided by
    that probability, as in Horvitz and Thompson's estimator.
    """

    importance: Floats  # (rows,) with a mean of 1
    uniform: Floats  # (rows,) from 0 to 1: a piece is drawn if its probability is higher
    rates: Floats  # (width + 1,) draws per unit of each class's curvature, and last, of a row's
    rows: Ints  # (_MOST_DRAWN,) the rows that were drawn
    weights: Floats  # (_MOST_DRAWN,) each piece's weight over its probability
    panel: Floats  # (1 + terms, _MOST_DRAWN) ones, and those rows of the columns
    indices: Ints  # 0, 1, ... terms

    @classmethod
    def empty(cls, rows: int, width: int, terms: int) -> Self:
        # Multiples of the golden ratio, modulo 1, are spread more evenly than random numbers.
        uniform = np.linspace(_GOLDEN, rows * _GOLDEN, rows)
        uniform -= np.floor(uniform)
        panel = np.empty((1 + terms, _MOST_DRAWN))
        panel[0] = 1.0
        return cls(
            importance=np.empty(rows),
            uniform=uniform,
            rates=np.empty(width + 1),
            rows=np.zeros(_MOST_DRAWN, np.uint32),
            weights=np.empty(_MOST_DRAWN),
            panel=panel,
            indices=np.arange(1 + terms),
        )


class Kernels(Protocol):
    """The compiled part of a loss: a named tuple of its data, whose methods may make no array."""

    def derivatives(
        self,
        start: int,
        stop: int,
        intercept: Floats,
        residual: Floats,
        curvature: Floats,
        intercept_gradient: Floats,
    ) -> float:
        """Return the loss of rows start:stop, whose η without the intercepts is in `residual`.

        Overwrite `residual`, which is (width, rows), with the gradient in η, and add to
        `intercept_gradient`. Write the second derivatives in η into the first `width` rows of
        `curvature`, and whatever else the Hessian needs into its other rows.
        """

    def add_hessian(
        self, xt: Floats, left: Ints, right: Ints, curvature: Floats, out: Floats, lower: int
    ) -> None:
        """Add a block of the Hessian to `out`, at the point that gave this `curvature`.

        Its rows are the terms `left`. Its columns are the intercepts, and then the terms `right`. A
        term has `width` adjacent rows or columns. Terms more than `lower` places right of the
        diagonal may be skipped.
        """

    def add_intercept_hessian(self, curvature: Floats, out: Floats) -> None:
        """Add the Hessian's block of the intercepts by themselves."""


class RowwiseHessian:
    """The Hessian X'WX of a loss with one η, one intercept and independent rows."""

    def add_hessian(
        self, xt: Floats, left: Ints, right: Ints, curvature: Floats, out: Floats, lower: int
    ) -> None:
        for start in range(0, xt.shape[1], BLOCK):
            block = curvature[0][start : start + BLOCK]
            add_cross(xt, left, xt, right, start, block, out, 1, lower)
            for i in range(len(left)):
                out[i, 0] += dot(xt[left[i]][start:], block, len(block))

    def add_intercept_hessian(self, curvature: Floats, out: Floats) -> None:
        out[0, 0] += total_of(curvature[0])


@by_class
def derivatives(
    loss: Kernels,
    start: int,
    stop: int,
    intercept: Floats,
    residual: Floats,
    curvature: Floats,
    intercept_gradient: Floats,
) -> float:
    return loss.derivatives(start, stop, intercept, residual, curvature, intercept_gradient)


@by_class
def add_hessian(
    loss: Kernels, xt: Floats, left: Ints, right: Ints, curvature: Floats, out: Floats, lower: int
) -> None:
    loss.add_hessian(xt, left, right, curvature, out, lower)


@by_class
def add_intercept_hessian(loss: Kernels, curvature: Floats, out: Floats) -> None:
    loss.add_intercept_hessian(curvature, out)


@by_class
def add_sampled_hessian(
    loss: Any, xt: Floats, terms: Ints, first: int, curvature: Floats, sample: Sample, out: Floats
) -> None:
    """Write the lower triangle of a grouped loss's sampled Hessian, from the group `first` on.

    The groups are the intercepts and then the `terms`, each without its last slot.
    """
    loss.add_sampled_hessian(xt, terms, first, curvature, sample, out)


class Evaluation(NamedTuple):
    """A loss and its derivatives at one linear predictor."""

    loss: float
    gradient: Floats  # (width, rows) in η
    curvature: Floats  # (curvature_rows, rows), as `Kernels.derivatives` leaves it
    intercept_gradient: Floats  # (intercepts,)


def evaluate_loss(
    loss: Kernels, curvature_rows: int, block_rows: int, linear: Floats, intercept: Floats
) -> Evaluation:
    """Evaluate a loss at `linear`, which is (width, rows), has any offset, and is overwritten."""
    curvature = np.zeros((curvature_rows, linear.shape[1]))
    intercept_gradient = np.zeros(len(intercept))
    total = _derivatives(
        loss, block_rows, np.array(intercept), linear, curvature, intercept_gradient
    )
    return Evaluation(total, linear, curvature, intercept_gradient)


def hessian_at(loss: Kernels, point: Evaluation, xt: Floats) -> Floats:
    """Return the Hessian in the intercepts, and then in the coefficients of these columns."""
    intercepts = len(point.intercept_gradient)
    out = np.zeros((intercepts + len(xt) * len(point.gradient),) * 2)
    _hessian(loss, xt, np.arange(len(xt)), point.curvature, out, intercepts)
    return np.tril(out) + np.tril(out, -1).T


@driver
def _derivatives(
    loss: Kernels,
    block_rows: int,
    intercept: Floats,
    linear: Floats,
    curvature: Floats,
    intercept_gradient: Floats,
) -> float:
    rows, total = linear.shape[1], 0.0
    for start in range(0, rows, block_rows):
        stop = min(start + block_rows, rows)
        total += derivatives(loss, start, stop, intercept, linear, curvature, intercept_gradient)
    return total


@driver
def _hessian(
    loss: Kernels, xt: Floats, indices: Ints, curvature: Floats, out: Floats, intercepts: int
) -> None:
    add_intercept_hessian(loss, curvature, out)
    add_hessian(loss, xt, indices, indices, curvature, out[intercepts:], 0)
