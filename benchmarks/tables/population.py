"""Simulated tables with a known truth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy.optimize import brentq
from scipy.special import expit

from leanfit.arrays import Floats

TARGET, GROUP = "outcome", "site"


@dataclass(frozen=True)
class Population:
    """AR(1) normal columns, and an outcome that depends on a few of them, evenly spaced."""

    rows: int
    columns: int
    prevalence: float | None = 0.5  # With None, the outcome is a number with standard normal noise.
    correlation: float = 0.5  # This is the correlation of neighbouring columns.
    true: int = 10  # So many coefficients are not zero.
    strength: float = 2.0  # This is the standard deviation of the linear predictor.
    decay: float = 1.0  # Each true coefficient has this share of the size of the one before.
    group_size: int = 1  # A group's rows share an intercept, and half of each column's variance.
    levels: int = 0  # If given, the first three columns are cut into so many text levels.
    blanks: float = 0.0  # This share of the predictors' cells is blank.
    curved: bool = False  # This adds a U, a threshold and a product of the first true columns.

    @property
    def shape(self) -> str:
        return f"{self.rows:,} × {self.columns:,}"

    def arrays(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        x, linear = self.linear(rng)
        if self.prevalence is None:
            return x, linear + rng.standard_normal(self.rows)
        return x, (rng.random(self.rows) < expit(linear + self._intercept())).astype(float)

    def linear(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Draw the columns, and return them with the true linear predictor."""
        x = self._normal(rng, self.columns)
        for column in range(1, self.columns):
            x[:, column] *= np.sqrt(1 - self.correlation**2)
            x[:, column] += self.correlation * x[:, column - 1]
        support = np.linspace(0, self.columns - 1, self.true).round().astype(int)
        coef = (-self.decay) ** np.arange(self.true)
        variance = coef @ self.correlation ** np.abs(support[:, None] - support) @ coef
        linear = x[:, support] @ coef * self.strength / np.sqrt(variance)
        if self.curved:
            first, second, third = x[:, support[:3]].T
            # Each term has a mean of about 0: a standard normal exceeds 0.5 with chance 0.31.
            bends = (first**2 - 1) / 2 + (second > 0.5) - 0.31 + first * third / 2
            linear += self.strength * bends / 2
        if self.group_size > 1:
            linear += self._per_group(rng, 1)[:, 0]
        return x, linear

    def frame(self, rng: np.random.Generator) -> pd.DataFrame:
        x, y = self.arrays(rng)
        frame = pd.DataFrame(x, copy=False).add_prefix("x")
        if self.levels:
            labels = [f"level {level}" for level in range(self.levels)]
            for name in frame.columns[:3]:
                frame[name] = pd.qcut(frame[name], self.levels, labels=labels)
        if self.blanks:
            frame = frame.mask(rng.random(frame.shape) < self.blanks)
        if self.group_size > 1:
            frame[GROUP] = np.arange(self.rows) // self.group_size
        frame[TARGET] = y if self.prevalence is None else y.astype(int)
        return frame

    def write(self, file: Path, seed: int) -> Path:
        return write_csv(self.frame(np.random.default_rng(seed)), file)

    def _per_group(self, rng: np.random.Generator, columns: int) -> Floats:
        group = np.arange(self.rows) // self.group_size
        return rng.standard_normal((group[-1] + 1, columns))[group]

    def _normal(self, rng: np.random.Generator, columns: int) -> Floats:
        x = rng.standard_normal((columns, self.rows)).T
        if self.group_size > 1:
            x += self._per_group(rng, columns)
            x /= np.sqrt(2)
        return x

    def _intercept(self) -> float:
        """Find the intercept that gives the population its prevalence, by Gauss-Hermite sums."""
        nodes, weights = np.polynomial.hermite_e.hermegauss(40)
        spread = np.hypot(self.strength, self.group_size > 1)

        def excess(intercept: float) -> float:
            return np.average(expit(intercept + spread * nodes), weights=weights) - self.prevalence

        return brentq(excess, -30, 30)


def write_csv(frame: pd.DataFrame, file: Path) -> Path:
    """Write the table with five decimals. Its columns of floats come first."""
    numbers = frame.select_dtypes(float)
    frame = pd.concat([numbers.round(5), frame.drop(columns=numbers.columns)], axis=1)
    plain = csv.WriteOptions(quoting_style="none")
    csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, plain)
    return file
