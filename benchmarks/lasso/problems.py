"""The lasso problems that solvers are timed on, and their exact solutions."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

import leanfit
from benchmarks.lasso.reference import gradient_of, polished
from benchmarks.peers.install import PEERS_FOLDER
from benchmarks.tables.population import Population
from benchmarks.tables.public import HEART, IXI
from leanfit.arrays import Floats
from leanfit.solver.path import FittedPath

ACCURACY = 1e-4  # the largest error allowed in any coefficient on the path


@dataclass(frozen=True)
class Lasso:
    x: Floats  # column-major
    y: Floats  # as `fit_path` takes it
    family: str
    lambdas: Floats  # falling
    weights: Floats | None = None

    @classmethod
    def standardised(cls, x: Floats, y: Floats, family: str, weights: Floats | None = None) -> Self:
        """With 100 penalties down to λmax / 1,000, or λmax / 100 when wide."""
        x = np.asfortranarray((x - x.mean(axis=0)) / x.std(axis=0))
        largest = leanfit.fit_path(x, y, family, weights=weights).lambdas[0]
        smallest = largest / (100 if x.shape[1] > len(y) else 1000)
        return cls(x, y, family, np.geomspace(largest, smallest, 100), weights)

    def fit(self) -> FittedPath:
        return leanfit.fit_path(self.x, self.y, self.family, self.lambdas, weights=self.weights)

    @cached_property
    def key(self) -> str:
        """Names what is remembered about this problem. Blind to rounding in the last digits."""
        parts = (self.x[:, -1], self.y, self.lambdas)
        digest = hashlib.sha256(b"".join(part.astype("f4").tobytes() for part in parts))
        return f"{self.family}-{len(self.y)}x{self.x.shape[1]}-{digest.hexdigest()[:8]}"

    @cached_property
    def reference(self) -> Floats:
        file = PEERS_FOLDER / "references" / f"{self.key}.npz"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            np.savez_compressed(file, coef=self._solve_exactly())
        return np.load(file)["coef"]

    def error(self, coef: Floats) -> float:
        """The largest difference from the reference; infinite for a path that stopped early."""
        complete = coef.size == self.reference.size
        return float(np.abs(coef.ravel() - self.reference.ravel()).max()) if complete else np.inf

    def _solve_exactly(self) -> Floats:
        if self.family not in ("binomial", "gaussian") or self.weights is not None:
            near, gradient = self.fit(), gradient_of(self.family, self.y, self.weights)
            points = zip(self.lambdas, near.coef, near.intercept, strict=True)
            return np.array(
                [
                    polished(self.x, gradient, at, np.atleast_2d(coef), np.atleast_1d(intercept))
                    for at, coef, intercept in points
                ]
            )
        design = np.asfortranarray(np.column_stack([np.ones(len(self.y)), self.x]))
        beta = np.zeros(design.shape[1])
        path = []
        for penalty in self.lambdas:
            beta = self._newton(design, beta.copy(), penalty)
            path.append(beta[1:])
        return np.array(path)

    def _newton(self, design: Floats, beta: Floats, penalty: float) -> Floats:
        """Active-set Newton steps, which end only when the optimality conditions hold to 1e-11.

        It shares no code with any solver that is measured. `beta[0]` is the intercept.
        """
        rows, binomial = len(design), self.family == "binomial"
        for _ in range(1000):
            mean = expit(design @ beta) if binomial else design @ beta
            gradient = design.T @ (mean - self.y) / rows
            sign = np.where(beta, np.sign(beta), -np.sign(gradient))
            sign[0] = 0
            residual = gradient + penalty * sign
            active = np.append(True, beta[1:] != 0)
            excess = np.where(active, 0, np.abs(gradient) - penalty)
            unsolved = np.abs(residual[active]).max()
            if max(unsolved, excess.max()) < 1e-11:
                return beta
            if unsolved < excess.max() / 100:
                worst = np.argsort(-excess)[: np.clip(rows - active.sum(), 1, 10)]
                active[worst[excess[worst] > 0]] = True
            weighted = design * np.sqrt(mean * (1 - mean))[:, None] if binomial else design
            used = np.flatnonzero(active)
            columns = weighted[:, used]
            hessian = columns.T @ columns / rows
            while True:  # a new term that would start with the wrong sign stays out
                step = -np.linalg.solve(hessian, residual[used])
                stays = (beta[used] != 0) | (step * sign[used] >= 0)
                if stays.all():
                    break
                used, hessian = used[stays], hessian[np.ix_(stays, stays)]
            shrinks = step * sign[used] < 0
            to_zero = np.divide(-beta[used], step, out=np.full(len(used), np.inf), where=shrinks)
            length = min(1.0, to_zero.min())
            beta[used] = np.where(to_zero <= length, 0, beta[used] + length * step)
        raise RuntimeError(f"the reference did not converge at λ = {penalty}")


def simulated(population: Population, seed: int) -> Lasso:
    family = "gaussian" if population.prevalence is None else "binomial"
    return Lasso.standardised(*population.arrays(np.random.default_rng(seed)), family)


def simulated_as(family: str, rows: int, columns: int, weighted: bool, seed: int) -> Lasso:
    """Counts, times of which about a third are censored, four classes, or events."""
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
    """The classic protocol's 15 terms: standardised numbers, and dummies as they are."""
    frame = pd.read_csv(HEART.path)
    y = frame.pop(HEART.target).to_numpy(float)
    numeric = frame.columns[frame.nunique() > 10]
    numbers = frame[numeric]
    dummies = pd.get_dummies(frame.drop(columns=numeric).astype(str), drop_first=True, dtype=float)
    return dummies.join((numbers - numbers.mean()) / numbers.std(ddof=0)), y


def heart_fold() -> Lasso:
    design, y = heart_design()
    rows = _inner_fold(len(y))
    lambdas = 1 / (len(rows) * np.logspace(-2.1, 0.9, 200))
    return Lasso(np.asfortranarray(design.iloc[rows]), y[rows], "binomial", lambdas)


def ixi_fold() -> Lasso:
    frame = pd.read_csv(IXI.path)
    frame = frame.iloc[_inner_fold(len(frame))]
    x = frame.filter(like="_volume").to_numpy(float)
    return Lasso.standardised(x, frame[IXI.target].to_numpy(float), "gaussian")


def _inner_fold(rows: int) -> np.ndarray:
    """Four fifths of four fifths."""
    return np.sort(np.random.default_rng(0).permutation(rows)[: rows * 16 // 25])
