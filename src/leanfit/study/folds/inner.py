"""Inner cross-validation scores every candidate, from training rows alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.methods.shared.path import Path
from leanfit.study.execution.fits import inner_fits
from leanfit.study.problem import Problem, coefficients_of, linear_predictions
from leanfit.study.rules import NO_MODEL, ValidationCurve, best_of_each_size
from leanfit.study.splits.nested import inner_splits, nothing_to_score

_PREDICTIONS_AT_ONCE = 2**16  # So many stay in the processor's cache.
_FEWEST_MODELS_AT_ONCE = 12  # With fewer, reading a tall design costs more than multiplying it.


@dataclass(frozen=True)
class InnerScores:
    """Each field has a mean over the inner folds for every candidate."""

    score: Floats  # This is the study's metric, signed so that higher is better.
    error: Floats  # This is the score's standard error.
    loss: Floats  # This is the family's proper loss, by which candidates of one size compete.
    size: Floats  # The rules see this size.
    coefficients: Floats  # So many terms are not zero.
    penalty: Floats  # This is λ.

    @classmethod
    def mean_of(cls, several: Sequence[Self]) -> Self:
        names = (field.name for field in fields(cls))
        return cls(*(np.mean([getattr(scores, name) for scores in several], 0) for name in names))


class FoldScores(NamedTuple):
    """What one inner fit shows on one set of test rows."""

    measures: Floats  # (5, candidates) These are the score, loss, size, coefficients and penalty.
    unconverged: int


def cross_validate(problem: Problem, rows: Ints) -> tuple[InnerScores, int]:
    """Score every candidate on these rows, and count the fits that did not converge."""
    whole = problem.dataset.outcome.take(rows)
    splits = inner_splits(problem.dataset, problem.settings, rows)
    fits = inner_fits(score_fit, [(problem, train, [(test, whole)]) for train, test in splits])
    return over_folds(problem, [scores for (scores,) in fits])


def curve_of(problem: Problem, inner: InnerScores, method: str | None = None) -> ValidationCurve:
    """Return the candidates that rules choose among, of all methods or of one."""
    among: Ints = np.flatnonzero(problem.eligible)
    if method:
        span = problem.spans.get(method, slice(0, 0))
        among = among[(among == NO_MODEL) | ((span.start <= among) & (among < span.stop))]
    if problem.dataset.is_fixed:  # It is the answer even where it does worse than no model.
        among = best_of_each_size(inner.loss, inner.size, among[among != NO_MODEL])
    else:
        among = problem.protocol.contenders(inner.loss, inner.size, among)
    floor = problem.protocol.floor(float(inner.score[NO_MODEL]))
    return ValidationCurve(among, inner.score[among], inner.error[among], inner.size[among], floor)


def over_folds(problem: Problem, folds: Sequence[FoldScores]) -> tuple[InnerScores, int]:
    """Average the inner folds, and count the fits that did not converge.

    A fold in which the metric is undefined, as AUROC is with one class, has no part in the score.
    """
    defined = [fold.measures[0] for fold in folds if not np.isnan(fold.measures[0, NO_MODEL])]
    if not defined:
        raise nothing_to_score(problem.dataset.outcome, problem.settings)
    scores = np.array(defined) * problem.metric.sign
    error = scores.std(axis=0) / np.sqrt(max(len(scores) - 1, 1))
    loss, size, coefficients, penalty = np.mean([fold.measures[1:] for fold in folds], axis=0)
    inner = InnerScores(scores.mean(axis=0), error, loss, size, coefficients, penalty)
    return inner, sum(fold.unconverged for fold in folds)


def score_fit(
    problem: Problem, train: Ints, tests: Sequence[tuple[Ints, Outcome]]
) -> list[FoldScores]:
    """Fit every candidate once, and score it on each set of test rows.

    Each set comes with the outcome of all the rows that are cross-validated with it, which a
    family's loss may need for its scale.
    """
    measures = np.zeros((len(tests), 5, len(problem.candidates)))
    score, loss, size, coefficients, penalty = measures.swapaxes(0, 1)
    tested = np.concatenate([rows for rows, _ in tests])
    problem = problem.known_before(train, tested)
    encoder, training = problem.training(train, to_rank=problem.metric.ranks, rough=True)
    outcomes = [problem.dataset.outcome.take(rows) for rows, _ in tests]
    family, metric, unconverged = problem.family, problem.metric, 0

    def paths() -> Iterator[Path]:
        nonlocal unconverged
        for method, span in problem.spans.items():
            path = problem.fit(method, training)
            unconverged += path.unconverged
            coefficients[:, span] = coefficients_of(problem.without_confounds(path))
            penalty[:, span] = path.penalty
            size[:, span] = problem.size_in_a_fold(method, path)
            yield path
            del path  # A wide table's path must go before the next is fitted.

    for part, linear in _in_batches(problem, paths(), problem.design(encoder, tested)):
        start = 0
        for index, ((rows, whole), outcome) in enumerate(zip(tests, outcomes, strict=True)):
            of_rows = np.ascontiguousarray(linear[..., start : start + len(rows)])
            predicted = problem.judged(outcome, family.likelihood.predicted(outcome, of_rows), rows)
            score[index, part] = metric.scores(outcome, predicted)
            if metric is family.scoring.proper_loss and metric.sign < 0:
                loss[index, part] = score[index, part]
            else:
                loss[index, part] = family.scoring.losses(outcome, predicted, whole)
            start += len(rows)
    return [FoldScores(of_test, unconverged) for of_test in measures]


def _in_batches(
    problem: Problem, paths: Iterator[Path], design: Floats
) -> Iterator[tuple[slice, Floats]]:
    """Yield slices of the candidates, each with (candidates, outputs, rows) linear predictors.

    Each scoring has a fixed cost, so a batch may span several paths. All batches share one array,
    which the next overwrites.
    """
    total, shape = len(problem.candidates), (problem.plan.targets, len(design))
    at_once = max(_FEWEST_MODELS_AT_ONCE, _PREDICTIONS_AT_ONCE // math.prod(shape))
    batch, done = np.empty((min(at_once, total), *shape)), 0
    for path in paths:
        x, first = path.columns(design), 0
        while first < len(path.coef):
            filled = done % at_once
            count = min(len(path.coef) - first, at_once - filled)
            part = slice(first, first + count)
            linear_predictions(x, path.coef[part], path.intercept[part], batch[filled:][:count])
            first, done, filled = first + count, done + count, filled + count
            if filled == at_once or done == total:
                yield slice(done - filled, done), batch[:filled]
        del path, x
