"""An active-set method finds the exact minimum of a quadratic with L1 and L2 penalties.

With the gradient g and the Hessian H at the present coefficients β, it finds the d that minimises

    g'd + d'Hd / 2 + Σⱼ (l1ⱼ |βⱼ + dⱼ| + l2ⱼ (βⱼ + dⱼ)² / 2).

With the signs s of the active (non-zero) coefficients fixed, d solves the linear system
(H + diag(l2)) d = -(g + l2 β + l1 s). The method moves along d until a coefficient reaches zero,
which then leaves the active set. Once it reaches the end of d, the coefficients with |gⱼ| > l1ⱼ
enter. It stops when there are none, since the KKT conditions then hold.

See Osborne, Presnell and Turlach (2000), "A new approach to variable selection in least squares
problems", IMA J. Numer. Anal. 20.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.solver.cholesky import append, decompose, remove, solve_lower, solve_upper
from leanfit.solver.jit import inner
from leanfit.solver.products import BLOCK, dot

# As an l1, this drives a coefficient to zero by the ordinary steps, and keeps it there.
EXCLUDED = 1e200
_ONES = np.ones(BLOCK)

_COUNTS = np.dtype(
    [
        ("slots", np.int64),  # the slots in use
        ("intercepts", np.int64),  # the first slots, which have no penalty
        ("active", np.int64),  # the length of the active set
        ("factored", np.bool_),  # whether `factor` is up to date
    ],
    align=True,
)


class Quadratic(NamedTuple):
    """A quadratic model of the loss over the working set, with the penalties.

    Each coefficient has a *slot*, which is its index in these arrays. The intercepts come first.
    Then each term `columns[place]` has one slot, or `group_size` adjacent ones. The quasi-Newton
    method uses the same arrays, but keeps its preconditioner in `hessian` and `factor`.
    """

    count: Any  # a record of _COUNTS
    group_size: int | None  # the coefficients of each term, or None if there is one
    columns: Ints  # (capacity,) the terms of the working set
    hessian: Floats  # (slots, slots) H
    gradient: Floats  # (slots,) g at `coef`, without the penalties
    coef: Floats  # (slots,)
    l1: Floats  # (slots,)
    l2: Floats  # (slots,)
    sign: Floats  # (slots,) s, which is 0 unless the slot is active
    active: Ints  # (slots,) the active slots, in the order of the factor's rows
    factor: Floats  # (slots, slots) the Cholesky factor of H + diag(l2) over the active slots
    scratch: Floats  # (4, slots)
    ones: Floats  # at least one for each slot, and for each row of a block
    indices: Ints  # 0, 1, 2, ..., since the kernels can make no array

    @classmethod
    def empty(cls, capacity: int, width: int, intercepts: int, gram: Floats | None) -> Self:
        """Make room for `capacity` terms. A Gram matrix, if given, is used as the Hessian."""
        slots = intercepts + capacity * width
        count = np.zeros(1, _COUNTS)[0]
        count["intercepts"] = intercepts
        gradient, coef, l1, l2, sign = np.zeros((5, slots))
        return cls(
            count=count,
            group_size=width if width > 1 else None,
            columns=np.arange(capacity),
            hessian=np.empty((slots, slots)) if gram is None else gram,
            gradient=gradient,
            coef=coef,
            l1=l1,
            l2=l2,
            sign=sign,
            active=np.empty(slots, np.int64),
            factor=np.empty((slots, slots)),
            scratch=np.zeros((4, slots)),
            ones=_ONES if slots <= BLOCK else np.ones(slots),
            indices=np.arange(slots),
        )


@inner
def width_of(group_size: int | None) -> int:
    """Return the slots of each term. Without groups, the compiler sees the constant 1."""
    if group_size is None:
        return 1
    return group_size


@inner
def working_size(model: Quadratic) -> int:
    """Return the number of terms in the working set."""
    return (model.count.slots - model.count.intercepts) // width_of(model.group_size)


@inner
def slot_of(model: Quadratic, place: int) -> int:
    """Return the first slot of the term `columns[place]`."""
    return model.count.intercepts + place * width_of(model.group_size)


@inner
def _refactor(model: Quadratic) -> None:
    """Make the intercepts and the non-zero slots active, and factor their H + diag(l2)."""
    size = 0
    for slot in range(model.count.slots):
        model.sign[slot] = 0.0
        if model.coef[slot] or slot < model.count.intercepts:
            model.sign[slot] = math.copysign(1.0, model.coef[slot])
            model.active[size] = slot
            size += 1
    for i in range(size):
        row, out = model.hessian[model.active[i]], model.factor[i]
        for j in range(i, size):
            out[j] = -row[model.active[j]]
        out[i] -= model.l2[model.active[i]]
    decompose(model.factor, size, model.indices, model.ones, model.scratch[0])
    model.count.active, model.count.factored = size, True


@inner
def _append_to_factor(model: Quadratic, slot: int) -> bool:
    """Write the slot as the factor's next row, and tell whether it is linearly independent."""
    size = model.count.active
    model.active[size] = slot
    for i in range(size + 1):
        model.factor[size, i] = model.hessian[slot, model.active[i]]
    model.factor[size, size] += model.l2[slot]
    return append(model.factor, size)


@inner
def _activate_violators(model: Quadratic, at_minimum: bool) -> bool:
    """Activate the slots that violate the KKT conditions, and tell whether there were any."""
    before, can_leave = model.count.active, False
    for i in range(before):
        can_leave |= model.l1[model.active[i]] > 0
    for slot in range(model.count.slots):
        excess = abs(model.gradient[slot]) - model.l1[slot] * (1 + 1e-10)
        if model.sign[slot] or excess <= 0 or excess * excess <= 1e-22 * model.hessian[slot, slot]:
            continue
        # A dependent column can only take a penalised one's place, as in a simplex pivot: one at a
        # time, and only from a minimum, where a mere copy of an active column ties and stays out.
        independent = _append_to_factor(model, slot)
        if independent or (at_minimum and model.count.active == before and can_leave):
            model.sign[slot] = -math.copysign(1.0, model.gradient[slot])
            model.count.active += 1
            if not independent:
                break
    return model.count.active > before


@inner
def _move_to_minimum(model: Quadratic) -> bool:
    """Move towards the minimum for the present signs, and tell whether it was reached.

    If a penalised coefficient would cross zero, the move ends there and that one is deactivated.
    """
    size, slots = model.count.active, model.count.slots
    coef, gradient, sign, l1, l2 = model.coef, model.gradient, model.sign, model.l1, model.l2
    descent, step, move = model.scratch[0], model.scratch[1], model.scratch[2]
    for i in range(size):
        slot = model.active[i]
        descent[i] = step[i] = -(gradient[slot] + l2[slot] * coef[slot] + l1[slot] * sign[slot])
    solve_lower(model.factor, size, step)
    solve_upper(model.factor, size, step)

    length, blocker = 1.0, -1
    for i in range(size):
        slot = model.active[i]
        if l1[slot] > 0 and sign[slot] * (coef[slot] + length * step[i]) < 0:
            length, blocker = max(-coef[slot] / step[i], 0.0), i
    if length > 0:
        for slot in range(slots):
            move[slot] = 0.0
        for i in range(size):
            slot = model.active[i]
            move[slot] = length * step[i]
            coef[slot] += move[slot]
            gradient[slot] += length * descent[i] - l2[slot] * move[slot]
        for slot in range(slots):
            if not sign[slot]:
                gradient[slot] += dot(model.hessian[slot], move, slots)
    if blocker < 0:
        return True
    coef[model.active[blocker]] = sign[model.active[blocker]] = 0.0
    remove(model.factor, size, blocker, descent, step)
    for i in range(blocker, size - 1):
        model.active[i] = model.active[i + 1]
    model.count.active -= 1
    return False


@inner
def minimise(model: Quadratic) -> bool:
    """Move `model.coef` to the minimum, and tell whether it converged."""
    count = model.count
    if not count.factored:
        _refactor(model)
    reached = False
    for iteration in range(100 + 20 * count.slots):
        if reached or not iteration:
            entered = _activate_violators(model, reached)
            if reached and not entered:
                return True
        reached = _move_to_minimum(model)
    return False
