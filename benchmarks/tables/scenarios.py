"""Simulated outcomes and sampling designs, each scored by code that is not leanfit's."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics import mean_poisson_deviance

from benchmarks.measuring.scores import score
from benchmarks.measuring.timing import flags
from benchmarks.tables.population import GROUP, TARGET, Population, write_csv
from leanfit.arrays import Bools, Floats

FRESH_CELLS = 3_000_000
FUTURES = 500  # A series is continued in so many ways.
DRIFT = 0.2  # This is the standard deviation of a drifting error's steps.
COLUMNS_PER_CLASS = 3


@dataclass(frozen=True)
class Scenario:
    """Rows drawn at random from a population."""

    population: Population

    @property
    def binary(self) -> bool:
        return self.population.prevalence is not None

    @property
    def options(self) -> dict[str, Any]:
        groups = GROUP if self.population.group_size > 1 else None
        return {"groups": groups, "positive": 1 if self.binary else None}

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        return self.population.frame(rng)

    def fresh(self) -> pd.DataFrame:
        """Draw so many new rows that a score on them can stand for the truth."""
        rows = min(max(FRESH_CELLS // self.population.columns, 50_000), 200_000)
        large = replace(self, population=replace(self.population, rows=rows))
        return large.sample(np.random.default_rng(0))

    def rows_to_judge(self, table: pd.DataFrame) -> pd.DataFrame:
        """Give the rows on which a model of this table is judged."""
        return _fresh(self)

    def score(self, fresh: pd.DataFrame, predicted: Floats) -> float:
        """Score the predictions by the metric that the study uses."""
        return score(fresh[TARGET].to_numpy(), predicted, self.binary)

    def _columns(self, rng: np.random.Generator) -> tuple[pd.DataFrame, Floats]:
        x, linear = self.population.linear(rng)
        return pd.DataFrame(x).add_prefix("x"), linear


@lru_cache(maxsize=1)
def _fresh(scenario: Scenario) -> pd.DataFrame:
    return scenario.fresh()


class LongTailed(Scenario):
    @property
    def options(self) -> dict[str, Any]:
        return {"numeric": TARGET}  # Otherwise a far value could be taken for a mistake.


class LogNormal(LongTailed):
    """As with costs, a few rows hold most of the squared error."""

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame = super().sample(rng)
        return frame.assign(**{TARGET: np.exp(frame[TARGET])})


class StudentNoise(LongTailed):
    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame, linear = self._columns(rng)
        return frame.assign(**{TARGET: linear + rng.standard_t(3, len(frame))})


class Sites(Scenario):
    """A few large groups. The truth is how well a new site's own rows are ranked."""

    @property
    def options(self) -> dict[str, Any]:
        return super().options | {"metric": "auroc"}

    def score(self, fresh: pd.DataFrame, predicted: Floats) -> float:
        y, site = fresh[TARGET], fresh[GROUP]
        ranks = pd.Series(predicted).groupby(site).rank()
        events, rows = y.groupby(site).sum(), y.groupby(site).size()
        wins = (ranks * y).groupby(site).sum() - events * (events + 1) / 2  # Mann and Whitney's U
        return float((wins / (events * (rows - events))).mean())


class Weighted(Scenario):
    """A survey that takes rows with a high first column four times as readily."""

    @property
    def options(self) -> dict[str, Any]:
        return super().options | {"weights": "weight", "weights_are": "sampling"}

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame = replace(self.population, rows=4 * self.population.rows).frame(rng)
        chance = np.where(frame.x0 > 0, 1, 0.25)
        taken = frame.assign(weight=1 / chance)[rng.random(len(frame)) < chance]
        return taken.head(self.population.rows)

    def fresh(self) -> pd.DataFrame:
        return Scenario(self.population).fresh()


class Counts(Scenario):
    """Events over unequal exposures, which vary more than Poisson's."""

    @property
    def options(self) -> dict[str, Any]:
        return {"exposure": "years"}

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame, linear = self._columns(rng)
        years, frailty = rng.uniform(0.5, 3, len(frame)), rng.gamma(5, 1 / 5, len(frame))
        return frame.assign(years=years, **{TARGET: rng.poisson(years * frailty * np.exp(linear))})

    def score(self, fresh: pd.DataFrame, predicted: Floats) -> float:
        return float(mean_poisson_deviance(fresh[TARGET], predicted))


@dataclass(frozen=True)
class Survival(Scenario):
    """Weibull times, of which about this share is censored."""

    censored: float = 0.3
    competing: bool = False

    @property
    def options(self) -> dict[str, Any]:
        return {"time": "time", "positive": 1}

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame, linear = self._columns(rng)
        # The first to come of censoring (0), the event (1) and a competing one (2) is the status.
        censoring, competing = self.censored / (1 - self.censored), self.competing / 2 + 1e-12
        rates = np.broadcast_arrays(censoring, np.exp(linear), competing)
        ends = np.array([rng.exponential(size=len(frame)) / rate for rate in rates]) ** 0.7
        return frame.assign(time=ends.min(axis=0), **{TARGET: ends.argmin(axis=0)})

    def score(self, fresh: pd.DataFrame, predicted: Floats) -> float:
        """Return Harrell's C. As in Wolbers's version, a competing event outlives every event."""
        time = np.where(fresh[TARGET] == 2, np.inf, fresh.time)
        return _concordance(predicted, -time, (fresh[TARGET] == 1).to_numpy())


class Classes(Scenario):
    """Four classes, of which the second and third turn on other columns than the fourth."""

    @property
    def options(self) -> dict[str, Any]:
        return {"family": "multiclass"}

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame, linear = self._columns(rng)
        other = self.population.strength * frame.x1.to_numpy() / 2
        appeal = np.array([0 * linear, other, -other, linear]) + rng.gumbel(size=(4, len(frame)))
        return frame.assign(**{TARGET: appeal.argmax(axis=0)})

    def score(self, fresh: pd.DataFrame, predicted: Floats) -> float:
        return float(-np.log(predicted[np.arange(len(fresh)), fresh[TARGET]]).mean())


@dataclass(frozen=True)
class ManyClasses(Classes):
    """Each class turns on three columns of its own, which are evenly spaced."""

    classes: int = 10

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame, _ = self._columns(rng)
        places = np.linspace(0, frame.shape[1] - 1, self.classes * COLUMNS_PER_CLASS).astype(int)
        own = frame.to_numpy()[:, places].reshape(len(frame), COLUMNS_PER_CLASS, self.classes)
        appeal = self.population.strength * own.sum(axis=1) / np.sqrt(COLUMNS_PER_CLASS)
        return frame.assign(**{TARGET: (appeal + rng.gumbel(size=appeal.shape)).argmax(axis=1)})


class OrderedClasses(Classes):
    @property
    def options(self) -> dict[str, Any]:
        return {"family": "ordinal"}

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame, linear = self._columns(rng)
        latent = linear + rng.logistic(size=len(frame))
        return frame.assign(**{TARGET: np.digitize(latent, [-1.5, 0, 2])})


def _concordance(predicted: Floats, worse: Floats, has_event: Bools) -> float:
    """Compare each row with a hundred others, since all pairs would be too many."""
    won = pairs = 0.0
    for shift in range(1, 101):
        compared = has_event & (worse > np.roll(worse, shift))
        won += (np.sign(predicted - np.roll(predicted, shift))[compared] + 1).sum() / 2
        pairs += compared.sum()
    return won / pairs


@dataclass(frozen=True)
class Series(Scenario):
    """Dated rows, whose columns and errors keep a share of their last value.

    The truth is the score in the next period, over many ways in which the series could go on.
    """

    memory: float = 0.7  # This is the errors' autocorrelation. With 1, they drift.

    @property
    def options(self) -> dict[str, Any]:
        return super().options | {"order": "date"}

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame = self._following(rng, self.population.rows, 1, 0.0)
        return frame.assign(date=pd.date_range("2020", periods=len(frame)))

    def rows_to_judge(self, table: pd.DataFrame) -> pd.DataFrame:
        period = len(table) * 2 // 15  # Five periods share the last two thirds.
        last = table.drop(columns="date").to_numpy(float)[-1]
        # Replace the last outcome by its error, from which the series goes on.
        last[-1] = 0 if self.binary else last[-1] - self.population.strength * last[0]
        return self._following(np.random.default_rng(0), period, FUTURES, last)

    def _following(
        self, rng: np.random.Generator, rows: int, futures: int, last: Floats | float
    ) -> pd.DataFrame:
        """Go on from the `last` values of the columns and the error."""
        kept = np.append(np.full(self.population.columns, 0.7), self.memory)
        spread = np.where(kept < 1, np.sqrt(1 - kept**2), DRIFT)
        steps = spread * rng.standard_normal((rows, futures, len(kept)))
        for row in range(rows):
            last = steps[row] = kept * last + steps[row]
        x, error = np.hsplit(steps.reshape(-1, len(kept)), [-1])
        linear = self.population.strength * x[:, 0]
        y = 1 * (linear + rng.logistic(size=len(x)) > 0) if self.binary else linear + error[:, 0]
        return pd.DataFrame(x).add_prefix("x").assign(**{TARGET: y})


BY_FAMILY = {
    "binary": Scenario,
    "regression": Scenario,
    "count": Counts,
    "survival": Survival,
    "multiclass": Classes,
    "ordinal": OrderedClasses,
}


@dataclass(frozen=True)
class SimulatedTable:
    """A simulated table, and the options that a study of it needs."""

    frame: pd.DataFrame
    options: dict[str, Any]

    @classmethod
    def drawn(cls, scenario: Scenario, rng: np.random.Generator) -> Self:
        return cls(scenario.sample(rng), {"target": TARGET, **scenario.options})

    @classmethod
    def of(cls, family: str, population: Population, seed: int) -> Self:
        if family == "regression":
            population = replace(population, prevalence=None)
        if family == "count":  # At full strength, rates would span a factor of a million.
            population = replace(population, strength=population.strength / 3)
        return cls.drawn(BY_FAMILY[family](population), np.random.default_rng(seed))

    def arguments(self, file: Path) -> list[str]:
        """Write the table to this file, and return the arguments of `leanfit run` for it."""
        return [str(write_csv(self.frame, file)), *flags(self.options)]
