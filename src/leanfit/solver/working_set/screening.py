"""The working set holds the terms that are non-zero, or are about to become so.

By the KKT conditions, a term x stays at zero while ‖x'r‖ ≤ l1, where r is the loss's gradient in η.
That is checked for every term at every fit, and mostly without reading its column. If r = c r₀ + e,
with r₀ the residual at the last check, then ‖x'r‖ ≤ |c| ‖x'r₀‖ + ‖x‖ ‖e‖. Only where this bound
comes near l1 is the product computed. Since the bound always holds, the thresholds here are
judgements that affect only the speed.

Compare the sequential rules of Tibshirani et al. (2012), "Strong rules for discarding predictors in
lasso-type problems", JRSS B 74, which can err, and so must then read every column.
"""

import math

from leanfit.arrays import Floats
from leanfit.solver.jit import inner
from leanfit.solver.problem import Design
from leanfit.solver.products import copy, dot
from leanfit.solver.working_set.newton import extend_hessian, move_slot, refresh_hessian
from leanfit.solver.working_set.objective import SolverState, add_gradient, evaluate, term_norm
from leanfit.solver.working_set.preconditioner import start_preconditioner
from leanfit.solver.working_set.quadratic import Quadratic, slot_of, width_of, working_size
from leanfit.solver.working_set.quasi_newton import Secants, clear_secants

_UNKNOWN = 1e250  # As a bound, this makes the solver read the column.
FULL = -1  # The working set has no room for another term.


@inner
def _thresholds(group_size: int | None) -> tuple[float, float]:
    """Return the values of ‖x'r‖ / l1 at which a term joins the working set, and leaves it.

    A group takes many slots, so its thresholds are higher.
    """
    if group_size is None:
        return 0.93, 0.75
    return 0.96, 0.85


@inner
def _add_term(state: SolverState, model: Quadratic, term: int) -> None:
    """Add a term to the working set, with coefficients of zero."""
    first = model.count.slots
    state.in_working_set[term] = True
    model.columns[working_size(model)] = term
    model.count.slots += width_of(model.group_size)
    for slot in range(first, model.count.slots):
        model.l1[slot], model.l2[slot] = state.l1[term], state.l2[term]
        model.gradient[slot] = model.coef[slot] = model.sign[slot] = state.iterate[slot] = 0.0


@inner
def _reset_curvature(
    design: Design, state: SolverState, model: Quadratic, secants: Secants | None
) -> None:
    """Compute the Hessian afresh, or for a grouped loss, start L-BFGS afresh."""
    if secants is None:
        refresh_hessian(design, state, model)
    else:
        clear_secants(secants)
        start_preconditioner(design, secants.precond)


@inner
def warm_start(
    design: Design, state: SolverState, model: Quadratic, coef: Floats, intercept: Floats
) -> None:
    """Start from these (width, terms) coefficients, whose non-zero terms become the working set.

    The model must have room for them. At the null fit the gradient is known, and gives the bounds.
    """
    width, count = width_of(model.group_size), model.count
    count.slots = count.intercepts
    copy(intercept, model.coef[: count.intercepts])
    cold = True
    for slot in range(count.intercepts):
        cold &= intercept[slot] == design.null_intercept[slot]
    for term in range(len(state.bound)):
        squares, used = 0.0, False
        for k in range(width):
            squares += design.xy[k, term] ** 2
            used |= coef[k, term] != 0
        state.in_working_set[term], state.bound[term] = False, math.sqrt(squares)
        if used:
            cold = False
            _add_term(state, model, term)
            for k in range(width):
                model.coef[count.slots - width + k] = coef[k, term]
    if not cold:
        for term in range(len(state.bound)):
            state.bound[term] = _UNKNOWN
    copy(model.coef, state.iterate[: count.slots])
    state.progress.loss = evaluate(design, state, model)
    state.progress.rate = 0.0
    _reset_curvature(design, state, model, state.secants)
    for k in range(width):
        copy(state.residual[k], state.bound_residual[k])


@inner
def _update_bounds(design: Design, state: SolverState) -> None:
    """Carry each term's bound over to the present residual r, with c r₀ its projection on r₀."""
    rows = len(design.offset)
    along, squares, across = 0.0, 1e-300, 0.0
    for k in range(len(state.residual)):
        along += dot(state.bound_residual[k], state.residual[k], rows)
        squares += dot(state.bound_residual[k], state.bound_residual[k], rows)
    along /= squares
    for k in range(len(state.residual)):
        old, new = state.bound_residual[k], state.residual[k]
        for i in range(rows):
            across += (new[i] - along * old[i]) ** 2
            old[i] = new[i]
    along, across = abs(along), math.sqrt(across)
    for term in range(len(state.bound)):
        state.bound[term] = along * state.bound[term] + across * design.norm[term]


@inner
def _move_slot(
    state: SolverState, model: Quadratic, secants: Secants | None, last: int, slot: int
) -> None:
    """Move all that is stored for the `last` slot into this one."""
    for values in (state.iterate, model.gradient, model.coef, model.l1, model.l2):
        values[slot] = values[last]
    if secants is None:
        move_slot(model, last, slot)
    else:
        for values in (secants.steps, secants.changes):
            for row in range(len(values)):
                values[row, slot] = values[row, last]
                values[row, last] = 0.0


@inner
def shrink_working_set(state: SolverState, model: Quadratic) -> None:
    """Drop the terms that are zero and far from entering. The last term fills each gap."""
    count, group_size = model.count, model.group_size
    _, leave = _thresholds(group_size)
    for place in range(working_size(model) - 1, -1, -1):
        first, term = slot_of(model, place), model.columns[place]
        near = term_norm(model.gradient, first, group_size) >= leave * model.l1[first]
        if model.sign[first] or near:
            continue
        if term_norm(model.coef, first, group_size) or term_norm(state.iterate, first, group_size):
            continue
        state.in_working_set[term], state.bound[term] = False, _UNKNOWN
        model.columns[place] = model.columns[working_size(model) - 1]
        for k in range(width_of(group_size) - 1, -1, -1):
            count.slots -= 1
            _move_slot(state, model, state.secants, count.slots, first + k)


@inner
def _gradient_norm(design: Design, state: SolverState, term: int, group_size: int | None) -> float:
    """Return ‖x'r‖ for one term."""
    column = design.xt[term]
    if group_size is None:
        return abs(dot(column, state.residual[0], len(column)))
    squares = 0.0
    for k in range(group_size):
        squares += dot(column, state.residual[k], len(column)) ** 2
    return math.sqrt(squares)


@inner
def _extend_curvature(
    design: Design, state: SolverState, model: Quadratic, secants: Secants | None, place: int
) -> None:
    """Extend the Hessian to the new terms. L-BFGS has none to extend."""
    if secants is None:
        extend_hessian(design, state, model, place)


@inner
def grow_working_set(design: Design, state: SolverState, model: Quadratic) -> int:
    """Add the terms that violate the KKT conditions or nearly do. Return how many, or FULL."""
    bound, l1, in_working_set = state.bound, state.l1, state.in_working_set
    before = working_size(model)
    if before == len(bound):
        return 0
    _update_bounds(design, state)
    join, _ = _thresholds(model.group_size)
    near, highest = 0, 0.0
    for term in range(len(bound)):
        if bound[term] > join * l1[term] and not in_working_set[term]:
            if l1[term] > 0:
                bound[term] = _gradient_norm(design, state, term, model.group_size)
                highest = max(highest, bound[term] / l1[term])
                near += bound[term] > join * l1[term]
            else:
                near += 1
    if not near:
        return 0

    # After a long jump in λ, most violators will end at zero. Only the strongest are added, and the
    # rest are checked again after the fit.
    threshold, passing = join, near
    while passing > 32 + before and highest > threshold * 1.0001:
        threshold += (highest - threshold) / 8
        passing = 0
        for term in range(len(bound)):
            passing += bound[term] > threshold * l1[term] > 0 and not in_working_set[term]
    first = model.count.slots
    for term in range(len(bound)):
        if bound[term] > threshold * l1[term] and not in_working_set[term]:
            if working_size(model) == len(model.columns):
                return FULL
            _add_term(state, model, term)

    new = model.columns[before : working_size(model)]
    rows = len(design.offset)
    add_gradient(
        design.xt, new, 0, rows, state.residual, model, model.group_size, model.gradient[first:]
    )
    _extend_curvature(design, state, model, state.secants, before)
    return len(new)
