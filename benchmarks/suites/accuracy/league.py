"""The default study on real tables, beside black boxes and other ways to choose few variables."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.bench import Bench, RowCells, factor, met_or_missed
from benchmarks.measuring import scores
from benchmarks.measuring.timing import cpu_seconds
from benchmarks.peers.league import Entry, default_ebm_seconds, peer_entry
from benchmarks.peers.one_se import one_se_lasso
from benchmarks.tables.league import FOLDS, LEAGUE, UNSEEN, LeagueTable, gain
from leanfit.study.problem import Problem
from leanfit.study.result import Choice
from leanfit.study.rules import RECOMMENDED
from leanfit.study.select import select
from leanfit.study.splits.pairs import Split
from leanfit.study.yardsticks.reference import boosted_sums

SELECTING = ("recommended", "best", "one-SE lasso", "abess")
BLACK_BOXES = ("boosting", "EBM")


@dataclass(frozen=True)
class Standing:
    """How every tool did on one table."""

    gains: dict[str, float]
    variables: dict[str, float]
    slope: float  # This is the recommended model's calibration slope.
    speed: float  # One selection is so many times as fast as one default EBM fit.

    def share(self, name: str) -> float:
        """Return a tool's gain over that of the better black box, capped at 1."""
        return min(1.0, self.gains[name] / max(self.gains.get(box, 0.0) for box in BLACK_BOXES))


def run(bench: Bench) -> None:
    """With --quick, the peers that need installing are left out, and shares are of boosting."""
    for title, tables in ("league", LEAGUE), ("unseen", UNSEEN):
        standings = []
        columns = (f"{name}: gain (variables)" for name in SELECTING)
        with bench.table(title, *columns, *BLACK_BOXES, "share", "slope", "speed over EBM"):
            for table in (one for one in tables if bench.wants(f"{title} {one.name}")):
                with bench.attempt(table.name):
                    standings.append(_standing(table, bench.quick))
                    bench.row(table.name, *_cells(standings[-1]))
        if len(standings) == len(tables):
            _totals(bench, standings, tables is LEAGUE and not bench.quick)


def _standing(table: LeagueTable, quick: bool) -> Standing:
    ours = table.study()
    problem = Problem.of(ours.dataset, ours.settings)
    y, binary = ours.dataset.outcome.values[:, 0], ours.dataset.outcome.positive is not None
    with threadpool_limits(1):
        entries = {
            "recommended": _our_entry(ours.recommended_choice),
            "best": _our_entry(ours.choices["best"]),
            "one-SE lasso": _one_se(problem),
            "boosting": _boosting(problem),
        }
    speed = np.nan
    if not quick:
        entries["abess"] = peer_entry("abess", table, ours)
        entries["EBM"] = peer_entry("ebm", table, ours)
    if not quick and table in LEAGUE:
        speed = default_ebm_seconds(table, ours)
        speed /= cpu_seconds(select, ours.dataset, ours.settings, RECOMMENDED)
    return Standing(
        {name: gain(y, entry.predictions, binary) for name, entry in entries.items()},
        {name: entry.variables for name, entry in entries.items()},
        scores.calibration_slope(y, entries["recommended"].predictions, binary),
        speed,
    )


def _our_entry(choice: Choice) -> Entry:
    return Entry(choice.predictions[0, :, 0], len(choice.model.variables))


def _one_se(problem: Problem) -> Entry:
    predictions, variables = np.empty(len(problem.all_rows)), []
    for train, test in FOLDS.split(predictions):
        predictions[test], used = one_se_lasso(problem, train, test)
        variables.append(used)
    return Entry(predictions, float(np.mean(variables)))


def _boosting(problem: Problem) -> Entry:
    linear = np.empty((1, 1, len(problem.all_rows)))
    for _, test in FOLDS.split(problem.all_rows):
        is_test = np.isin(problem.all_rows, test)
        linear[0][:, test] = boosted_sums(problem, Split.of(~is_test, is_test))
    predicted = problem.family.likelihood.predicted(problem.dataset.outcome, linear)
    return Entry(predicted.mean[0, 0], problem.plan.variables)


def _cells(one: Standing) -> RowCells:
    gains = {name: f"{value:.3f}" for name, value in one.gains.items()}
    return [
        *(f"{gains[n]} ({one.variables[n]:.3g})" if n in gains else "–" for n in SELECTING),
        *(gains.get(name, "–") for name in BLACK_BOXES),
        f"{one.share('recommended'):.0%}",
        f"{one.slope:.2f}",
        "–" if np.isnan(one.speed) else factor(one.speed),
    ]


def _totals(bench: Bench, standings: list[Standing], has_targets: bool) -> None:
    with bench.table("over the tables", "mean share", "variables", "tables under 80%", "target"):
        for name in (name for name in SELECTING if name in standings[0].gains):
            shares = np.array([one.share(name) for one in standings])
            variables, low = sum(one.variables[name] for one in standings), int(sum(shares < 0.8))
            targets = {
                "recommended": met_or_missed(
                    "94% with 135 variables, one table under 80%",
                    shares.mean() >= 0.94 and variables <= 135 and low <= 1,
                ),
                "best": met_or_missed("97%", shares.mean() >= 0.97),
            }
            target = targets.get(name, "") if has_targets else ""
            bench.row(name, f"{shares.mean():.1%}", f"{variables:.0f}", low, target)
        slope = np.median([one.slope for one in standings])
        judged = met_or_missed("0.9 to 1.1", 0.9 <= slope <= 1.1)
        bench.row("median calibration slope", f"{slope:.2f}", "", "", judged)
        if has_targets:
            speed = np.median([one.speed for one in standings])
            judged = met_or_missed("20×", speed >= 20)
            bench.row("median speed over EBM", factor(speed), "", "", judged)
