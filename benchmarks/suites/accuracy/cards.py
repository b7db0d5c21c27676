"""Cards of points beside FasterRisk, and scorecards beside optbinning, on the league's events."""

import time
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.bench import Bench, factor, met_or_missed
from benchmarks.measuring import scores
from benchmarks.tables.league import BINARY, LeagueTable
from leanfit.study.folds.fold import Refit
from leanfit.study.models.final_model import ModelMaker
from leanfit.study.problem import Problem
from leanfit.study.rules import Rule
from leanfit.study.select import select

# The peers fit one model of a given size. Choosing by inner folds takes us six fits.
SPEEDS = ("speed of one fit", "speed with inner folds")
CONTESTS = {"fasterrisk": {"points": 5}, "optbinning": {"shape": "steps"}}


def run(bench: Bench) -> None:
    """Ours is the best model of no more variables than the peer uses on average."""
    for peer, options in CONTESTS.items():
        found = []
        columns = ("variables: ours / theirs", "AUROC: ours / theirs", "our slope", *SPEEDS)
        with bench.table(peer, *columns, "target"):
            for table in (one for one in BINARY if bench.wants(f"{peer} {one.name}")):
                with bench.attempt(f"{peer} {table.name}"):
                    found.append(_contest(table, peer, options))
                    bench.row(table.name, *_cells(*found[-1]), "")
            if len(found) == len(BINARY):
                means = np.mean(found, axis=0)[:4]
                slope, *speeds = np.median(found, axis=0)[4:]
                met, target = means[2] >= means[3], "as high"
                if "points" in options:
                    met &= 0.8 <= slope <= 1.25 and speeds[0] >= 20
                    target += ", a slope of 0.8 to 1.25, 20×"
                bench.row(
                    "mean; median", *_cells(*means, slope, *speeds), met_or_missed(target, met)
                )


def _contest(table: LeagueTable, peer: str, options: dict[str, object]) -> tuple[float, ...]:
    ours = table.study(metric="auroc", **options)
    theirs, y = table.peer(peer, ours), ours.dataset.outcome.values[:, 0]
    rule = Rule("max-size", max(1, int(theirs.variables)))
    choice = ours.choose(rule)
    settings = replace(ours.settings, max_size=rule.value)
    with threadpool_limits(1):
        started = time.process_time()
        problem = Problem.of(ours.dataset, settings)
        refit = Refit.of(problem, problem.all_rows, np.array([choice.candidate]))
        ModelMaker(problem, refit).model(choice.candidate)
        fitted = time.process_time()
        select(ours.dataset, settings, rule)
        speeds = theirs.seconds / np.diff([started, fitted, time.process_time()])
    risks = choice.predictions[0, :, 0]
    folds = ours.splits.test_fold[0] == np.arange(ours.settings.folds)[:, None]
    aurocs = (
        np.mean([roc_auc_score(y[test], each[test]) for test in folds])
        for each in (risks, theirs.predictions)
    )
    return (
        choice.fold_sizes.mean(),
        theirs.variables,
        *aurocs,
        scores.slope(y, risks, True),
        *speeds,
    )


def _cells(*measures: float) -> tuple[str, ...]:
    size, their_size, auroc, their_auroc, slope, *speeds = measures
    sizes, aurocs = f"{size:.1f} / {their_size:.1f}", f"{auroc:.3f} / {their_auroc:.3f}"
    return sizes, aurocs, f"{slope:.2f}", *map(factor, speeds)
