"""Cards of points beside FasterRisk, and scorecards beside optbinning, on the league's events."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.bench import Bench, RowCells, factor, met_or_missed
from benchmarks.measuring import scores
from benchmarks.measuring.timing import cpu_seconds
from benchmarks.peers.league import peer_entry
from benchmarks.tables.league import BINARY, LeagueTable
from leanfit.arrays import Floats
from leanfit.study.folds.fold import Refit
from leanfit.study.models.final_model import ModelMaker
from leanfit.study.problem import Problem
from leanfit.study.rules import Rule
from leanfit.study.select import select

OUR_OPTIONS = {"fasterrisk": {"points": 5}, "optbinning": {"shape": "steps"}}


class Contest(NamedTuple):
    """leanfit's best model of no more variables than a peer uses, beside that peer's model."""

    size: float
    their_size: float
    auroc: float
    their_auroc: float
    slope: float
    # The peers fit one model of a given size. Choosing by inner folds takes leanfit six fits.
    speed_of_one_fit: float
    speed_with_inner_folds: float

    def cells(self) -> RowCells:
        return (
            f"{self.size:.1f} / {self.their_size:.1f}",
            f"{self.auroc:.3f} / {self.their_auroc:.3f}",
            f"{self.slope:.2f}",
            factor(self.speed_of_one_fit),
            factor(self.speed_with_inner_folds),
        )


def run(bench: Bench) -> None:
    columns = ("variables: ours / theirs", "AUROC: ours / theirs", "our slope")
    for peer in OUR_OPTIONS:
        contests = []
        with bench.table(peer, *columns, "speed of one fit", "speed with inner folds", "target"):
            for table in (one for one in BINARY if bench.wants(f"{peer} {one.name}")):
                with bench.attempt(f"{peer} {table.name}"):
                    contests.append(_contest(table, peer))
                    bench.row(table.name, *contests[-1].cells(), "")
            if len(contests) == len(BINARY):
                bench.row("mean; median", *_overall(contests, peer))


def _overall(contests: list[Contest], peer: str) -> RowCells:
    """Judge the means of the sizes and AUROCs, and the medians of the slope and the speeds."""
    overall = Contest(*np.mean(contests, axis=0)[:4], *np.median(contests, axis=0)[4:])
    met, target = overall.auroc >= overall.their_auroc, "as high"
    if peer == "fasterrisk":
        met &= 0.8 <= overall.slope <= 1.25 and overall.speed_of_one_fit >= 20
        target += ", a slope of 0.8 to 1.25, 20×"
    return *overall.cells(), met_or_missed(target, met)


def _contest(table: LeagueTable, peer: str) -> Contest:
    ours = table.study(metric="auroc", **OUR_OPTIONS[peer])
    theirs = peer_entry(peer, table, ours)
    rule = Rule("max-size", max(1, int(theirs.variables)))
    choice = ours.choose(rule)
    settings = replace(ours.settings, max_size=rule.value)

    def fit_once() -> None:
        problem = Problem.of(ours.dataset, settings)
        refit = Refit.of(problem, problem.all_rows, np.array([choice.candidate]))
        ModelMaker(problem, refit).model(choice.candidate)

    with threadpool_limits(1):
        one_fit = cpu_seconds(fit_once)
        with_inner_folds = cpu_seconds(select, ours.dataset, settings, rule)

    y, risks = ours.dataset.outcome.values[:, 0], choice.predictions[0, :, 0]
    folds = ours.splits.test_fold[0] == np.arange(ours.settings.folds)[:, None]

    def auroc(predicted: Floats) -> float:
        return float(np.mean([roc_auc_score(y[test], predicted[test]) for test in folds]))

    return Contest(
        choice.fold_sizes.mean(),
        theirs.variables,
        auroc(risks),
        auroc(theirs.predictions),
        scores.calibration_slope(y, risks, binary=True),
        theirs.seconds / one_fit,
        theirs.seconds / with_inner_folds,
    )
