"""Choose one model by inner cross-validation, which is quick but gives no held-out figures."""

import math
from dataclasses import replace

import numpy as np

from leanfit.data.table import Dataset
from leanfit.metrics.metric import row_weights
from leanfit.model.fitted import Model
from leanfit.settings import Settings
from leanfit.study.evaluation import RuleEvaluator
from leanfit.study.execution.threads import one_blas_thread
from leanfit.study.folds import outer
from leanfit.study.folds.fold import Refit, Selection, run_fold
from leanfit.study.folds.inner import InnerScores, cross_validate, curve_of
from leanfit.study.models.final_model import ModelMaker
from leanfit.study.problem import Problem
from leanfit.study.result import Verdict
from leanfit.study.rules import NO_MODEL, NONE, Rule
from leanfit.study.scoring.sites import held_out_scorer, sites_of
from leanfit.study.splits.hindsight import tested_rows
from leanfit.study.splits.nested import outer_splits
from leanfit.study.splits.units import Units
from leanfit.study.verdict import signal_verdict

# With no signal, a held-out likelihood ratio reaches k with a chance of about 1/k at most, by
# Markov's inequality. This one is safe for the best of a thousand candidates.
_BEYOND_DOUBT = 1e6


def select(dataset: Dataset, settings: Settings, rule: Rule) -> Model:
    """Return the rule's model, or no model where the rows show no signal."""
    problem = Problem.of(dataset, settings)
    with one_blas_thread():
        inner, _ = cross_validate(problem, problem.all_rows)
        curve = curve_of(problem, inner)
        if problem.needs_signal and not _has_signal(problem, inner):
            rule = NONE
        if rule.kind == "max-size":  # A fixed penalty can keep more when it is refitted.
            refit = Refit.of(problem, problem.all_rows, curve.candidates)
            pick = rule.pick(replace(curve, refit_size=refit.sizes_of(curve.candidates)))
        else:
            pick = rule.pick(curve)
            refit = Refit.of(problem, problem.all_rows, np.array([pick]))
        return ModelMaker(problem, refit).model(pick)


def _beyond_doubt(problem: Problem, inner: InnerScores) -> bool:
    """Say whether the gain is so large that the outer folds, which take long, can be spared."""
    if problem.dataset.order is not None:  # Unrelated series can gain any amount by luck.
        return False
    best, without = np.nanmin(inner.loss[problem.eligible]), inner.loss[NO_MODEL]
    per_row = problem.family.likelihood.log_likelihood_gain(best, without)
    weights = np.bincount(Units.of(problem.dataset).of_row, row_weights(problem.dataset.outcome))
    effective_units = weights.sum() ** 2 / (weights @ weights)  # This is Kish's formula.
    return bool(per_row * effective_units > math.log(_BEYOND_DOUBT))


def _has_signal(problem: Problem, inner: InnerScores) -> bool:
    """Say whether a study of one repeat would find a signal, and run one if that is in doubt."""
    if _beyond_doubt(problem, inner):
        return True
    dataset, settings = problem.dataset, replace(problem.settings, repeats=1)
    problem, splits = replace(problem, settings=settings), outer_splits(dataset, settings)
    if any(Units.of(dataset, split.train).count < 2 for split in splits):
        return False  # Two groups are too few to choose a model in and still test it.
    folds = outer.in_turn(problem, run_fold, splits)
    final, tested = Selection.of(problem, problem.all_rows, inner), tested_rows(dataset, splits)
    sites = sites_of(tested, splits.test_fold)
    scorer = held_out_scorer(tested, sites, splits.test_fold, settings.seed)
    maker = ModelMaker(problem, final.refit)
    evaluator = RuleEvaluator(problem, splits, [*folds, final], scorer, maker)
    return signal_verdict(evaluator, tested) != Verdict.NO_SIGNAL
