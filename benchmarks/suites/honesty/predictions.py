"""How often `predict --interval` holds what it promises, on fresh rows of a known truth."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from benchmarks.bench import Bench, RowCells, met_or_missed
from leanfit.arrays import Floats
from leanfit.checker.examine import Source, examine
from leanfit.model.fitted import Model
from leanfit.settings import Options
from leanfit.study.family_choice import settle
from leanfit.study.run import run_study

ROWS_FOR_RISKS, ROWS_FOR_NUMBERS = 400, 6_000  # The intervals are checked on so many fresh rows.
OTHERS = 1_000  # A row's true risk is a mean over so many other rows, and their mirror images.
HORIZON = 1.0


@dataclass(frozen=True)
class LinearTruth:
    """The truth is a sum of lines in the first few of many correlated normal columns."""

    kind: str  # This is a key of NUMBERS or of OPTIONS.
    rows: int
    columns: int
    effects: tuple[float, ...]
    correlation: float = 0.0
    level: float = 0.0  # This is the intercept.
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        given = [f"{name} {value}" for name, value in self.options.items()]
        return ", ".join([self.kind, f"{self.rows:,} × {self.columns}", *given])

    @property
    def covariance(self) -> Floats:
        places = np.arange(self.columns)
        return self.correlation ** np.abs(places[:, None] - places)

    def draw(self, rows: int, rng: np.random.Generator) -> pd.DataFrame:
        x = rng.multivariate_normal(np.zeros(self.columns), self.covariance, rows)
        frame = pd.DataFrame(x).add_prefix("x")
        if self.kind in NUMBERS:
            return frame.assign(**NUMBERS[self.kind](self.linear(x), rng))
        if self.kind in ("survival", "competing"):
            return frame.assign(**self._follow_up(x, rng))
        # Draw a class by comparing one uniform number with the cumulative risks.
        below = self.risks(x).cumsum(axis=-1) < rng.random((rows, 1))
        return frame.assign(y=1 - below[:, 0] if self.kind == "binary" else below.sum(axis=1))

    def linear(self, x: Floats) -> Floats:
        return self.level + x[..., : len(self.effects)] @ self.effects

    def risks(self, x: Floats) -> Floats:
        """Give the true risks of each row, along a new last axis with one for each prediction."""
        linear = self.linear(x)[..., None]
        if self.kind == "binary":
            return expit(linear)
        if self.kind == "ordinal":
            return -np.diff(expit(linear - [-np.inf, -1.2, 0.2, 1.5, np.inf]))
        if self.kind == "multiclass":
            return softmax(np.concatenate([0 * linear, 0.6 * x[..., 1:2], linear], -1), axis=-1)
        return 1 - (1 - self._ever * (1 - np.exp(-HORIZON))) ** np.exp(linear)

    @property
    def _ever(self) -> float:
        """This is the chance of ever having the event, where the linear predictor is 0."""
        return 0.6 if self.kind == "competing" else 1.0

    def _follow_up(self, x: Floats, rng: np.random.Generator) -> dict[str, Floats]:
        """Draw from Fine and Gray's model, which is Cox's where everyone has the event."""
        reached = (1 - rng.random(len(x)) ** np.exp(-self.linear(x))) / self._ever
        other, lost = rng.exponential([[1.0], [3.0]], (2, len(x)))
        ends = np.where(reached < 1, -np.log1p(-reached.clip(max=1 - 1e-12)), other)
        status = np.where(reached < 1, 1, 2) * (ends < lost)
        return {"y": status, "time": np.minimum(ends, lost)}

    def true_risks(self, fresh: pd.DataFrame, names: tuple[str, ...], rng: Any) -> Floats:
        """Average the risks of people who share each row's values of these columns.

        Given those, the columns that act are normal: their regression on them, plus a residual.
        """
        x, own = fresh.filter(like="x").to_numpy(), [int(name[1:]) for name in names]
        others = rng.multivariate_normal(np.zeros(self.columns), self.covariance, OTHERS)
        others = np.vstack([others, -others])
        acting = self.covariance[own, : max(len(self.effects), 2)]
        slopes = np.linalg.solve(self.covariance[np.ix_(own, own)], acting)
        residuals = others[:, : slopes.shape[1]] - others[:, own] @ slopes
        return self.risks((x[:, own] @ slopes)[:, None] + residuals).mean(axis=1)


def _counts(linear: Floats, rng: np.random.Generator) -> dict[str, np.ndarray]:
    years, frailty = rng.uniform(0.3, 4, len(linear)), rng.gamma(4, 1 / 4, len(linear))
    return {"y": rng.poisson(years * frailty * np.exp(linear)), "years": years}


NUMBERS: dict[str, Callable[[Floats, np.random.Generator], dict[str, Floats]]] = {
    "even spread": lambda linear, rng: {"y": rng.normal(linear)},
    "long tails": lambda linear, rng: {"y": linear + rng.standard_t(4, len(linear))},
    "growing spread": lambda linear, rng: {"y": rng.normal(linear, np.abs(linear) / 5)},
    "costs": lambda linear, rng: {"y": rng.gamma(2, np.exp(linear) / 2)},
    "counts": _counts,
}
OPTIONS: dict[str, dict[str, Any]] = {
    "binary": {"positive": 1},
    "survival": {"time": "time", "positive": 1, "horizon": HORIZON},
    "competing": {"time": "time", "positive": 1, "censored": 0, "horizon": HORIZON},
    "multiclass": {"family": "multiclass"},
    "ordinal": {"family": "ordinal"},
    "counts": {"exposure": "years"},
}
FADING = (0.7, -0.5, 0.4, 0.3, -0.2, 0.1)
SETTINGS = (
    LinearTruth("even spread", 80, 12, (1.0, 0.5, -0.5), 0.3),
    LinearTruth("long tails", 250, 25, FADING, 0.5),
    LinearTruth("growing spread", 150, 10, (2.0, 1.5, 1.0), 0.2, 10),
    LinearTruth("growing spread", 900, 15, (2.5, 1.0), 0.0, 9),
    LinearTruth("costs", 350, 12, (0.6, 0.4, -0.3), 0.3, 6),
    LinearTruth("counts", 300, 12, (0.5, -0.4, 0.2), 0.3, 2),
    LinearTruth("counts", 600, 8, (0.6, 0.3), 0.0, -1.2),
    LinearTruth("binary", 160, 25, (1.1, 0.7, -0.5), 0.4, -0.4),
    LinearTruth("binary", 350, 60, FADING, 0.0, -0.8),
    LinearTruth("binary", 1_500, 15, FADING, 0.6, -2.3),
    LinearTruth("binary", 500, 10, FADING, 0.3, -1.0, {"points": 5}),
    LinearTruth("binary", 300, 15, FADING, 0.3, -0.5, {"method": "lasso"}),
    LinearTruth("survival", 280, 18, FADING, 0.3, -0.8),
    LinearTruth("competing", 450, 10, (0.6, 0.4, -0.3), 0.2, -0.3),
    LinearTruth("multiclass", 320, 12, (0.5, -0.4, 0.9, 0.3), 0.2),
    LinearTruth("ordinal", 260, 16, FADING, 0.3),
)


def run(bench: Bench) -> None:
    studies = bench.tables_to_draw(20, when_quick=4)
    with bench.table("setting", "rows covered", "in each third", "target"):
        for setting in SETTINGS:
            bench.measure(setting.name, _coverage, setting, studies, bench.seed)
        bench.note(f"Means of {studies} studies of one repeat; ± is the standard error.")


def _coverage(setting: LinearTruth, studies: int, seed: int) -> RowCells:
    found = np.array([_study(setting, np.random.default_rng([seed, n])) for n in range(studies)])
    whole, thirds = found.mean(), found.mean(axis=0)
    error = found.mean(axis=1).std(ddof=1) / np.sqrt(studies)
    target = met_or_missed("88 to 99%", 0.88 <= whole <= 0.99)
    if setting.kind in NUMBERS:
        # An interval of small counts has whole ends, and so covers more than it states.
        most = 1 if setting.kind == "counts" and setting.level < 0 else 0.98
        met = 0.93 <= whole <= most and thirds.min() >= 0.9
        target = met_or_missed(f"93 to {most:.0%}, and 90% in each", met)
    return f"{whole:.1%} ± {100 * error:.1f}", ", ".join(f"{one:.1%}" for one in thirds), target


def _study(setting: LinearTruth, rng: np.random.Generator) -> Floats:
    """Give the share that is covered in each third of the predictions."""
    options = OPTIONS.get(setting.kind, {"numeric": "y"}) | setting.options
    table = setting.draw(setting.rows, rng)
    model = _recommended(table, Options.parse(target="y", repeats=1, order="none", **options))
    if setting.kind in NUMBERS:
        fresh = setting.draw(ROWS_FOR_NUMBERS, rng)
        truth = fresh[["y"]].to_numpy()
    else:
        fresh = setting.draw(ROWS_FOR_RISKS, rng)
        truth = setting.true_risks(fresh, model.names, rng)
    results = model.results(fresh, interval=True)
    lower, upper = (results.filter(regex=f"^{end}").to_numpy() for end in ("lower", "upper"))
    order = results[list(model.outputs)].to_numpy().argsort(axis=0, kind="stable")
    covered = np.take_along_axis((lower <= truth) & (truth <= upper), order, axis=0)
    return np.array([third.mean() for third in np.array_split(covered, 3)])


def _recommended(table: pd.DataFrame, options: Options) -> Model:
    """Do what `bare_study` does, but go on even where the check has a question."""
    dataset = examine(Source(table), options).dataset
    assert dataset is not None
    dataset, settings = settle(dataset, options)
    result = run_study(dataset, replace(settings, resamples=0, reference=False), jobs=1)
    return result.recommended_choice.model
