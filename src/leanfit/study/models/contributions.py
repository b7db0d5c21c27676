"""Turn the coefficients of a variable's terms into its contribution, in the user's units.

The design centres and scales every term, and a model does neither. So each conversion leaves a
constant, the *remainder*, which the caller adds to the intercept.

A model may be shared, so its knots and centres are round numbers, and it names no rare level.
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
class Effect:
    """These are one variable's (terms, outputs) coefficients, for its own terms and a bend's."""

    variable: int
    coef: Floats
    bend: Bend | None = None
    bend_coef: Floats = field(default_factory=lambda: np.empty((0, 0)))

    def at(self, number: Number, numbers: Floats) -> Floats:
        """Return a numeric variable's (numbers, outputs) values, without its indicators."""
        standard = number.standard(numbers)
        values = standard[:, None] * self.coef[0]
        return values if self.bend is None else values + self.bend.at(standard).T @ self.bend_coef


def effects_of(
    encoded: Encoded, added: Added | None, terms: Ints, coef: Floats, variables: Ints
) -> list[Effect]:
    """Return the effects of these variables, from the (terms, outputs) coefficients of a model."""
    starts, is_plain = encoded.layout.starts, terms < encoded.layout.terms
    whole = np.zeros((encoded.layout.terms, coef.shape[1]))
    whole[terms[is_plain]] = coef[is_plain]
    bends: dict[int, tuple[Bend, Floats]] = {}
    for block, within, places in added.among(terms) if added else ():
        if isinstance(block, Bend) and coef[places].any():
            bend_coef = np.zeros((block.width, coef.shape[1]))
            bend_coef[within] = coef[places]
            bends[block.number.variable] = block, bend_coef
    return [
        Effect(index, whole[starts[index] : starts[index + 1]], *bends.get(index, ()))
        for index in variables.tolist()
    ]


@dataclass(frozen=True)
class Contributions:
    """The converter of effects into the variables, pairs and points of a model."""

    encoded: Encoded  # It has all rows.
    imputed: bool  # A blank is filled from other columns, and then takes the shape.
    # A study's models share most of their variables, so these are worked out once.
    _profiles: dict[int, tuple[Number, Numeric]] = field(default_factory=dict)

    def of(self, effect: Effect, stepped: bool = False) -> tuple[Predictor, Floats]:
        """Return the variable of a model, and the remainder for each output.

        A number that is `stepped` gets steps, even where it has no cut.
        """
        variable = self.encoded.table.variables[effect.variable]
        if variable.kind == "numeric":
            return self._numeric(effect, stepped)
        convert = self._ticks if variable.ticks else self._categorical
        return convert(effect), np.zeros(effect.coef.shape[1])

    def extended(self, index: int, variable: Predictor, pairs: Sequence[Pair]) -> Predictor:
        """Let a variable go on past the training rows, unless it bends in a pair."""
        if not isinstance(variable, Numeric):
            return variable
        for pair in pairs:
            for factor in pair.first, pair.second:
                is_curve = isinstance(factor, NumberFactor) and isinstance(factor.shape, Curve)
                if is_curve and factor.name == variable.name:
                    return variable
        column = self.encoded.table.variables[index].column
        return _extended(variable, self.encoded.encoder.values, column)

    def factor(self, factor: Factor, added: Added) -> NumberFactor | LevelFactor:
        """Convert one of the two factors of a pair."""
        variable, remainder = self.of(self._effect_of(factor, added))
        if isinstance(variable, Categorical):
            offset = (factor.offset,)
            levels = {level: minus(value, offset) for level, value in variable.levels.items()}
            blank, default = minus(variable.blank, offset), minus(variable.default, offset)
            return LevelFactor(name=variable.name, levels=levels, blank=blank, default=default)
        # The offset makes a line or a log 0 at its centre. A curve can take any constant.
        shape, rest = variable.shape, float(remainder[0]) - factor.offset
        if isinstance(shape, Curve | Steps):
            shape = replace(shape, values=tuple((value + rest,) for (value,) in shape.values))
        blank = variable.blank if self.imputed else (variable.blank[0] + rest,)
        specials = tuple((special.value[0] + rest,) for special in variable.specials)
        return NumberFactor(name=variable.name, shape=shape, blank=blank, specials=specials)

    def points(self, scores: Sequence[Score], added: Added, per_point: float) -> Predictor:
        """Make a variable of a card, from its one score or from a score for each of its ticks."""
        total, *others = (self._points(score, added, per_point) for score in scores)
        for other in others:
            assert isinstance(total, Categorical) and isinstance(other, Categorical)
            levels = {name: _plus(total.levels[name], other.levels[name]) for name in total.levels}
            blank, default = _plus(total.blank, other.blank), _plus(total.default, other.default)
            total = replace(total, levels=levels, blank=blank, default=default)
        return total

    def _points(self, score: Score, added: Added, per_point: float) -> Predictor:
        """Convert one score, rounding each of its values to whole points as the fit did."""
        variable, remainder = self.of(self._effect_of(score.factor, added), stepped=True)
        rest = remainder - score.factor.offset

        def rounded(value: Value) -> Value:
            return _value(per_point * Score.rounded(value + rest))

        blank = rounded(variable.blank)
        if isinstance(variable, Categorical):
            default, levels = rounded(variable.default), {}
            for level, value in variable.levels.items():
                if variable.separator:  # A tick's value is what it adds to the default.
                    levels[level] = minus(rounded(_plus(value, variable.default)), default)
                else:
                    levels[level] = rounded(value)
            return replace(variable, levels=levels, blank=blank, default=default)
        assert isinstance(variable.shape, Steps)
        heights = np.array([rounded(value) for value in variable.shape.values])
        steps = _steps(np.array(variable.shape.cuts), heights)
        specials = [replace(special, value=rounded(special.value)) for special in variable.specials]
        return replace(variable, shape=steps, blank=blank, specials=tuple(specials))

    def _effect_of(self, factor: Factor, added: Added) -> Effect:
        variables, weights = np.array([factor.variable]), factor.weights[:, None]
        return effects_of(self.encoded, added, factor.terms, weights, variables)[0]

    def _profile(self, index: int) -> tuple[Number, Numeric]:
        if index not in self._profiles:
            number = self.encoded.number(index)
            self._profiles[index] = number, numeric_profile(self.encoded, number)
        return self._profiles[index]

    def _numeric(self, effect: Effect, stepped: bool) -> tuple[Numeric, Floats]:
        encoder, layout = self.encoded.encoder, self.encoded.layout
        number, profile = self._profile(effect.variable)
        column = self.encoded.table.variables[effect.variable].column
        shape, remainder = _shape(effect, number, stepped)
        # The design gives a blank or a special value the mean, and an indicator besides.
        at_mean = effect.at(number, np.array([number.centre]))[0] - remainder

        def indicator(term: int) -> Any:
            """Return the effect of an indicator, which the design centres and a model does not."""
            if term == NO_TERM:
                return 0.0
            return effect.coef[term - number.term] * encoder.factor[term]

        for term in range(number.term + 1, number.term + len(effect.coef)):
            remainder = remainder - indicator(term) * encoder.centre[term]
        blank = indicator(layout.blank_term[column]) + (0 * at_mean if self.imputed else at_mean)
        specials = tuple(
            replace(special, value=_value(at_mean + indicator(term)))
            for special, (_, term) in zip(profile.specials, encoder.specials(column), strict=True)
        )
        numeric = replace(
            profile, shape=shape, blank=_value(blank), specials=specials, average=_value(-remainder)
        )
        return numeric, remainder

    def _categorical(self, effect: Effect) -> Categorical:
        """Convert a variable of levels. Rare levels go unnamed, and take the default."""
        layout, encoder = self.encoded.layout, self.encoded.encoder
        variable = self.encoded.table.variables[effect.variable]
        codes = self.encoded.table.values(variable)
        if coding := layout.codings.get(effect.variable):
            by_level = self._at(effect, coding.values)
        else:
            roles = encoder.role[layout.slots(variable)]
            roles = np.insert(roles, -1, encoder.other_role[variable.column])
            by_level = _by_role(self.encoded, effect)[roles]
        *values, default, blank = map(_value, by_level)
        blanks, *counts = np.bincount(codes + 1, None, len(values) + 1).tolist()
        # A level that is a number, or a step of an ordered scale, points to nobody.
        fewest = 1 if layout.is_numbered[variable.column] and not coding else FEWEST_NAMED_ROWS
        named = [
            code for code, rows in enumerate(counts) if rows >= fewest or code < variable.scale
        ]
        levels = {variable.levels[code]: values[code] for code in named} or {NO_LEVEL: default}
        rows_of = {variable.levels[code]: counts[code] for code in named} or {NO_LEVEL: 0}
        return Categorical(
            name=variable.name,
            levels=levels,
            blank=blank,
            default=default,
            ordered=variable.ordered,
            numbered=bool(named) and variable.level_numbers is not None,
            nearest=layout.takes_nearest(variable),
            reference=max(rows_of, key=rows_of.__getitem__),
            shares={level: rows / len(codes) for level, rows in rows_of.items()},
            blank_share=blanks / len(codes),
            pooled_share=(sum(counts) - sum(rows_of.values())) / len(codes),
        )

    def _ticks(self, effect: Effect) -> Categorical:
        """Convert a variable whose cells list several answers, each of which adds its value."""
        variable = self.encoded.table.variables[effect.variable]
        codes, coding = self.encoded.table.values(variable), self.encoded.layout.codings
        assert variable.ticks
        answers, separator = variable.ticks.answers, variable.ticks.separator
        terms = coding[effect.variable].values
        default, blank = self._at(effect, terms[:, -2:])
        first = self.encoded.layout.starts[effect.variable]
        values = effect.coef * self.encoded.encoder.factor[first : first + len(terms), None]
        by_level = np.bincount(codes[codes >= 0], None, len(variable.levels)) / len(codes)
        has_answer = terms[: len(answers), :-2]  # The last two cells are the default and a blank.
        listed = np.array([len(answers_in(level, separator)) for level in variable.levels])
        shares = dict(zip(answers, (has_answer @ by_level).clip(max=1).tolist(), strict=True))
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
            pooled_share=min(float(by_level @ (listed > has_answer.sum(axis=0))), 1.0),
        )

    def _at(self, effect: Effect, raw: Floats) -> Floats:
        """Return a scale's or ticks' (cells, outputs) effects, from a coding's (terms, cells)."""
        encoder, first = self.encoded.encoder, self.encoded.layout.starts[effect.variable]
        terms = slice(first, first + len(raw))
        standard = np.nan_to_num((raw.T - encoder.centre[terms]) * encoder.factor[terms])
        values = standard @ effect.coef
        if effect.bend is not None:
            values += effect.bend.at(standard[:, 0].copy()).T @ effect.bend_coef
        return values


def _by_role(encoded: Encoded, effect: Effect) -> Floats:
    """Return the (roles, outputs) effects of levels. Special roles count from the end."""
    encoder, first = encoded.encoder, encoded.layout.starts[effect.variable]
    terms = slice(first, first + len(effect.coef))
    coef = effect.coef * encoder.factor[terms, None]
    values = np.zeros((len(coef) + 2, coef.shape[1]))
    values[REFERENCE] = -encoder.centre[terms] @ coef
    values[: len(coef)] = coef + values[REFERENCE]
    return values


def _shape(effect: Effect, number: Number, stepped: bool) -> tuple[Shape, Floats]:
    """Return the effect's shape, and the remainder by which the effect exceeds it."""
    bend, coef, none = effect.bend, effect.bend_coef, np.zeros(effect.coef.shape[1])
    if isinstance(bend, Logarithm | Stairs):
        assert not effect.coef[0].any(), "This shape cannot hold a line as well."
    if isinstance(bend, Logarithm):
        log = Log(centre=bend.origin, slope=_value(coef[0] * bend.scale), shift=bend.shift)
        return log, -coef[0] * bend.mean
    if isinstance(bend, Pieces):
        knots = np.unique([number.low, *map(tidy, bend.knots), number.high])
        values = effect.at(number, knots)
        slopes = np.diff(values, axis=0) / np.diff(knots)[:, None]
        turns = np.abs(np.diff(slopes, axis=0)).max(axis=1) > 1e-9 * np.abs(slopes).max()
        kept = np.concatenate([[True], turns, [True]])
        return Curve(knots=_value(knots[kept]), values=tuple(map(_value, values[kept]))), none
    if isinstance(bend, Stairs):
        return _steps(bend.cuts, bend.values.T @ coef), none
    assert bend is None, "This bend has no shape yet."
    if stepped:  # It acts only by being blank or special, or is kept though it does nothing.
        return Steps(cuts=(), values=(_value(none),)), none
    slope = effect.coef[0] * number.factor
    return Line(centre=number.origin, slope=_value(slope)), slope * (number.origin - number.centre)


def _extended(variable: Numeric, values: Values, column: int) -> Numeric:
    """Let a line go on past the training rows, and as far as any special value that it points to.

    A log goes on upward only. The ends of a curve rest on few rows, so a curve stops at them.
    """
    if not isinstance(variable.shape, Line | Log):
        return variable
    is_line = isinstance(variable.shape, Line)
    low, high = (values.reach_low if is_line else values.low)[column], values.reach_high[column]
    for special in variable.specials:
        if special.number > high or (is_line and special.number < low):
            free = replace(variable, low=None if is_line else low, high=None, specials=())
            ends = contribution_at(
                free, np.array([special.number, np.clip(special.number, low, high)])
            )
            followed, stopped = np.abs(ends - special.value).sum(axis=1)
            if followed < stopped:
                low, high = min(low, special.number), max(high, special.number)
    return replace(variable, low=finite_bound(low), high=finite_bound(high))


def _steps(cuts: Floats, values: Floats) -> Steps:
    """Make steps, without the cuts at which nothing changes."""
    changes = np.abs(np.diff(values, axis=0)).max(axis=1) > 1e-9 * np.ptp(values)
    kept = values[np.append(True, changes)]
    return Steps(cuts=tuple(map(tidy, cuts[changes])), values=tuple(map(_value, kept)))


def _plus(first: Value, second: Value) -> Value:
    return _value(np.add(first, second))


def _value(numbers: Floats) -> Value:
    return tuple(numbers.tolist())
