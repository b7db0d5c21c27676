"""Is a signal found where there is one, and only there?

Each table gets the default study, less the parts that have no say in the verdict.
"""

from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from benchmarks.bench import Bench, met_or_missed
from benchmarks.measuring.studies import bare_study
from benchmarks.tables.known_effects import KnownEffect
from benchmarks.tables.population import TARGET
from leanfit import InputError
from leanfit.study.result import Verdict

# A setting's name is part of its seed, so another name draws other tables.
FOR_TUNING = {
    "noise, yes or no": KnownEffect("yes or no", 120),
    "noise, 20 rows": KnownEffect("number", 20, 5),
    "noise, 30 columns": KnownEffect("number", 60, 30),
    "noise, survival": KnownEffect("survival", 100, 6),
    "noise, classes": KnownEffect("classes", 90, 5),
    "noise, uneven counts": KnownEffect("uneven count", 200, 6),
    "noise, people": KnownEffect("yes or no", 200, 8, group_size=4),
    "noise, 4 sites": KnownEffect("yes or no", 200, 6, group_size=50),
    "noise, 6 sites": KnownEffect("number", 240, 8, group_size=40),
    "noise, in time": KnownEffect("number", 150, 8, memory=0.7),
    "walks": KnownEffect("number", 200, 5, memory=1),
    "walks, 60 rows": KnownEffect("number", 60, 5, memory=1),
    "walks, under noise": KnownEffect("number", 200, 5, memory=1, jitter=2),
    "walks, yes or no": KnownEffect("state", 200, 5, memory=1),
    "40 rows": KnownEffect("number", 40, 30, 5),
    "40 rows, strong": KnownEffect("number", 40, 30, 9),
    "yes or no": KnownEffect("yes or no", 150, 30, 5),
    "survival": KnownEffect("survival", 120, 10, 5),
    "ordered": KnownEffect("ordered", 120, 10, 5),
    "uneven counts": KnownEffect("uneven count", 200, 6, 5),
    "uneven counts, strong": KnownEffect("uneven count", 200, 6, 9),
    "within people": KnownEffect("yes or no", 200, 10, 5, 4),
    "between 40 groups": KnownEffect("number", 400, 20, 5, 10, "between"),
    "within 6 sites": KnownEffect("number", 240, 8, 7, 40),
    "between 6 sites": KnownEffect("number", 240, 4, 5, 40, "between"),
    "in time": KnownEffect("number", 300, 10, 7, memory=0.5),
    "in time, long memory": KnownEffect("number", 400, 5, 7, memory=0.9),
    "in time, counts": KnownEffect("count", 200, 6, 7, memory=0.7),
    "seasons": KnownEffect("number", 360, 4, 7, effect="season", memory=0.3),
}
# Never choose a constant or a rule by these.
KEPT_BACK = {
    "noise, rare": KnownEffect("rare", 250, 6),
    "noise, skewed": KnownEffect("skewed", 80, 6),
    "noise, ordered": KnownEffect("ordered", 50, 8),
    "noise, people, survival": KnownEffect("survival", 150, 4, group_size=3),
    "noise, 12 sites, counts": KnownEffect("count", 360, 4, group_size=30),
    "noise, in time, classes": KnownEffect("classes", 200, 4, memory=0.6),
    "walks, 400 rows": KnownEffect("number", 400, 4, memory=1),
    "walks, undated": KnownEffect("number", 250, 8, memory=1, dated=False),
    "classes": KnownEffect("classes", 150, 6, 5),
    "counts": KnownEffect("count", 60, 12, 5),
    "uneven counts, strong": KnownEffect("uneven count", 400, 3, 12),
    "between people, survival": KnownEffect("survival", 180, 6, 5, 3, "between"),
    "between 40 sites, strong": KnownEffect("yes or no", 1000, 3, 9, 25, "between"),
    "in time, yes or no": KnownEffect("yes or no", 400, 5, 7, memory=0.5),
    "in time, numbers": KnownEffect("number", 400, 6, 7, memory=0.6),
    "seasons, strong": KnownEffect("number", 480, 3, 12, effect="season", memory=0.2),
}
# Each column gives the share of studies with at least this verdict.
SHARES = {"signal": Verdict.WEAK, "confident": Verdict.CLEAR, "model given": Verdict.TOO_FEW_UNITS}


@dataclass(frozen=True)
class Target:
    """A bound on the share of studies with at least this verdict, over all settings of a kind."""

    name: str
    verdict: Verdict
    bound: float
    is_power: bool = False  # Power should reach its bound, and false alarms stay under theirs.

    def judged(self, share: float) -> str:
        if self.is_power:
            return met_or_missed(f"at least {self.bound:.0%}", share >= self.bound)
        return met_or_missed(f"at most {self.bound:.0%}", share <= self.bound)


def run(bench: Bench) -> None:
    _measure(bench, "for tuning", FOR_TUNING)
    _measure(bench, "kept back", KEPT_BACK)


def _measure(bench: Bench, title: str, settings: dict[str, KnownEffect]) -> None:
    tables = bench.tables_to_draw(3, when_quick=1)  # A rate for one setting takes some hundred.
    pooled: dict[Target, list[Verdict]] = {}
    with bench.table(title, "size", "z", "tables", *SHARES), Parallel(n_jobs=2) as parallel:
        for name, effect in settings.items():
            if not bench.wants(f"{title} {name}"):
                continue
            seeds = [[bench.seed, table, *name.encode()] for table in range(tables)]
            with bench.attempt(name):
                found = parallel(delayed(_verdict)(effect, seed) for seed in seeds)
                shares = (f"{_share(found, least):.0%}" for least in SHARES.values())
                bench.row(name, f"{effect.rows} × {effect.columns}", effect.z, tables, *shares)
                for target in _targets(effect):
                    pooled.setdefault(target, []).extend(found)
    with bench.table(f"{title}, pooled", "tables", "share", "target"):
        for target, found in pooled.items():
            share = _share(found, target.verdict)
            bench.row(target.name, len(found), f"{share:.1%}", target.judged(share))


def _verdict(effect: KnownEffect, seed: list[int]) -> Verdict:
    frame = effect.sample(np.random.default_rng(seed))
    try:
        return bare_study(frame, target=TARGET, jobs=1, **effect.options).verdict
    except InputError:  # A question stops the study, so it reports no signal.
        return Verdict.NO_SIGNAL


def _share(found: list[Verdict], least: Verdict) -> float:
    return float(np.mean([one >= least for one in found]))


def _targets(effect: KnownEffect) -> list[Target]:
    if not effect.z:
        name, weak, clear = ("walks", 0.1, 0.05) if effect.memory == 1 else ("noise", 0.07, 0.03)
        return [
            Target(f"{name}: a signal", Verdict.WEAK, weak),
            Target(f"{name}: a confident one", Verdict.CLEAR, clear),
        ]
    if effect.rows // effect.group_size < 40:  # No power is promised among so few units.
        return []
    if effect.z >= 9:
        return [Target("strong effects: a confident signal", Verdict.CLEAR, 0.85, is_power=True)]
    return [Target("effects: a signal", Verdict.WEAK, 0.85, is_power=True)]
