"""Added value against its truth, alternatives and learning curves, and what each costs in time."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from threadpoolctl import threadpool_limits

import leanfit
from benchmarks.bench import Bench, RowCells, met_or_missed
from benchmarks.measuring.studies import bare_study
from benchmarks.measuring.timing import cpu_seconds
from leanfit.study import run as study

FRESH_ROWS = 20_000
MARKERS = {"useless": 0.0, "weak": 0.25, "strong": 0.7}  # These are the markers' own effects.


@dataclass(frozen=True)
class MarkerSetting:
    rows: int
    columns: int
    event: bool  # The outcome is a yes or no, and otherwise a number.
    fixed: bool  # The model keeps every column, and otherwise chooses them stepwise.
    per_group: int = 1


SETTINGS = {
    "a number, 100 rows, fixed": MarkerSetting(100, 4, event=False, fixed=True),
    "a number, 300 rows, chosen": MarkerSetting(300, 15, event=False, fixed=False),
    "a number, 60 groups, fixed": MarkerSetting(240, 4, event=False, fixed=True, per_group=4),
    "an event, 150 rows, chosen": MarkerSetting(150, 10, event=True, fixed=False),
    "an event, 1,000 rows, fixed": MarkerSetting(1000, 5, event=True, fixed=True),
}


def run(bench: Bench) -> None:
    tables = bench.tables_to_draw(100, when_quick=10)
    with threadpool_limits(1):
        with bench.table("interval holds the gain", *MARKERS, "strong one found", "target"):
            for name, setting in SETTINGS.items():
                bench.measure(f"added value: {name}", _coverage, setting, tables, bench.seed)
        with bench.table("learning curve", "still rising", "flat", "cannot tell"):
            for name, shape in ("wide", (200, 400, 400)), ("tall", (2000, 10, 3)):
                bench.measure(f"curve: {name}", _trends, *shape, max(tables // 10, 1), bench.seed)
        with bench.table("CPU time", "plain run, s", "its curve", "with alternatives", "target"):
            for rows, columns in (500, 15), (20_000, 40), (150, 2000):
                bench.measure(f"time: {rows:,} × {columns:,}", _cost, rows, columns)


def _with_markers(random: np.random.Generator, setting: MarkerSetting) -> pd.DataFrame:
    """Each marker shares a part with the strongest variable, and with the rest of its group."""
    rows = setting.rows + FRESH_ROWS
    group = np.arange(rows) // setting.per_group

    def varying() -> np.ndarray:
        return (random.normal(size=rows)[group] + random.normal(size=rows)) / np.sqrt(2)

    table = pd.DataFrame({f"x{index}": varying() for index in range(setting.columns)})
    truth = table.x0 + 0.6 * table.x1 - 0.4 * table.x2
    for name, effect in MARKERS.items():
        own = varying()
        table[name], truth = 0.6 * table.x0 + own, truth + effect * own
    y = truth + random.logistic(size=rows) > 0.7 if setting.event else truth + varying()
    return table.assign(y=y * 1, **({"person": group} if setting.per_group > 1 else {}))


def _fresh_score(table: pd.DataFrame, columns: list[str], setting: MarkerSetting) -> float:
    """Fit by scikit-learn, with no penalty, and score on fresh rows."""
    x, y, rows = table[columns].assign(level=1).to_numpy(), table.y.to_numpy(), setting.rows
    if setting.event:
        fit = LogisticRegression(C=1e6).fit(x[:rows], y[:rows])
        return roc_auc_score(y[rows:], fit.decision_function(x[rows:]))
    fit = LinearRegression().fit(x[:rows], y[:rows])
    return root_mean_squared_error(y[rows:], fit.predict(x[rows:]))


def _coverage(setting: MarkerSetting, tables: int, seed: int) -> RowCells:
    given: dict[str, Any] = {"added_value": list(MARKERS), "repeats": 3}
    given |= {"metric": "auroc" if setting.event else "rmse"}
    given |= {"keep": "*"} if setting.fixed else {"method": "stepwise"}
    given |= {"groups": "person" if setting.per_group > 1 else "none"}
    held, found = np.zeros(len(MARKERS)), 0
    for index in range(tables):
        table = _with_markers(np.random.default_rng([seed, index, setting.rows]), setting)
        result = bare_study(table[: setting.rows], target="y", jobs=1, **given)
        names = list(result.recommended_choice.model.names)
        without = _fresh_score(table, names, setting)
        for place, marker in enumerate(MARKERS):
            interval = result.what_if.added_value[marker].interval
            assert interval is not None
            low, high = interval
            held[place] += low <= _fresh_score(table, [*names, marker], setting) - without <= high
            if marker == "strong":
                found += low > 0 if setting.event else high < 0  # A lower RMSE is a gain.
    shares = [f"{one / tables:.0%}" for one in (*held, found)]
    return [*shares, met_or_missed("90%", held.min() >= 0.9 * tables)]


def _sum_of_effects(seed: list[int], rows: int, columns: int, effects: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    y = 2 * x[:, :effects].sum(axis=1) / np.sqrt(effects) + random.normal(size=rows)
    return pd.DataFrame(np.column_stack([x, y]), columns=[*map("x{}".format, range(columns)), "y"])


def _trends(rows: int, columns: int, effects: int, tables: int, seed: int) -> RowCells:
    each = (_sum_of_effects([seed, index], rows, columns, effects) for index in range(tables))
    curves = (bare_study(table, target="y", jobs=1).what_if.learning_curve for table in each)
    seen = Counter(curve.rising if curve else None for curve in curves)
    return [seen[True], seen[False], seen[None]]


def _cost(rows: int, columns: int) -> RowCells:
    """Time a plain run, the share of it that its learning curve takes, and `alternatives`."""
    table = _sum_of_effects([0], rows, columns, 10)
    learning_curve, in_curve = study.learning_curve, []

    def timed_curve(*given: Any) -> object:
        started = time.process_time()
        curve = learning_curve(*given)
        in_curve.append(time.process_time() - started)
        return curve

    def seconds(**given: object) -> float:
        return cpu_seconds(leanfit.run, table, "y", jobs=1, **given)

    leanfit.run(table[:100], "y", repeats=1, folds=2, jobs=1)  # This loads the kernels.
    with patch.object(study, "learning_curve", timed_curve):
        plain = seconds()
    share, ratio = in_curve[0] / plain, seconds(alternatives=True) / plain
    met = met_or_missed("10% and 3×", share <= 0.1 and ratio <= 3)
    return [f"{plain:.1f}", f"{share:.1%}", f"{ratio:.2f}×", met]
