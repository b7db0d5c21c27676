"""Measure what each new marker adds to the model that was chosen without any of them."""

from itertools import pairwise

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.table import Table
from leanfit.design.encode import Encoder
from leanfit.design.layout import Layout
from leanfit.methods.shared.path import Path, gather
from leanfit.methods.shared.refit import with_ridges
from leanfit.methods.shared.training import Training
from leanfit.metrics.performance import Estimate
from leanfit.study.evaluation import RuleEvaluator
from leanfit.study.execution.runner import Runner, Task
from leanfit.study.problem import Problem, linear_predictions
from leanfit.study.result import Choice
from leanfit.study.splits.pairs import Split
from leanfit.study.what_if.baseline import Baseline

# So many ridge penalties are tried, to find the one that is most like the model's own shrinkage.
_RIDGE_STEPS = 24
_HEAVIEST = 1000  # A ridge of this times the rows leaves next to nothing of any effect.


def added_value(evaluator: RuleEvaluator, pool: Runner, choice: Choice) -> dict[str, Estimate]:
    """Return the score with each marker, less the score without it."""
    markers, baseline = evaluator.problem.dataset.markers, Baseline(evaluator, choice)
    if markers is None:
        return {}
    tasks, picks = {}, baseline.picks
    for index, split in baseline.fits():
        refit = evaluator.selections[index].refit
        model = gather([refit.path.take(refit.position(picks[[index]]))])
        tasks[f"markers {index}"] = Task(_with_each, (split, markers, refit.encoder, model), 0)
    without, *with_each = zip(*pool.start(tasks)(), strict=True)
    return {
        marker.name: baseline.difference(with_it, without)
        for marker, with_it in zip(markers.variables, with_each, strict=True)
    }


def _with_each(
    problem: Problem, split: Split, markers: Table, encoder: Encoder, model: Path
) -> list[Floats]:
    """Predict the test rows by the model refitted alone, and then beside each marker.

    Both sides are refitted alike, so that the marker gets no credit for a change of penalty.
    """
    train, test = split.train, split.test
    problem = problem.known_before(train, test)
    outcome = problem.dataset.outcome.take(train)

    def predict(path: Path, design: Floats) -> Floats:
        return linear_predictions(path.columns(design), path.coef, path.intercept + outcome.shift)

    x, x_test = (model.columns(problem.design(encoder, rows)) for rows in (train, test))
    weights = np.ones(len(train)) if outcome.weights is None else outcome.weights
    centre = weights @ x / weights.sum()
    x, x_test = x - centre, x_test - centre
    as_fitted = model.coef[0] @ x.T
    # The confounds are never shrunk, so they go last, where the marker will join them.
    is_free = problem.plan.is_confound(model.terms)
    shrunk, shrunk_test = _to_shrink(x[:, ~is_free], x_test[:, ~is_free])
    x, x_test = np.hstack([shrunk, x[:, is_free]]), np.hstack([shrunk_test, x_test[:, is_free]])

    # The ridge that comes closest to the model's own fit stands for its shrinkage.
    training, free = Training(x, outcome, problem.plan), int(is_free.sum())
    steps = np.geomspace(training.lightest_ridge, _HEAVIEST * len(train), _RIDGE_STEPS)
    ridges = np.union1d(steps, training.loss.ridges)[::-1].copy()
    path = with_ridges(training, ridges, free)
    terms = path.columns(x).T
    closest = np.argmin([np.square(coef @ terms - as_fitted).sum() for coef in path.coef])

    linear = [predict(path, x_test)[closest]]
    for marker, marker_test in _marker_terms(problem, markers, train, test):
        training = Training(np.hstack([x, marker]), outcome, problem.plan)
        beside = with_ridges(training, ridges[[closest]], free + marker.shape[1])
        linear.append(predict(beside, np.hstack([x_test, marker_test]))[0])
    return linear


def _to_shrink(x: Floats, x_test: Floats) -> tuple[Floats, Floats]:
    """Turn a wide design to its principal axes, which changes no ridge fit."""
    if not x.shape[1]:  # The solver needs a column, even for no model.
        return np.zeros((len(x), 1)), np.zeros((len(x_test), 1))
    if x.shape[1] <= len(x):
        return x, x_test
    axes = np.linalg.svd(x, full_matrices=False).Vh.T
    return x @ axes, x_test @ axes


def _marker_terms(
    problem: Problem, markers: Table, train: Ints, test: Ints
) -> list[tuple[Floats, Floats]]:
    """Encode each marker as a candidate would be, by the training rows alone."""
    recipe, weights = problem.dataset.recipe, problem.dataset.outcome.take(train).weights
    layout = Layout.of(markers, recipe.dummy_coding, recipe.follows_the_values)
    encoder, x = Encoder.fit(layout, markers, train, layout.incomplete[:0], weights)
    x_test = encoder.design(layout, markers, test)
    return [(x[:, start:stop], x_test[:, start:stop]) for start, stop in pairwise(layout.starts)]
