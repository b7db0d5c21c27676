"""L-BFGS minimises F over the working set, where each term has a group of coefficients.

With a coefficient for each class, an exact Hessian costs hundreds of passes over the rows. Here a
step costs one pass. Its direction is -B⁻¹∇F, where B is the `preconditioner` after BFGS updates by
the last few steps: Nocedal and Wright, Numerical Optimization, 2nd edition, section 7.2.

F is smooth among the non-zero groups, where ∇F = g + l2 β + l1 u, with g the loss's gradient and
u = β / ‖β‖. Before each step, every group is classed as *free* to move or as *fixed*, which sends
it to zero or keeps it there. A zero group with ‖g‖ > l1 is freed with u = -g / ‖g‖, and a group
stops at zero rather than pass it. That extends to groups the orthant-wise method of Andrew and Gao
(2007), "Scalable training of L1-regularized log-linear models", ICML.

The stopping rule is that of `newton`, with a more cautious rate (`_has_converged`). The constants
are judgements, and the tests check the accuracy that they give.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from leanfit.arrays import Floats
from leanfit.solver.jit import inner
from leanfit.solver.problem import Design
from leanfit.solver.products import add_multiple, copy, dot, total_of
from leanfit.solver.working_set.objective import (
    SolverState,
    acceptable_objective,
    evaluate,
    largest_change,
    penalty_value,
)
from leanfit.solver.working_set.preconditioner import (
    Preconditioner,
    mean_square,
    precondition,
    sum_curvatures,
    update_preconditioner,
)
from leanfit.solver.working_set.quadratic import EXCLUDED, Quadratic

_MOST_STEPS, _MOST_SHORTENINGS = 5000, 40
_MEMORY = 12  # L-BFGS keeps this many pairs.
_LONGEST_STEP = 10.0  # No step moves a standardised coefficient further.
# l1 / ‖β‖ is clipped at this multiple of the loss's curvature, which rounding would otherwise lose.
_MOST_RATIO = 1e5
_COUNTS = np.dtype([("stored", np.int64), ("discarded", np.int64)])  # pairs, since the start


class Secants(NamedTuple):
    """The memory of L-BFGS: the last steps s, and the changes y that they made in the gradient.

    Pair i is in row i % _MEMORY.
    """

    count: Any  # a record of _COUNTS
    steps: Floats  # (_MEMORY, slots) s
    changes: Floats  # (_MEMORY, slots) y
    curvature: Floats  # (_MEMORY,) s'y
    alpha: Floats  # (_MEMORY,) scratch for the two-loop recursion
    precond: Preconditioner

    @classmethod
    def empty(cls, design: Design, model: Quadratic) -> Self:
        steps, changes = np.zeros((2, _MEMORY, len(model.coef)))
        curvature, alpha = np.empty((2, _MEMORY))
        count = np.zeros(1, _COUNTS)[0]
        return cls(count, steps, changes, curvature, alpha, Preconditioner.empty(design, model))


@inner
def clear_secants(secants: Secants) -> None:
    """Discard every stored pair."""
    secants.count.discarded = secants.count.stored


@inner
def _group_dot(a: Floats, b: Floats, first: int, width: int) -> float:
    """Return the inner product of two groups. They are too short for the vectorised `dot`."""
    total = 0.0
    for slot in range(first, first + width):
        total += a[slot] * b[slot]
    return total


@inner
def _set_direction(
    precond: Preconditioner, source: Floats, first: int, sign: float
) -> tuple[float, float]:
    """Set a group's u to `sign` times its centred part of `source`, scaled to length 1.

    Return that part's norm, and the curvature along u for a column whose mean square is 1.
    """
    width = len(precond.totals)
    mean, squares, curvature = 0.0, 0.0, 1e-300
    for slot in range(first, first + width):
        mean += source[slot] / width
    for k in range(width):
        value = source[first + k] - mean  # Else rounding could turn a short group anywhere.
        squares += value * value
        curvature += precond.totals[k] * value * value
    scale = sign / math.sqrt(squares) if squares else 0.0
    for slot in range(first, first + width):
        precond.unit[slot] = (source[slot] - mean) * scale
    return math.sqrt(squares), curvature * scale * scale


@inner
def _fix_at_zero(precond: Preconditioner, first: int, gradient: Floats) -> None:
    """Take a group out of the next step."""
    for slot in range(first, first + len(precond.totals)):
        precond.is_free[slot] = gradient[slot] = 0.0


@inner
def _set_free(
    state: SolverState,
    model: Quadratic,
    precond: Preconditioner,
    first: int,
    l1_curvature: float,
    gradient: Floats,
) -> None:
    """Let a group move in the next step, and write its part of ∇F into `gradient`."""
    for slot in range(first, first + len(precond.totals)):
        precond.is_free[slot], precond.l1_curvature[slot] = 1.0, l1_curvature
        of_penalty = model.l2[slot] * state.iterate[slot] + model.l1[slot] * precond.unit[slot]
        gradient[slot] = model.gradient[slot] + of_penalty


@inner
def _classify_groups(
    design: Design, state: SolverState, model: Quadratic, precond: Preconditioner, gradient: Floats
) -> tuple[bool, float]:
    """Free each non-zero group, unless zero is its best value given the others, and fix the rest.

    Return whether a non-zero group was fixed, and the largest *gain* of a free group. That is ‖∇F‖²
    over its column's mean square, which is proportional to the fall in F if it alone moved.
    """
    width, loss_gradient = len(design.xy), model.gradient
    leaves, most_gain = False, 0.0
    sum_curvatures(state, precond)
    for first in range(0, model.count.slots, width):
        l1, square = model.l1[first], mean_square(design, model, first)
        length, curvature = _set_direction(precond, state.iterate, first, 1.0)
        # Were the group zero, its gradient would be about g - h ‖β‖ u, where h is its curvature.
        shift = square * curvature * length
        squares = _group_dot(loss_gradient, loss_gradient, first, width)
        along = _group_dot(loss_gradient, precond.unit, first, width)
        squares_at_zero = squares + shift * (shift - 2 * along)
        if l1 and (not length or squares_at_zero <= l1 * l1):
            _fix_at_zero(precond, first, gradient)
            leaves |= length > 0
        else:
            l1_curvature = min(l1 / length, _MOST_RATIO * square * curvature) if l1 else 0.0
            _set_free(state, model, precond, first, l1_curvature, gradient)
            gain = _group_dot(gradient, gradient, first, width) / (square + 1e-300)
            most_gain = max(most_gain, gain)
    return leaves, most_gain


@inner
def _free_entering_groups(
    design: Design,
    state: SolverState,
    model: Quadratic,
    precond: Preconditioner,
    gradient: Floats,
    least_gain: float,
) -> bool:
    """Free the zero groups that violate the KKT conditions with a gain of over `least_gain`.

    Tell whether any violator must wait. A smaller gain may be only the error that remains in the
    free groups, as it is for a copy of one of them.
    """
    width, excesses = len(design.xy), model.scratch[0]
    entered, waits = 0, False
    for first in range(width, model.count.slots, width):
        l1, square = model.l1[first], mean_square(design, model, first)
        if precond.is_free[first] or _group_dot(state.iterate, state.iterate, first, width):
            continue
        norm, curvature = _set_direction(precond, model.gradient, first, -1.0)
        excess, curvature = norm - l1 * (1 + 1e-10), square * curvature
        if excess <= 0 or excess * excess <= 1e-20 * curvature:
            continue
        enters = excess * excess > least_gain * square
        for other in range(entered):  # One of several copies is enough, except under a ridge.
            enters &= abs(excesses[other] - excess) > 1e-11 * norm or model.l2[first] > 0
        waits |= not enters
        if enters:
            # The group's norm will be about excess / (h + l2), which gives its l1 / ‖β‖.
            l1_curvature = min(l1 * (curvature + model.l2[first]) / excess, _MOST_RATIO * curvature)
            _set_free(state, model, precond, first, l1_curvature, gradient)
            excesses[entered] = excess
            entered += 1
    return waits


@inner
def _store_secant(secants: Secants, slots: int, step: Floats, before: Floats, now: Floats) -> None:
    """Store a step s and the free slots' change y in gradient, if s'y > 0. Overwrite `before`."""
    row, is_free = secants.count.stored % _MEMORY, secants.precond.is_free
    curvature = 0.0
    for slot in range(slots):
        before[slot] = (now[slot] - before[slot]) * is_free[slot]
        curvature += before[slot] * step[slot]
    if curvature > 1e-280:
        for slot in range(len(step)):
            secants.steps[row, slot] = step[slot] if slot < slots else 0.0
            secants.changes[row, slot] = before[slot] if slot < slots else 0.0
        secants.curvature[row] = curvature
        secants.count.stored += 1


@inner
def _search_direction(
    design: Design, model: Quadratic, secants: Secants, gradient: Floats, direction: Floats
) -> None:
    """Write -B⁻¹∇F into `direction`, by the two-loop recursion."""
    slots, precond, stored = model.count.slots, secants.precond, secants.count.stored
    oldest = max(secants.count.discarded, stored - _MEMORY)
    scale = 1.0
    # The diagonal form ignores correlations, so it is scaled by s'y / y'M⁻¹y of the last pair.
    if oldest < stored and not precond.status.groups:
        row = (stored - 1) % _MEMORY
        copy(secants.changes[row], direction[:slots])
        precondition(design, model, precond, direction)
        scale = secants.curvature[row] / (dot(direction, secants.changes[row], slots) + 1e-300)
    for slot in range(slots):
        direction[slot] = -gradient[slot]
    for step in range(stored - 1, oldest - 1, -1):
        row = step % _MEMORY
        secants.alpha[row] = dot(secants.steps[row], direction, slots) / secants.curvature[row]
        add_multiple(direction, -secants.alpha[row], secants.changes[row], slots)
    precondition(design, model, precond, direction)
    for slot in range(slots):
        direction[slot] *= scale
    for step in range(oldest, stored):
        row = step % _MEMORY
        beta = dot(secants.changes[row], direction, slots) / secants.curvature[row]
        add_multiple(direction, secants.alpha[row] - beta, secants.steps[row], slots)


@inner
def _project_direction(
    state: SolverState,
    model: Quadratic,
    precond: Preconditioner,
    gradient: Floats,
    direction: Floats,
) -> bool:
    """Send each fixed group to zero, and each entering group along its u.

    One that would go against its u is fixed after all. Tell whether there was none such.
    """
    width, agrees = len(precond.totals), True
    for first in range(0, model.count.slots, width):
        if not precond.is_free[first]:
            for slot in range(first, first + width):
                direction[slot] = -state.iterate[slot]
        elif model.l1[first] and not _group_dot(state.iterate, state.iterate, first, width):
            length = max(_group_dot(direction, precond.unit, first, width), 0.0)
            for slot in range(first, first + width):
                direction[slot] = length * precond.unit[slot]
            if not length:
                _fix_at_zero(precond, first, gradient)
                agrees = False
    return agrees


@inner
def _set_trial(
    state: SolverState, model: Quadratic, width: int, direction: Floats, length: float
) -> float:
    """Set `model.coef` to the iterate plus `length` times the direction.

    A group that would pass zero is set to zero. Return the length at which the first does, or ∞.
    """
    stop = math.inf
    for first in range(0, model.count.slots, width):
        squares = _group_dot(state.iterate, state.iterate, first, width)
        inward = -_group_dot(state.iterate, direction, first, width)
        stays = model.l1[first] < EXCLUDED
        if stays and model.l1[first] and squares and length * inward >= squares * (1 - 1e-9):
            stop, stays = min(stop, squares / inward), False
        for slot in range(first, first + width):
            model.coef[slot] = state.iterate[slot] + length * direction[slot] if stays else 0.0
    return stop


@inner
def _line_search(
    design: Design,
    state: SolverState,
    model: Quadratic,
    direction: Floats,
    length: float,
    descent: float,
) -> tuple[int, bool]:
    """Backtrack from `length` until F does not rise, and accept that point as the iterate.

    `descent` is minus the directional derivative, or 0 if unknown. `direction` becomes the step
    that was made. Return how often it was shortened, and whether a group stopped at zero.
    """
    slots, shortened = model.count.slots, 0
    ceiling = acceptable_objective(design, state, model)
    while True:
        stop = _set_trial(state, model, len(design.xy), direction, length)
        if shortened == _MOST_SHORTENINGS:
            copy(state.iterate, model.coef[:slots])
        loss = evaluate(design, state, model)
        rise = loss + penalty_value(model, model.coef) - ceiling
        if rise <= 0 or shortened == _MOST_SHORTENINGS:
            break
        shortened += 1
        if stop < 0.999 * length:
            length = stop
        else:  # Quadratic interpolation, within 0.1 to 0.5 times the last length.
            share = descent * length / (2 * (rise + descent * length)) if descent > 0 else 0.3
            length *= min(share, 0.5) if share > 0.1 else 0.1
    for slot in range(slots):
        direction[slot] = model.coef[slot] - state.iterate[slot]
        state.iterate[slot] = model.coef[slot]
    state.progress.loss = loss
    return shortened, stop < math.inf


@inner
def _has_converged(
    design: Design,
    state: SolverState,
    precond: Preconditioner,
    step: float,
    previous: float,
    waits: bool,
) -> bool:
    """Tell whether the error that this step leaves is within the tolerance.

    Steps that shrink at a rate r leave an error of about step × r / (1 - r). A diagonal
    preconditioner may hide a slow direction, and so may a group that waits to enter, so then r is
    taken as 0.98. A slow rate also counts towards a new factor.
    """
    if previous:
        state.progress.rate = max(min(step / previous, 1.0), 0.7 * state.progress.rate)
        # With a fresh factor, the logarithm of the rate would be about -2.
        precond.status.wasted += min(max(1 + math.log(step / previous + 1e-300) / 2, 0.0), 1.5)
    rate = 0.98 if waits or not precond.status.groups else min(max(state.progress.rate, 0.3), 0.8)
    return step * rate <= design.tolerance * (1 - rate)


@inner
def fit_quasi_newton(
    design: Design, state: SolverState, model: Quadratic, secants: Secants, extrapolated: bool
) -> bool:
    """Move `model.coef` to the minimum over the working set, and tell whether it converged.

    `extrapolated` is as in `newton.fit_newton`. `model.gradient` stays that at the iterate.
    """
    precond, slots = secants.precond, model.count.slots
    gradient, last_gradient, direction = model.scratch[1], model.scratch[2], model.scratch[3]
    previous, stopped = 0.0, False
    for iteration in range(_MOST_STEPS):
        leaves, most_gain = _classify_groups(design, state, model, precond, gradient)
        if leaves or stopped:
            if precond.status.groups:  # The old steps rely on a group that has gone.
                clear_secants(secants)
        elif iteration:
            _store_secant(secants, slots, direction, last_gradient, gradient)
        waits = _free_entering_groups(design, state, model, precond, gradient, 1.2 * most_gain)
        copy(gradient, last_gradient[:slots])
        length, descent = 1.0, 0.0
        if extrapolated and not iteration:
            for slot in range(slots):
                direction[slot] = model.coef[slot] - state.iterate[slot]
        else:
            while True:
                if update_preconditioner(design, state, model, precond, iteration - extrapolated):
                    clear_secants(secants)
                    previous = 0.0
                _search_direction(design, model, secants, gradient, direction)
                agrees = _project_direction(state, model, precond, gradient, direction)
                if agrees or not precond.status.groups:
                    break
            descent = -dot(gradient, direction, slots)
            change_in_eta = math.sqrt(abs(descent) / total_of(precond.totals))
            step = max(largest_change(design, model, direction), change_in_eta)
            if math.isfinite(descent) and _has_converged(
                design, state, precond, step, previous, waits
            ):
                _set_trial(state, model, len(design.xy), direction, 1.0)
                return True
            previous, length = step, min(1.0, _LONGEST_STEP / step)
        shortened, stopped = _line_search(design, state, model, direction, length, descent)
        precond.status.wasted += shortened
        if shortened == _MOST_SHORTENINGS:
            break
    return False
