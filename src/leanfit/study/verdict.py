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
SUGGESTIVE = 1.3  # Luck reaches this once in ten.
ENOUGH_GROUPS = 40  # With so many, the benchmark finds an effect that lies between them.


def signal_verdict(evaluator: RuleEvaluator, tested: Dataset) -> Verdict:
    """Judge each fold's own best model, for which nothing was chosen outside the fold."""
    pair, test_fold = evaluator.best_and_none_of_each_fold(), evaluator.splits.test_fold
    best, none = evaluator.choices([BEST, NONE])
    metric, z = evaluator.problem.metric, slope_z(tested, test_fold, *pair)
    if tested.is_judged_within_groups and tested.groups is not None and tested.order is None:
        z = slope_z_within(tested.outcome, tested.groups, *pair)
    gains = metric.sign * none.versus_best.mean < 0
    is_plain = _interval_shows_gain(metric, best, none)
    if z > SIGNAL:
        verdict = Verdict.CLEAR if z > CLEAR and gains else Verdict.WEAK
    elif _has_few_units(tested):
        on_rows = slope_z(replace(tested, groups=None, order=None), test_fold, *pair)
        is_likely = is_plain or (gains and z > SUGGESTIVE and on_rows > CLEAR)
        verdict = Verdict.TOO_FEW_UNITS if is_likely else Verdict.NO_SIGNAL
    else:
        verdict = Verdict.WEAK if is_plain else Verdict.NO_SIGNAL
    return verdict


def _has_few_units(tested: Dataset) -> bool:
    """However long a series is, it may hold only a few swings or seasons."""
    if tested.order is not None:
        return True
    return tested.groups is not None and len(np.unique(tested.groups)) < ENOUGH_GROUPS


def _interval_shows_gain(metric: Metric, best: Choice, none: Choice) -> bool:
    """Look at both intervals that the table shows, so that the verdict contradicts neither."""
    own, without = (one.judged.held_out.scores[metric.name] for one in (best, none))
    gains = (
        [-end for end in none.versus_best.interval or [0.0]],
        [end - without.mean for end in own.interval or [without.mean]],
    )
    return any(all(metric.sign * end > 0 for end in ends) for ends in gains)
