"""Reason codes: the variables that raise a row's prediction most above the training average."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from leanfit.errors import InputError
from leanfit.expression.nodes import Expression, Output, Step, call, cases
from leanfit.model.definition.arithmetic import Arithmetic
from leanfit.model.definition.fields import ModelData
from leanfit.model.definition.shapes import scaled
from leanfit.model.definition.transform import average_contribution
from leanfit.model.prediction.rows import Rows

MOST_REASONS = 100
# An export ranks at most this many variables, since it compares each with every other.
MOST_RANKED = 100
# Values closer than this are tied, and come in the model's order, so rounding decides nothing.
_TIE = 1e-9


def shapley_values(arithmetic: Arithmetic) -> list[list[Step]]:
    """Give, for each target and variable, how far the variable raises the sum above its average.

    A pair's product is shared out between its two variables. Each gets its own factor's distance
    from its average, times the midpoint of the other factor's value and average.
    """
    model, outputs = arithmetic.model, len(arithmetic.model.intercept)
    parts: dict[str, list[Expression]] = {
        variable.name: [step - average_contribution(variable)]
        for variable, step in zip(model.variables, arithmetic.contributions, strict=True)
    }
    for pair, (f, g) in zip(model.pairs, arithmetic.factors, strict=True):
        [usual_f], [usual_g] = map(average_contribution, model.factors(pair))
        half = scaled(pair.value, 0.5)
        parts[pair.first.name].append(half * (f - usual_f) * (g + usual_g))
        parts[pair.second.name].append(half * (g - usual_g) * (f + usual_f))
    found: list[list[Step]] = [[] for _ in model.targets]
    for name, own in parts.items():
        change = Step(f"{name} over average", call("sum", *own), outputs)
        each = _by_target(arithmetic, [Output(change, i) for i in range(outputs)])
        for steps, value in zip(found, each, strict=True):
            steps.append(Step(f"{name} raises", value))
    return found


def _by_target(arithmetic: Arithmetic, change: Sequence[Expression]) -> Sequence[Expression]:
    """Say how far a change in the model's sums raises the prediction of each target."""
    if not arithmetic.model.kind.abilities.effects_by_class:
        return change[: len(arithmetic.model.targets)]
    # The likeliest class is set against the mean of all, since a common change alters nothing.
    own = cases(zip(arithmetic.likeliest, change, strict=True), None)
    return [own - call("sum", *change) / float(len(change))]


def reason_columns(model: ModelData, rows: Rows, count: int) -> dict[str, Any]:
    """Give `count` columns of variables' names, the largest reason first.

    A cell is empty once no further variable raises the prediction.
    """
    _check_count(count)
    if not count:
        return {}
    columns, names = {}, np.array([*model.names, ""], dtype=object)
    for target, steps in zip(model.targets, shapley_values(Arithmetic(model)), strict=True):
        remaining = np.array(rows.evaluate([*steps, 0.0]))
        for column in _column_names(model, target, count):
            most = remaining.max(axis=0)
            chosen = np.where(most > _TIE, (remaining >= most - _TIE).argmax(axis=0), -1)
            columns[column] = names[chosen]
            remaining[chosen, np.arange(len(chosen))] = 0
    return columns


def reason_expressions(arithmetic: Arithmetic, count: int) -> dict[str, Expression]:
    """Give the columns of `reason_columns` for programs that cannot sort within a row."""
    model, columns = arithmetic.model, dict[str, Expression]()
    _check_count(count)
    if not count:
        return columns
    if len(model.variables) > MOST_RANKED:
        raise InputError(
            f"An export gives reasons for at most {MOST_RANKED} variables, and the model has "
            f"{len(model.variables):,}. Get them from predict, or use a smaller model.",
            about=["reasons"],
        )
    for target, steps in zip(model.targets, shapley_values(arithmetic), strict=True):
        ranks = [Step(f"{name} rank", _rank(steps, i)) for i, name in enumerate(model.names)]
        for place, column in enumerate(_column_names(model, target, count), 1):
            there = [call("=", rank, float(place)) for rank in ranks]
            columns[column] = cases(zip(there, model.names, strict=True), "")
    return columns


def _rank(steps: list[Step], i: int) -> Expression:
    """Give step i's rank among the steps, from 1 for the largest, or 0 if it is not positive."""
    own = steps[i]
    ahead = [call(">=", other - own, -_TIE) for other in steps[:i]]
    ahead += [call(">", other - own, _TIE) for other in steps[i + 1 :]]
    place = call("sum", 1.0, *(cases([(test, 1.0)], 0.0) for test in ahead))
    return cases([(call(">", own, _TIE), place)], 0.0)


def _column_names(model: ModelData, target: str, count: int) -> Iterator[str]:
    suffix = f"_{target}" if len(model.targets) > 1 else ""
    return (f"reason_{place}{suffix}" for place in range(1, count + 1))


def _check_count(count: int) -> None:
    if not isinstance(count, int | np.integer) or not 0 <= count <= MOST_REASONS:
        raise InputError(
            f"This takes a whole number up to {MOST_REASONS}, not {count!r}.", about=["reasons"]
        )
