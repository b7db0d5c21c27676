"""What is to be predicted, with all that belongs to it row by row."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from msgspec import Struct

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.labels import Labels

CENSORED, EVENT, COMPETING = range(3)  # These are the statuses of a time to an event.

# These fields of `Outcome` have a value for each row.
_BY_ROW = (
    "values",
    "weights",
    "score_weights",
    "exposure",
    "time",
    "people",
    "entry",
    "short_of_horizon",
)


class Timeline(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How a table records follow-up, if not as one length of time in each row."""

    ends: tuple[str, ...]  # Each row takes the first of these columns that is not blank.
    start: str | None = None
    person: str | None = None  # This column says whose visit a row is.
    site: str | None = None  # People are numbered afresh within each value of this column.
    predict_at: str | None = None  # "first", "every", or a time after the first start

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.ends, *filter(None, [self.start, self.person]))

    @property
    def landmark(self) -> float | None:
        """Return the time after the first start at which risks are predicted, if one is set."""
        return None if self.predict_at in (None, "first", "every") else float(str(self.predict_at))


@dataclass(frozen=True)
class Outcome:
    """The outcome of every row.

    Attributes
    ----------
    names
        The target columns.
    task
        The name of the outcome's family.
    values : (rows, targets)
        A number, the index of a class (the event is 1), or a status. No value is blank.
    positive, negatives
        The event class, and the other classes. For a time to an event, those are censored.
    competing
        The statuses that rule the event out.
    classes
        The classes, where no one of them is the event.
    weights, score_weights : (rows,)
        The weights for fits, and for scores and calibration. All are above 0, on any scale.
    exposure : (rows,)
        What each count was counted over. All are above 0.
    time : (rows,)
        The time of the event or of censoring.
    timeline
        How the table records follow-up, if not as one length of time in each row.
    people : (rows,)
        Each row's person, where the rows are visits.
    entry : (rows,)
        When follow-up began, in the unit of `time`, where the rows are in order of time.
    short_of_horizon : (rows,)
        Whether the row is in a period whose risks by the horizon cannot be judged.
    horizon
        The time by which a risk is predicted.
    columns
        The names of the columns of "weights", "exposure" and "time".
    labels
        The labels of the whole table.
    prevalence, shift
        The share of events in the population that a case-control sample is from, and the amount
        that moves an intercept from the sample to that population.
    floors
        The least that may be predicted for each target.
    """

    names: tuple[str, ...]
    task: str
    values: Floats
    positive: str | None = None
    negatives: tuple[str, ...] = ()
    competing: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()

    weights: Floats | None = None
    score_weights: Floats | None = None
    exposure: Floats | None = None
    time: Floats | None = None
    timeline: Timeline | None = None
    people: Ints | None = None
    entry: Floats | None = None
    short_of_horizon: Bools | None = None
    horizon: float | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    labels: Labels = field(default_factory=Labels)

    prevalence: float | None = None
    shift: float = 0.0
    floors: tuple[float | None, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def offset(self) -> Floats | None:
        """Return the log of each row's exposure, which is a fixed part of its linear predictor."""
        return None if self.exposure is None else np.log(self.exposure)

    @property
    def events(self) -> int:
        """Count the rows of the event class."""
        return int(np.count_nonzero(self.values == EVENT))

    @property
    def by_person(self) -> Self:
        """Keep each person once, at their first visit, so that a death is counted as one."""
        return self if self.people is None else self.take(np.unique_all(self.people).indices)

    @property
    def classes_in_words(self) -> list[str]:
        return self.labels.values(self.names[0], self.classes)

    @property
    def horizon_in_words(self) -> str:
        return self.labels.duration(self.columns["time"], self.horizon or 0)

    @property
    def rows_reaching_horizon(self) -> Ints:
        """Return the rows whose risks by the horizon can be judged."""
        if self.short_of_horizon is None:
            return np.arange(len(self))
        return np.flatnonzero(~self.short_of_horizon)

    def take(self, rows: Ints | slice) -> Self:
        fields = vars(self)
        by_row = {name: fields[name][rows] for name in _BY_ROW if fields[name] is not None}
        return type(self)(**fields | by_row)

    def weighted(self, weights: Floats) -> Self:
        """Return the outcome with these sampling weights, for both fits and scores."""
        # Scaling by the largest first keeps their sum from overflowing.
        weights = weights / weights.max()
        weights /= weights.mean()
        return replace(self, weights=weights, score_weights=weights)

    def target(self, index: int) -> Self:
        """Return the outcome of one of several targets."""
        own = slice(index, index + 1)
        values, floors = self.values[:, own], self.floors[own]
        return replace(self, names=self.names[own], values=values, floors=floors)

    def average(self, by_row: Floats) -> Floats:
        """Return the mean along the last axis, weighted as scores are."""
        if self.score_weights is None:
            return by_row.mean(axis=-1)
        return by_row @ (self.score_weights / self.score_weights.sum())
