"""A model's arithmetic, stated once. `predict`, the calculator and every export render this."""

from collections.abc import Mapping
from functools import cached_property
from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike

from leanfit.arrays import Floats
from leanfit.expression.evaluate import Interpreter
from leanfit.expression.nodes import (
    Cell,
    Expression,
    Lookup,
    Node,
    Output,
    Step,
    Value,
    call,
    cases,
    clipped,
)
from leanfit.model.definition.fields import Categorical, Imputation, ModelData, Numeric, Predictor
from leanfit.model.definition.levels import midpoints


class Arithmetic:
    """The steps that lead from a row's cells to a model's predictions.

    Only leanfit itself can impute, so the exports pass `imputing=False`. A blank that needs
    imputing then has no value.
    """

    def __init__(self, model: ModelData, imputing: bool = True) -> None:
        self._imputing = imputing
        self.model, self._outputs = model, len(model.intercept)
        self._clipped: dict[str, Node] = {}

    @cached_property
    def contributions(self) -> list[Step]:
        """Give what each variable adds, without its pairs."""
        return [self._step_for(f"{v.name} adds", v, self._outputs) for v in self.model.variables]

    @cached_property
    def factors(self) -> list[tuple[Step, Step]]:
        """Give the two factors of each pair."""
        return [
            (
                self._step_for(f"{a.name} with {b.name}", a),
                self._step_for(f"{b.name} with {a.name}", b),
            )
            for a, b in map(self.model.factors, self.model.pairs)
        ]

    @cached_property
    def parts(self) -> list[Step]:
        """Give everything that is added to the intercept."""
        products = [
            Step(" × ".join(pair.names) + " adds", pair.value * first * second, self._outputs)
            for pair, (first, second) in zip(self.model.pairs, self.factors, strict=True)
        ]
        return self.contributions + products

    @cached_property
    def total(self) -> Step:
        """Give the linear predictor, which is the intercept plus all parts."""
        return Step("total", call("sum", self.model.intercept, *self.parts), self._outputs)

    @cached_property
    def predictions(self) -> list[Step]:
        """Give a prediction for each of the model's `outputs`."""
        model, sums = self.model, [Output(self.total, index) for index in range(self._outputs)]
        names = model.kind.words.sum_names(model)
        means = model.kind.link.formula(sums, names)
        found: list[Expression] = [
            clipped(mean, floor, None) for mean, floor in zip_longest(means, model.floors)
        ]
        if model.exposure is not None:
            exposure = Cell(model.exposure, "number")
            found = [cases([(call(">=", exposure, 0.0), exposure * rate)], None) for rate in found]
        return [Step(*named) for named in zip(model.outputs, found, strict=True)]

    @cached_property
    def likeliest(self) -> list[Node]:
        """Test, for each class, that no other class is likelier."""
        highest = Step("highest chance", call("max", *self.predictions))
        return [call(">=", chance, highest) for chance in self.predictions]

    def results(self) -> dict[str, Expression]:
        """Give the columns that a prediction adds to a row."""
        model, found = self.model, dict[str, Expression]()
        if model.kind.abilities.classes:
            found["prediction"] = cases(zip(self.likeliest, model.classes, strict=True), None)
        found |= zip(model.outputs, self.predictions, strict=True)
        if model.per_point is not None:
            found["points"] = call("round", call("sum", 0.0, *self.parts) / model.per_point)
        if model.threshold is not None:
            # A row with no prediction passes neither test, and so gets no decision.
            [risk], cut = self.predictions, model.threshold
            decision = cases([(call(">=", risk, cut), 1.0), (call("<", risk, cut), 0.0)], None)
            found["decision"] = call("round", decision)  # This makes it an integer in the exports.
        return found

    def _step_for(self, label: str, variable: Predictor, outputs: int = 1) -> Step:
        if not isinstance(variable, Numeric):
            return Step(label, contribution(variable), outputs)
        # A variable's pairs share its clipped number.
        number = self._clipped.setdefault(variable.name, clipped_number(variable))
        imputed = self.model.imputes(variable)
        blank: Expression = variable.blank
        if imputed:
            blank = (
                _imputed_contribution(variable, self.model.imputation) if self._imputing else None
            )
        return Step(label, _number_contribution(variable, number, blank), outputs)


def contribution(variable: Predictor, imputation: Imputation | None = None) -> Expression:
    """Give one variable's contribution on its own, outside a model's steps."""
    if isinstance(variable, Numeric):
        imputed = imputation is not None and variable.name in imputation.columns
        blank = _imputed_contribution(variable, imputation) if imputed else variable.blank
        return _number_contribution(variable, clipped_number(variable), blank)
    return cases([(Cell(variable.name, "blank"), variable.blank)], _level_contribution(variable))


def clipped_number(variable: Numeric) -> Node:
    number = Cell(variable.name, "number")
    within = clipped(number, variable.low, variable.high)
    return number if within is number else Step(f"{variable.name} clipped", within)


def _imputed_contribution(variable: Numeric, imputation: Imputation | None) -> Expression:
    """Give the contribution of a blank whose number is imputed.

    The imputed number is clipped to the imputation's limits, which may be tighter than those of a
    measured number.
    """
    low, high = variable.low, variable.high
    if imputation is not None and imputation.lows:
        column = imputation.columns.index(variable.name)
        low, high = imputation.lows[column], imputation.highs[column]
    filled = clipped(Cell(variable.name, "imputed"), low, high)
    return call("+", variable.blank, variable.shape.expression(filled))


def _number_contribution(variable: Numeric, within: Node, blank: Expression) -> Expression:
    """Give the shape's value, unless the cell is text, a blank or a special value."""
    name, number = variable.name, Cell(variable.name, "number")
    specials = [(call("=", number, one.number), one.value) for one in variable.specials]
    unusual = [(Cell(name, "stray"), None), (Cell(name, "blank"), blank), *specials]
    return cases(unusual, variable.shape.expression(within))


def by_level(variable: Categorical, values: Mapping[str, Value], otherwise: Expression) -> Lookup:
    """Look up the value of a row's level, without falling back on the nearest one."""
    if not variable.numbered:
        return Lookup(Cell(variable.name, "level"), values, otherwise)
    by_number = {float(level): value for level, value in values.items()}
    return Lookup(Cell(variable.name, "number"), by_number, otherwise)


def _level_contribution(variable: Categorical) -> Expression:
    name, levels = variable.name, variable.levels
    if variable.separator:
        ticks = [
            cases([(Cell(name, "ticked", place), value)], 0.0)
            for place, value in enumerate(levels.values())
        ]
        return call("sum", variable.default, *ticks)
    if not variable.nearest:
        return by_level(variable, levels, variable.default)
    number = Cell(name, "number")
    points, labels = midpoints(variable)
    nearest = [(call("<=", number, p), levels[k]) for p, k in zip(points, labels, strict=False)]
    return cases([(Cell(name, "stray"), variable.default), *nearest], levels[labels[-1]])


def contribution_at(variable: Numeric, numbers: ArrayLike) -> Floats:
    """Give the (numbers, outputs) contributions of a variable without its pairs. NaN is a blank."""
    values = np.asarray(numbers, dtype=float)
    cells = {"number": values, "blank": np.isnan(values), "stray": False}
    [found] = Interpreter(lambda cell: cells[cell.reading]).all([contribution(variable)])
    return np.array(np.broadcast_to(found, (len(variable.blank), len(values))).T)
