"""Forward selection adds whole variables, by a score test of each.

Given the terms A in the model, Rao's statistic for a variable v is u'V⁻¹u, with u its gradient and
V = H_vv - H_vA H_AA⁻¹ H_Av + ridge I. Each step takes the variable with the largest -log p per unit
of cost. Both u and V come from sweeping A out of the Hessian H, a term at a time: Goodnight (1979),
"A tutorial on the SWEEP operator", Am. Stat. 33.

Under least squares H is constant, so each step sweeps only the new terms. Under other losses H
changes with every fit, and the sweep must restart. It does at each of the first `EXACT_STEPS`, and
later each time that the model has grown by a quarter. With many classes a restart is costly, and
also waits until the rows' curvature has changed.

Selection stops when the best variable exceeds the budget or the room for terms, or when none adds
anything. After `FREE_STEPS`, a variable must also lower Akaike's criterion.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.solver.cholesky import quadratic_form
from leanfit.solver.jit import driver, inner
from leanfit.solver.loss_kernels import add_hessian, add_intercept_hessian
from leanfit.solver.problem import Budget, Design, Penalties
from leanfit.solver.products import add_combination, add_multiple, copy, fill
from leanfit.solver.sequence import FitSequence
from leanfit.solver.working_set.objective import SolverState, add_gradient
from leanfit.solver.working_set.quadratic import Quadratic, slot_of, working_size

# These four limits are judgements, which save time on large models.
EXACT_STEPS, FREE_STEPS = 15, 30
_COSTLY = 1_000_000  # A restart is costly from this many cells of X, times pairs of classes.
_STALE = 0.3  # A costly restart waits until the curvature has changed by this share.
_TALLY = np.dtype(
    [
        ("listed", np.int64),  # the number of `terms` in the model
        ("swept", np.int64),  # the number of those that are swept out
        ("steps", np.int64),  # the number of variables that have entered
        ("restart_at", np.int64),  # the step at which the sweep next restarts
        ("explained", np.float64),  # twice the fall in a quadratic loss
        ("spent", np.float64),  # the cost of the variables that have entered
    ]
)


class Sweep(NamedTuple):
    """The state of a selection.

    The *parameters* are the intercepts, and then the `width` coefficients of each term in turn.
    """

    tally: Any  # a record of _TALLY
    starts: Ints  # (variables + 1,) as in `Budget`
    terms: Ints  # the model's terms, in their order of entry
    allowed: Bools  # (terms,) whether each is in the model
    rows: Floats  # (swept, parameters) L⁻¹ H_A·, where LL' = H_AA
    curvature: Floats  # (curvature_rows, data rows) where H was computed
    score: Floats  # (parameters,) u
    information: Floats  # (parameters,) V's diagonal, without the ridge
    within: Floats  # (parameters, widest variable) V's row within its variable, up to the diagonal
    iterate: Floats  # (parameters,) the coefficients at which the gradient was taken
    indices: Ints  # 0, 1, 2, ...
    scratch: Floats  # (swept,)
    block: Floats  # square scratch, for the V of a few variables

    @classmethod
    def of(cls, design: Design, starts: Ints, most_terms: int) -> Self:
        width, terms = design.xy.shape
        intercepts = len(design.null_intercept)
        parameters = intercepts + terms * width
        swept = intercepts + most_terms * width
        widest = np.diff(starts).max(initial=0)
        side = intercepts + (widest + 3) * width
        return cls(
            tally=np.zeros(1, _TALLY)[0],
            starts=starts,
            terms=np.empty(most_terms, np.int64),
            allowed=np.zeros(terms, np.bool_),
            rows=np.empty((swept, parameters)),
            curvature=np.zeros((design.curvature_rows, len(design.offset))),
            score=np.zeros(parameters),
            information=np.zeros(parameters),
            within=np.empty((parameters, widest * width)),
            iterate=np.zeros(parameters),
            indices=np.arange(parameters),
            scratch=np.empty(swept),
            block=np.empty((side, side)),
        )


def select(
    design: Design, budget: Budget, most_terms: int, freedom: Floats, kept: Bools, ridge: float
) -> Ints:
    """Return the variables in the order in which they enter, after those that are `kept`.

    They stay within the budget, and add at most `most_terms` terms. `freedom` gives each variable's
    degrees of freedom, and `ridge` is the l2 of every term.
    """
    widths, terms = np.diff(budget.starts), len(design.norm)
    # No more variables than the cheapest can enter, and no more terms than the widest have.
    steps = int((np.sort(budget.costs[~kept]).cumsum() <= budget.limit).sum())
    new_terms = min(np.sort(widths[~kept])[::-1][:steps].sum(), most_terms)
    kept_terms = np.flatnonzero(kept.repeat(widths))
    sweep = Sweep.of(design, budget.starts, len(kept_terms) + new_terms)
    sweep.terms[: len(kept_terms)] = kept_terms
    sweep.allowed[kept_terms] = True
    sweep.tally["listed"] = len(kept_terms)
    order = np.empty(steps, np.int64)
    if design.quadratic:  # The sweep is then the fit itself.
        return order[: _select_least_squares(design, sweep, budget, freedom, ridge, order)]
    # This loop is in Python, or all of Newton's method would be compiled a second time. The fits
    # read `sweep.allowed`, which each step changes in place.
    fits = FitSequence(
        design, Penalties.of_ridge(np.full(steps, ridge), terms, sweep.allowed[None])
    )
    for step in range(steps):
        fits.run_until(step + 1)
        model, state = fits.workspace
        assert state is not None
        order[step] = best = _select_next(design, model, state, sweep, budget, freedom, ridge)
        if best < 0:
            return order[:step]
    return order


@inner
def minus_log_p(statistic: float, freedom: float) -> float:
    """Return -log P(χ² > statistic), by the sums of Abramowitz and Stegun 26.4.4 and 26.4.5."""
    half = statistic / 2 + 1e-300
    # This is the logarithm of erfc(√half), which underflows from about 700 on.
    if half < 600:
        total = math.log(math.erfc(math.sqrt(half)))
    else:
        total = -half - math.log(math.pi * half) / 2 - 0.5 / half
    power = 0.5
    if int(freedom) % 2 == 0:
        total, power = -half, 1.0
    while power < freedom / 2:
        term = power * math.log(half) - half - math.lgamma(power + 1)
        total = max(total, term) + math.log1p(math.exp(-abs(total - term)))
        power += 1
    return -total


@inner
def _parameter(design: Design, term: int) -> int:
    """Return the index of a term's first parameter."""
    return len(design.null_intercept) + term * len(design.xy)


@inner
def _hessian_block(
    design: Design,
    gram: Floats | None,
    sweep: Sweep,
    left: Ints,
    right: Ints,
    out: Floats,
    lower: int,
) -> None:
    """Write the block of H that `Kernels.add_hessian` would add, or copy it from `gram`."""
    for row in range(len(left) * len(design.xy)):
        fill(out[row][: _parameter(design, len(right))], 0.0)
    if gram is None:
        add_hessian(design.loss, design.xt, left, right, sweep.curvature, out, lower)
    else:
        for i in range(len(left)):
            copy(gram[left[i]][right[0] :], out[i][: len(right)])


@inner
def _eliminate(design: Design, sweep: Sweep, index: int, parameter: int, ridge: float) -> None:
    """Sweep out a parameter, whose row of the Hessian is `rows[index]`."""
    rows, row, starts = sweep.rows, sweep.rows[index], sweep.starts
    least = 1e-9 * row[parameter]
    for earlier in range(index):
        sweep.scratch[earlier] = -rows[earlier, parameter]
    add_combination(rows, sweep.indices[:index], 0, sweep.scratch, 1, row)
    pivot = max(row[parameter], 0.0) + ridge
    scale = 1 / math.sqrt(pivot) if ridge or pivot > least else 0.0  # It is 0 if dependent.
    scaled_score = (sweep.score[parameter] + ridge * sweep.iterate[parameter]) * scale
    sweep.tally.explained += scaled_score * scaled_score
    for other in range(len(row)):
        row[other] *= scale
        sweep.score[other] -= scaled_score * row[other]
        sweep.information[other] -= row[other] * row[other]
    if sweep.within.shape[1] > 1:
        for variable in range(len(starts) - 1):
            first = _parameter(design, starts[variable])
            for j in range(first + 1, _parameter(design, starts[variable + 1])):
                add_multiple(sweep.within[j], -row[j], row[first:], j - first)


@inner
def _start_sweep(design: Design, sweep: Sweep) -> None:
    """Compute each variable's diagonal block of H, and sweep out the intercepts."""
    starts, block, intercepts = sweep.starts, sweep.block, len(design.null_intercept)
    done = 0
    for last in range(1, len(starts)):
        if starts[last] - starts[done] < 4 and last < len(starts) - 1:  # Fill a tile first.
            continue
        terms = sweep.indices[starts[done] : starts[last]]
        _hessian_block(design, design.gram, sweep, terms, terms, block, 0)
        corner = _parameter(design, starts[done])
        for variable in range(done, last):
            first = _parameter(design, starts[variable])
            for j in range(first, _parameter(design, starts[variable + 1])):
                line = block[j - corner]
                sweep.information[j] = line[intercepts + j - corner]
                copy(line[intercepts + first - corner :], sweep.within[j][: j - first])
                for k in range(intercepts):
                    sweep.rows[k, j] = line[k]
        done = last
    for k in range(intercepts):
        fill(sweep.rows[k][:intercepts], 0.0)
    add_intercept_hessian(design.loss, sweep.curvature, sweep.rows)
    for k in range(intercepts):
        _eliminate(design, sweep, k, k, 0.0)
    sweep.tally.swept = 0


@inner
def _sweep_listed(design: Design, sweep: Sweep, ridge: float) -> None:
    """Sweep out the terms that have entered since the last sweep."""
    done, count, terms = sweep.tally.swept, sweep.tally.listed, len(design.norm)
    out = sweep.rows[_parameter(design, done) :]
    _hessian_block(
        design, design.gram, sweep, sweep.terms[done:count], sweep.indices[:terms], out, terms
    )
    for i in range(done, count):
        index, parameter = _parameter(design, i), _parameter(design, sweep.terms[i])
        for k in range(len(design.xy)):
            _eliminate(design, sweep, index + k, parameter + k, ridge)
    sweep.tally.swept = count


@inner
def _score_statistic(sweep: Sweep, first: int, size: int, ridge: float) -> float:
    """Return u'V⁻¹u for the `size` parameters from `first` on."""
    if size == 1:
        return sweep.score[first] ** 2 / (max(sweep.information[first], 0.0) + ridge)
    for j in range(size):
        copy(sweep.within[first + j], sweep.block[j][:j])
        sweep.block[j, j] = max(sweep.information[first + j], 0.0) + ridge
        sweep.block[size, j] = sweep.score[first + j]
    return quadratic_form(sweep.block, size)[0]


@inner
def _best_variable(
    design: Design, sweep: Sweep, costs: Floats, freedom: Floats, ridge: float, dispersion: float
) -> int:
    """Return the variable with the largest -log p per unit of cost, or -1 if none may enter."""
    best, most, starts = -1, 0.0, sweep.starts
    # Akaike's criterion falls if the statistic is over twice its degrees of freedom.
    least = 2.0 if sweep.tally.steps >= FREE_STEPS else 1e-20
    for variable in range(len(costs)):
        if not freedom[variable] or sweep.allowed[starts[variable]]:
            continue
        first = _parameter(design, starts[variable])
        size = _parameter(design, starts[variable + 1]) - first
        statistic = _score_statistic(sweep, first, size, ridge) / dispersion
        cost = costs[variable] + 1e-100  # A variable that costs nothing comes first.
        # -log p is at most x/2 + √x for a statistic x, which spares computing it for most.
        enough = statistic > least * freedom[variable]
        if enough and statistic / 2 + math.sqrt(statistic) > most * cost:
            gain = minus_log_p(statistic, freedom[variable]) / cost
            if gain > most * (1 + 1e-9):
                best, most = variable, gain
    return best


@inner
def _enter(sweep: Sweep, budget: Budget, variable: int) -> bool:
    """Add a variable's terms to the model if the budget and the room allow, and tell whether so."""
    if variable < 0:
        return False
    sweep.tally.spent += budget.costs[variable]
    room = len(sweep.terms) - sweep.tally.listed
    needed = sweep.starts[variable + 1] - sweep.starts[variable]
    if sweep.tally.spent > budget.limit or needed > room:
        return False
    for term in range(sweep.starts[variable], sweep.starts[variable + 1]):
        sweep.terms[sweep.tally.listed], sweep.allowed[term] = term, True
        sweep.tally.listed += 1
    sweep.tally.steps += 1
    return True


@driver
def _select_least_squares(
    design: Design,
    sweep: Sweep,
    budget: Budget,
    freedom: Floats,
    ridge: float,
    order: Ints,
) -> int:
    """Select under a quadratic loss, and return how many variables entered."""
    add_multiple(sweep.score, -1.0, design.xy[0], len(sweep.score))
    _start_sweep(design, sweep)
    for step in range(len(order)):
        _sweep_listed(design, sweep, ridge)
        # y has unit variance, so the share of it that is unexplained estimates the noise.
        dispersion = max(1 - sweep.tally.explained / len(design.offset), 1e-12)
        order[step] = best = _best_variable(design, sweep, budget.costs, freedom, ridge, dispersion)
        if not _enter(sweep, budget, best):
            return step
    return len(order)


@inner
def _copy_gradient(design: Design, model: Quadratic, state: SolverState, sweep: Sweep) -> None:
    """Set every parameter's score to the loss's gradient at the iterate."""
    width, intercepts = len(design.xy), len(design.null_intercept)
    terms = sweep.indices[: len(design.norm)]
    fill(sweep.score, 0.0)
    for place in range(working_size(model)):
        first = _parameter(design, model.columns[place])
        copy(state.iterate[slot_of(model, place) :], sweep.iterate[first : first + width])
    rows, score = len(design.offset), sweep.score[intercepts:]
    add_gradient(design.xt, terms, 0, rows, state.residual, model, model.group_size, score)
    for k in range(intercepts):
        sweep.score[k] = model.gradient[k]
        # Newton's method leaves its gradient at `model.coef`, one short step past the iterate.
        for slot in range(model.count.slots if width == 1 else 0):
            sweep.score[k] -= model.hessian[k, slot] * (model.coef[slot] - state.iterate[slot])


@inner
def _should_restart(design: Design, state: SolverState, sweep: Sweep) -> bool:
    """Tell whether to compute H again at the present fit, and restart the sweep."""
    width, step = len(design.xy), sweep.tally.steps
    if EXACT_STEPS <= step < sweep.tally.restart_at:
        return False
    if not step or design.xt.size * width * (width - 1) / 2 < _COSTLY:
        return True
    change = total = 0.0
    for k in range(width):
        old, new = sweep.curvature[k], state.curvature[k]
        for i in range(len(new)):
            change, total = change + abs(new[i] - old[i]), total + new[i]
    return change > _STALE * total


@driver
def _select_next(
    design: Design,
    model: Quadratic,
    state: SolverState,
    sweep: Sweep,
    budget: Budget,
    freedom: Floats,
    ridge: float,
) -> int:
    """Add the best variable, given the fit of those so far, and return it or -1."""
    step = sweep.tally.steps
    _copy_gradient(design, model, state, sweep)
    if _should_restart(design, state, sweep):
        sweep.tally.restart_at = step + (step + 1) // 4 + 1
        for row in range(design.curvature_rows):
            copy(state.curvature[row], sweep.curvature[row])
        _start_sweep(design, sweep)
    _sweep_listed(design, sweep, ridge)
    best = _best_variable(design, sweep, budget.costs, freedom, ridge, 1.0)
    return best if _enter(sweep, budget, best) else -1
