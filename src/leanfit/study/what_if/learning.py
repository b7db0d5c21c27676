"""Would more rows help? The model is fitted again to a quarter and a half of its training units."""

from dataclasses import replace

import numpy as np

from leanfit.arrays import Floats
from leanfit.metrics.intervals import Draws
from leanfit.study.evaluation import RuleEvaluator
from leanfit.study.execution.runner import Runner, Task
from leanfit.study.folds import outer
from leanfit.study.problem import Problem
from leanfit.study.result import Choice, LearningCurve, LearningPoint
from leanfit.study.rules import NONE, RECOMMENDED
from leanfit.study.splits.nested import can_learn
from leanfit.study.splits.pairs import Split
from leanfit.study.splits.units import Units
from leanfit.study.what_if.baseline import Baseline

SHARES = (0.25, 0.5)
REPEAT_SHARE = 1 / 3  # This keeps the curve under a tenth of a run's time.
# A rise matters if it is more of the gain than the recommended rule gives up for a smaller model.
MATERIAL = RECOMMENDED.value

Thinned = tuple[int, Floats]  # This is the number of training rows, and the test rows' sums.


def learning_curve(
    evaluator: RuleEvaluator, pool: Runner, choice: Choice, signal: bool
) -> LearningCurve | None:
    """Score the model on fewer units.

    Without a signal there is no verdict, since a model of noise also gains from more rows.
    """
    baseline = Baseline(evaluator, choice, REPEAT_SHARE)
    tasks = {
        f"fewer rows {index}": Task(_with_fewer_units, (split, baseline.picks[index], index), 0)
        for index, split in enumerate(baseline.splits)
    }
    rows, draws = {}, {}
    for share, fits in zip(SHARES, zip(*pool.start(tasks)(), strict=True), strict=True):
        if all(fits):
            counts, sums = zip(*fits, strict=True)
            rows[share], draws[share] = round(np.mean(counts)), baseline.held_out(sums)

    metric, scorer, whole = evaluator.problem.metric, evaluator.scorer, baseline.own_draws()
    # The variance across folds overstates the noise of a paired difference.
    rises = {share: replace(whole - own, folds=np.empty(0)) for share, own in draws.items()}
    if SHARES[-1] not in rises or not (last_doubling := scorer.estimate(rises[SHARES[-1]])):
        return None

    # The curve ends at the study's own score, which rests on all the repeats.
    score, points = choice.judged.held_out.scores[metric.name], []
    for share, own in draws.items():
        repeats = own.repeats + score.mean - np.nanmean(whole.repeats)
        if metric.sign > 0:
            repeats = repeats.clip(max=1)
        if estimate := scorer.estimate(replace(own, repeats=repeats), metric):
            points.append(LearningPoint(share, rows[share], estimate))
    points.append(
        LearningPoint(1.0, round(np.mean([len(one.train) for one in baseline.splits])), score)
    )
    rising = _is_rising(evaluator, choice, list(rises.values())) if signal else None
    return LearningCurve(choice.rule.name, tuple(points), last_doubling, rising)


def _is_rising(evaluator: RuleEvaluator, choice: Choice, rises: list[Draws]) -> bool | None:
    """Judge the rises to all the units, from the smallest share to the largest."""
    metric = evaluator.problem.metric
    own, floor = (
        one.judged.held_out.scores[metric.name].mean for one in (choice, evaluator.choose(NONE))
    )
    material = MATERIAL * metric.sign * (own - floor)
    if material <= 0:
        return None
    means = [metric.sign * np.nanmean(one.repeats) for one in rises]
    margins = [evaluator.scorer.multiplier * one.standard_error() for one in rises]
    # Half of a 95% margin is about one standard error.
    if means[-1] >= material:
        return True if means[-1] > margins[-1] / 2 or means[0] > margins[0] else None
    return False if means[-1] + margins[-1] / 2 < 2 * material else None


def _with_fewer_units(
    problem: Problem, split: Split, candidate: int, place: int
) -> list[Thinned | None]:
    """The method and its tuning are the fold's own, and the variables are chosen anew."""
    key, units = problem.candidates[candidate], Units.of(problem.dataset)
    short = problem.narrowed([key.method], problem.plan.sizes[problem.plan.sizes <= key.size])
    found: list[Thinned | None] = []
    for share in SHARES:
        # Each split draws its own units, so that the luck of the draw averages out.
        thin = units.thinned(split, share, problem.settings.seed + place)
        if len(thin.train) < len(split.train) and can_learn(problem.dataset, thin.train, thin.test):
            sums = outer.refitted_sums(short, thin, short.candidates.index(key))
            found.append((len(thin.train), sums))
        else:
            found.append(None)
    return found
