"""The preconditioner M approximates the Hessian of F, and L-BFGS starts from its inverse.

Each term has a group β of K coefficients, one for each class. With u = β / ‖β‖, the group's penalty
l1 ‖β‖ + l2 ‖β‖² / 2 has the Hessian l2 I + c (I - uu'), where c = l1 / ‖β‖ is its `l1_curvature`.
Over the free groups, M is the sum of those blocks and an estimate Ĥ of the loss's Hessian. It has
one of two forms.

In the *diagonal* form, Ĥ is each column's mean square times each class's total curvature. Each
block of M is then a diagonal less a matrix of rank one, and is inverted in closed form.

In the *factored* form, Ĥ comes from an importance sample (`loss_kernels.Sample`), and M is kept as
a Cholesky factor. Adding a constant to a group leaves the loss unchanged, so the factor omits each
group's last slot, and every solution is centred. When penalties change, only the rows from the
first changed group on are factored again. A group that is no longer free stays in the factor, with
a diagonal so large that it has no effect.

The form is chosen by counting multiplications, and never by a clock, so that results are
reproducible. Let P be the cost of a pass over the rows, S that of a solve, and C that of a new
factor, which is taken to serve three fits. The factored form is used if

    _FACTORED_STEPS × (P + S) + C / 3 < diagonal_steps × P,

and the factor is rebuilt once the steps that it has wasted cost more than C. The gradient is exact,
so M sets the speed and not the solution. All the constants here are judgements.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.solver.cholesky import extend, solve_lower, solve_upper
from leanfit.solver.jit import inner
from leanfit.solver.loss_kernels import Sample, add_sampled_hessian
from leanfit.solver.problem import Design
from leanfit.solver.products import copy, fill, total_of
from leanfit.solver.working_set.objective import SolverState
from leanfit.solver.working_set.quadratic import Quadratic, working_size

_ABSENT = -1
_DRAWS_PER_SLOT = 16  # The sample has at least this many pieces for each coefficient.
_DIAGONAL_STEPS = 60.0  # A fit in the diagonal form is at first assumed to take this many steps.
_FACTORED_STEPS = 12  # A fit in the factored form is assumed to take this many.
_STATUS = np.dtype(
    [
        ("groups", np.int64),  # the groups in the factor, or 0 in the diagonal form
        ("wasted", np.float64),  # the steps that a new factor would have saved
        ("update_budget", np.float64),  # the multiplications that updates of the factor may spend
        ("diagonal_steps", np.float64),  # _DIAGONAL_STEPS, doubled whenever a fit takes more
        ("sample_scale", np.float64),  # the next sample's size over the usual one
    ]
)


class Preconditioner(NamedTuple):
    """The state of M. Its Ĥ and its Cholesky factor are in the `Quadratic`'s arrays.

    The intercepts are the factor's group 0. The other groups follow in the order in which they were
    first free, which need not be their order in the working set.
    """

    status: Any  # a record of _STATUS
    terms: Ints  # (capacity,) the term of each of the factor's groups after the intercepts
    group_of: Ints  # (terms,) each term's group in the factor, or _ABSENT
    first_slots: Ints  # (capacity + 1,) each group's first slot, or _ABSENT if it is fixed
    factored_penalty: Floats  # (capacity + 1,) the l2 + c that it was factored with, or ∞ if fixed
    totals: Floats  # (width,) each class's curvature, summed over the rows
    sample: Sample
    is_free: Floats  # (slots,) 1 if the slot's group takes part in the next step, or else 0
    unit: Floats  # (slots,) u
    l1_curvature: Floats  # (slots,) c

    @classmethod
    def empty(cls, design: Design, model: Quadratic) -> Self:
        width, terms = design.xy.shape
        capacity, slots = len(model.columns), len(model.coef)
        return cls(
            status=np.zeros(1, _STATUS)[0],
            terms=np.empty(capacity, np.int64),
            group_of=np.full(terms, _ABSENT),
            first_slots=np.empty(capacity + 1, np.int64),
            factored_penalty=np.empty(capacity + 1),
            totals=np.empty(width),
            sample=Sample.empty(len(design.offset), width, capacity),
            is_free=np.zeros(slots),
            unit=np.zeros(slots),
            l1_curvature=np.zeros(slots),
        )


@inner
def start_preconditioner(design: Design, precond: Preconditioner) -> None:
    """Start in the diagonal form, and set each row's importance for sampling.

    The importance is proportional to the leverage that the row would have if the columns were
    orthogonal, and has a mean of 1.
    """
    importance, counted = precond.sample.importance, 1
    fill(importance, 1 / len(importance))
    for term in range(len(design.norm)):
        precond.group_of[term] = _ABSENT
        if design.norm[term]:
            column, scale = design.xt[term], 1 / design.norm[term]
            counted += 1
            for i in range(len(column)):
                importance[i] += (column[i] * scale) ** 2
    for i in range(len(importance)):
        importance[i] *= len(importance) / counted
    precond.status.groups, precond.status.diagonal_steps = 0, _DIAGONAL_STEPS


@inner
def sum_curvatures(state: SolverState, precond: Preconditioner) -> None:
    """Set each class's total curvature, at the iterate."""
    for k in range(len(precond.totals)):
        precond.totals[k] = total_of(state.curvature[k]) + 1e-100


@inner
def mean_square(design: Design, model: Quadratic, first: int) -> float:
    """Return the mean square of the column whose group starts at the slot `first`."""
    if not first:
        return 1.0
    return design.norm[model.columns[first // len(design.xy) - 1]] ** 2 / len(design.offset)


@inner
def _costs(design: Design, groups: int) -> tuple[float, float, float, float]:
    """Return P, S and C for so many groups, and the usual size of the sample."""
    width, rows = len(design.xy), len(design.offset)
    size = float(groups * (width - 1))
    pass_cost = rows * width * (2.0 * groups + 60)
    draw_cost = groups * (groups / 2 + 20)
    pieces = rows * width * (width - 1) / 2
    draws = max(_DRAWS_PER_SLOT * groups * width, pass_cost / draw_cost)
    factor_cost = 20 * pieces + min(draws, pieces) * draw_cost + size**3 / 5
    return pass_cost, 3 * size * size, factor_cost, draws


@inner
def _factor_from(model: Quadratic, precond: Preconditioner, width: int, start: int) -> None:
    """Factor the rows of M again from the group `start` on, with the present penalties.

    On centred groups without their last slot, the penalty's block is (l2 + c) (I - 11'/K) - c uu'.
    """
    side = width - 1
    for group in range(start, precond.status.groups):
        first, row = precond.first_slots[group], group * side
        ridge = l1_curvature = 0.0
        if first != _ABSENT:
            ridge, l1_curvature = model.l2[first], precond.l1_curvature[first]
        precond.factored_penalty[group] = math.inf if first == _ABSENT else ridge + l1_curvature
        for a in range(side):
            out = model.factor[row + a]
            copy(model.hessian[row + a], out[: row + a + 1])
            if first == _ABSENT:
                out[row + a] = 1e12 * out[row + a] + 1e-100
                continue
            # The last part keeps M positive definite where columns are copies of each other.
            out[row + a] += ridge + l1_curvature + 1e-9 * out[row + a]
            for b in range(a + 1):
                radial = precond.unit[first + a] * precond.unit[first + b]
                out[row + b] -= (ridge + l1_curvature) / width + l1_curvature * radial
    extend(model.factor, start * side, precond.status.groups * side, model.indices, model.ones)


@inner
def _list_free_groups(model: Quadratic, precond: Preconditioner, width: int) -> None:
    """Find the slots of the factor's groups, and append the free groups that it lacks."""
    status = precond.status
    for group in range(status.groups):
        precond.first_slots[group] = _ABSENT if group else 0
    for place in range(working_size(model)):
        first, term = (place + 1) * width, model.columns[place]
        if precond.is_free[first]:
            if precond.group_of[term] == _ABSENT:
                precond.group_of[term] = status.groups
                precond.terms[status.groups - 1] = term
                status.groups += 1
            precond.first_slots[precond.group_of[term]] = first


@inner
def _first_stale_group(model: Quadratic, precond: Preconditioner, width: int, factored: int) -> int:
    """Return the group from which the factor's rows must be computed again.

    That is the earliest whose l2 + c has changed by a fifth of its squared pivot, as far back as
    `update_budget` pays for. One that has fallen by four fifths of that, or has become free or
    fixed, is updated at any cost. Its steps could otherwise be so short as to pass for convergence.
    """
    side, start = width - 1, factored
    for group in range(factored - 1, -1, -1):
        first, old_penalty = precond.first_slots[group], precond.factored_penalty[group]
        if first == _ABSENT or old_penalty == math.inf:
            change = 0.0 if first == _ABSENT and old_penalty == math.inf else -1.0
        else:
            row = group * side + side // 2
            penalty = model.l2[first] + precond.l1_curvature[first]
            change = (penalty - old_penalty) / model.factor[row, row] ** 2
        affordable = (factored**3 - group**3) * side**3 / 5 <= precond.status.update_budget
        if change < -0.8 or (affordable and abs(change) > 0.2):
            start = group
    precond.status.update_budget -= (factored**3 - start**3) * side**3 / 5
    return start


@inner
def _set_sampling_rates(
    design: Design, state: SolverState, precond: Preconditioner, draws: float
) -> None:
    """Aim at about `draws` pieces of the Hessian at the iterate, shared evenly among the classes.

    Each further sample within a fit is half as large again, so that sampling error cannot stall it.
    """
    width, rates = len(precond.totals), precond.sample.rates
    draws *= precond.status.sample_scale
    for row in range(design.curvature_rows):
        copy(state.curvature[row], state.hessian_curvature[row])
    for k in range(width):
        rates[k] = draws / width / precond.totals[k]
    rates[width] = draws / 2 / (len(design.offset) * (width - 1))
    precond.status.sample_scale = min(1.5 * precond.status.sample_scale, 1e12)


@inner
def update_preconditioner(
    design: Design, state: SolverState, model: Quadratic, precond: Preconditioner, steps: int
) -> bool:
    """Bring M up to date after `steps` steps of a fit, and tell whether it was rebuilt.

    A change of form counts as a rebuild.
    """
    status, width = precond.status, len(design.xy)
    free_groups, new_groups = 1, 0  # The intercepts are always free.
    for place in range(working_size(model)):
        if precond.is_free[(place + 1) * width]:
            free_groups += 1
            new_groups += precond.group_of[model.columns[place]] == _ABSENT
    pass_cost, solve_cost, factor_cost, draws = _costs(design, free_groups)
    if not steps:
        status.sample_scale = 1.0
    if not status.groups and steps > status.diagonal_steps:
        status.diagonal_steps *= 2
    factored_fit_cost = _FACTORED_STEPS * (pass_cost + solve_cost) + factor_cost / 3
    factor_pays = factored_fit_cost < status.diagonal_steps * pass_cost
    if not (status.groups or factor_pays):
        return False

    factored = status.groups
    rebuild = not factored or status.wasted > 1 + factor_cost / (pass_cost + solve_cost)
    if rebuild or not factor_pays or factored + new_groups > len(precond.first_slots):
        for group in range(1, factored):
            precond.group_of[precond.terms[group - 1]] = _ABSENT
        status.groups = int(factor_pays)
        status.wasted = status.update_budget = 0.0
        factored = 0
        if not factor_pays:
            return True
        _set_sampling_rates(design, state, precond, draws)
    _list_free_groups(model, precond, width)
    if factored < status.groups:
        terms, curvature = precond.terms[: status.groups - 1], state.hessian_curvature
        add_sampled_hessian(
            design.loss, design.xt, terms, factored, curvature, precond.sample, model.hessian
        )
    status.update_budget += (pass_cost + solve_cost) / 4
    _factor_from(model, precond, width, _first_stale_group(model, precond, width, factored))
    return not factored


@inner
def _solve_block(
    design: Design, model: Quadratic, precond: Preconditioner, first: int, vector: Floats
) -> None:
    """Solve with one group's block of the diagonal form, by the Sherman-Morrison formula."""
    square, l1_curvature = mean_square(design, model, first), precond.l1_curvature[first]
    along, denominator = 0.0, 1e-300
    for k in range(len(precond.totals)):
        slot = first + k
        diagonal = square * precond.totals[k] + model.l2[slot] + 1e-300
        model.scratch[0, slot] = inverse = 1 / (diagonal + l1_curvature)
        along += precond.unit[slot] * inverse * vector[slot]
        denominator += precond.unit[slot] ** 2 * inverse * diagonal
    along *= l1_curvature / denominator
    for slot in range(first, first + len(precond.totals)):
        vector[slot] = (vector[slot] + along * precond.unit[slot]) * model.scratch[0, slot]


@inner
def precondition(design: Design, model: Quadratic, precond: Preconditioner, vector: Floats) -> None:
    """Replace the vector by M⁻¹ times it. Each free group then sums to zero, and the rest are 0."""
    width, groups, reduced = len(design.xy), precond.status.groups, model.scratch[0]
    side = width - 1
    for group in range(groups):
        first = precond.first_slots[group]
        for k in range(side):
            reduced[group * side + k] = 0.0 if first == _ABSENT else vector[first + k]
    solve_lower(model.factor, groups * side, reduced)
    solve_upper(model.factor, groups * side, reduced)
    for group in range(groups):
        first = precond.first_slots[group]
        if first != _ABSENT:
            for k in range(width):
                vector[first + k] = reduced[group * side + k] if k < side else 0.0
    for first in range(0, model.count.slots, width):
        if precond.is_free[first] and not groups:
            _solve_block(design, model, precond, first, vector)
        mean = 0.0
        for slot in range(first, first + width):
            mean += vector[slot] / width
        for slot in range(first, first + width):
            vector[slot] = vector[slot] - mean if precond.is_free[first] else 0.0
