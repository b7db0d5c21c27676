"""Coefficients of terms become a variable's contribution, in the user's units.

A model can be shared: its ranges, bins, knots and centres are round, and it names no rare level.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec.structs import replace

from leanfit.arrays import Floats, Ints
from leanfit.data.spelling import answers_in
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.design.blocks import Added, Bend, Factor, Logarithm, Number, Pieces, Score, Stairs
from leanfit.design.encode import Encoded
from leanfit.design.layout import NO_TERM
from leanfit.design.rounding import tidy
from leanfit.design.term_kernels import REFERENCE
from leanfit.design.values import Values
from leanfit.expression.nodes import Value
from leanfit.model.definition.arithmetic import contribution_at
from leanfit.model.definition.fields import (
    Categorical,
    LevelFactor,
    NumberFactor,
    Numeric,
    Pair,
    Predictor,
)
from leanfit.model.definition.shapes import Curve, Line, Log, Shape, Steps, minus
from leanfit.study.models.profiles import finite_bound, numeric_profile

NO_LEVEL = "(any)"  # This stands for the levels of a variable that has only rare ones.


@dataclass(frozen=True)
class Function:
    """These are one variable's (terms, outputs) coefficients, for its own terms and a bend's."""

    variable: int
    coef: Floats
    bend: Bend | None = None
    bend_coef: Floats = field(default_factory=lambda: np.empty((0, 0)))

    def at(self, number: Number, numbers: Floats) -> Floats:
        """Give a numeric variable's (numbers, outputs) values, without its indicators."""
        standard = number.standard(numbers)
        values = standard[:, None] * self.coef[0]
        return values if self.bend is None else values + self.bend.at(standard).T @ self.bend_coef


def functions_of(
    encoded: Encoded, added: Added | None, terms: Ints, coef: Floats, variables: Ints
) -> list[Function]:
    """Give the functions of these variables, from the (terms, outputs) coefficients of a model."""
    starts, own = encoded.layout.starts, terms < encoded.layout.terms
    whole = np.zeros((encoded.layout.terms, coef.shape[1]))
    whole[terms[own]] = coef[own]
    bends: dict[int, tuple[Bend, Floats]] = {}
    for block, within, places in added.among(terms) if added else ():
        if isinstance(block, Bend) and coef[places].any():
            bends[block.number.variable] = block, np.zeros((block.width, coef.shape[1]))
            bends[block.number.variable][1][within] = coef[places]
    return [
        Function(index, whole[starts[index] : starts[index + 1]], *bends.get(index, ()))
        for index in variables.tolist()
    ]


@dataclass(frozen=True)
class Contributions:
    encoded: Encoded  # It has all rows.
    imputed: bool  # A blank is filled from other columns, and then takes the shape.
    # A study's models share most of their variables, so these are worked out once.
    _profiles: dict[int, tuple[Number, Numeric]] = field(default_factory=dict)

    def of(self, function: Function, stepped: bool = False) -> tuple[Predictor, Floats]:
        """Give the contribution, and what it leaves to the intercept."""
        if self.encoded.table.variables[function.variable].ticks:
            return self._ticks(function), np.zeros(function.coef.shape[1])
        if self.encoded.table.variables[function.variable].kind == "categorical":
            return self._categorical(function), np.zeros(function.coef.shape[1])
        encoder, layout = self.encoded.encoder, self.encoded.layout
        number, profile = self._profile(function.variable)
        column = self.encoded.table.variables[function.variable].column
        shape, left = _shape(function, number, stepped)
        at_mean = function.at(number, np.array([number.centre]))[0] - left

        def flag(term: int) -> Any:
            """Give the effect of an indicator, which the design centres and the model does not."""
            return (
                0.0 if term == NO_TERM else function.coef[term - number.term] * encoder.factor[term]
            )

        for term in range(number.term + 1, number.term + len(function.coef)):
            left = left - flag(term) * encoder.centre[term]
        blank = flag(layout.blank_term[column]) + (0 * at_mean if self.imputed else at_mean)
        terms = (term for _, term in encoder.specials(column)) if profile.specials else ()
        specials = tuple(
            replace(special, value=_value(at_mean + flag(term)))
            for special, term in zip(profile.specials, terms, strict=True)
        )
        own = {"shape": shape, "blank": _value(blank), "specials": specials}
        return replace(profile, average=_value(-left), **own), left

    def extended(self, index: int, variable: Predictor, pairs: Sequence[Pair]) -> Predictor:
        """Let a variable go on past the training rows, unless it bends in a pair."""
        factors = [one for pair in pairs for one in (pair.first, pair.second)]
        shapes = [
            f.shape for f in factors if isinstance(f, NumberFactor) and f.name == variable.name
        ]
        if not isinstance(variable, Numeric) or any(isinstance(one, Curve) for one in shapes):
            return variable
        column = self.encoded.table.variables[index].column
        return _extended(variable, self.encoded.encoder.values, column)

    def factor(self, factor: Factor, added: Added) -> NumberFactor | LevelFactor:
        own, left = self.of(self._function(factor, added))
        if isinstance(own, Categorical):
            offset = (factor.offset,)
            levels = {level: minus(value, offset) for level, value in own.levels.items()}
            blank, default = minus(own.blank, offset), minus(own.default, offset)
            return LevelFactor(name=own.name, levels=levels, blank=blank, default=default)
        # The offset makes a line or a log 0 at its centre. A curve can take any constant.
        shape, rest = own.shape, float(left[0]) - factor.offset
        if isinstance(shape, Curve | Steps):
            shape = replace(shape, values=tuple((value + rest,) for (value,) in shape.values))
        blank = own.blank if self.imputed else (own.blank[0] + rest,)
        specials = tuple((special.value[0] + rest,) for special in own.specials)
        return NumberFactor(name=own.name, shape=shape, blank=blank, specials=specials)

    def points(self, scores: Sequence[Score], added: Added, per_point: float) -> Predictor:
        """Make a variable of a card, from its one score or from a score for each of its ticks."""
        first, *others = (self._points(score, added, per_point) for score in scores)
        for other in others:
            assert isinstance(first, Categorical) and isinstance(other, Categorical)
            first = replace(
                first,
                levels={k: _value(np.add(v, other.levels[k])) for k, v in first.levels.items()},
                blank=_value(np.add(first.blank, other.blank)),
                default=_value(np.add(first.default, other.default)),
            )
        return first

    def _points(self, score: Score, added: Added, per_point: float) -> Predictor:
        own, left = self.of(self._function(score.factor, added), stepped=True)
        rest = left - score.factor.offset

        def whole(value: Value) -> Value:
            return _value(per_point * Score.rounded(value + rest))

        if isinstance(own, Categorical):
            levels = {level: whole(value) for level, value in own.levels.items()}
            if own.separator:
                with_each = {k: _value(np.add(v, own.default)) for k, v in own.levels.items()}
                levels = {k: minus(whole(v), whole(own.default)) for k, v in with_each.items()}
            return replace(own, levels=levels, blank=whole(own.blank), default=whole(own.default))
        assert isinstance(own.shape, Steps)
        steps = _steps(np.array(own.shape.cuts), np.array(list(map(whole, own.shape.values))))
        specials = tuple(replace(one, value=whole(one.value)) for one in own.specials)
        return replace(own, shape=steps, blank=whole(own.blank), specials=specials)

    def _function(self, factor: Factor, added: Added) -> Function:
        variables, weights = np.array([factor.variable]), factor.weights[:, None]
        return functions_of(self.encoded, added, factor.terms, weights, variables)[0]

    def _profile(self, index: int) -> tuple[Number, Numeric]:
        if index not in self._profiles:
            number = self.encoded.number(index)
            self._profiles[index] = number, numeric_profile(self.encoded, number)
        return self._profiles[index]

    def _categorical(self, function: Function) -> Categorical:
        layout, encoder = self.encoded.layout, self.encoded.encoder
        variable = self.encoded.table.variables[function.variable]
        codes = self.encoded.table.values(variable)
        if coding := layout.codings.get(function.variable):
            by_level = self._at(function, coding.values)
        else:
            roles = encoder.role[layout.slots(variable)]
            roles = np.insert(roles, -1, encoder.other_role[variable.column])
            by_level = by_role(self.encoded, function)[roles]
        *values, default, blank = map(_value, by_level)
        blanks, *counts = np.bincount(codes + 1, None, len(values) + 1).tolist()
        fewest = 1 if layout.is_numbered[variable.column] and not coding else FEWEST_NAMED_ROWS
        named = [
            one
            for place, one in enumerate(zip(variable.levels, values, counts, strict=True))
            if one[2] >= fewest or place < variable.scale
        ]
        numbered = bool(named) and variable.level_numbers is not None
        named = named or [(NO_LEVEL, default, 0)]
        return Categorical(
            name=variable.name,
            levels={level: value for level, value, _ in named},
            blank=blank,
            default=default,
            ordered=variable.ordered,
            numbered=numbered,
            nearest=layout.takes_nearest(variable),
            reference=max(named, key=lambda one: one[2])[0],
            shares={level: count / len(codes) for level, _, count in named},
            blank_share=blanks / len(codes),
            pooled_share=(sum(counts) - sum(count for *_, count in named)) / len(codes),
        )

    def _ticks(self, function: Function) -> Categorical:
        variable = self.encoded.table.variables[function.variable]
        codes, coding = self.encoded.table.values(variable), self.encoded.layout.codings
        assert variable.ticks
        answers, separator = variable.ticks.answers, variable.ticks.separator
        terms = coding[function.variable].values
        default, blank = self._at(function, terms[:, -2:])
        first = self.encoded.layout.starts[function.variable]
        values = function.coef * self.encoded.encoder.factor[first : first + len(terms), None]
        by_level = np.bincount(codes[codes >= 0], None, len(variable.levels)) / len(codes)
        held = terms[: len(answers), :-2]
        listed = np.array([len(answers_in(level, separator)) for level in variable.levels])
        shares = dict(zip(answers, (held @ by_level).clip(max=1).tolist(), strict=True))
        return Categorical(
            name=variable.name,
            levels=dict(zip(answers, map(_value, values), strict=False)),
            blank=_value(blank),
            default=_value(default),
            numbered=False,
            nearest=False,
            reference=max(shares, key=shares.__getitem__),
            separator=separator,
            shares=shares,
            blank_share=float(np.mean(codes < 0)),
            pooled_share=min(float(by_level @ (listed > held.sum(axis=0))), 1.0),
        )

    def _at(self, function: Function, raw: Floats) -> Floats:
        """Give a scale's or ticks' (cells, outputs) effects, from a coding's (terms, cells)."""
        encoder, first = self.encoded.encoder, self.encoded.layout.starts[function.variable]
        terms = slice(first, first + len(raw))
        standard = np.nan_to_num((raw.T - encoder.centre[terms]) * encoder.factor[terms])
        values = standard @ function.coef
        if function.bend is not None:
            values += function.bend.at(standard[:, 0].copy()).T @ function.bend_coef
        return values


def by_role(encoded: Encoded, function: Function) -> Floats:
    """Give a categorical variable's (roles, outputs) effects. Special roles count from the end."""
    encoder, first = encoded.encoder, encoded.layout.starts[function.variable]
    terms = slice(first, first + len(function.coef))
    coef = function.coef * encoder.factor[terms, None]
    values = np.zeros((len(coef) + 2, coef.shape[1]))
    values[REFERENCE] = -encoder.centre[terms] @ coef
    values[: len(coef)] = coef + values[REFERENCE]
    return values


def _shape(function: Function, number: Number, stepped: bool) -> tuple[Shape, Floats]:
    """Give the function's shape, and the constant by which the function exceeds it."""
    bend, coef, none = function.bend, function.bend_coef, np.zeros(function.coef.shape[1])
    if isinstance(bend, Logarithm):
        log = Log(centre=bend.origin, slope=_value(coef[0] * bend.scale), shift=bend.shift)
        return log, -coef[0] * bend.mean
    if isinstance(bend, Pieces):
        knots = np.unique([number.low, *map(tidy, bend.knots), number.high])
        values = function.at(number, knots)
        slopes = np.diff(values, axis=0) / np.diff(knots)[:, None]
        turns = np.abs(np.diff(slopes, axis=0)).max(axis=1) > 1e-9 * np.abs(slopes).max()
        kept = np.concatenate([[True], turns, [True]])
        return Curve(knots=_value(knots[kept]), values=tuple(map(_value, values[kept]))), none
    if isinstance(bend, Stairs):
        return _steps(bend.cuts, bend.values.T @ coef), none
    if stepped:  # It acts only by being blank or special, or is kept though it does nothing.
        return Steps(cuts=(), values=(_value(none),)), none
    slope = function.coef[0] * number.factor
    return Line(centre=number.origin, slope=_value(slope)), slope * (number.origin - number.centre)


def _extended(variable: Numeric, values: Values, column: int) -> Numeric:
    """Let a line go on past the training rows, and as far as any heap that it points to.

    A log goes on upward only. The ends of a curve rest on few rows, so a curve stops at them.
    """
    if not isinstance(variable.shape, Line | Log):
        return variable
    is_line = isinstance(variable.shape, Line)
    low, high = (values.reach_low if is_line else values.low)[column], values.reach_high[column]
    for heap in variable.specials:
        if heap.number > high or (is_line and heap.number < low):
            free = replace(variable, low=None if is_line else low, high=None, specials=())
            ends = contribution_at(free, np.array([heap.number, np.clip(heap.number, low, high)]))
            followed, stopped = np.abs(ends - heap.value).sum(axis=1)
            if followed < stopped:
                low, high = min(low, heap.number), max(high, heap.number)
    return replace(variable, low=finite_bound(low), high=finite_bound(high))


def _steps(cuts: Floats, values: Floats) -> Steps:
    """Make steps, without the cuts at which nothing changes."""
    changes = np.abs(np.diff(values, axis=0)).max(axis=1) > 1e-9 * np.ptp(values)
    kept = values[np.append(True, changes)]
    return Steps(cuts=tuple(map(tidy, cuts[changes])), values=tuple(map(_value, kept)))


def _value(numbers: Floats) -> Value:
    return tuple(numbers.tolist())
