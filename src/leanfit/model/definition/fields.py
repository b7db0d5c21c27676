"""The fields of a model: an intercept, a link, and contributions in the user's units.

These structs are the model file, which docs/model-file.md describes. A `Value` has one number for
each output.
"""

import math
from functools import cached_property
from typing import Literal, Self, TypeVar

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from leanfit.data.labels import Labels
from leanfit.data.outcome import Timeline
from leanfit.data.table import Written
from leanfit.errors import InputError
from leanfit.expression.nodes import Value
from leanfit.families.catalogue import FAMILIES
from leanfit.families.family import Family
from leanfit.model.definition.shapes import Shape


class _Part(Struct, frozen=True, omit_defaults=True):
    """A part of the model whose default fields are left out of the file."""


class Special(_Part, frozen=True, kw_only=True):
    """A number that stands apart from its column, such as −9, and has its own contribution."""

    number: float
    value: Value
    share: float  # This share of the training rows had it.
    rate: float | None = None  # This share of those had the event.
    may_mean_blank: bool = False  # It may have stood for "not measured", as blanks were rare.


class Numeric(_Part, frozen=True, kw_only=True, tag_field="kind", tag="numeric"):
    """A number contributes its shape, after it is clipped to `low` and `high`.

    A blank contributes `blank`, plus the shape at the imputed number under an `Imputation`.
    """

    name: str
    shape: Shape
    blank: Value
    low: float | None = None
    high: float | None = None
    specials: tuple[Special, ...] = ()
    # The rest describes the training rows, without special values, for notes, units and drift.
    sd: float
    range: tuple[float, float]
    quartiles: tuple[float, float, float] | None = None
    edges: tuple[float, ...]  # These rise, and bin i has edges[i - 1] < value <= edges[i].
    shares: tuple[float, ...]  # Each bin has this share of all rows.
    blank_share: float
    blank_rate: float | None = None
    average: Value | None = None  # This is the mean contribution, where the rest does not give it.

    @property
    def blank_codes(self) -> list[Special]:
        """Give the special values that a new row's blank may really be, the commonest first."""
        return [special for special in self.specials if special.may_mean_blank]


class Categorical(_Part, frozen=True, kw_only=True, tag_field="kind", tag="categorical"):
    """A level contributes its own value, and any other level contributes `default`.

    With a `separator`, a cell lists several answers. It contributes `default`, plus the value of
    each level that it lists.
    """

    name: str
    levels: dict[str, Value]
    blank: Value
    default: Value
    numbered: bool  # Every level is a number, and is matched by value.
    nearest: bool  # An unseen number takes the nearest level, or the lower on a tie.
    reference: str  # Ratios compare with this level, which is the commonest.
    ordered: bool = False  # The levels are listed in their own order.
    separator: str = ""
    # The rest describes the training rows.
    shares: dict[str, float]  # Each level has this share of all rows.
    blank_share: float
    pooled_share: float = 0.0  # This share had levels too rare to name, and took `default`.
    rates: dict[str, float] = {}  # These are the rates of the event, where known.
    blank_rate: float | None = None
    pooled_rate: float | None = None

    @property
    def blank_means_no(self) -> bool:
        """Say whether its levels are ticks, so that a blank is a row with none of them."""
        return bool(self.separator) or len(self.levels) == 1


class NumberFactor(_Part, frozen=True, kw_only=True, tag_field="kind", tag="numeric"):
    """One side of a pair: a function of a numeric variable, clipped as that variable is.

    Each of its values has a single number, whatever the model's outputs.
    """

    name: str
    shape: Shape
    blank: Value = (0.0,)
    specials: tuple[Value, ...] = ()  # These match the variable's own. If absent, all are 0.
    average: Value | None = None

    def on(self, variable: "Predictor") -> Numeric:
        """Return the variable with this function in place of its own contribution."""
        assert isinstance(variable, Numeric)
        values = self.specials or ((0.0,),) * len(variable.specials)
        paired = zip(variable.specials, values, strict=True)
        specials = tuple(replace(special, value=value) for special, value in paired)
        own = {"shape": self.shape, "blank": self.blank, "average": self.average}
        return replace(variable, specials=specials, **own)


class LevelFactor(_Part, frozen=True, kw_only=True, tag_field="kind", tag="categorical"):
    """One side of a pair: a function of a categorical variable.

    Each of its values has a single number, whatever the model's outputs.
    """

    name: str
    levels: dict[str, Value]  # A level that is left out takes `default`.
    blank: Value = (0.0,)
    default: Value = (0.0,)

    def on(self, variable: "Predictor") -> Categorical:
        """Return the variable with this function in place of its own contribution."""
        assert isinstance(variable, Categorical)
        levels = {level: self.levels.get(level, self.default) for level in variable.levels}
        return replace(variable, levels=levels, blank=self.blank, default=self.default)


Predictor = Numeric | Categorical


class Pair(Struct, frozen=True, kw_only=True):
    """An interaction of two variables, which contributes value × first × second."""

    first: NumberFactor | LevelFactor
    second: NumberFactor | LevelFactor
    value: Value

    @property
    def names(self) -> tuple[str, str]:
        return self.first.name, self.second.name


class FollowUp(Struct, frozen=True, kw_only=True):
    """The time scale and baseline hazard of a model of the time to an event.

    The model's intercept is the log of the baseline cumulative hazard at `horizon`.
    """

    time: str  # This names the column of times.
    # With a timeline, the times were derived from its columns, and `time` only labels them.
    timeline: Timeline | None = None
    censored: tuple[str, ...]  # These statuses mean no event. The event's is `positive`.
    competing: tuple[str, ...] = ()
    horizon: float
    times: tuple[float, ...]  # These rise.
    baseline: tuple[float, ...]  # This is the cumulative hazard at `times`, up to a factor.

    def baseline_at(self, time: float) -> float:
        return float(np.interp(time, (0, *self.times), (0, *self.baseline)))


class ImputationStep(Struct, frozen=True, kw_only=True):
    """Where `column` is blank, z[column] = intercept + Σ weights × z[predictors]."""

    column: int
    predictors: tuple[int, ...]
    weights: tuple[float, ...]
    intercept: float


class Imputation(_Part, frozen=True, kw_only=True):
    """Chained regressions fill the blanks of z = (value − centre) / scale, which start at 0."""

    columns: tuple[str, ...]  # These are the model's numeric variables, and any helper columns.
    centres: tuple[float, ...]
    scales: tuple[float, ...]
    steps: tuple[ImputationStep, ...]  # These are run in order.
    # Unless these are empty, each column has its limits, and the numbers that count as blank here.
    lows: tuple[float | None, ...] = ()
    highs: tuple[float | None, ...] = ()
    specials: tuple[tuple[float, ...], ...] = ()


class Scatter(_Part, frozen=True, kw_only=True):
    """The spread of a numeric target around its predictions, from which its intervals come."""

    knots: tuple[float, ...]  # These are rising predictions, on the scale of the link.
    # Each knot has the log of the mean absolute error. A log link takes errors of square roots.
    log_sizes: tuple[float, ...]
    ends: tuple[float, float]  # The 95% interval ends at these multiples of that mean error.
    whole: bool = False  # The outcome is a count, so the ends are rounded.


class CoefficientErrors(_Part, frozen=True, kw_only=True):
    """The uncertainty of the coefficients, from which the intervals of probabilities come.

    Their covariance is `factor` times its transpose. `prediction/intervals.py` defines the terms
    that they belong to.
    """

    factor: tuple[tuple[float, ...], ...]  # These are the rows of a lower triangle.
    distance: tuple[float, ...]  # This is an unpenalised fit's coefficients minus the model's.
    horizon: float | None = None  # A time to an event has these errors at this time only.


class SumBins(Struct, frozen=True, kw_only=True):
    """A histogram of one linear predictor in training, for measuring drift.

    It leaves out the intercept, so that it stays valid after an update or at another horizon.
    """

    edges: tuple[float, ...]  # These rise.
    shares: tuple[float, ...]


class ModelData(Struct, frozen=True, kw_only=True, dict=True):
    """The fields of a model file."""

    format: Literal[2, 3] = 3
    family: str
    link: str
    targets: tuple[str, ...]
    positive: str | None = None  # This is the event.
    negatives: tuple[str, ...] = ()  # These are the other classes of a binary target.
    prevalence: float | None = None  # A case-control sample was set to this share of events.
    classes: tuple[str, ...] = ()  # Each of these gets a probability.
    exposure: str | None = None  # This column multiplies an expected count.
    floors: tuple[float | None, ...] = ()  # Each target may have a lower limit on its predictions.
    follow_up: FollowUp | None = None
    intercept: Value
    variables: tuple[Predictor, ...]  # The strongest comes first.
    pairs: tuple[Pair, ...] = ()
    per_point: float | None = None  # Every contribution is a whole multiple of this.
    threshold: float | None = None  # A row is flagged from this risk up.
    missing_codes: dict[str, tuple[str, ...]]  # These are by column, the targets included.
    imputation: Imputation | None
    method: str  # This is "none" for a model with only an intercept.
    setting: dict[str, float]  # These are the method's hyperparameters.
    rows: int  # The model was fitted to this many rows.
    fingerprint: str = ""  # `validate` recognises the training rows by this.
    written: Written = field(default_factory=Written)
    labels: Labels = field(default_factory=Labels)  # Predictions never read these.
    scatter: tuple[Scatter, ...] = ()  # Each target that is a number has one.
    errors: CoefficientErrors | None = None  # A model of probabilities has these instead.
    sum_bins: tuple[SumBins, ...] = ()  # Each output has one.

    @property
    def kind(self) -> Family:
        """Give the family that `family` names, which has the link, words and abilities."""
        return FAMILIES[self.family]

    @property
    def meaning(self) -> str:
        """Say in words what a prediction is."""
        return self.kind.words.meaning(self)

    @property
    def horizon(self) -> float | None:
        """Give the time by which a risk is predicted, if there is one."""
        return self.follow_up.horizon if self.follow_up else None

    @property
    def timeline(self) -> Timeline | None:
        """Give the layout of follow-up in training, unless it was one column of times."""
        return self.follow_up.timeline if self.follow_up else None

    @property
    def names(self) -> tuple[str, ...]:
        """Name the variables, the strongest first."""
        return tuple(variable.name for variable in self.variables)

    @property
    def columns(self) -> tuple[str, ...]:
        """Name the columns that a prediction needs: the variables, and any exposure."""
        return self.names if self.exposure is None else (*self.names, self.exposure)

    @property
    def outputs(self) -> tuple[str, ...]:
        """Name each number that is predicted for a row."""
        subjects = self.classes or self.targets
        if len(subjects) == 1:
            return ("prediction",)
        return tuple(f"prediction_{subject}" for subject in subjects)

    @property
    def shapes(self) -> dict[str, str]:
        """Name the shape of each numeric variable."""
        return {v.name: v.shape.name for v in self.variables if isinstance(v, Numeric)}

    @cached_property
    def _imputed(self) -> frozenset[str]:
        return frozenset(self.imputation.columns if self.imputation else ())

    def imputes(self, variable: Predictor) -> bool:
        """Say whether a blank in this variable is filled from other columns."""
        return variable.name in self._imputed

    def factors(self, pair: Pair) -> tuple[Predictor, Predictor]:
        """Give a pair's two functions, each as a variable with one output."""
        first, second = (self.variables[self.names.index(name)] for name in pair.names)
        return pair.first.on(first), pair.second.on(second)

    def at_horizon(self, horizon: float | None) -> Self:
        """Give the same model for the risk by another time.

        Hazards are proportional, so only the intercept moves, by the log of the baselines' ratio.
        """
        if horizon is None:
            return self
        if not self.kind.abilities.timed:
            raise InputError(
                "Only a model of the time to an event has a horizon. Leave it out.",
                about=["horizon"],
            )
        follow_up = self.follow_up
        assert follow_up is not None
        if not 0 < horizon <= follow_up.times[-1] or follow_up.baseline_at(horizon) <= 0:
            raise InputError(
                f"The horizon must be above 0 and at most {follow_up.times[-1]:g}, in the units of "
                f"{follow_up.time}: the training rows say nothing of {horizon:g}.",
                about=["horizon"],
            )
        shift = math.log(follow_up.baseline_at(horizon) / follow_up.baseline_at(follow_up.horizon))
        intercept = tuple(each + shift for each in self.intercept)
        moved = replace(follow_up, horizon=float(horizon))
        threshold, link = self.threshold, self.kind.link
        if threshold is not None and shift:  # The same people are flagged.
            threshold = float(link.mean(link.linear(np.array(threshold)) + shift))
        return replace(self, intercept=intercept, follow_up=moved, threshold=threshold)


AnyModel = TypeVar("AnyModel", bound=ModelData)
