"""The search chooses among these columns: the design's own, each number's bends, and some pairs."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design import knots
from leanfit.design.blocks import Bend, Block
from leanfit.methods.shapes.evidence import BEND, LOG, MAIN, NO_VARIABLE, Effects
from leanfit.methods.shared.training import Training

_NO_TERM = -1
# An indicator's two values are at most so far apart, so that each level has the same prior.
# Standardising puts those of a level with half of the rows exactly so far apart.
_INDICATOR_RANGE = 2.0


@dataclass(frozen=True)
class Basis:
    """The columns come in runs, one for each effect.

    The last effects are places for pairs, of one column each, which `Pairs` fills in later.
    """

    xt: Floats  # (columns, rows), centred
    term: Ints  # (columns,) each column's term, which is the design's or an added one
    scale: Floats  # (columns,) each column over its term
    at_origin: Floats  # (columns,) its value where its number is at a round origin
    group: Ints  # (columns,) equal among the columns of one number's shape, and otherwise unique
    effects: Effects
    added: dict[int, Block]  # the bends, by their first term
    first_pair: int  # the first effect that is a place for a pair
    main_effect: dict[int, int]  # by variable, the effect that has its shape or its levels

    def columns(self, effect: int) -> slice:
        return slice(self.effects.starts[effect], self.effects.starts[effect + 1])

    @classmethod
    def of(cls, training: Training, variables: Ints, may_bend: Ints, pairs: int) -> Self:
        """Offer these variables in order, and leave places for so many pairs."""
        builder, bending = _Builder(training), set(may_bend.tolist())
        for variable in variables.tolist():
            builder.add_variable(variable, variable in bending)
        first_pair, zeros = len(builder.effects), np.zeros(training.rows)
        for _ in range(max(pairs, 1)):  # There must be a column, even if no variable varies.
            builder.add_column(zeros, _Column(_NO_TERM))
            builder.end_effect(NO_VARIABLE)

        term, role, scale, at_origin, sign = map(np.array, zip(*builder.columns, strict=True))
        owner, must_bend, is_steps = map(np.array, zip(*builder.effects, strict=True))
        starts, owners = np.array(builder.starts), np.column_stack([owner, owner])
        effects = Effects(starts, owners, np.zeros(len(owner)), must_bend, is_steps, role, sign)
        xt = np.empty((len(term), training.rows))
        for column in reversed(range(len(xt))):  # Each is freed once it is copied.
            np.multiply(builder.values.pop(), scale[column], out=xt[column])
        group = np.arange(len(term))
        for effect in builder.shapes:
            group[starts[effect] : starts[effect + 1]] = starts[effect]
        added, main_effect = builder.added, builder.main_effect
        return cls(xt, term, scale, at_origin, group, effects, added, first_pair, main_effect)


class _Column(NamedTuple):
    """One column's entries in `Basis` and `Effects`."""

    term: int
    role: int = MAIN
    scale: float = 1.0
    at_origin: float = 0.0
    sign: float = 0.0


class _Builder:
    """A builder collects the columns of a basis, one effect at a time."""

    def __init__(self, training: Training) -> None:
        self.training = training
        self.values: list[Floats] = []  # by column
        self.columns: list[_Column] = []
        self.starts = [0]
        self.effects: list[tuple[int, bool, bool]] = []  # variable, must_bend and is_steps
        self.shapes: list[int] = []  # These effects are a number's shape.
        self.added: dict[int, Block] = {}
        self.main_effect: dict[int, int] = {}
        self.next_term = training.terms

    def add_column(self, values: Floats, column: _Column) -> None:
        self.values.append(values)
        self.columns.append(column)

    def end_effect(self, variable: int, must_bend: bool = False, is_steps: bool = False) -> None:
        """Make an effect of the columns that were added since the last one, if there are any."""
        if len(self.columns) > self.starts[-1]:
            if variable != NO_VARIABLE:
                self.main_effect.setdefault(variable, len(self.effects))
            self.starts.append(len(self.columns))
            self.effects.append((variable, must_bend, is_steps))

    def add_variable(self, variable: int, may_bend: bool) -> None:
        """Add an effect for a number's shape, and one for its other terms or for the levels."""
        training, plan, encoded = self.training, self.training.plan, self.training.encoded
        terms = range(plan.starts[variable], plan.starts[variable + 1])
        if plan.confound_terms and variable == plan.variables - 1:
            for term in terms:
                self.add_column(training.xt[term], _Column(term))
            self.end_effect(NO_VARIABLE)  # The confounds are then neither shaped nor paired.
            return
        if encoded and plan.constraints and (shape := plan.constraints.shapes[variable]):
            shape = "line" if shape == "auto" and not may_bend else shape
            if encoded.encoder.factor[terms[0]]:  # A constant term has a factor of 0.
                self._add_shape(variable, shape, float(plan.constraints.directions[variable]))
            terms = terms[1:]
        for term in terms:
            if factor := encoded.encoder.factor[term] if encoded else 1.0:
                scale = min(1.0, _INDICATOR_RANGE / factor)
                self.add_column(training.xt[term], _Column(term, scale=scale))
        self.end_effect(variable)

    def _add_shape(self, variable: int, shape: str, sign: float) -> None:
        """Add a number's line and bends, as far as its `shape` and its values allow them."""
        assert self.training.encoded
        number = self.training.encoded.number(variable)
        log = curve = steps = None
        if shape != "line" and np.isfinite(number.low):
            rising = np.sort(self.training.encoded.numbers(variable))
            rising = rising[: rising.searchsorted(np.nan)]
            log = knots.logarithm(number, rising) if shape in ("auto", "log") else None
            curve = knots.pieces(number, rising, bool(sign)) if shape in ("auto", "curve") else None
            steps = knots.stairs(number, rising) if shape == "steps" else None
        if shape != "steps" and not (shape == "log" and log):
            at_origin = (number.origin - number.centre) * number.factor
            line = _Column(number.term, at_origin=at_origin, sign=sign)
            self.add_column(self.training.xt[number.term], line)
        # A logarithm that was asked for takes the line's role.
        for bend, role in (log, LOG if shape == "auto" else MAIN), (curve, BEND), (steps, MAIN):
            if bend:
                self._add_bend(bend, role, sign)
        if len(self.columns) > self.starts[-1]:
            self.shapes.append(len(self.effects))
        self.end_effect(variable, shape == "curve" and curve is not None, shape == "steps")

    def _add_bend(self, bend: Bend, role: int, sign: float) -> None:
        """Centre each of the bend's functions, and add it as a new term."""
        training = self.training
        functions = bend.at(training.xt[bend.number.term])
        means = functions @ training.loss.weights / training.rows
        functions -= means[:, None]
        self.added[self.next_term] = centred = bend.minus(means)
        for values in functions:
            column = _Column(self.next_term, role, at_origin=centred.at_origin, sign=sign)
            self.add_column(values, column)
            self.next_term += 1
