"""See whether more rows would help, by fitting the model again to fewer of its training units."""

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

TRAINING_SHARES = (0.25, 0.5)  # Each step to the next share, and then to all, is a doubling.
REPEAT_SHARE = 1 / 3  # This keeps the curve under a tenth of a run's time.
# A rise matters if it is more of the gain than the recommended rule gives up for a smaller model.
MATERIAL = RECOMMENDED.value

Thinned = tuple[int, Floats]  # This counts the training rows, and predicts the test rows.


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
    by_share = zip(*pool.start(tasks)(), strict=True)
    for share, fits in zip(TRAINING_SHARES, by_share, strict=True):
        if all(fits):
            counts, linear = zip(*fits, strict=True)
            rows[share], draws[share] = round(np.mean(counts)), baseline.held_out(linear)

    metric, scorer, whole = evaluator.problem.metric, evaluator.scorer, baseline.own_draws()
    # The variance across folds overstates the noise of a paired difference.
    rises = {share: replace(whole - fewer, folds=np.empty(0)) for share, fewer in draws.items()}
    from_half = rises.get(TRAINING_SHARES[-1])
    if from_half is None or not (last_doubling := scorer.estimate(from_half)):
        return None

    # The curve ends at the study's own score, which rests on all the repeats.
    score, points = choice.judged.held_out.scores[metric.name], []
    for share, fewer in draws.items():
        repeats = fewer.repeats + score.mean - np.nanmean(whole.repeats)
        if metric.sign > 0:
            repeats = repeats.clip(max=1)
        if estimate := scorer.estimate(replace(fewer, repeats=repeats), metric):
            points.append(LearningPoint(share, rows[share], estimate))
    all_training_rows = round(np.mean([len(split.train) for split in baseline.splits]))
    points.append(LearningPoint(1.0, all_training_rows, score))
    rising = _is_rising(evaluator, choice, list(rises.values())) if signal else None
    return LearningCurve(choice.rule.name, tuple(points), last_doubling, rising)


def _is_rising(evaluator: RuleEvaluator, choice: Choice, rises: list[Draws]) -> bool | None:
    """Say whether the curve still rises, or return None if the rows cannot tell.

    `rises` lead from each share to all the units, with the smallest share first. The limits are
    judgements, which docs/measurements.md lists under "Would more rows help?".
    """
    metric = evaluator.problem.metric
    score = choice.judged.held_out.scores[metric.name].mean
    floor = evaluator.choose(NONE).judged.held_out.scores[metric.name].mean
    material = MATERIAL * metric.sign * (score - floor)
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
    """Refit the fold's own method and tuning on each share, and choose the variables anew."""
    key, units = problem.candidates[candidate], Units.of(problem.dataset)
    short = problem.narrowed_to([key])
    by_share: list[Thinned | None] = []
    for share in TRAINING_SHARES:
        # Each split draws its own units, so that the luck of the draw averages out.
        thin = units.thinned(split, share, problem.settings.seed + place)
        if len(thin.train) < len(split.train) and can_learn(problem.dataset, thin.train, thin.test):
            (linear,) = outer.refit_and_predict(short, thin, [short.candidates.index(key)])
            by_share.append((len(thin.train), linear))
        else:
            by_share.append(None)
    return by_share
