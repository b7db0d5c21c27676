"""The 95% interval of each prediction, as expressions that `predict` and the calculator share.

A number gets a prediction interval, from the model's `Scatter`. A probability gets a confidence
interval by the delta method, from its `CoefficientErrors`. `study/uncertainty/` estimates both.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from leanfit.errors import InputError
from leanfit.expression.nodes import (
    Cell,
    Expression,
    Matrix,
    Node,
    Output,
    Step,
    Value,
    call,
    cases,
    clipped,
)
from leanfit.link import LOG_ODDS_LIMIT
from leanfit.model.definition.arithmetic import Arithmetic, clipped_number, contribution
from leanfit.model.definition.fields import (
    Categorical,
    CoefficientErrors,
    ModelData,
    Numeric,
    Scatter,
)
from leanfit.model.definition.shapes import Curve, Log, Steps, number_text

# This is the 97.5% quantile of the normal distribution.
NORMAL_95 = 1.959964
# A level, special value or blank needs this many training rows for a term of its own. The number
# is a judgement, but it must not change: the errors that format 3 stores are laid out by it.
_FEWEST_FOR_A_TERM = 5
_LEAST_PROBABILITY = 1e-15  # A difference of two chances can round to 0, which has no log odds.

Bounds = tuple[Expression, Expression]


def has_intervals(model: ModelData) -> bool:
    errors = model.errors
    return bool(model.scatter) or (errors is not None and errors.horizon == model.horizon)


def bound_names(output: str) -> tuple[str, str]:
    """Name the columns for the ends of a prediction's interval."""
    subject = output.removeprefix("prediction")
    return f"lower{subject}", f"upper{subject}"


def intervals(arithmetic: Arithmetic) -> dict[str, Expression]:
    """Give the columns `lower` and `upper` for each of the model's predictions."""
    model = arithmetic.model
    if not has_intervals(model):
        raise InputError(_why_none(model), about=["interval"])
    if model.errors is None:
        bounds = [_number_bounds(arithmetic, *each) for each in enumerate(model.scatter)]
    else:
        bounds = list(_probability_bounds(arithmetic, model.errors))
    return {
        name: end
        for output, ends in zip(model.outputs, bounds, strict=True)
        for name, end in zip(bound_names(output), ends, strict=True)
    }


def _why_none(model: ModelData) -> str:
    if model.errors is not None and model.errors.horizon is not None:
        horizon = number_text(model.errors.horizon)
        return (
            f"This model has intervals only for its own horizon of {horizon}, "
            "since the error of its baseline differs from time to time. For another horizon, "
            "run the study with that one."
        )
    return (
        "This model holds no intervals. A file of format 1 or 2 has none, and nor has the model "
        "of an estimator: run the study again. A risk also has none if its model has too many "
        "terms: take a smaller model."
    )


def _number_bounds(arithmetic: Arithmetic, target: int, scatter: Scatter) -> Bounds:
    """Bound a number by multiples of the mean absolute error at its prediction.

    The log of that error is interpolated between the scatter's knots.
    """
    model, prediction = arithmetic.model, arithmetic.predictions[target]
    is_log = not model.kind.link.is_identity
    place = Step("place", call("log", clipped(prediction, 1e-300, None))) if is_log else prediction
    first, last = scatter.knots[0], scatter.knots[-1]
    size: Expression = scatter.log_sizes[0]
    if first < last:
        curve = Curve(knots=scatter.knots, values=tuple((one,) for one in scatter.log_sizes))
        size = curve.expression(Step("clipped place", clipped(place, first, last)))
    if is_log:  # Above the last knot, errors grow as the prediction's square root does.
        return _amount_bounds(prediction, clipped(place - last, 0.0, None) / 2.0 + size, scatter)
    size, floor = Step("size", call("exp", size)), model.floors[target] if model.floors else None
    low, high = (clipped(prediction + size * end, floor, None) for end in scatter.ends)
    return low, high


def _amount_bounds(prediction: Node, log_size: Node, scatter: Scatter) -> Bounds:
    """Bound a count or an amount by way of its square root, as its errors were measured."""
    root, size = Step("root", call("sqrt", prediction)), Step("size", call("exp", log_size))
    roots = (Step("root of an end", clipped(root + size * end, 0.0, None)) for end in scatter.ends)
    low, high = (one * one for one in roots)
    if scatter.whole:  # Rounding must not leave the prediction outside.
        low = call("at most", call("round", low), call("round", prediction - 0.499999))
        high = call("at least", call("round", high), call("round", prediction + 0.499999))
    # Adding 0 mends a rounded −0. Nothing happens in an exposure of 0.
    return low + 0.0, cases([(call("=", prediction, 0.0), 0.0)], high)


def _probability_bounds(arithmetic: Arithmetic, errors: CoefficientErrors) -> Iterator[Bounds]:
    """Bound each probability on the scale of its link, or of its log odds among several classes."""
    model, width = arithmetic.model, len(errors.factor)
    square = np.array([(*row, *[0.0] * (width - len(row))) for row in errors.factor])
    factor = Step("errors", Matrix(square.T))
    offsets = [_offsets(factor, errors.distance, own) for own in gradients(arithmetic)]
    if not model.kind.abilities.classes:
        total, formula, [(down, up)] = Output(arithmetic.total, 0), model.kind.link.formula, offsets
        low, high = formula([total + down, total + up], ["lower", "upper"])
        yield low, high
        return
    for (chance, rest), ends in zip(_each_class_and_the_rest(arithmetic), offsets, strict=True):
        down, up = (call("exp", clipped(end, -LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)) for end in ends)
        yield chance / (chance + rest / down), chance / (chance + rest / up)


def _offsets(factor: Step, distance: Value, gradient: list[Expression]) -> tuple[Node, Node]:
    """Give the distances from a linear predictor to the ends of its interval.

    The interval spans the model and an unpenalised fit, since either may be nearer the truth, and a
    margin of 1.96 standard errors beyond both.
    """
    margin = Step("margin", NORMAL_95 * call("length", factor, *gradient))
    parts = (call("*", *pair) for pair in zip(distance, gradient, strict=True) if pair[0])
    free = Step("distance to a free fit", call("sum", 0.0, *parts))
    return clipped(free, None, 0.0) - margin, clipped(free, 0.0, None) + margin


def gradients(arithmetic: Arithmetic) -> list[list[Expression]]:
    """Give each prediction's derivatives in the intercepts and the `unpenalised_terms`.

    A single risk is differentiated on the scale of its link, and each of several classes as its log
    odds against the rest.
    """
    abilities, own = arithmetic.model.kind.abilities, unpenalised_terms(arithmetic)
    if not abilities.classes:
        return [[1.0, *own]]
    if abilities.effects_by_class:
        return [
            [
                part
                for slope in slopes
                for part in (slope, *(Step("term", slope * one) for one in own))
            ]
            for slopes in _unordered_slopes(arithmetic)
        ]
    found: list[list[Expression]] = []
    for slopes in _ordered_slopes(arithmetic):
        together = Step("slope of all sums", call("sum", *slopes))
        found.append([*slopes, *(Step("term", together * one) for one in own)])
    return found


def coefficient_count(model: ModelData) -> int:
    """Count the coefficients whose errors a model of risks records."""
    sums, count = len(model.intercept), len(unpenalised_terms(Arithmetic(model)))
    return sums * (count + 1) if model.kind.abilities.effects_by_class else sums + count


def _each_class_and_the_rest(arithmetic: Arithmetic) -> list[tuple[Step, Step]]:
    chances = [
        Step("chance", clipped(one, _LEAST_PROBABILITY, None)) for one in arithmetic.predictions
    ]
    return [
        (own, Step("other chances", call("sum", *(one for one in chances if one is not own))))
        for own in chances
    ]


def _unordered_slopes(arithmetic: Arithmetic) -> Iterator[list[Node]]:
    """Give the derivative of each class's log odds in each sum of a softmax."""
    pairs = _each_class_and_the_rest(arithmetic)
    for own, rest in pairs:
        yield [Step("slope", 1.0 if other is own else -other / rest) for other, _ in pairs]


def _ordered_slopes(arithmetic: Arithmetic) -> Iterator[list[Expression]]:
    """Give the derivative of each ordered class's log odds in each threshold's sum.

    A sum moves probability only from the class just below its threshold to the class just above.
    """
    pairs = _each_class_and_the_rest(arithmetic)
    chances = [chance for chance, _ in pairs]
    moved = [
        Step("chance moved", call("sum", *chances[:cut]) * call("sum", *chances[cut:]))
        for cut in range(1, len(chances))
    ]
    for place, (own, rest) in enumerate(pairs):
        signs = {place - 1: 1.0, place: -1.0}
        yield [
            Step("slope", signs[cut] * step / (own * rest)) if cut in signs else 0.0
            for cut, step in enumerate(moved)
        ]


def unpenalised_terms(arithmetic: Arithmetic) -> list[Step]:
    """Give the terms that an unpenalised fit of the model's variables and pairs would have.

    They depend on no coefficient, so they stay valid after an update. The last term counts the
    row's blanks and levels that were too rare in training for a term of their own.
    """
    model, found, rare = arithmetic.model, list[Expression](), list[Expression]()
    for variable in model.variables:
        if isinstance(variable, Numeric):
            found += _number_terms(variable)
            indicators = _number_indicators(variable)
        else:
            indicators = list(_level_indicators(variable))
        for indicator, share in indicators:
            (found if round(share * model.rows) >= _FEWEST_FOR_A_TERM else rare).append(indicator)
    found += [first * second for first, second in arithmetic.factors]
    return [Step("term", term) for term in (*found, call("sum", 0.0, *rare))]


def _number_terms(variable: Numeric) -> list[Expression]:
    shape, x, sd = variable.shape, clipped_number(variable), variable.sd or 1.0
    centre = variable.quartiles[1] if variable.quartiles else sum(variable.range) / 2
    # Steps get a line too, since the true risk goes on changing within a step.
    own: list[Expression] = [(x - centre) / sd]
    if isinstance(shape, Log):
        start = max(centre, variable.low or 0.0) + shape.shift
        own = [call("log", (x + shape.shift) / start)]
    elif isinstance(shape, Curve):
        own += [(clipped(x, a, b) - a) / (b - a) for a, b in pairwise(shape.knots[1:])]
    elif isinstance(shape, Steps):
        own += [_indicator(call(">=", x, cut)) for cut in shape.cuts]
    apart = [(test, 0.0) for test, _ in _blank_and_special_tests(variable)]
    return [cases(apart, term) for term in own]


def _blank_and_special_tests(variable: Numeric) -> list[tuple[Expression, float]]:
    """Give the test for a blank and for each special value, with its share of the rows."""
    number = Cell(variable.name, "number")
    specials = [(call("=", number, one.number), one.share) for one in variable.specials]
    return [(Cell(variable.name, "blank"), variable.blank_share), *specials]


def _number_indicators(variable: Numeric) -> list[tuple[Expression, float]]:
    return [(_indicator(test), share) for test, share in _blank_and_special_tests(variable)]


def _level_indicators(variable: Categorical) -> Iterator[tuple[Expression, float]]:
    """Give the indicator and training share of a blank, and of each level but the reference."""
    yield _indicator(Cell(variable.name, "blank")), variable.blank_share
    if variable.separator:
        for place, answer in enumerate(variable.levels):
            yield _indicator(Cell(variable.name, "ticked", place)), variable.shares[answer]
        return
    # An indicator is the contribution of a copy that has 1 at one level, so levels match alike.
    zeros = dict.fromkeys(variable.levels, (0.0,))
    none = replace(variable, levels=zeros, blank=(0.0,), default=(0.0,))
    for level in variable.levels:
        if level != variable.reference:
            only = replace(none, levels=zeros | {level: (1.0,)})
            yield contribution(only), variable.shares[level]
    yield contribution(replace(none, default=(1.0,))), variable.pooled_share


def _indicator(test: Expression) -> Expression:
    return cases([(test, 1.0)], 0.0)
