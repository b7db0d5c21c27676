"""Proximal Newton steps minimise F over the working set, with one coefficient for each term.

Each step minimises a quadratic model of the loss plus the exact penalties (`quadratic`), and is
then halved until F does not rise. See Lee, Sun and Saunders (2014), "Proximal Newton-type methods
for minimizing composite functions", SIAM J. Optim. 24.

As in the chord method, one Hessian serves many steps and many fits. The gradient is always exact,
so an old Hessian slows the convergence but does not change its limit.

Steps whose size δ shrinks at a rate r leave an error of about δ r / (1 - r). A fit has converged
when that is at most `Design.tolerance`. It has failed if the steps or the halvings run out. The
numbers that estimate r and that say when to renew the Hessian are judgements. The tests check the
accuracy that they give.
"""

import math

from leanfit.solver.jit import inner
from leanfit.solver.loss_kernels import add_hessian, add_intercept_hessian
from leanfit.solver.problem import Design
from leanfit.solver.products import copy, dot, fill, total_of
from leanfit.solver.working_set.objective import (
    SolverState,
    acceptable_objective,
    evaluate,
    largest_change,
    penalty_value,
)
from leanfit.solver.working_set.quadratic import Quadratic, minimise, slot_of, working_size

_MOST_STEPS, _MOST_HALVINGS = 300, 60


@inner
def _compute_hessian(design: Design, state: SolverState, model: Quadratic, place: int) -> None:
    """Compute the Hessian's rows and columns for the working set's terms from `place` on."""
    first, slots, hessian = slot_of(model, place), model.count.slots, model.hessian
    columns, curvature = model.columns[: working_size(model)], state.hessian_curvature
    for slot in range(first, slots):
        fill(hessian[slot][:slots], 0.0)
    add_hessian(design.loss, design.xt, columns[place:], columns, curvature, hessian[first:], place)
    for slot in range(first, slots):
        for other in range(slot):
            hessian[other, slot] = hessian[slot, other]


@inner
def extend_hessian(design: Design, state: SolverState, model: Quadratic, place: int) -> None:
    """Add the terms from this place on to the Hessian, and update their gradient to `model.coef`.

    On entry, their gradient is that at the iterate.
    """
    _compute_hessian(design, state, model, place)
    first = slot_of(model, place)
    for slot in range(first, model.count.slots):
        row = model.hessian[slot]
        model.gradient[slot] += dot(row, model.coef, first) - dot(row, state.iterate, first)


@inner
def move_slot(model: Quadratic, last: int, slot: int) -> None:
    """Move the `last` slot into this one, in the Hessian and in the active set."""
    model.sign[slot] = model.sign[last]
    for other in range(last):
        value = model.hessian[last, last if other == slot else other]
        model.hessian[slot, other] = model.hessian[other, slot] = value
    for i in range(model.count.active):
        if model.active[i] == last:
            model.active[i] = slot


@inner
def refresh_hessian(design: Design, state: SolverState, model: Quadratic) -> None:
    """Compute the whole Hessian at the iterate, which `model.coef` must equal."""
    progress, intercepts = state.progress, model.count.intercepts
    progress.wasted = 0.0
    progress.fresh = True
    model.count.factored = False
    for row in range(design.curvature_rows):
        copy(state.curvature[row], state.hessian_curvature[row])
    progress.curvature_sum = total_of(state.curvature[0]) + 1e-300
    for slot in range(intercepts):
        fill(model.hessian[slot][:intercepts], 0.0)
    add_intercept_hessian(design.loss, state.curvature, model.hessian)
    _compute_hessian(design, state, model, 0)


@inner
def hessian_still_holds(state: SolverState) -> bool:
    """Tell whether the old Hessian H₀ is close enough for one step's size to show the error.

    It is if no row has lost a third of its curvature, for then H ≥ (2/3) H₀ in every direction.
    Otherwise the extra step that this costs is counted as wasted.
    """
    old, new, lost = state.hessian_curvature[0], state.curvature[0], 0
    for i in range(len(new)):
        lost += old[i] > 1.5 * new[i]
    if lost:
        state.progress.wasted += 1
    return not lost


@inner
def _step_size(design: Design, state: SolverState, model: Quadratic) -> float:
    """Return the size δ of the step d from the iterate to `model.coef`.

    That is the larger of the largest change in a standardised coefficient and the weighted root
    mean square change in η, which is √(d'Hd / Σ curvature).
    """
    move, quadratic_form = model.scratch[0], 0.0
    for slot in range(model.count.slots):
        move[slot] = model.coef[slot] - state.iterate[slot]
        if move[slot]:
            row = model.hessian[slot]
            quadratic_form += move[slot] * (2 * dot(row, move, slot) + row[slot] * move[slot])
    if not math.isfinite(quadratic_form):  # The step's direction has no curvature left.
        return math.inf
    return max(
        largest_change(design, model, move),
        math.sqrt(abs(quadratic_form) / state.progress.curvature_sum),
    )


@inner
def _hessian_pays(state: SolverState, model: Quadratic, step: float, rate_is_known: bool) -> bool:
    """Tell whether a new Hessian would save time.

    It costs about 1 + slots / 8 passes over the rows. So it pays once that many are wasted, or when
    long steps or a slow rate show that they soon will be.
    """
    slow = step > 0.25 or (rate_is_known and state.progress.rate > 0.4)
    return slow or state.progress.wasted > 1 + model.count.slots / 8


@inner
def fit_newton(design: Design, state: SolverState, model: Quadratic, extrapolated: bool) -> bool:
    """Move `model.coef` to the minimum over the working set, and tell whether it converged.

    If `extrapolated`, then `model.coef` is a prediction of the minimum, and serves as the first
    step.
    """
    progress, slots, coef, iterate = state.progress, model.count.slots, model.coef, state.iterate
    solved, step, previous = True, 0.0, 0.0
    for iteration in range(_MOST_STEPS):
        if iteration or not extrapolated:
            solved = minimise(model)
            step = _step_size(design, state, model)

            # With a fresh Hessian convergence is quadratic, so r is of the order of the step.
            # With an old one, r is twice the rate last seen, for safety.
            if previous:
                progress.rate = step / previous
            if progress.fresh:
                rate = 5 * step
            else:
                rate = max(2 * progress.rate, 0.05 if previous else 0.08)
            rate = 0.5 if design.quadratic else min(rate, 0.9)
            if solved and step * rate <= design.tolerance * (1 - rate):
                return True

        ceiling, halvings, stuck = acceptable_objective(design, state, model), 0, False
        while True:
            loss = evaluate(design, state, model)
            if design.quadratic or stuck or loss + penalty_value(model, coef) <= ceiling:
                break
            halvings += 1
            stuck = halvings == _MOST_HALVINGS  # No step helps, so return to the iterate.
            for slot in range(slots):
                coef[slot] = iterate[slot] if stuck else (coef[slot] + iterate[slot]) / 2
        copy(coef, iterate[:slots])
        progress.loss, progress.fresh = loss, False
        if design.quadratic:
            return solved

        progress.wasted += iteration > 0
        if halvings or _hessian_pays(state, model, step, previous > 0):
            refresh_hessian(design, state, model)
        if stuck:
            break
        previous = step
    return False
