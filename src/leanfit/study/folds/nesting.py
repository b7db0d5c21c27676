"""The two ways to nest: each outer fold deals inner folds of its own, or the others serve as such.

A long table takes the second way. A model that is fitted without folds A and B is scored on B to
choose for A, and on A to choose for B. Neither choice has seen the rows that will test it, and five
folds take 10 inner fits, not 25. Bates, Hastie and Tibshirani (2024), "Cross-validation: what does
it estimate and how well does it do it?", JASA 119, nest their folds like this.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from leanfit.study.execution.runner import Runner, Task
from leanfit.study.folds import outer
from leanfit.study.folds.fold import Selection, run_fold
from leanfit.study.folds.inner import FoldScores, InnerScores, over_folds, score_fit
from leanfit.study.planning.effort import can_share_fits, inner_effort
from leanfit.study.problem import Problem
from leanfit.study.splits.pairs import Split, Splits


def shares_fits(problem: Problem) -> bool:
    """Say whether this study's outer folds serve as each other's inner folds."""
    settings = problem.settings
    return (
        settings.inner_folds == settings.folds - 1 > 1
        and settings.splitter is None
        and can_share_fits(problem.dataset, problem.protocol)
    )


def effort_of_a_fold(problem: Problem) -> float:
    """Count the fits of an outer fold, for the progress bar."""
    fits = problem.settings.inner_folds / (2 if shares_fits(problem) else 1)
    return 1 + fits * inner_effort(problem)


def start_folds(
    problem: Problem, splits: Splits, pool: Runner
) -> tuple[InnerScores, Callable[[], list[Selection]]]:
    """Return the mean of the outer folds' inner scores, and a way to wait for their selections."""
    if not shares_fits(problem):
        effort, inner_fit = effort_of_a_fold(problem), inner_effort(problem)
        wait = pool.start(outer.tasks("fold", run_fold, splits, effort=effort, inner_fit=inner_fit))
        return InnerScores.mean_of([fold.inner for fold in wait()]), wait
    scored = [over_folds(problem, inner) for inner in _shared_scores(problem, splits, pool)]
    refits = {
        f"fold {index}": Task(_selection, (split, *scored[index]), 1)
        for index, split in enumerate(splits)
    }
    return InnerScores.mean_of([inner for inner, _ in scored]), pool.start(refits)


def _shared_scores(problem: Problem, splits: Splits, pool: Runner) -> list[list[FoldScores]]:
    """Fit once without each pair of a repeat's folds, and return each split's inner scores."""
    flat, effort = list(splits), inner_effort(problem)
    firsts = range(0, len(flat), splits.folds)
    pairs = [pair for at in firsts for pair in combinations(range(at, at + splits.folds), 2)]
    tasks = {
        f"pair {number}": Task(score_pair, (flat[a], flat[b], number), effort)
        for number, (a, b) in enumerate(pairs)
    }
    by_split: list[list[FoldScores]] = [[] for _ in flat]
    for (a, b), (for_a, for_b) in zip(pairs, pool.start(tasks)(), strict=True):
        by_split[a].append(for_a)
        by_split[b].append(for_b._replace(unconverged=0))  # One fit counts once.
    return by_split


def score_pair(problem: Problem, a: Split, b: Split, number: int) -> list[FoldScores]:
    """Return the scores that choose for `a`, and those for `b`. Very many rows are sampled."""
    outcome = problem.dataset.outcome
    random = np.random.default_rng([problem.settings.seed, number])
    drawn = random.random(len(outcome)) < inner_effort(problem)
    in_both = np.intersect1d(a.train, b.train, assume_unique=True)
    train, of_a, of_b = (rows[drawn[rows]] for rows in (in_both, a.test, b.test))
    return score_fit(problem, train, [(of_b, outcome.take(a.train)), (of_a, outcome.take(b.train))])


def _selection(problem: Problem, split: Split, inner: InnerScores, unconverged: int) -> Selection:
    return Selection.of(problem, split.train, inner, unconverged)
