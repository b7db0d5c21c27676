"""The marginal strength of a variable is what it explains alone, of the null fit's residuals."""

from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.methods.shared.training import Training, once_per_fold, sqrt_weighted_xt
from leanfit.solver.cholesky import quadratic_form, solve_lower
from leanfit.solver.jit import driver
from leanfit.solver.products import copy, dot


@dataclass(frozen=True)
class Marginal:
    """The regression of the outputs on each variable alone."""

    r2: Floats  # (variables,) R², summed over the outputs, which is Pillai's trace
    rank: Floats  # (variables,) of its terms, which for levels is one less than their number
    outputs: int  # the number that are independent, which for classes is one less than theirs


def largest_gradients(training: Training) -> Floats:
    """Return the largest gradient among each variable's terms and outputs, at the null fit."""
    return np.maximum.reduceat(np.abs(training.xy).max(axis=0), training.plan.starts[:-1])


@once_per_fold
def marginal(training: Training) -> Marginal:
    starts, y = training.plan.starts.astype(np.int64), training.null_residual
    # Turn the outputs into orthonormal ones, and drop any that depend on the others.
    squares, axes = np.linalg.eigh(y @ y.T)
    independent = squares > max(1e-10 * squares[-1], 1e-20 * training.rows)
    independent[-1] = True
    xy = (axes[:, independent] / np.sqrt(squares[independent].clip(1e-20))).T @ training.xy
    widest = np.diff(starts).max(initial=0)
    explained, rank = np.empty((2, len(starts) - 1))
    scratch = np.empty((widest + 1, widest))
    _explain_alone(sqrt_weighted_xt(training), xy, starts, scratch, explained, rank)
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
