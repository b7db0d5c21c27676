"""Record the averages, quartiles and event rates of a model's training rows.

Reasons, cards and the printed equation use them. The functions that bin rows also serve the
measures of drift.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.table import FEWEST_NAMED_ROWS, Table
from leanfit.expression.nodes import Cell, Value, cases
from leanfit.model.definition.arithmetic import by_level, contribution
from leanfit.model.definition.fields import AnyModel, Categorical, NumberFactor, Numeric, Predictor
from leanfit.model.definition.shapes import Line, Steps
from leanfit.model.prediction.rows import Rows


def with_training_statistics(
    model: AnyModel, table: Table, events: Floats | None = None
) -> AnyModel:
    """Record the model's averages and quartiles, and its event rates if `events` is given.

    `events` has a 0 or 1 for each row. Rates are for scorecards, so only a model of steps and
    levels gets them.
    """
    if any(isinstance(v, Numeric) and not isinstance(v.shape, Steps) for v in model.variables):
        events = None
    if events is None and not model.pairs and not any(map(_needs_rows, model.variables)):
        return model
    rows = Rows(model, table)

    def average(variable: Predictor) -> Value:
        [values] = rows.evaluate([contribution(variable, model.imputation)])
        return tuple(np.atleast_2d(values).mean(axis=1).tolist())

    def factor(own: Any, function: Predictor) -> Any:
        return replace(own, average=average(function)) if isinstance(own, NumberFactor) else own

    variables: list[Predictor] = []
    for variable in model.variables:
        if isinstance(variable, Categorical):
            variable = variable if events is None else _with_level_rates(variable, rows, events)
        elif _needs_rows(variable):
            variable = replace(
                _with_number_statistics(variable, rows, events), average=average(variable)
            )
        variables.append(variable)
    pairs = []
    for pair in model.pairs:
        first, second = map(factor, (pair.first, pair.second), model.factors(pair))
        pairs.append(replace(pair, first=first, second=second))
    return replace(model, variables=tuple(variables), pairs=tuple(pairs))


def _needs_rows(variable: Predictor) -> bool:
    """Say whether a variable's average must be computed, as it need not for a centred line."""
    if not isinstance(variable, Numeric):
        return False
    is_clipped = (variable.low, variable.high) != (None, None)
    return is_clipped or bool(variable.specials) or not isinstance(variable.shape, Line)


def _with_number_statistics(variable: Numeric, rows: Rows, events: Floats | None) -> Numeric:
    [numbers] = rows.evaluate([Cell(variable.name, "number")])
    shape = variable.shape
    cuts = shape.cuts if isinstance(shape, Steps) else ()
    bins, steps = number_bins(variable, numbers, cuts, "right"), len(cuts) + 1
    if len(ordinary := numbers[bins < steps]):
        low, middle, high = np.quantile(ordinary, [0.25, 0.5, 0.75], method="nearest")
        digits = 1 - math.floor(math.log10(high - low or variable.sd or 1))
        low, middle, high = (round(float(one), digits) + 0.0 for one in (low, middle, high))
        variable = replace(variable, quartiles=(low, middle, high))
    if not isinstance(shape, Steps):
        return variable
    shares = np.bincount(bins, minlength=steps)[:steps] / len(bins)
    shape = replace(shape, shares=tuple(shares.tolist()))
    if events is None:
        return replace(variable, shape=shape)
    *rates, blank = _event_rates(events, bins, steps + len(variable.specials) + 1)
    specials = zip(variable.specials, rates[steps:], strict=True)
    return replace(
        variable,
        shape=replace(shape, rates=tuple(rates[:steps])),
        specials=tuple(replace(special, rate=rate) for special, rate in specials),
        blank_rate=blank,
    )


def _with_level_rates(variable: Categorical, rows: Rows, events: Floats) -> Categorical:
    if variable.separator:
        marks = tick_marks(variable, rows)
        *named, pooled, blank = (_event_rates(events, own.astype(np.intp), 2)[1] for own in marks)
    else:
        bins = level_bins(variable, rows)
        *named, pooled, blank = _event_rates(events, bins, len(variable.levels) + 2)
    rates = zip(variable.levels, named, strict=True)
    known = {level: rate for level, rate in rates if rate is not None}
    return replace(variable, rates=known, blank_rate=blank, pooled_rate=pooled)


def _event_rates(events: Floats, bins: Ints, count: int) -> list[float | None]:
    """Give the rate in each bin, or None where so few rows would give away their outcomes."""
    rows, sums = np.bincount(bins, minlength=count), np.bincount(bins, events, count)
    pairs = zip(sums.tolist(), rows.tolist(), strict=True)
    return [total / n if n >= FEWEST_NAMED_ROWS else None for total, n in pairs]


def number_bins(
    variable: Numeric, numbers: Floats, edges: Sequence[float], side: Literal["left", "right"]
) -> Ints:
    """Give each number's bin: the intervals come first, then the special values, then blanks.

    A number on an edge belongs to the interval on that `side` of the edge.
    """
    bins = np.searchsorted(edges, numbers, side)
    for place, special in enumerate(variable.specials, len(edges) + 1):
        bins[numbers == special.number] = place
    bins[np.isnan(numbers)] = len(edges) + 1 + len(variable.specials)
    return bins


def level_bins(variable: Categorical, rows: Rows) -> Ints:
    """Give each row's bin: the model's levels come first, then any other level, then blanks."""
    name, count = variable.name, len(variable.levels)
    bins = {level: (float(place),) for place, level in enumerate(variable.levels)}
    named = by_level(variable, bins, float(count))
    [found] = rows.evaluate([cases([(Cell(name, "blank"), count + 1.0)], named)])
    return found.astype(np.intp)


def tick_marks(variable: Categorical, rows: Rows) -> list[Bools]:
    """Mark the rows with each of the model's answers, with any other answer, and with none."""
    name = variable.name
    answers = [Cell(name, "ticked", place) for place in range(len(variable.levels))]
    return rows.evaluate([*answers, Cell(name, "stray"), Cell(name, "blank")])
