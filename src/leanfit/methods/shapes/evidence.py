"""These kernels choose each effect's shape and prior, on a quadratic model of the loss.

Each column's coefficient has a normal prior, whose variance τ is 0 if the column is left out. With
G the Hessian and T = diag(τ), keep m = G − G (G + T⁻¹)⁻¹ G, and q, minus the gradient at the fit.
Raising one τ by δ then adds

    ½ [δq² / (1 + δm) − log(1 + δm)]

to the evidence, and changes m and q by rank one. See Tipping and Faul (2003), "Fast marginal
likelihood maximisation for sparse Bayesian models", whose S and Q these are. The coefficients are
τq. So one measure chooses the variables, their shapes and their shrinkage, without reading a row.

Each effect tries every form that it is offered, at each τ of a grid. A form that is more complex
than a line must add a *minimum gain* to the evidence, which acts as its prior log odds against. A
*net gain* has had that taken off.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.solver.jit import driver, inner

NO_VARIABLE = -1
ENTER, LEAVE, RESHAPE, SCORE = range(4)  # `apply_action` takes one of these.
MAIN, LOG, BEND = range(3)  # A column has one of these roles in its effect.

# The minimum gains are a judgement, which weighs false bends against missed ones.
_LOG_MIN_GAIN = 2.0
_CURVE_MIN_GAIN = 2.5
_CUT_MIN_GAIN = 0.5  # It applies to each cut of some steps.
_TURN_MIN_GAIN = 2.5  # It applies to steps that go both up and down.

# These are the forms, in the order in which they are tried.
_PLAIN = 0  # The MAIN columns are in: a line, levels, steps or a product.
_LOGGED = 1  # The LOG column is in, without the line.
_LINE_AND_BENDS = 2  # The BEND columns join the line, which keeps its best τ.
_EVEN_CURVE = 3  # The line and the BEND columns share one τ, which is below the line's best.
_RISING, _FALLING = 4, 5  # The steps go only one way.

# These three are judgements that save time.
_LEAST_IMPROVEMENT = 0.3  # An effect changes its prior only for more evidence than this.
_PAST_PEAK = 1.5  # Once the evidence has fallen so far, no larger τ is tried.
_WIDE = 24  # The columns of a wider effect are taken as independent.

_NOISE = np.dtype(
    [
        ("dispersion", np.float64),  # q² is divided by it
        ("outputs", np.float64),  # the number of independent rows of q
    ]
)


class Effects(NamedTuple):
    """The effects that a search may choose among.

    A pair has its two `variables`, and any other effect has its one variable twice. An empty place
    for a pair, and the confounds, have NO_VARIABLE, which makes the search pass over them.
    """

    starts: Ints  # (effects + 1,) effect e has the columns starts[e]:starts[e + 1]
    variables: Ints  # (effects, 2)
    pair_min_gain: Floats  # (effects,) or −∞ for a pair that always comes with its variables
    must_bend: Bools  # (effects,) whether the user asked for a curve
    is_steps: Bools  # (effects,) whether each column is a cut, which may be removed by itself
    role: Ints  # (columns,) MAIN, LOG or BEND
    sign: Floats  # (columns,) the sign that the coefficient must have, or 0 for any


class SearchState(NamedTuple):
    """The state of a search, with m, q and τ as the module defines them."""

    m: Floats  # (columns, columns)
    q: Floats  # (width, columns)
    tau: Floats  # (columns,)
    selected: Bools  # (variables,) whether each is in the model
    evidence: Floats  # (variables,) what each adds or would add, as SCORE leaves it
    grid: Floats  # the rising values that τ can take
    noise: Any  # a record of _NOISE
    best_gain: Floats  # (effects,) the net gain of each effect's best prior, over its absence
    best_tau: Floats  # (columns,) that prior
    # The rest is scratch for one effect.
    m_without: Floats  # its part of m, were it left out
    q_without: Floats
    trial_m: Floats  # the part of m for the `trial_columns`, under `trial_tau`
    trial_q: Floats
    trial_columns: Ints  # those of its columns that a trial has, counted from its first
    trial_tau: Floats  # by its column

    @classmethod
    def of(cls, effects: Effects, width: int, keep: Bools, grid: Floats) -> Self:
        """Start with the kept variables selected. The caller fills in m, q and the dispersion."""
        columns, widest = len(effects.role), int(np.diff(effects.starts).max(initial=1))
        return cls(
            m=np.zeros((columns, columns)),
            q=np.zeros((width, columns)),
            tau=np.zeros(columns),
            selected=keep.copy(),
            evidence=np.zeros(len(keep)),
            grid=grid,
            noise=np.array([(1.0, max(width - 1, 1))], _NOISE)[0],
            best_gain=np.zeros(len(effects.variables)),
            best_tau=np.zeros(columns),
            m_without=np.zeros((widest, widest)),
            q_without=np.zeros((width, widest)),
            trial_m=np.zeros((widest, widest)),
            trial_q=np.zeros((width, widest)),
            trial_columns=np.zeros(widest, np.int64),
            trial_tau=np.zeros(widest),
        )


@inner
def _gain(m: Floats, q: Floats, j: int, delta: float, noise: Any) -> float:
    """Return what raising τ[j] by `delta` adds to the evidence."""
    squares, stretch = 0.0, max(1 + delta * m[j, j], 1e-12)
    for output in range(len(q)):
        squares += q[output, j] * q[output, j]
    return (delta * squares / (stretch * noise.dispersion) - noise.outputs * math.log(stretch)) / 2


@inner
def _rank_one_update(m: Floats, q: Floats, j: int, delta: float, first: int, end: int) -> None:
    """Update the columns first:end of m and q, for a rise of `delta` in τ[j]."""
    shrink = 1 / max(1 + delta * m[j, j], 1e-12)
    pivot = m[j, first:end]
    for output in range(len(q)):
        row, multiple = q[output, first:end], delta * shrink * q[output, j]
        for k in range(len(pivot)):
            row[k] -= multiple * pivot[k]
    for i in range(first, end):
        if i != j:
            row, multiple = m[i, first:end], delta * shrink * m[j, i]
            for k in range(len(pivot)):
                row[k] -= multiple * pivot[k]
    for k in range(len(pivot)):
        pivot[k] *= shrink


@inner
def _leave_out(state: SearchState, first: int, size: int) -> float:
    """Fill in `m_without` and `q_without` for an effect, and return the evidence that it adds."""
    m, q, change = state.m_without, state.q_without, 0.0
    for i in range(size):
        low, high = (i, i + 1) if size > _WIDE else (0, size)
        for k in range(low, high):
            m[i, k] = state.m[first + i, first + k]
        for output in range(len(q)):
            q[output, i] = state.q[output, first + i]
    for i in range(size):
        if state.tau[first + i]:
            low, high = (i, i + 1) if size > _WIDE else (0, size)
            change += _gain(m, q, i, -state.tau[first + i], state.noise)
            _rank_one_update(m, q, i, -state.tau[first + i], low, high)
    return -change


@inner
def _column_to_drop(state: SearchState, count: int, sign: float, min_gain: float) -> int:
    """Return the place of the trial's column that should go next, or -1 if none should.

    Those of the wrong sign go first, the largest first. Then goes the one that falls furthest short
    of `min_gain`.
    """
    m, q = state.trial_m, state.trial_q
    worst, most, worst_is_wrong = -1, 0.0, False
    for a in range(count):
        tau = state.trial_tau[state.trial_columns[a]]
        if not tau:
            continue
        is_wrong, badness = sign * q[0, a] < 0, 0.0
        if is_wrong:
            badness = abs(q[0, a])
        elif min_gain:
            badness = _gain(m, q, a, -tau, state.noise) + min_gain
        if is_wrong > worst_is_wrong or (is_wrong == worst_is_wrong and badness > most):
            worst, most, worst_is_wrong = a, badness, is_wrong
    return worst


@inner
def _try_prior(
    effects: Effects, state: SearchState, effect: int, by_role: tuple[float, ...], sign: float
) -> float:
    """Return the gain, net of its cuts' minimum, of giving each column its role's τ.

    Columns of the wrong sign, and cuts that add too little, are dropped. The prior that remains is
    left in `trial_tau`.
    """
    first, size = effects.starts[effect], effects.starts[effect + 1] - effects.starts[effect]
    m, q, tau, columns = state.trial_m, state.trial_q, state.trial_tau, state.trial_columns
    count, gain = 0, 0.0
    for i in range(size):
        tau[i] = by_role[effects.role[first + i]]
        if tau[i] and size > _WIDE:
            gain += _gain(state.m_without, state.q_without, i, tau[i], state.noise)
        elif tau[i]:
            columns[count] = i
            count += 1
    for a in range(count):
        for b in range(count):
            m[a, b] = state.m_without[columns[a], columns[b]]
        for output in range(len(q)):
            q[output, a] = state.q_without[output, columns[a]]
    min_gain = _CUT_MIN_GAIN if effects.is_steps[effect] else 0.0
    may_drop = sign != 0 or min_gain > 0
    for a in range(count):
        gain += _gain(m, q, a, tau[columns[a]], state.noise) - min_gain
        # The earlier columns need an update only if one of them may be dropped.
        _rank_one_update(m, q, a, tau[columns[a]], 0 if may_drop else a + 1, count)
    while may_drop:
        worst = _column_to_drop(state, count, sign, min_gain)
        if worst < 0:
            break
        gain += _gain(m, q, worst, -tau[columns[worst]], state.noise) + min_gain
        _rank_one_update(m, q, worst, -tau[columns[worst]], 0, count)
        tau[columns[worst]] = 0.0
    return gain


@inner
def _may_turn(effects: Effects, state: SearchState, effect: int) -> bool:
    """Tell whether the effect is steps of one output, whose direction is free."""
    is_free = not effects.sign[effects.starts[effect]]
    return effects.is_steps[effect] and is_free and len(state.q) == 1


@inner
def _present_min_gain(effects: Effects, state: SearchState, effect: int) -> float:
    """Return the minimum gain of the form that the effect has now."""
    total, rises, falls = 0.0, False, False
    for column in range(effects.starts[effect], effects.starts[effect + 1]):
        if state.tau[column] and effects.is_steps[effect]:
            total += _CUT_MIN_GAIN
            rises |= state.q[0, column] > 0
            falls |= state.q[0, column] < 0
        elif state.tau[column] and effects.role[column] != MAIN and not effects.must_bend[effect]:
            total = _LOG_MIN_GAIN if effects.role[column] == LOG else _CURVE_MIN_GAIN
    turns = rises and falls and _may_turn(effects, state, effect)
    return total + (_TURN_MIN_GAIN if turns else 0.0)


@inner
def _tau_by_role(form: int, tau: float, line_tau: float) -> tuple[float, float, float]:
    """Return the τ of the MAIN, LOG and BEND columns under a form."""
    if form == _LOGGED:
        return 0.0, tau, 0.0
    if form == _LINE_AND_BENDS:
        return line_tau, 0.0, tau
    if form == _EVEN_CURVE:
        return tau, 0.0, tau
    return tau, 0.0, 0.0


@inner
def _best_form(effects: Effects, state: SearchState, effect: int) -> float:
    """Set the effect's `best_tau`, once it has been left out, and return that prior's net gain."""
    first, size = effects.starts[effect], effects.starts[effect + 1] - effects.starts[effect]
    has_log = has_bend = False
    for column in range(first, first + size):
        has_log |= effects.role[column] == LOG
        has_bend |= effects.role[column] == BEND
    must_bend, may_turn = effects.must_bend[effect], _may_turn(effects, state, effect)
    of_plain = _TURN_MIN_GAIN if may_turn else 0.0
    of_curve = 0.0 if must_bend else _CURVE_MIN_GAIN
    offered = (True, has_log, has_bend, has_bend, may_turn, may_turn)  # by form
    min_gains = (of_plain, _LOG_MIN_GAIN, of_curve, of_curve, 0.0, 0.0)

    best, line_tau = -math.inf, 0.0
    for form in range(len(offered)):
        if not offered[form]:
            continue
        sign = 1.0 if form == _RISING else -1.0 if form == _FALLING else effects.sign[first]
        peak = -math.inf
        for tau in state.grid:
            if form == _EVEN_CURVE and tau >= line_tau:
                break
            by_role = _tau_by_role(form, tau, line_tau)
            gain = _try_prior(effects, state, effect, by_role, sign) - min_gains[form]
            if gain > peak:
                peak = gain
                if form == _PLAIN:
                    line_tau = tau
            elif gain < peak - _PAST_PEAK:
                break
            if gain > best + 1e-9 and not (must_bend and form == _PLAIN):
                best = gain
                for i in range(size):
                    state.best_tau[first + i] = state.trial_tau[i]
    return best


@inner
def _choose_prior(effects: Effects, state: SearchState, effect: int) -> float:
    """Set the effect's `best_tau` and `best_gain`, and return the net gain that it has now.

    That is −∞ for an absent effect that must come with its variables, so that any prior beats it.
    """
    first, size = effects.starts[effect], effects.starts[effect + 1] - effects.starts[effect]
    now = _leave_out(state, first, size) - _present_min_gain(effects, state, effect)
    best, is_in = _best_form(effects, state, effect), False
    for column in range(first, first + size):
        is_in |= state.tau[column] > 0

    is_pair = effects.variables[effect, 0] != effects.variables[effect, 1]
    min_gain = effects.pair_min_gain[effect]
    is_optional = is_pair and min_gain > -math.inf
    if is_optional:
        best, now = best - min_gain, now - min_gain * is_in
        if best <= 0:
            best, state.best_tau[first] = 0.0, 0.0
    state.best_gain[effect] = best
    return now if is_in or is_optional else -math.inf


@inner
def _set_prior(effects: Effects, state: SearchState, effect: int, share: float) -> bool:
    """Give the effect `share` (1 or 0) of its best prior. Tell whether a column came or went."""
    changed = False
    for j in range(effects.starts[effect], effects.starts[effect + 1]):
        tau = share * state.best_tau[j]
        if tau != state.tau[j]:
            changed |= (tau > 0) != (state.tau[j] > 0)
            _rank_one_update(state.m, state.q, j, tau - state.tau[j], 0, len(state.tau))
            state.tau[j] = tau
    return changed


@inner
def _credit(state: SearchState, first: int, second: int, gain: float) -> None:
    """Add an effect's gain to its variables. A pair counts half where the other is not selected."""
    if first == second:
        state.evidence[first] += gain
    elif gain > 0:
        state.evidence[first] += gain * (1.0 if state.selected[second] else 0.5)
        state.evidence[second] += gain * (1.0 if state.selected[first] else 0.5)


@driver
def apply_action(effects: Effects, state: SearchState, action: int, variable: int) -> bool:
    """Take one action, and tell whether any column came or went.

    ENTER and LEAVE add and remove the `variable` with its effects. The other two take NO_VARIABLE.
    RESHAPE chooses the prior of each effect in the model again. SCORE, which relies on the last
    RESHAPE for those effects, sets every variable's `evidence`. One kernel serves all four, because
    each kernel compiles its own copy of all that it calls.
    """
    if action in (ENTER, LEAVE):
        state.selected[variable] = action == ENTER
    elif action == SCORE:
        for each in range(len(state.evidence)):
            state.evidence[each] = 0.0
    changed = False
    for effect in range(len(effects.variables)):
        first, second = effects.variables[effect]
        if first == NO_VARIABLE or variable not in (NO_VARIABLE, first, second):
            continue
        in_model = state.selected[first] and state.selected[second]
        if action == LEAVE:
            changed |= _set_prior(effects, state, effect, 0.0)
        elif action == SCORE:
            if not in_model:
                _choose_prior(effects, state, effect)
            _credit(state, first, second, state.best_gain[effect])
        elif in_model:
            now = _choose_prior(effects, state, effect)
            if state.best_gain[effect] > now + _LEAST_IMPROVEMENT:
                changed |= _set_prior(effects, state, effect, 1.0)
    return changed
