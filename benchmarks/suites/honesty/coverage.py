"""Do the intervals of the default study hold the truth?"""

import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.bench import Bench, RowCells, met_or_missed
from benchmarks.measuring.studies import bare_study
from benchmarks.tables.population import TARGET, Population
from benchmarks.tables.scenarios import (
    Classes,
    Counts,
    LogNormal,
    OrderedClasses,
    Scenario,
    Series,
    Sites,
    StudentNoise,
    Survival,
    Weighted,
)
from leanfit.study.result import Choice

LEAST_COVERAGE = 0.9  # This is the target for intervals that state 95%.
MOST_OPTIMISM = 0.25  # The estimate may flatter the truth by so many standard errors.


@dataclass(frozen=True)
class CoverageSetting:
    name: str  # The name is part of the seed, so another name draws other tables.
    scenario: Scenario
    repeats: int | None = None  # With None, the study chooses as it does for a user.


# The effects fade, so that smaller models give up something, but not all.
_fading = partial(Population, true=6, decay=0.7)
_numeric = partial(_fading, prevalence=None, strength=1)
_one_effect = partial(Population, prevalence=None, strength=1, true=1)
_noise = partial(Population, strength=0)

SETTINGS = (
    CoverageSetting("small", Scenario(_fading(100, 10))),
    CoverageSetting("small, one repeat", Scenario(_fading(100, 10)), repeats=1),
    CoverageSetting("balanced", Scenario(_fading(2000, 10))),
    CoverageSetting("rare, 5%", Scenario(_fading(600, 10, 0.05))),
    CoverageSetting("correlated, 0.9", Scenario(_fading(300, 15, 0.3, correlation=0.9))),
    CoverageSetting("wide", Scenario(Population(100, 200, true=3, strength=3))),
    CoverageSetting("dense", Scenario(Population(100, 60, None, correlation=0, true=60))),
    CoverageSetting("curved", Scenario(_fading(500, 10, curved=True))),
    CoverageSetting("grouped, by 10", Scenario(_fading(400, 10, group_size=10))),
    CoverageSetting("six sites", Sites(_fading(600, 10, group_size=100))),
    CoverageSetting("weighted", Weighted(_fading(300, 10, 0.3))),
    CoverageSetting("regression", Scenario(_numeric(100, 20))),
    CoverageSetting("regression, one repeat", Scenario(_numeric(300, 10)), repeats=1),
    CoverageSetting("regression, curved", Scenario(_numeric(300, 10, curved=True))),
    CoverageSetting("regression, six sites", Scenario(_numeric(600, 10, group_size=100))),
    CoverageSetting("log-normal", LogNormal(_one_effect(200, 4))),
    CoverageSetting("Student's t, 3", StudentNoise(_numeric(200, 10))),
    CoverageSetting("counts", Counts(_numeric(300, 10, strength=0.6))),
    CoverageSetting("survival", Survival(_numeric(200, 10))),
    CoverageSetting("survival, 85% censored", Survival(_numeric(400, 10), censored=0.88)),
    CoverageSetting("survival, competing", Survival(_numeric(300, 10), competing=True)),
    CoverageSetting("classes", Classes(_fading(200, 10, None))),
    CoverageSetting("ordered classes", OrderedClasses(_fading(200, 10, None))),
    CoverageSetting("noise", Scenario(_noise(200, 10, 0.3))),
    CoverageSetting("noise, wide regression", Scenario(_noise(60, 100, None))),
    CoverageSetting("noise, 20 rows", Scenario(_noise(20, 5, true=5))),
    CoverageSetting("noise, 20 numbers", Scenario(_noise(20, 5, None, true=5))),
    CoverageSetting("noise, counts", Counts(_noise(200, 10, None))),
    CoverageSetting("noise, weighted", Weighted(_noise(200, 10, 0.3))),
    CoverageSetting("noise, grouped", Scenario(_noise(200, 10, group_size=5))),
    CoverageSetting("noise, six sites", Sites(_noise(300, 10, group_size=50))),
    CoverageSetting("noise, survival", Survival(_noise(150, 10, None), censored=0.6)),
    CoverageSetting("noise, classes", Classes(_noise(120, 10, None))),
    CoverageSetting("noise, ordered", OrderedClasses(_noise(120, 10, None))),
    CoverageSetting("forecast", Series(_one_effect(300, 5))),
    CoverageSetting("forecast, fresh errors", Series(_one_effect(400, 5), memory=0)),
    CoverageSetting("forecast, yes or no", Series(Population(400, 5, true=1, strength=1.5), 0)),
    CoverageSetting("forecast, drifting", Series(_one_effect(300, 5), memory=1)),
)


@dataclass(frozen=True)
class Record:
    """One interval of one simulated table. `--records` writes these fields as columns."""

    setting: str
    table: int
    signal: bool
    rule: str
    recommended: bool
    size: float
    paired: bool  # The interval is of the difference from the best model.
    sign: int  # This is 1 where a higher score is better, and otherwise -1.
    estimate: float
    low: float
    high: float
    truth: float


def run(bench: Bench) -> None:
    header = ("setting", "size", "repeats", "tables", "signal found", "variables")
    header += ("covered", "width", "optimism", "best: covered", "paired: covered", "paired: width")
    recorded: list[pd.DataFrame] = []
    with bench.table(*header), Parallel(n_jobs=2) as parallel:
        for setting in SETTINGS:
            bench.measure(setting.name, _measure, setting, bench, parallel, recorded)
    if recorded:
        covered = pd.concat(recorded).query("recommended and not paired").covered
        with bench.table("pooled", "tables", "covered", "target"):
            share = covered.mean()
            target = met_or_missed(f"at least {LEAST_COVERAGE:.0%}", share >= LEAST_COVERAGE)
            bench.row("all settings", len(covered), f"{share:.1%}", target)


def _measure(
    setting: CoverageSetting, bench: Bench, parallel: Parallel, recorded: list[pd.DataFrame]
) -> RowCells:
    """Study several tables of one setting, and add their intervals to `recorded`."""
    tables = bench.tables_to_draw(3, when_quick=1)  # A rate for one setting takes some hundred.
    studies = parallel(delayed(_simulate)(setting, bench.seed, table) for table in range(tables))
    records = pd.DataFrame([record for study in studies for record in study])
    records["covered"] = records.truth.between(records.low - 1e-12, records.high + 1e-12)
    recorded.append(records)
    if bench.records:
        pd.concat(recorded).to_csv(bench.records, index=False)

    plain = records.query("recommended and not paired")
    best = records.query("rule == 'best' and not paired")
    # Where the recommended model is the best one, the difference is 0 and nothing is estimated.
    paired = records.query("recommended and paired and low < high")
    population = setting.scenario.population
    optimism = (plain.sign * (plain.estimate - plain.truth)).mean() / _standard_error(plain)
    return (
        population.shape,
        setting.repeats or "as ships",
        tables,
        f"{plain.signal.mean():.0%}",
        f"{plain['size'].mean():.1f}",
        _coverage(plain),
        _width(plain),
        # On noise there is mostly no model, whose ranking score has no standard error.
        _marked(f"{optimism:+.2f}", optimism < MOST_OPTIMISM) if population.strength else "",
        _coverage(best),
        _coverage(paired),
        _width(paired),
    )


def _sample(setting: CoverageSetting, seed: int, table: int) -> pd.DataFrame:
    scenario = setting.scenario
    rng = np.random.default_rng([seed, table, *setting.name.encode()])
    frame = scenario.sample(rng)
    while scenario.binary and frame[TARGET].value_counts().reindex([0, 1], fill_value=0).min() < 5:
        frame = scenario.sample(rng)  # leanfit refuses a class of so few rows.
    return frame


def _simulate(setting: CoverageSetting, seed: int, table: int) -> list[Record]:
    """Study one table, and set the intervals of up to three of its models beside the truth."""
    scenario, frame = setting.scenario, _sample(setting, seed, table)
    options = {"jobs": 1, "repeats": setting.repeats, "seed": table, **scenario.options}
    result = bare_study(frame, target=TARGET, **options)
    fresh = scenario.rows_to_judge(frame)
    rules = dict.fromkeys(("best", "within-5", result.recommended))
    by_candidate = {result.choices[rule].candidate: result.choices[rule] for rule in rules}
    truth = {key: _true_score(scenario, fresh, choice) for key, choice in by_candidate.items()}
    records = []
    for rule in rules:
        choice = result.choices[rule]
        own, best = truth[choice.candidate], truth[result.choices["best"].candidate]
        plain = (False, choice.held_out.scores[result.settings.metric], own)
        about = (setting.name, table, result.signal, rule, rule == result.recommended, choice.size)
        for paired, estimate, true in plain, (True, choice.versus_best, own - best):
            low, high = estimate.interval or (np.nan, np.nan)  # No interval counts as a miss.
            sign = result.metric.sign
            records.append(Record(*about, paired, sign, estimate.mean, low, high, true))
    return records


def _true_score(scenario: Scenario, fresh: pd.DataFrame, choice: Choice) -> float:
    with warnings.catch_warnings(action="ignore"):  # Among so many rows, some are out of range.
        predicted = choice.model.predict(fresh[[*choice.model.columns, TARGET]])
    return scenario.score(fresh, predicted)


def _marked(text: str, met: bool) -> str:
    return text if met else f"**{text}**"


def _coverage(records: pd.DataFrame) -> str:
    if records.empty:
        return ""
    share = records.covered.mean()
    return _marked(f"{share:.1%}", share >= LEAST_COVERAGE)


def _standard_error(records: pd.DataFrame) -> float:
    """Work back from the mean width of the 95% intervals."""
    return (records.high - records.low).mean() / (2 * 1.96)


def _width(records: pd.DataFrame) -> str:
    return "" if records.empty else f"{(records.high - records.low).median():.3f}"
