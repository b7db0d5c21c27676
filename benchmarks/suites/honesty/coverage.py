"""Do the intervals of the default study hold the truth?"""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.bench import Bench, met_or_missed
from benchmarks.measuring.studies import bare_study
from benchmarks.tables import scenarios
from benchmarks.tables.population import TARGET, Population
from benchmarks.tables.scenarios import Scenario
from leanfit.study.result import Choice


@dataclass(frozen=True)
class Setting:
    name: str
    scenario: Scenario
    repeats: int | None = None  # as ships; a large table gets 1
    least_coverage: float = 0.9


@dataclass(frozen=True)
class Record:
    """One interval of one simulated table."""

    setting: str
    table: int
    signal: bool
    rule: str
    recommended: bool
    size: float
    paired: bool  # of the difference from the best model
    sign: int  # 1 where a higher score is better
    estimate: float
    low: float
    high: float
    truth: float


def sample(setting: Setting, seed: int, table: int) -> pd.DataFrame:
    scenario = setting.scenario
    rng = np.random.default_rng([seed, table, *setting.name.encode()])
    frame = scenario.sample(rng)
    while scenario.binary and frame[TARGET].value_counts().reindex([0, 1], fill_value=0).min() < 5:
        frame = scenario.sample(rng)  # leanfit refuses such a table
    return frame


def simulate(setting: Setting, seed: int, table: int) -> list[Record]:
    scenario, frame = setting.scenario, sample(setting, seed, table)
    options = {"jobs": 1, "repeats": setting.repeats, "seed": table, **scenario.options}
    result, fresh = bare_study(frame, target=TARGET, **options), scenario.after(frame)
    rules = dict.fromkeys(("best", "within-5", result.recommended))
    by_candidate = {result.choices[rule].candidate: result.choices[rule] for rule in rules}
    truth = {candidate: true_score(scenario, fresh, one) for candidate, one in by_candidate.items()}
    records = []
    for rule in rules:
        choice = result.choices[rule]
        own, best = truth[choice.candidate], truth[result.choices["best"].candidate]
        plain = (False, choice.held_out.scores[result.settings.metric], own)
        about = (setting.name, table, result.signal, rule, rule == result.recommended, choice.size)
        for paired, estimate, true in plain, (True, choice.versus_best, own - best):
            interval = estimate.interval or (np.nan, np.nan)  # counts as a miss
            found = (result.metric.sign, estimate.mean, *interval, true)
            records.append(Record(*about, paired, *found))
    return records


def true_score(scenario: Scenario, fresh: pd.DataFrame, choice: Choice) -> float:
    with warnings.catch_warnings(action="ignore"):  # among so many rows, some are out of range
        predicted = choice.model.predict(fresh[[*choice.model.columns, TARGET]])
    return scenario.score(fresh, predicted)


TABLES, QUICK_TABLES = 3, 1  # A rate for one setting takes some hundred: see --tables.
FADING = {"true": 6, "decay": 0.7}  # so that smaller models give up something, but not all
NUMERIC = {"prevalence": None, "strength": 1}
MOST_OPTIMISM = 0.25  # in standard errors

SETTINGS = (
    Setting("small", Scenario(Population(100, 10, **FADING))),
    Setting("small, one repeat", Scenario(Population(100, 10, **FADING)), repeats=1),
    Setting("balanced", Scenario(Population(2000, 10, **FADING))),
    Setting("rare, 5%", Scenario(Population(600, 10, 0.05, **FADING))),
    Setting("correlated, 0.9", Scenario(Population(300, 15, 0.3, 0.9, **FADING))),
    Setting("wide", Scenario(Population(100, 200, true=3, strength=3))),
    Setting("dense", Scenario(Population(100, 60, None, correlation=0, true=60))),
    Setting("curved", Scenario(Population(500, 10, curved=True, **FADING))),
    Setting("grouped, by 10", Scenario(Population(400, 10, group_size=10, **FADING))),
    Setting("six sites", scenarios.Sites(Population(600, 10, group_size=100, **FADING))),
    Setting("weighted", scenarios.Weighted(Population(300, 10, 0.3, **FADING))),
    Setting("regression", Scenario(Population(100, 20, **NUMERIC, **FADING))),
    Setting(
        "regression, one repeat", Scenario(Population(300, 10, **NUMERIC, **FADING)), repeats=1
    ),
    Setting("regression, curved", Scenario(Population(300, 10, curved=True, **NUMERIC, **FADING))),
    Setting(
        "regression, six sites", Scenario(Population(600, 10, group_size=100, **NUMERIC, **FADING))
    ),
    Setting("log-normal", scenarios.LogNormal(Population(200, 4, true=1, **NUMERIC))),
    Setting("Student's t, 3", scenarios.StudentNoise(Population(200, 10, **NUMERIC, **FADING))),
    Setting("counts", scenarios.Counts(Population(300, 10, None, strength=0.6, **FADING))),
    Setting("survival", scenarios.Survival(Population(200, 10, **NUMERIC, **FADING))),
    Setting(
        "survival, 85% censored", scenarios.Survival(Population(400, 10, **NUMERIC, **FADING), 0.88)
    ),
    Setting(
        "survival, competing",
        scenarios.Survival(Population(300, 10, **NUMERIC, **FADING), 0.3, True),
    ),
    Setting("classes", scenarios.Classes(Population(200, 10, None, **FADING))),
    Setting("ordered classes", scenarios.OrderedClasses(Population(200, 10, None, **FADING))),
    Setting("noise", Scenario(Population(200, 10, 0.3, strength=0))),
    Setting("noise, wide regression", Scenario(Population(60, 100, None, strength=0))),
    Setting("noise, 20 rows", Scenario(Population(20, 5, true=5, strength=0))),
    Setting("noise, 20 numbers", Scenario(Population(20, 5, None, true=5, strength=0))),
    Setting("noise, counts", scenarios.Counts(Population(200, 10, None, strength=0))),
    Setting("noise, weighted", scenarios.Weighted(Population(200, 10, 0.3, strength=0))),
    Setting("noise, grouped", Scenario(Population(200, 10, group_size=5, strength=0))),
    Setting("noise, six sites", scenarios.Sites(Population(300, 10, group_size=50, strength=0))),
    Setting("noise, survival", scenarios.Survival(Population(150, 10, None, strength=0), 0.6)),
    Setting("noise, classes", scenarios.Classes(Population(120, 10, None, strength=0))),
    Setting("noise, ordered", scenarios.OrderedClasses(Population(120, 10, None, strength=0))),
    Setting("forecast", scenarios.Series(Population(300, 5, **NUMERIC, true=1))),
    Setting("forecast, fresh errors", scenarios.Series(Population(400, 5, **NUMERIC, true=1), 0)),
    Setting("forecast, yes or no", scenarios.Series(Population(400, 5, true=1, strength=1.5), 0)),
    Setting("forecast, drifting", scenarios.Series(Population(300, 5, **NUMERIC, true=1), 1)),
)


def run(bench: Bench) -> None:
    header = ("setting", "size", "repeats", "tables", "signal found", "variables")
    intervals = (
        "covered",
        "width",
        "optimism",
        "best: covered",
        "paired: covered",
        "paired: width",
    )
    recorded: list[pd.DataFrame] = []
    with bench.table(*header, *intervals), Parallel(n_jobs=2) as parallel:
        for setting in SETTINGS:
            bench.measure(setting.name, _study, setting, bench, parallel, recorded)
    if recorded:
        covered = pd.concat(recorded).query("recommended and not paired").covered
        with bench.table("pooled", "tables", "covered", "target"):
            target = met_or_missed("at least 90%", covered.mean() >= 0.9)
            bench.row("all settings", len(covered), f"{covered.mean():.1%}", target)


def _study(
    setting: Setting, bench: Bench, parallel: Parallel, recorded: list[pd.DataFrame]
) -> tuple[object, ...]:
    tables = bench.tables or (QUICK_TABLES if bench.quick else TABLES)
    studies = parallel(delayed(simulate)(setting, bench.seed, table) for table in range(tables))
    records = pd.DataFrame([record for study in studies for record in study])
    records["covered"] = records.truth.between(records.low - 1e-12, records.high + 1e-12)
    recorded.append(records)
    if bench.records:
        pd.concat(recorded).to_csv(bench.records, index=False)

    plain, best = (
        records.query("recommended and not paired"),
        records.query("rule == 'best' and not paired"),
    )
    # Where the recommended model is the best one, the difference is 0 and nothing is estimated.
    paired = records.query("recommended and paired and low < high")
    found, population = plain.signal.mean(), setting.scenario.population
    about = (population.shape, setting.repeats or "as ships", tables, f"{found:.0%}")
    about += (f"{plain['size'].mean():.1f}",)
    optimism = (plain.sign * (plain.estimate - plain.truth)).mean() / _standard_error(plain)
    return (
        *about,
        _coverage(plain, setting),
        _width(plain),
        # On noise there is mostly no model, whose ranking score has no standard error.
        _marked(f"{optimism:+.2f}", optimism < MOST_OPTIMISM) if population.strength else "",
        _coverage(best, setting),
        _coverage(paired, setting),
        _width(paired),
    )


def _marked(text: str, met: bool) -> str:
    return text if met else f"**{text}**"


def _share(share: float, met: bool) -> str:
    return _marked(f"{share:.1%}", met)


def _coverage(records: pd.DataFrame, setting: Setting) -> str:
    return _share(records.covered.mean(), records.covered.mean() >= setting.least_coverage)


def _standard_error(records: pd.DataFrame) -> float:
    """As the intervals state it."""
    return (records.high - records.low).mean() / (2 * 1.96)


def _width(records: pd.DataFrame) -> str:
    return f"{(records.high - records.low).median():.3f}"
