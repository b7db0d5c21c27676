"""This tests each variable alone against what no model leaves unexplained."""

from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.methods.shared.training import Training, balanced, shared
from leanfit.solver.cholesky import quadratic_form, solve_lower
from leanfit.solver.jit import driver
from leanfit.solver.products import copy, dot


@dataclass(frozen=True)
class Marginal:
    r2: Floats  # Each variable's R² is summed over the outputs, as Pillai's trace is.
    rank: Floats  # The terms of a categorical variable have one less than its levels.
    outputs: int  # So many are independent: one less than the classes, if each has its own.


def pulls(training: Training) -> Floats:
    """Return each variable's steepest slope of the loss in any of its terms, at no model."""
    return np.maximum.reduceat(np.abs(training.xy).max(axis=0), training.plan.starts[:-1])


@shared
def marginal(training: Training) -> Marginal:
    starts, y = training.plan.starts.astype(np.int64), training.y_scaled
    squares, axes = np.linalg.eigh(y @ y.T)
    real = squares > max(1e-10 * squares[-1], 1e-20 * training.rows)
    real[-1] = True
    xy = (axes[:, real] / np.sqrt(squares[real].clip(1e-20))).T @ training.xy
    widest = np.diff(starts).max(initial=0)
    explained, rank = np.empty((2, len(starts) - 1))
    _explain_alone(balanced(training), xy, starts, np.empty((widest + 1, widest)), explained, rank)
    return Marginal(explained, rank, len(xy))


@driver
def _explain_alone(
    xt: Floats, xy: Floats, starts: Ints, block: Floats, explained: Floats, rank: Floats
) -> None:
    """Fill in each variable's rank, and the sum of y'X (X'X)⁻ X'y over the rows y'X of `xy`."""
    for variable in range(len(rank)):
        first, size = starts[variable], starts[variable + 1] - starts[variable]
        for j in range(size):
            for k in range(j + 1):
                block[j, k] = dot(xt[first + j], xt[first + k], xt.shape[1])
        along = block[size][:size]
        copy(xy[0][first:], along)
        explained[variable], rank[variable] = quadratic_form(block, size)
        for other in range(1, len(xy)):
            copy(xy[other][first:], along)
            solve_lower(block, size, along)
            explained[variable] += dot(along, along, size)
