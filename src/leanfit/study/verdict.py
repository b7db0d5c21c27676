"""Decide whether the rows show anything at all, since on noise every rule would pick variables."""

from dataclasses import replace

import numpy as np

from leanfit.data.table import Dataset
from leanfit.metrics.metric import Metric
from leanfit.study.evaluation import RuleEvaluator
from leanfit.study.result import Choice, Verdict
from leanfit.study.rules import BEST, NONE
from leanfit.study.scoring.slope_test import slope_z, slope_z_within

# These are the z of a two-sided p of 0.05 and of 0.001. The verdict benchmark measures their false
# alarms and their power.
SIGNAL, CLEAR = 2.0, 3.3
SUGGESTIVE = 1.3  # This is the z of a one-sided p of 0.1.
ENOUGH_GROUPS = 40  # With so many, the benchmark finds an effect that lies between them.


def signal_verdict(evaluator: RuleEvaluator, tested: Dataset) -> Verdict:
    """Judge each fold's own best model, for which nothing was chosen outside the fold.

    docs/statistics.md has the table of verdicts, under "No signal".
    """
    model, baseline = evaluator.best_and_none_of_each_fold()
    metric, test_fold = evaluator.problem.metric, evaluator.splits.test_fold
    if tested.is_judged_within_groups and tested.groups is not None and tested.order is None:
        z = slope_z_within(tested.outcome, tested.groups, model, baseline)
    else:
        z = slope_z(tested, test_fold, model, baseline)
    best, none = evaluator.choices([BEST, NONE])
    improves = metric.sign * none.versus_best.mean < 0
    if z > SIGNAL:
        return Verdict.CLEAR if z > CLEAR and improves else Verdict.WEAK

    interval_shows_gain = _interval_shows_gain(metric, best, none)
    if not _has_few_units(tested):
        return Verdict.WEAK if interval_shows_gain else Verdict.NO_SIGNAL
    z_of_rows = slope_z(replace(tested, groups=None, order=None), test_fold, model, baseline)
    if interval_shows_gain or (improves and z > SUGGESTIVE and z_of_rows > CLEAR):
        return Verdict.TOO_FEW_UNITS
    return Verdict.NO_SIGNAL


def _has_few_units(tested: Dataset) -> bool:
    if tested.order is not None:  # However long a series is, it may have only a few seasons.
        return True
    return tested.groups is not None and len(np.unique(tested.groups)) < ENOUGH_GROUPS


def _interval_shows_gain(metric: Metric, best: Choice, none: Choice) -> bool:
    """Look at both intervals that the table shows, so that the verdict contradicts neither."""
    score, baseline = (choice.judged.held_out.scores[metric.name] for choice in (best, none))
    paired = none.versus_best.interval
    if paired and all(metric.sign * end < 0 for end in paired):
        return True
    gains = [metric.sign * (end - baseline.mean) for end in score.interval or ()]
    return bool(gains) and all(gain > 0 for gain in gains)
