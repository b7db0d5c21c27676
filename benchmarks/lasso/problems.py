"""The lasso problems that solvers are timed on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

import leanfit
from benchmarks.lasso.reference import newton_path, polished_path
from benchmarks.peers.install import PEERS_FOLDER
from benchmarks.tables.population import Population
from benchmarks.tables.public import HEART, IXI
from leanfit.arrays import Floats, Ints
from leanfit.solver.path import FittedPath

ACCURACY = 1e-4  # No coefficient on a path may be further than this from the exact one.


@dataclass(frozen=True)
class Lasso:
    """The arguments of `fit_path`, with `x` in column-major order and falling `lambdas`."""

    x: Floats
    y: Floats
    family: str
    lambdas: Floats
    weights: Floats | None = None

    @classmethod
    def standardised(cls, x: Floats, y: Floats, family: str, weights: Floats | None = None) -> Self:
        """Standardise `x`, and take 100 penalties down to λmax / 1,000, or λmax / 100 if wide."""
        x = np.asfortranarray((x - x.mean(axis=0)) / x.std(axis=0))
        largest = leanfit.fit_path(x, y, family, weights=weights).lambdas[0]
        smallest = largest / (100 if x.shape[1] > len(y) else 1000)
        return cls(x, y, family, np.geomspace(largest, smallest, 100), weights)

    def fit(self) -> FittedPath:
        return leanfit.fit_path(self.x, self.y, self.family, self.lambdas, weights=self.weights)

    @cached_property
    def key(self) -> str:
        """This names the files kept about the problem. Rounding errors do not change it."""
        parts = (self.x[:, -1], self.y, self.lambdas)
        digest = hashlib.sha256(b"".join(part.astype("f4").tobytes() for part in parts))
        return f"{self.family}-{len(self.y)}x{self.x.shape[1]}-{digest.hexdigest()[:8]}"

    @cached_property
    def reference(self) -> Floats:
        """These are the exact coefficients. They are slow to find, and so kept in a file."""
        file = PEERS_FOLDER / "references" / f"{self.key}.npz"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            np.savez_compressed(file, coef=self._solve_exactly())
        return np.load(file)["coef"]

    def error(self, coef: Floats) -> float:
        """Return the largest error of a coefficient, which is infinite if the path ended early."""
        complete = coef.size == self.reference.size
        return float(np.abs(coef.ravel() - self.reference.ravel()).max()) if complete else np.inf

    def _solve_exactly(self) -> Floats:
        if self.family in ("binomial", "gaussian") and self.weights is None:
            return newton_path(self.x, self.y, self.family, self.lambdas)
        return polished_path(self.x, self.y, self.family, self.weights, self.fit())


def simulated(population: Population, seed: int) -> Lasso:
    family = "gaussian" if population.prevalence is None else "binomial"
    return Lasso.standardised(*population.arrays(np.random.default_rng(seed)), family)


def simulated_as(family: str, rows: int, columns: int, weighted: bool, seed: int) -> Lasso:
    """Draw counts, times of which about a third are censored, four classes, or events."""
    rng = np.random.default_rng(seed)
    x, linear = Population(rows, columns, strength=1.0).linear(rng)
    weights = rng.lognormal(0, 0.5, rows) if weighted else None
    if family == "poisson":
        y = rng.poisson(np.exp(linear))
    elif family == "cox":
        event, censoring = rng.exponential(np.exp(-linear)), rng.exponential(2, rows)
        y = np.column_stack([np.minimum(event, censoring), event < censoring])
    elif family == "multinomial":
        scores = np.array([linear, -linear, x[:, 1] - x[:, -2], np.zeros(rows)])
        y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=0)
    else:
        y = 2 * linear + rng.logistic(size=rows) > 0
    return Lasso.standardised(x, y.astype(float), family, weights)


def heart_design() -> tuple[pd.DataFrame, Floats]:
    """Return the classic protocol's 15 terms, with only the numbers scaled, and the outcome."""
    frame = pd.read_csv(HEART.path)
    y = frame.pop(HEART.target).to_numpy(float)
    numeric = frame.columns[frame.nunique() > 10]
    numbers = frame[numeric]
    dummies = pd.get_dummies(frame.drop(columns=numeric).astype(str), drop_first=True, dtype=float)
    return dummies.join((numbers - numbers.mean()) / numbers.std(ddof=0)), y


def heart_fold() -> Lasso:
    design, y = heart_design()
    rows = inner_fold(len(y))
    lambdas = 1 / (len(rows) * np.logspace(-2.1, 0.9, 200))
    return Lasso(np.asfortranarray(design.iloc[rows]), y[rows], "binomial", lambdas)


def ixi_fold() -> Lasso:
    frame = pd.read_csv(IXI.path)
    frame = frame.iloc[inner_fold(len(frame))]
    x = frame.filter(like="_volume").to_numpy(float)
    return Lasso.standardised(x, frame[IXI.target].to_numpy(float), "gaussian")


def inner_fold(rows: int) -> Ints:
    """Draw as many rows as an inner fit has, which is four fifths of four fifths."""
    return np.sort(np.random.default_rng(0).permutation(rows)[: rows * 16 // 25])
