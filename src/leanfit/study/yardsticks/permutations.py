"""A permutation test: how often does the whole selection do as well on shuffled outcomes?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from leanfit.arrays import Ints
from leanfit.data.table import Dataset
from leanfit.families.catalogue import family_of
from leanfit.study.execution.runner import Task
from leanfit.study.folds import outer
from leanfit.study.folds.fold import run_fold
from leanfit.study.planning.effort import inner_effort
from leanfit.study.problem import Problem
from leanfit.study.rules import BEST, NO_MODEL
from leanfit.study.splits.nested import own_splits
from leanfit.study.splits.pairs import Split


class Gain(NamedTuple):
    """The test's statistic: how far the best model lowers the loss of no model.

    Gains are compared as tuples, so the second field only settles ties.
    """

    held_out: float
    inner: float


def tasks(problem: Problem) -> dict[str, Task]:
    """Return a task for the true outcome and then one for each shuffle, if any were asked for."""
    settings, inner_fit = problem.settings, inner_effort(problem)
    if not settings.permutations:
        return {}
    effort = settings.folds * (1 + settings.inner_folds * inner_fit)
    return {
        f"shuffle {shuffle}": Task(gain_when_shuffled, (shuffle,), effort, inner_fit)
        for shuffle in range(settings.permutations + 1)
    }


def gain_when_shuffled(problem: Problem, shuffle: int) -> Gain:
    """Run one repeat of the nested cross-validation. Shuffle 0 leaves the outcome as it is."""
    dataset, settings = problem.dataset, problem.settings
    if shuffle:
        donors = donor_rows(dataset, np.random.default_rng([settings.seed, shuffle, 1]))
        shuffled = replace(dataset.outcome.take(donors), entry=dataset.outcome.entry)
        dataset = replace(dataset, outcome=shuffled)
        problem = replace(problem, dataset=dataset)
    gains = outer.in_turn(problem, _gain, own_splits(dataset, settings, 1))
    return Gain(sum(gain.held_out for gain in gains), sum(gain.inner for gain in gains))


def _gain(problem: Problem, split: Split) -> Gain:
    selection = run_fold(problem, split)
    rows, family = split.test, problem.family
    picks = np.array([NO_MODEL, BEST.pick(selection.curve)])
    outcome = problem.dataset.outcome.take(rows)
    predicted = family.likelihood.predicted(outcome, selection.refit.linear(problem, rows, picks))
    predicted = problem.judged(outcome, predicted, rows)
    without, best = family.scoring.losses(outcome, predicted, problem.dataset.outcome)
    loss = selection.inner.loss[problem.eligible]
    return Gain((without - best) * len(rows), loss[NO_MODEL] - loss[1:].min(initial=np.inf))


def p_value(gains: Sequence[Gain]) -> float:
    """Return the share of the gains, itself included, that reach the first: the true outcome's."""
    return sum(gain >= gains[0] for gain in gains) / len(gains)


def donor_rows(dataset: Dataset, random: np.random.Generator) -> Ints:
    """Return the row whose outcome each row takes, in a shuffle that keeps the rows' dependence.

    A series is rotated in time. If the outcome varies within the groups of most rows, it is
    shuffled within each group. Otherwise whole groups swap their outcomes.
    """
    rows = len(dataset.table)
    donors = np.empty(rows, np.intp)
    if dataset.order is not None:
        in_time = np.argsort(dataset.order, kind="stable")
        donors[in_time] = np.roll(in_time, random.integers(1, rows))
        return donors
    if dataset.groups is None:
        return random.permutation(rows)

    groups, sizes = dataset.groups, np.bincount(dataset.groups)
    by_group = np.argsort(groups, kind="stable")
    starts = sizes.cumsum() - sizes
    values = family_of(dataset.outcome).likelihood.responses(dataset.outcome)
    differs_from_first = (values != values[by_group[starts]][groups]).any(axis=1)
    varies = np.bincount(groups, differs_from_first) > 0
    if 2 * sizes[varies].sum() > rows:
        donors[by_group] = np.lexsort((random.random(rows), groups))
    else:
        donor_group = random.permutation(len(sizes))[groups[by_group]]
        place_in_group = np.arange(rows) - starts[groups[by_group]]
        # The rows of a smaller donor are used again from its first.
        donors[by_group] = by_group[starts[donor_group] + place_in_group % sizes[donor_group]]
    return donors
