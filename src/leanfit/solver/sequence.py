"""A sequence makes one penalised fit after another, each warm-started from the last.

It follows a path in λ, or refits a list of sets of terms. Each fit minimises the objective F in
`problem`. It is done when F is minimised over the working set (`newton` or `quasi_newton`) and no
term outside it violates the KKT conditions (`screening`). With a Gram matrix the loss is itself a
quadratic, which `quadratic` minimises exactly.
"""

import math

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.solver.jit import driver, inner
from leanfit.solver.loss_kernels import evaluate_loss
from leanfit.solver.problem import NO_BUDGET, Budget, Design, Penalties, Solutions
from leanfit.solver.products import copy
from leanfit.solver.working_set.extrapolation import (
    MOST_ERROR,
    History,
    extrapolate,
    extrapolation_error,
    is_geometric,
    none_near_entering,
)
from leanfit.solver.working_set.newton import fit_newton, hessian_still_holds
from leanfit.solver.working_set.objective import SolverState, term_norm
from leanfit.solver.working_set.quadratic import (
    EXCLUDED,
    Quadratic,
    minimise,
    slot_of,
    width_of,
    working_size,
)
from leanfit.solver.working_set.quasi_newton import Secants, fit_quasi_newton
from leanfit.solver.working_set.screening import (
    FULL,
    grow_working_set,
    shrink_working_set,
    warm_start,
)

_NO_LIMIT = 2**62
_LONGEST_STRIDE = 16  # At least one in so many fits of a path is solved. This is a judgement.
SOLVED, STRIDE_TOO_LONG = 0, 1  # `_fit_next` returns one of these, or `screening.FULL`.


class FitSequence:
    """Fits that are made in order and on demand, until they run out or exceed the budget.

    Each run begins at the coefficients and intercepts in `start`, by default those of the null fit.
    """

    def __init__(
        self,
        design: Design,
        penalties: Penalties,
        budget: Budget = NO_BUDGET,
        start: tuple[Floats, Floats] | None = None,
    ) -> None:
        self._capacity = _initial_capacity(design)
        if start is None:
            start = np.zeros(design.xy.shape), design.null_intercept
        else:
            self._capacity += int(start[0].any(axis=0).sum())
        self._design, self._penalties, self._budget = design, penalties, budget
        self._start = start
        self._fits = len(penalties.l1)
        self._done = 0
        self._out = Solutions.empty(design, self._fits)
        self.workspace = _workspace(design, self._capacity)

    @property
    def finished(self) -> bool:
        over_budget = self._done > 0 and self._out.cost[self._done - 1] > self._budget.limit
        return self._done == self._fits or over_budget

    def advance(self, fits: int = _NO_LIMIT, terms: int = _NO_LIMIT) -> Solutions:
        """Return the fits so far, once there are `fits` of them or one has over `terms` terms."""
        self.run_until(min(fits, self._fits), terms)
        return self._out if self._done == self._fits else self._out.take(slice(self._done))

    def run_until(self, stop: int, terms: int = _NO_LIMIT) -> None:
        """Make the fits that `advance` would return. A workspace that fills up is enlarged."""
        while not self.finished and self._done < stop:
            model, state = self.workspace
            problem = self._penalties, self._budget, *self._start
            self._done, full = _fit_in_order(
                self._design, model, state, *problem, self._out, self._done, stop, terms
            )
            if not full:
                break
            self._capacity *= 3
            self.workspace = _workspace(self._design, self._capacity)


def solve(
    design: Design,
    penalties: Penalties,
    budget: Budget = NO_BUDGET,
    start: tuple[Floats, Floats] | None = None,
) -> Solutions:
    """Make all the fits, or those up to the first that exceeds the budget."""
    return FitSequence(design, penalties, budget, start).advance()


def solve_within(design: Design, penalties: Penalties, capacity: int) -> Solutions:
    """Make the fits in order, until one needs a working set of more than `capacity` terms."""
    fits = len(penalties.l1)
    start = np.zeros(design.xy.shape), design.null_intercept
    out, workspace = Solutions.empty(design, fits), _workspace(design, capacity)
    done, _ = _fit_in_order(
        design, *workspace, penalties, NO_BUDGET, *start, out, 0, fits, _NO_LIMIT
    )
    return out.take(slice(done))


def lambda_max(design: Design, weights: Floats, ridge: Floats, fit_free: bool = True) -> float:
    """Return the least l1 at which every penalised term is zero, or 1 if none can enter.

    That is max ‖gⱼ‖ / weightⱼ, with g the gradient at the fit of the terms of weight 0 under their
    `ridge`. Without `fit_free`, g is taken at the null fit.
    """
    free = weights == 0
    gradient = design.xy  # Only its norm matters, and not its sign.
    if fit_free and free.any():
        zero = np.zeros(1)
        unpenalised = solve(design, Penalties(zero, zero, weights, weights, ridge, free[None]))
        coef, intercept = unpenalised.coef[0], unpenalised.intercept[0]
        if design.gram is None:
            linear = coef @ design.xt + design.offset
            point = evaluate_loss(
                design.loss, design.curvature_rows, design.block_rows, linear, intercept
            )
            gradient = point.gradient @ design.xt.T
        else:
            gradient = gradient - coef @ design.gram
    lengths = np.abs(gradient[0]) if len(gradient) == 1 else np.hypot.reduce(gradient)
    top = (lengths[~free] / weights[~free]).max(initial=0.0)
    # The margin covers the error of the free columns' fit.
    return float(top) * (1 + 1e-4 * free.any()) or 1.0


def _initial_capacity(design: Design) -> int:
    """Return a size of working set that is seldom too small."""
    return 3 * min(len(design.offset), 300) // len(design.xy) + 100


def _workspace(design: Design, capacity: int) -> tuple[Quadratic, SolverState | None]:
    """Allocate the solver's arrays. With a Gram matrix, no iterative state is needed."""
    width, terms = design.xy.shape
    if design.gram is not None:
        return Quadratic.empty(terms, width, 0, design.gram), None
    model = Quadratic.empty(min(capacity, terms), width, len(design.null_intercept), None)
    secants = Secants.empty(design, model) if width > 1 else None
    return model, SolverState.empty(design, len(model.coef), secants)


@inner
def _start_from_extrapolation(
    state: SolverState, model: Quadratic, history: History, k: int, stride: int
) -> bool:
    """Set `model.coef` to a prediction of fit k, unless that is unsafe, and tell whether it did.

    A change of sign makes it unsafe. Groups come and go at nearly every λ, so for them it is
    allowed at a stride of 1.
    """
    steady = extrapolate(model, history, k - stride, (stride + 1) // 2, k, model.scratch[0])
    if not steady and (stride > 1 or width_of(model.group_size) == 1):
        return False
    if width_of(model.group_size) == 1 and not hessian_still_holds(state):
        state.progress.rate = 1.0  # This stands until a second step has measured it.
    copy(model.scratch[0], model.coef[: model.count.slots])
    return True


@inner
def _penalties_of(penalties: Penalties, allowed: Bools, k: int, term: int) -> tuple[float, float]:
    """Return a term's l1 and l2 in fit k."""
    l1 = penalties.l1[k] * penalties.l1_weight[term] if allowed[term] else EXCLUDED
    return l1, penalties.l2[k] * penalties.l2_weight[term] + penalties.ridge[term]


@inner
def _set_penalties(model: Quadratic, penalties: Penalties, allowed: Bools, k: int) -> None:
    """Give the working set the penalties of fit k. A new l2 makes the Cholesky factor stale."""
    for place in range(working_size(model)):
        l1, l2 = _penalties_of(penalties, allowed, k, model.columns[place])
        for slot in range(slot_of(model, place), slot_of(model, place + 1)):
            if model.sign[slot]:
                model.count.factored &= l2 == model.l2[slot]
                if model.coef[slot]:  # With no l1, it may have crossed zero.
                    model.sign[slot] = math.copysign(1.0, model.coef[slot])
            model.l1[slot], model.l2[slot] = l1, l2


@inner
def _fit_working_set(
    design: Design,
    state: SolverState,
    model: Quadratic,
    secants: Secants | None,
    extrapolated: bool,
) -> bool:
    if secants is None:
        return fit_newton(design, state, model, extrapolated)
    return fit_quasi_newton(design, state, model, secants, extrapolated)


@inner
def _fit_next(
    design: Design,
    model: Quadratic,
    state: SolverState,
    penalties: Penalties,
    allowed: Bools,
    out: Solutions,
    k: int,
    stride: int,
) -> int:
    """Solve fit k. Unless `stride` is 0, start from an extrapolation from so many fits back.

    Return SOLVED, or FULL if the working set has no more room, or STRIDE_TOO_LONG if a sign may
    change in the fits that are skipped.
    """
    _set_penalties(model, penalties, allowed, k)
    for term in range(len(allowed)):
        state.l1[term], state.l2[term] = _penalties_of(penalties, allowed, k, term)
    shrink_working_set(state, model)
    solved = False
    history = History(penalties.l1, penalties.l2, out.coef, out.intercept)
    while True:
        joined = grow_working_set(design, state, model)
        if joined == FULL:
            return FULL
        if stride > 1 and not none_near_entering(model):
            return STRIDE_TOO_LONG
        if solved and not joined:
            return SOLVED
        extrapolated = False
        if stride > 0 and not solved:
            extrapolated = _start_from_extrapolation(state, model, history, k, stride)
        if stride > 1 and not (extrapolated or solved):
            return STRIDE_TOO_LONG
        out.converged[k] = _fit_working_set(design, state, model, state.secants, extrapolated)
        solved = True


@inner
def _start_at_zero(design: Design, model: Quadratic) -> None:
    """Put every term in the working set of a Gram matrix, with a coefficient of zero."""
    model.count.slots, model.count.factored = len(design.norm), False
    for term in range(len(design.norm)):
        model.gradient[term], model.coef[term] = -design.xy[0, term], 0.0


@inner
def _record(model: Quadratic, by_slot: Floats, budget: Budget, out: Solutions, k: int) -> int:
    """Write fit k and its cost into `out`, and return how many terms it has."""
    coef, terms = out.coef[k], 0
    copy(by_slot, out.intercept[k])
    for place in range(working_size(model)):
        terms += term_norm(by_slot, slot_of(model, place), model.group_size) > 0
        for j in range(width_of(model.group_size)):
            coef[j, model.columns[place]] = by_slot[slot_of(model, place) + j]
    for variable in range(len(budget.costs)):
        used = False
        for j in range(width_of(model.group_size)):
            for term in range(budget.starts[variable], budget.starts[variable + 1]):
                used |= coef[j, term] != 0
        if used:
            out.cost[k] += budget.costs[variable]
    return terms


@driver
def _fit_in_order(
    design: Design,
    model: Quadratic,
    state: SolverState | None,
    penalties: Penalties,
    budget: Budget,
    coef: Floats,
    intercept: Floats,
    out: Solutions,
    first: int,
    stop: int,
    most_terms: int,
) -> tuple[int, bool]:
    """Make the fits from `first` to `stop`, or to one with too many terms or too high a cost.

    Return how many fits there now are, and whether the working set ran out of room. `coef` and
    `intercept` are where each run starts.
    """
    fits = len(out.cost)
    history = History(penalties.l1, penalties.l2, out.coef, out.intercept)
    one_path = len(penalties.allowed) == 1 and penalties.runs == 1 and not design.quadratic
    last, stride = first - 1, 1
    while last + 1 < stop:
        while stride > 1 and not (
            last + stride < stop and is_geometric(history, last, stride // 2, last + stride)
        ):
            stride //= 2
        k, spacing = last + stride, (stride + 1) // 2
        allowed = penalties.allowed[k % len(penalties.allowed)]
        restarts = k % (fits // penalties.runs) == 0
        error = math.inf  # of the extrapolation to fit k, in tolerances
        if state is None:  # There is a Gram matrix.
            if restarts:
                _start_at_zero(design, model)
            _set_penalties(model, penalties, allowed, k)
            out.converged[k] = minimise(model)
        else:
            if restarts or (last < first and not model.count.slots):  # The workspace may be new.
                start = (coef, intercept) if restarts else (out.coef[last], out.intercept[last])
                warm_start(design, state, model, start[0], start[1])
            geometric = one_path and is_geometric(history, last, spacing, k)
            outcome = _fit_next(
                design, model, state, penalties, allowed, out, k, stride if geometric else 0
            )
            if outcome == FULL:
                return last + 1, True
            if geometric and outcome == SOLVED and out.converged[k]:
                error = extrapolation_error(design, model, history, last, spacing, k)
            if stride > 1 and not error <= MOST_ERROR:
                stride, model.count.factored = stride // 2, False
                continue
        terms = _record(model, model.coef, budget, out, k)
        for between in range(last + 1, k):
            extrapolate(model, history, k, stride, between, model.scratch[0])
            _record(model, model.scratch[0], budget, out, between)
            out.converged[between] = True
        if terms > most_terms or out.cost[k] > budget.limit:
            return k + 1, False
        last = k
        # The error grows as the cube of the stride, so double it only if there is room for that.
        if error * (4 if stride == 1 else 8) < 0.7 * MOST_ERROR:
            stride = min(2 * stride, _LONGEST_STRIDE)
    return stop, False
