"""Check that a model's fields agree with each other, so that a damaged file is refused.

Each generator yields pairs of a condition and what is wrong if it is false. They are consumed
lazily, so a check may assume that the ones before it passed.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import isfinite

from leanfit.data.spelling import ANSWER_SEPARATORS
from leanfit.expression.nodes import Expression, Lookup, Node, Value
from leanfit.families.catalogue import FAMILIES
from leanfit.model.definition.arithmetic import Arithmetic
from leanfit.model.definition.fields import (
    Categorical,
    FollowUp,
    Imputation,
    LevelFactor,
    ModelData,
    NumberFactor,
    Numeric,
    Pair,
    Predictor,
)
from leanfit.model.definition.shapes import Check, Steps, one_per_output, rising
from leanfit.model.prediction.intervals import coefficient_count

# A family needs, allows or forbids each of these fields.
_BY_FAMILY = ("positive", "negatives", "classes", "exposure", "floors", "follow_up", "per_point")


def first_fault(model: ModelData) -> str | None:
    """Say what is wrong with a model, or return None if nothing is."""
    return next((wrong for holds, wrong in _checks(model) if not holds), None)


def _checks(model: ModelData) -> Iterator[Check]:
    yield len(model.targets) > 0 and _distinct(model.targets), "the targets are missing or repeated"
    yield from _family_checks(model)
    yield _distinct(model.columns + model.targets), "a column is named twice"
    yield model.rows > 0, "the number of rows is not positive"
    yield model.positive not in model.negatives, "the event is also one of the other classes"
    if model.prevalence is not None:
        yield 0 < model.prevalence < 1, "the prevalence is not between 0 and 1"
    yield len(model.floors) in (0, len(model.targets)), "there is not one floor per target"
    for variable in model.variables:
        for holds, wrong in _variable_checks(variable, len(model.intercept)):
            if not holds:
                yield False, f"variable {variable.name!r} {wrong}"
    for pair in model.pairs:
        for holds, wrong in _pair_checks(pair, model):
            yield holds, f"the pair {pair.names} {wrong}"
    if model.imputation is not None:
        for holds, wrong in _imputation_checks(model.imputation, model):
            yield holds, f"the imputation {wrong}"
    if model.kind.abilities.thresholds:
        alike = all(max(v) - min(v) <= 1e-9 * max(1, abs(v[0])) for v in _coefficients(model))
        yield alike, "the thresholds do not share their coefficients"
    if model.per_point is not None:
        yield from _point_checks(model, model.per_point)
    yield from _threshold_and_statistics_checks(model)


def _threshold_and_statistics_checks(model: ModelData) -> Iterator[Check]:
    abilities = model.kind.abilities
    if model.threshold is not None:
        yield abilities.risk and 0 < model.threshold < 1, "the threshold is no risk of this model"
    if model.scatter:
        each = abilities.numbers and len(model.scatter) == len(model.targets)
        yield each, "there is not one scatter per numeric target"
    for one in model.scatter:
        yield len(one.knots) == len(one.log_sizes) > 0, "a scatter lacks a size for each knot"
        yield rising(one.knots) and one.ends[0] <= one.ends[1], "a scatter runs backwards"
    if model.errors is not None:
        lengths = list(range(1, coefficient_count(model) + 1)) if abilities.probabilities else None
        yield list(map(len, model.errors.factor)) == lengths, "the errors do not fit the terms"
        yield len(model.errors.distance) == len(model.errors.factor), "a term has no distance"
    yield len(model.sum_bins) in (0, len(model.intercept)), "the sums do not each have bins"
    for bins in model.sum_bins:
        fit = rising(bins.edges) and len(bins.shares) == len(bins.edges) + 1
        yield fit and min(bins.shares) >= 0, "a sum does not have one share per rising bin"


def _family_checks(model: ModelData) -> Iterator[Check]:
    links = {family.link.name for family in FAMILIES.values()}
    yield model.link in links, f"the link {model.link!r} is unknown"
    yield model.family in FAMILIES, f"the family {model.family!r} is unknown"
    family, abilities = model.kind, model.kind.abilities
    yield model.link == family.link.name, f"the {model.link} link is not for {family.name}"
    if abilities.classes:
        yield len(set(model.classes)) == len(model.classes) > 1, "classes are missing or repeated"
    for field in _BY_FAMILY:
        given = getattr(model, field) not in (None, ())
        yield given or field not in abilities.needs, f"a {family.name} model needs `{field}`"
        allowed = field in abilities.needs + abilities.allows
        yield allowed or not given, f"a {family.name} model has no `{field}`"
    single = len(model.targets) == 1
    yield single or abilities.several_targets, f"a {family.name} model has several targets"
    sums = len(family.words.sum_names(model))
    yield len(model.intercept) == sums, "there is not one intercept per output"
    if abilities.thresholds:
        yield all(a >= b for a, b in pairwise(model.intercept)), "the intercepts do not fall"
    if abilities.timed:
        assert model.follow_up is not None
        yield from _follow_up_checks(model.follow_up, model.positive)


def _follow_up_checks(follow_up: FollowUp, event: str | None) -> Iterator[Check]:
    times, baseline, horizon = follow_up.times, follow_up.baseline, follow_up.horizon
    yield len(times) == len(baseline) > 0, "the baseline does not have one value per time"
    yield rising((0, *times)), "the baseline's times do not rise from 0"
    yield all(a <= b for a, b in pairwise((0, *baseline))), "the baseline falls"
    within = horizon <= times[-1] and follow_up.baseline_at(horizon) > 0
    yield within, "the horizon lies outside the baseline"
    statuses = [event, *follow_up.censored, *follow_up.competing]
    yield len(set(statuses)) == len(statuses), "a status has two roles"


def _variable_checks(variable: Predictor, outputs: int) -> Iterator[Check]:
    if isinstance(variable, Numeric):
        yield from _number_checks(variable, outputs)
        values = [special.value for special in variable.specials]
        values += [] if variable.average is None else [variable.average]
        shares = [*variable.shares, *(special.share for special in variable.specials)]
    else:
        values = [variable.default, *variable.levels.values()]
        shares = [*variable.shares.values(), variable.pooled_share]
        yield variable.reference in variable.levels, "has a reference that is none of its levels"
        yield variable.shares.keys() == variable.levels.keys(), "does not have one share per level"
        yield variable.numbered or not variable.nearest, "has a nearest level but no numbers"
        if variable.separator:
            parted = variable.separator in list(ANSWER_SEPARATORS) and not variable.numbered
            yield parted, "has a separator that cannot part its answers"
        if variable.numbered:
            yield _distinct_numbers(variable.levels), "has levels that are not distinct numbers"
    yield one_per_output([*values, variable.blank], outputs)
    shares.append(variable.blank_share)
    yield min(shares) >= 0 and max(shares) <= 1, "has a share outside 0 to 1"


def _number_checks(variable: Numeric, outputs: int) -> Iterator[Check]:
    low, high, bound = variable.low, variable.high, variable.shape.bound
    yield from variable.shape.checks(outputs)
    yield low is None or high is None or low <= high, "has limits that run backwards"
    yield bound is None or (low is not None and low > bound), "is not clipped where its shape ends"
    yield _distinct(special.number for special in variable.specials), "repeats a special value"
    yield variable.sd >= 0, "has a negative standard deviation"
    yield variable.range[0] <= variable.range[1], "has a range that runs backwards"
    yield all(a <= b for a, b in pairwise(variable.edges)), "has bin edges that do not rise"
    yield len(variable.shares) == len(variable.edges) + 1, "does not have one share per bin"


def _pair_checks(pair: Pair, model: ModelData) -> Iterator[Check]:
    yield one_per_output([pair.value], len(model.intercept))
    yield len(set(pair.names).intersection(model.names)) == 2, "is not of two of the variables"
    for factor in (pair.first, pair.second):
        variable = model.variables[model.names.index(factor.name)]
        if isinstance(factor, NumberFactor) and isinstance(variable, Numeric):
            yield len(factor.specials) in (0, len(variable.specials)), "lacks a special value"
        elif isinstance(factor, LevelFactor) and isinstance(variable, Categorical):
            yield not variable.separator, "has a variable of several answers"
            yield factor.levels.keys() <= variable.levels.keys(), "has an unknown level"
        else:
            yield False, "takes a number for levels, or levels for a number"
        yield from _variable_checks(factor.on(variable), 1)


def _point_checks(model: ModelData, per_point: float) -> Iterator[Check]:
    yield per_point > 0, "a point does not add a positive amount"
    stepped = all(isinstance(v.shape, Steps) for v in model.variables if isinstance(v, Numeric))
    plain = stepped and not model.pairs and model.imputation is None
    yield plain, "a model of points has more than steps and levels"
    for variable in model.variables:
        if isinstance(variable, Numeric) and isinstance(variable.shape, Steps):
            clear = not variable.shape.is_changed_by_clipping(variable.low, variable.high)
            yield clear, f"variable {variable.name!r} has a step beyond its limits"
    points = [value[0] / per_point for value in _coefficients(model)]
    whole = all(abs(each) < 1e6 and abs(each - round(each)) < 1e-6 for each in points)
    yield whole, "a contribution is not a whole number of points"


def _coefficients(model: ModelData) -> Iterator[Value]:
    """Yield every constant with one number per output that the contributions and pairs use."""

    def within(expression: Expression) -> Iterator[Value]:
        if isinstance(expression, tuple):
            yield expression
        elif isinstance(expression, Node):
            yield from expression.entries.values() if isinstance(expression, Lookup) else ()
            for part in expression.parts:
                yield from within(part)

    for part in Arithmetic(model).parts:
        yield from within(part)


def _imputation_checks(imputation: Imputation, model: ModelData) -> Iterator[Check]:
    count = len(imputation.columns)
    others = [v.name for v in model.variables if isinstance(v, Categorical)] + list(model.targets)
    yield _distinct([*imputation.columns, *others]), "reads a column twice, or one of another kind"
    yield len(imputation.centres) == count, "does not have one centre per column"
    yield len(imputation.scales) == count, "does not have one scale per column"
    yield all(scale > 0 for scale in imputation.scales), "has a scale that is not positive"
    lengths = {len(imputation.lows), len(imputation.highs), len(imputation.specials)}
    yield lengths <= {0, count}, "does not have limits or special values for every column"
    for step in imputation.steps:
        columns = (step.column, *step.predictors)
        yield min(columns) >= 0 and max(columns) < count, "refers to a column that it lacks"
        yield len(step.weights) == len(step.predictors), "does not have one weight per predictor"


def _distinct(items: Iterable[object]) -> bool:
    listed = list(items)
    return len(set(listed)) == len(listed)


def _distinct_numbers(labels: Iterable[str]) -> bool:
    try:
        numbers = [float(label) for label in labels]
    except ValueError:
        return False
    return all(map(isfinite, numbers)) and _distinct(numbers)
