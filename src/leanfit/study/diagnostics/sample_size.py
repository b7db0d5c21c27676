"""Say how many rows the candidate variables call for, given how much the whole model explains."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import family_of
from leanfit.findings import Finding
from leanfit.metrics.predicted import Predicted
from leanfit.study.problem import Problem
from leanfit.study.result import Choice, SampleSize
from leanfit.study.scoring.levelling import levelled


def sample_size(problem: Problem, tested: Outcome, best: Choice, signal: bool) -> SampleSize:
    """Apply the criteria of Riley et al. (2019), at the best model's held-out R² if it has one.

    The confounds' parameters are counted, but not the further ones of a curve.
    """
    dataset, likelihood = problem.dataset, problem.family.likelihood
    parameters = sum(variable.parameters for variable in dataset.table.variables)
    parameters += problem.plan.confound_terms
    if len(dataset.table.variables) > len(dataset.table):
        # The criteria are for a model that fits every candidate. The learning curve serves here.
        return SampleSize(parameters, None, None, by_riley=False)
    usual_rows = likelihood.rows_needed(dataset.outcome, parameters, None)
    usual = SampleSize(parameters, usual_rows, None, likelihood.riley)
    if not (signal or problem.plan.keep.any()):
        return usual
    explained = _explained(tested, best.judged.predicted)
    rows = likelihood.rows_needed(dataset.outcome, parameters, explained)
    # Without a signal, an R² near 0 is no measurement, and would ask for any number of rows.
    is_measured = explained > 0 and (signal or rows < usual_rows)
    return replace(usual, rows_needed=rows, explained=explained) if is_measured else usual


def _explained(outcome: Outcome, predicted: Predicted) -> float:
    """Return the held-out R² of Cox and Snell, against an intercept alone."""
    family = family_of(outcome)
    # The criteria are for the sample as it stands, and not for the population behind it.
    outcome = replace(outcome, score_weights=outcome.weights)
    predicted = Predicted(predicted.linear - outcome.shift, predicted.link)
    linear = predicted.linear[:1] - (0 if outcome.offset is None else outcome.offset)
    level = linear.mean(axis=-1, keepdims=True).repeat(len(outcome), axis=-1)
    one_part = np.zeros(len(outcome), int)
    flat = levelled(outcome, family.likelihood.predicted(outcome, level), one_part)
    losses = (family.scoring.losses(outcome, one, outcome).mean() for one in (predicted, flat))
    return -math.expm1(-2 * max(family.likelihood.log_likelihood_gain(*map(float, losses)), 0))


def few_rows(size: SampleSize, rows: int) -> Iterator[Finding]:
    """Report a shortfall of over half. That is a judgement: shrinkage copes with a smaller one."""
    if size.rows_needed is None:
        yield Finding(
            "few-events",
            (),
            f"The variables outnumber the {rows:,} rows. The scores allow for that, but other "
            "rows may well pick other variables. The learning curve shows what more rows would do.",
        )
    elif rows < size.rows_needed / 2:
        source = "Riley's criteria ask" if size.by_riley else "a rough rule asks"
        yield Finding(
            "few-events",
            (),
            f"{rows:,} rows are few for choosing among these variables: {source} for about "
            f"{size.rows_needed:,}, {size.basis}. The scores allow for that, but other rows may "
            "well pick other variables.",
        )
