"""Fit gradient boosting as a reference, so that a reader sees what a simple model costs."""

import numpy as np
from threadpoolctl import threadpool_limits

from leanfit.arrays import Floats
from leanfit.study.execution.runner import Task
from leanfit.study.folds import outer
from leanfit.study.planning.effort import inner_effort, is_small
from leanfit.study.problem import Problem
from leanfit.study.splits.pairs import Split, Splits

# These limits, and the booster's settings below, are judgements that keep the reference quick.
MOST_ROWS_BOOSTED = 50_000
# A wider design keeps those that correlate most with the training outcome.
MOST_TERMS_BOOSTED = 100
BINS = 63
SMALL = 10_000  # Above so many rows, scikit-learn stops early by itself, and deeper trees pay.


def tasks(problem: Problem, splits: Splits) -> dict[str, Task]:
    """Return tasks whose results, joined in order, list each split's held-out linear predictors.

    Only the first repeat is used. A small table gets one task, since importing scikit-learn takes
    longer than all its fits.
    """
    if not problem.settings.reference:
        return {}
    splits, effort = splits.first_repeat, inner_effort(problem)
    if is_small(problem.dataset, problem.layout):
        return {"boost": Task(outer.in_turn, (boosted_sums, splits), effort)}
    return {
        f"boost {index}": Task(_of_one_model, (served,), effort)
        for index, served in enumerate(_sharing_a_model(splits))
    }


def _sharing_a_model(splits: Splits) -> list[list[Split]]:
    """Group the splits that one model can serve, as they share enough training rows."""
    groups: list[list[Split]] = []
    for split in splits:
        if (
            groups
            and not splits.forecast
            and len(_joined([*groups[-1], split]).train) >= MOST_ROWS_BOOSTED
        ):
            groups[-1].append(split)
        else:
            groups.append([split])
    return groups


def _joined(splits: list[Split]) -> Split:
    """Return the split that trains on what these all train on, and tests what any of them tests."""
    train = np.bitwise_and.reduce([split.train_bits for split in splits])
    return Split(train, np.bitwise_or.reduce([split.test_bits for split in splits]))


def _of_one_model(problem: Problem, splits: list[Split]) -> list[Floats]:
    joined = _joined(splits)
    linear = boosted_sums(problem, joined)
    return [linear[:, joined.test.searchsorted(split.test)] for split in splits]


def boosted_sums(problem: Problem, split: Split) -> Floats:
    """Fit the booster, and return its (outputs, test rows) linear predictors without any offset."""
    train, test = split.train, split.test
    problem = problem.known_before(train, test)
    if len(train) > MOST_ROWS_BOOSTED:
        random = np.random.default_rng(problem.settings.seed)
        train = np.sort(random.choice(train, MOST_ROWS_BOOSTED, replace=False))
    encoder, training = problem.training(train)
    design = problem.design(encoder, test)
    outcome = problem.dataset.outcome.take(train)
    small = len(train) <= SMALL
    terms = np.arange(training.terms)
    if len(terms) > MOST_TERMS_BOOSTED:
        relevance = np.abs(problem.family.likelihood.residuals(outcome) @ training.x).sum(axis=0)
        terms = np.sort(np.argsort(-relevance, kind="stable")[:MOST_TERMS_BOOSTED])
    x, x_test = training.x[:, terms], design[:, terms]
    del training, design  # The booster needs the memory.
    if problem.family.likelihood.boosts_with_weights(outcome):
        _put_in_bins(x, x_test)
    import sklearn  # noqa: F401  (It loads OpenMP, which can be limited only once it is loaded.)

    with threadpool_limits(1, "openmp"):
        return problem.family.likelihood.boosted(
            x,
            outcome,
            x_test,
            max_iter=60,
            learning_rate=0.1 if small else 0.15,
            max_leaf_nodes=6 if small else 31,
            max_bins=BINS,
            min_samples_leaf=min(20, max(1, len(train) // 10)),
            early_stopping=not small,
            random_state=problem.settings.seed,
        )


def _put_in_bins(x: Floats, x_test: Floats) -> None:
    """Bin the columns here, since with weights scikit-learn would sort each for every edge."""
    for column, test_column in zip(x.T, x_test.T, strict=True):
        if len(np.unique(column)) > BINS:
            edges = np.quantile(column, np.arange(1, BINS) / BINS, method="averaged_inverted_cdf")
            column[:], test_column[:] = edges.searchsorted(column), edges.searchsorted(test_column)
