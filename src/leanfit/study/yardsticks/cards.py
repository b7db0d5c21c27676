"""Measure what a card of points loses against an ordinary model of its size."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from leanfit.arrays import Floats
from leanfit.findings import Finding
from leanfit.metrics.metric import Metric
from leanfit.metrics.performance import Estimate
from leanfit.study.execution.runner import Runner
from leanfit.study.folds import outer
from leanfit.study.problem import Problem
from leanfit.study.result import Choice
from leanfit.study.rules import NO_MODEL
from leanfit.study.scoring.scorer import Scorer
from leanfit.study.splits.pairs import Split, Splits


def against_no_points(
    problem: Problem, pool: Runner, scorer: Scorer, splits: Splits, choices: Iterable[Choice]
) -> dict[int, Estimate]:
    """Return each card's held-out score less that of a model without points, by candidate."""
    cards = {choice.candidate: choice for choice in choices if choice.candidate != NO_MODEL}
    if not problem.settings.points or not cards:
        return {}
    by_split = pool.start(outer.tasks("no points", _without_points, splits, list(cards)))()
    differences = {}
    for card, linear in zip(cards.values(), zip(*by_split, strict=True), strict=True):
        with_points = scorer.draws_of(card.judged.predicted, problem.metric)
        without = scorer.draws_of(outer.held_out(problem, splits, linear), problem.metric)
        if difference := scorer.estimate(with_points - without):
            differences[card.candidate] = difference
    return differences


def _without_points(problem: Problem, split: Split, candidates: Sequence[int]) -> Floats:
    """Refit these candidates without rounding to points, and predict the test rows.

    The result holds linear predictors, as (candidates, outputs, test rows).
    """
    unrounded = Problem.of(problem.dataset, replace(problem.settings, points=None))
    counterparts = [unrounded.candidates.index(problem.candidates[card]) for card in candidates]
    return outer.refit_and_predict(unrounded, split, counterparts)


def price(difference: Estimate | None, metric: Metric) -> str:
    """Say in a sentence how a card's score differs from that of a model without points."""
    if difference is None:
        return ""
    side, word = (1, "higher") if difference.mean > 0 else (-1, "lower")
    ends = sorted(round(side * end, 3) + 0.0 for end in difference.interval or ())
    within = f" (95% interval {ends[0]:.3f} to {ends[1]:.3f})".replace("-", "−") if ends else ""
    return (
        f"The price of a card: on unseen rows its {metric.label} is {abs(difference.mean):.3f} "
        f"{word}{within} than that of an ordinary model of as many variables."
    )


def finding(difference: Estimate | None, metric: Metric) -> list[Finding]:
    return [Finding("points", (), price(difference, metric))] if difference else []
