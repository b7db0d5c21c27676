"""The state of an iterative fit, and the objective F over its working set.

Newton's method and the quasi-Newton method share these.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.solver.jit import inner
from leanfit.solver.loss_kernels import derivatives
from leanfit.solver.problem import Design
from leanfit.solver.products import (
    add_combination,
    add_combinations,
    add_dots,
    add_group_dots,
    copy,
    dot,
    fill,
)
from leanfit.solver.working_set.quadratic import Quadratic, slot_of, width_of, working_size

_PROGRESS = np.dtype(
    [
        ("loss", np.float64),  # the loss at the iterate
        ("curvature_sum", np.float64),  # the sum of the rows' curvatures in the Hessian
        ("rate", np.float64),  # the size of the last step over that of the one before
        ("wasted", np.float64),  # the passes over the rows that a new Hessian would have saved
        ("fresh", np.bool_),  # whether the Hessian was computed at the iterate
    ],
    align=True,
)


class SolverState(NamedTuple):
    """What the iterative solvers carry from one step, and from one fit, to the next.

    The *iterate* is the last accepted point, at which the loss and its derivatives were evaluated.
    `Quadratic.coef` is the trial point that may become the next iterate.
    """

    progress: Any  # a record of _PROGRESS
    iterate: Floats  # (slots,)
    residual: Floats  # (width, rows) the loss's gradient in η, at the iterate
    curvature: Floats  # (curvature_rows, rows) at the iterate
    hessian_curvature: Floats  # (curvature_rows, rows) where the Hessian was computed
    in_working_set: Bools  # (terms,)
    bound: Floats  # (terms,) an upper bound on the norm of each term's gradient
    bound_residual: Floats  # (width, rows) the residual at which the bounds hold
    l1: Floats  # (terms,) the penalties of the present fit
    l2: Floats  # (terms,)
    secants: Any  # the `quasi_newton.Secants` of a grouped loss, or None

    @classmethod
    def empty(cls, design: Design, slots: int, secants: Any) -> Self:
        width, terms = design.xy.shape
        rows = len(design.offset)
        return cls(
            progress=np.zeros(1, _PROGRESS)[0],
            iterate=np.zeros(slots),
            residual=np.empty((width, rows)),
            curvature=np.zeros((design.curvature_rows, rows)),
            hessian_curvature=np.zeros((design.curvature_rows, rows)),
            in_working_set=np.empty(terms, np.bool_),
            bound=np.empty(terms),
            bound_residual=np.empty((width, rows)),
            l1=np.empty(terms),
            l2=np.empty(terms),
            secants=secants,
        )


@inner
def _predict(
    xt: Floats,
    columns: Ints,
    start: int,
    stop: int,
    coef: Floats,
    group_size: int | None,
    out: Floats,
) -> None:
    """Add X coef to `out`, which is (width, rows), over the rows start:stop."""
    if group_size is None:
        add_combination(xt, columns, start, coef, 1, out[0][start:stop])
    else:
        add_combinations(xt, columns, start, stop, coef, out)


@inner
def add_gradient(
    xt: Floats,
    columns: Ints,
    start: int,
    stop: int,
    residual: Floats,
    model: Quadratic,
    group_size: int | None,
    out: Floats,
) -> None:
    """Add X'residual over the rows start:stop to `out`, with a term's slots side by side.

    `group_size` repeats the model's, because Numba drops a dead branch only for an argument.
    """
    if group_size is None:
        add_dots(xt, columns, start, residual[0][start:stop], out)
    else:
        add_group_dots(xt, columns, start, stop, residual, model.indices, model.ones, out)


@inner
def evaluate(design: Design, state: SolverState, model: Quadratic) -> float:
    """Return the loss at `model.coef`, in one pass over the rows.

    The pass also fills in `state.residual`, `state.curvature` and `model.gradient`.
    """
    width, intercepts, rows = width_of(model.group_size), model.count.intercepts, len(design.offset)
    xt, columns = design.xt, model.columns[: working_size(model)]
    fill(model.gradient[: model.count.slots], 0.0)
    loss, intercept = 0.0, model.coef[:intercepts]
    for start in range(0, rows, design.block_rows):
        stop = min(start + design.block_rows, rows)
        for k in range(width):
            copy(design.offset[start:], state.residual[k][start:stop])
        _predict(
            xt, columns, start, stop, model.coef[intercepts:], model.group_size, state.residual
        )
        loss += derivatives(
            design.loss, start, stop, intercept, state.residual, state.curvature, model.gradient
        )
        add_gradient(
            xt,
            columns,
            start,
            stop,
            state.residual,
            model,
            model.group_size,
            model.gradient[intercepts:],
        )
    return loss


@inner
def term_norm(values: Floats, first: int, group_size: int | None) -> float:
    """Return the Euclidean norm of the term whose slots start at `first`."""
    if group_size is None:
        return abs(values[first])
    return math.sqrt(dot(values[first:], values[first:], group_size))


@inner
def penalty_value(model: Quadratic, coef: Floats) -> float:
    """Return Σ (l1 ‖β‖ + l2 ‖β‖² / 2) over the working set."""
    total = 0.0
    for slot in range(model.count.intercepts, model.count.slots, width_of(model.group_size)):
        length = term_norm(coef, slot, model.group_size)
        total += length * (model.l1[slot] + model.l2[slot] * length / 2)
    return total


@inner
def acceptable_objective(design: Design, state: SolverState, model: Quadratic) -> float:
    """Return the most that F may be after a step: F at the iterate, plus a margin for rounding."""
    objective = state.progress.loss + penalty_value(model, state.iterate)
    return objective + 1e-10 * abs(objective) + 1e-12 * len(design.offset)


@inner
def largest_change(design: Design, model: Quadratic, move: Floats) -> float:
    """Return the largest change in an intercept, or in a standardised column's coefficients."""
    largest, scale = 0.0, 1 / math.sqrt(len(design.offset))
    for slot in range(model.count.intercepts):
        largest = max(largest, abs(move[slot]))
    for place in range(working_size(model)):
        length = term_norm(move, slot_of(model, place), model.group_size)
        largest = max(largest, length * design.norm[model.columns[place]] * scale)
    return largest
