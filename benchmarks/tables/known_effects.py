"""Tables for the verdict: one effect of a known strength, or none, among units of some kind."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.signal import lfilter

from benchmarks.tables.population import GROUP, TARGET
from leanfit.arrays import Floats

FRAILTY = 10  # Rates vary as a gamma of this shape does, beyond what the columns explain.
YEAR = 120  # A year has so many rows, where there are seasons.
ORACLE_ROWS = 40_000
OPTIONS: dict[str, dict[str, Any]] = {
    "number": {},
    "skewed": {"numeric": TARGET},
    "yes or no": {"positive": 1},
    "rare": {"positive": 1},
    "state": {"positive": 1},
    "count": {"exposure": "years"},
    "uneven count": {"exposure": "years"},
    "survival": {"time": "time", "positive": 1},
    "classes": {"family": "multiclass"},
    "ordered": {"family": "ordinal"},
}


@dataclass(frozen=True)
class KnownEffect:
    """The first column has an effect whose expected z is `z`, in a test that knows the truth.

    In groups, every other column is the same for all rows of a group, and each group has a level
    of its own. In time, the columns and the outcome's level keep `memory` of their last value.
    """

    outcome: str  # This is a key of OPTIONS.
    rows: int
    columns: int = 10
    z: float = 0.0
    group_size: int = 1
    effect: Literal["within", "between", "season"] = "within"
    memory: float = 0.0  # With 1, they are random walks.
    jitter: float = 0.0  # This is the spread of fresh noise on top of a number in time.
    dated: bool = True

    @property
    def options(self) -> dict[str, Any]:
        options = OPTIONS[self.outcome] | ({"groups": GROUP} if self.group_size > 1 else {})
        # The check is left to find the order of walks, as it must for a user who names none.
        return options | ({"order": "date"} if 0 < self.memory < 1 else {})

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame = self._draw(rng, _coefficient(self))[0]
        if self.effect == "season":
            frame["x0"] = [f"month {row % YEAR * 12 // YEAR}" for row in range(self.rows)]
        if self.group_size > 1:
            frame[GROUP] = np.arange(self.rows) // self.group_size
        if self.memory and self.dated:
            frame["date"] = pd.date_range("2020", periods=self.rows)
        return frame

    def _draw(self, rng: np.random.Generator, coefficient: float) -> tuple[pd.DataFrame, Floats]:
        """Draw the table, and a number for each row that rises with its outcome."""
        x, level = rng.standard_normal((self.rows, self.columns)), np.zeros(self.rows)
        if self.group_size > 1:
            group = np.arange(self.rows) // self.group_size
            shared = slice(self.effect == "within", None, 2)
            x[:, shared] = x[group * self.group_size, shared]
            level = 0.7 * rng.standard_normal(self.rows)[group]
        if self.memory:
            x, level = self._in_time(x), self._in_time(rng.standard_normal((self.rows, 1)))[:, 0]
        if self.effect == "season":
            x[:, 0] = np.sqrt(2) * np.sin(2 * np.pi * np.arange(self.rows) / YEAR)
        columns, response = self._outcome(rng, coefficient * x[:, 0] + level)
        return pd.DataFrame(x).add_prefix("x").assign(**columns), response

    def _in_time(self, shocks: Floats) -> Floats:
        """Turn each column into an AR(1) series of unit variance, or into a random walk."""
        scale = np.sqrt(1 - self.memory**2) or 1
        return lfilter([scale], [1, -self.memory], shocks, axis=0)

    def _outcome(self, rng: np.random.Generator, linear: Floats) -> tuple[dict[str, Any], Floats]:
        rows = self.rows
        match self.outcome:
            case "number" | "skewed":
                y = linear + (self.jitter if self.memory else 1) * rng.standard_normal(rows)
                y = np.exp(y) if self.outcome == "skewed" else y
            case "yes or no" | "rare":
                y = 1 * (linear + rng.logistic(size=rows) > 2.5 * (self.outcome == "rare"))
            case "state":
                y = 1 * (linear > np.median(linear))
            case "ordered":
                y = np.digitize(linear + rng.logistic(size=rows), [-1.5, 0, 1.5])
            case "classes":
                y = (np.outer([0, 0, 1], linear) + rng.gumbel(size=(3, rows))).argmax(axis=0)
                return {TARGET: y}, 1.0 * (y == 2)
            case "survival":
                event, censoring = rng.exponential(size=(2, rows))
                time = np.minimum(event * np.exp(-linear), 1.5 * censoring)
                y = 1 * (time < 1.5 * censoring)
                # The response is the martingale residual under the Nelson-Aalen hazard.
                hazard = (y[time.argsort()] / np.arange(rows, 0, -1)).cumsum()
                return {TARGET: y, "time": time}, y - hazard[time.argsort().argsort()]
            case _:  # The outcome is a count, and its response a weighted log ratio to the mean.
                uneven = self.outcome == "uneven count"
                years = rng.lognormal(3, 1.6, rows) if uneven else rng.uniform(0.5, 3, rows)
                y = rng.poisson(years * np.exp(linear) * rng.gamma(FRAILTY, 1 / FRAILTY, rows))
                expected = years * y.sum() / years.sum()
                precision = 1 / (1 / expected + 1 / FRAILTY)
                return {TARGET: y, "years": years}, precision * np.log((y + 0.5) / (expected + 0.5))
        return {TARGET: y}, y

    def expected_z(self, coefficient: float) -> float:
        """Regress the outcome on the true column, over the independent units of a huge table."""
        times = ORACLE_ROWS // self.rows
        huge = replace(self, rows=times * self.rows, columns=1)
        frame, response = huge._draw(np.random.default_rng(0), coefficient)
        pair, units = np.array([frame.x0, response]), self.rows
        if self.group_size > 1:
            grouped, groups = pair.reshape(2, -1, self.group_size), self.rows // self.group_size
            means = grouped.mean(axis=2, keepdims=True)
            between = self.effect == "between"
            pair, units = (means, groups) if between else (grouped - means, self.rows - groups)
        if self.memory:  # Take out the errors' autocorrelation, as Cochrane and Orcutt do.
            errors = pair[1] - np.polyval(np.polyfit(*pair, 1), pair[0])
            pair = pair[:, 1:] - np.corrcoef(errors[1:], errors[:-1])[0, 1] * pair[:, :-1]
        correlation = np.corrcoef(pair.reshape(2, -1))[0, 1]
        return correlation * np.sqrt(units / (1 - correlation**2))


@cache
def _coefficient(effect: KnownEffect) -> float:
    """Find the coefficient whose expected z is the one that was asked for."""
    if not effect.z:
        return 0.0
    enough = next(one for one in 0.1 * 1.3 ** np.arange(20) if effect.expected_z(one) > effect.z)
    return brentq(lambda one: effect.expected_z(one) - effect.z, 0, enough, xtol=0.002)
