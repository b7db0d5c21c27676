"""Simulated studies: a straight truth stays straight, and a planted shape is found."""

import warnings
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.bench import Bench, RowCells, factor, met_or_missed
from benchmarks.measuring.studies import bare_study
from benchmarks.measuring.timing import leanfit_run
from benchmarks.tables.league import LEAGUE, LeagueTable
from leanfit.arrays import Floats
from leanfit.model.fitted import Model

FRESH_ROWS = 20_000
OUTCOMES = ("binary", "numeric")
STRAIGHT = {"shape": "line"}
TIMED = ("heart", "telco", "concrete", "bdims", "ames")

# Each has the term that is added to three straight effects, and a test that a model has found it.
PLANTED: dict[str, tuple[Callable[[pd.DataFrame], Floats], Callable[[Model], bool]]] = {
    "log": (lambda x: np.log(x.skewed), lambda model: model.shapes.get("skewed") == "log"),
    "U": (lambda x: 0.7 * x.x3**2, lambda model: model.shapes.get("x3") == "curve"),
    "threshold": (lambda x: 2.0 * (x.x3 > 0.5), lambda model: model.shapes.get("x3") == "curve"),
    "interaction": (
        lambda x: x.x0 * x.x1,
        lambda model: {"x0", "x1"} in [set(pair.names) for pair in model.pairs],
    ),
}


def run(bench: Bench) -> None:
    studies = bench.tables_to_draw(40, when_quick=8)
    with bench.table("straight truth", "only lines", "gain lost to lines alone", "target"):
        for family, rows in product(OUTCOMES, (200, 1000)):
            name = f"straight, {family}, {rows:,} rows"
            bench.measure(name, _straight, family, rows, range(bench.seed, bench.seed + studies))
    with bench.table("planted, 1,000 rows", "found", "gain", "gain of lines alone", "target"):
        for truth, family in product(PLANTED, OUTCOMES):
            seeds = range(bench.seed, bench.seed + studies // 4)
            bench.measure(f"planted {truth}, {family}", _planted, truth, family, seeds)
    with bench.table("a default run's time", "over that with lines alone", "target"):
        for table in (one for one in LEAGUE if one.name in bench.first_if_quick(TIMED)):
            bench.measure(f"time, {table.name}", _time, table, bench.scratch)


def _draw(truth: str | None, family: str, rows: int, seed: int) -> pd.DataFrame:
    """Draw seven correlated numbers, a skewed one, a scale and some levels, and the outcome."""
    random = np.random.default_rng([seed, rows])
    x = pd.DataFrame(0.87 * random.normal(size=(rows, 7)) + random.normal(size=(rows, 1)) / 2)
    x = x.add_prefix("x").assign(
        skewed=random.lognormal(size=rows),
        scale=random.integers(1, 6, rows),
        ward=random.choice(["east", "north", "west"], rows),
    )
    linear = 0.9 * x.x0 - 0.7 * x.x1 + 0.4 * (x.scale - 3)
    linear += PLANTED[truth][0](x) if truth else 0.3 * (x.skewed - 1.6) + (x.ward == "east")
    if family == "binary":
        return x.assign(y=1 * (random.random(rows) < expit(linear - 0.5)))
    return x.assign(y=linear + random.normal(size=rows))


def _models(truth: str | None, family: str, rows: int, seed: int) -> tuple[Model, float, float]:
    """Return the recommended model, its gain on new rows, and that of a study of lines alone."""
    table, new = _draw(truth, family, rows, seed), _draw(truth, family, FRESH_ROWS, seed)
    results = (bare_study(table, target="y", repeats=1, jobs=1, **own) for own in ({}, STRAIGHT))
    shaped, straight = (result.recommended_choice.model for result in results)
    return shaped, _gain(shaped, new), _gain(straight, new)


def _gain(model: Model, new: pd.DataFrame) -> float:
    y = new.y.to_numpy()
    with warnings.catch_warnings(action="ignore"):  # Some new rows are out of range.
        both = np.array([model.predict(new), np.full(len(y), y.mean())])
    if model.positive is None:
        loss, without = ((y - both) ** 2).mean(axis=1)
    else:
        loss, without = -np.log(np.where(y == 1, both, 1 - both)).mean(axis=1)
    return float(1 - loss / without)


def _straight(family: str, rows: int, seeds: range) -> RowCells:
    models, ours, lines = zip(*(_models(None, family, rows, seed) for seed in seeds), strict=True)
    plain = np.mean([set(one.shapes.values()) <= {"line"} and not one.pairs for one in models])
    lost = 1 - np.mean(ours) / np.mean(lines)
    judged = met_or_missed("90%, under 1%", plain >= 0.9 and lost < 0.01)
    return f"{plain:.0%}", f"{lost:+.1%}", judged


def _planted(truth: str, family: str, seeds: range) -> RowCells:
    models, ours, lines = zip(*(_models(truth, family, 1000, seed) for seed in seeds), strict=True)
    found = np.mean(list(map(PLANTED[truth][1], models)))
    gains = (f"{np.mean(each):.3f}" for each in (ours, lines))
    return f"{found:.0%}", *gains, met_or_missed("80%", found >= 0.8)


def _time(table: LeagueTable, scratch: Path) -> RowCells:
    """Time whole processes on one core, at the same number of repeats."""
    arguments = table.arguments(scratch / "table.csv")
    leanfit_run(*arguments, "--repeats=1", "--folds=2", "--inner-folds=2")  # This compiles.
    shaped = leanfit_run(*arguments, cores=1)
    straight = leanfit_run(*arguments, "--shape=line", f"--repeats={shaped.repeats}", cores=1)
    ratio = shaped.seconds / straight.seconds
    return factor(ratio), met_or_missed("1.5×", ratio <= 1.5)
