"""Notice a model that only tells batches apart, such as scanners that shift most predictors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.table import Dataset
from leanfit.families.catalogue import family_of
from leanfit.findings import Answer, Finding
from leanfit.metrics.intervals import Draws
from leanfit.metrics.metric import Metric, row_weights
from leanfit.metrics.predicted import Predicted
from leanfit.study.problem import Problem
from leanfit.study.result import Choice, WithinBatches
from leanfit.study.scoring.levelling import levelled
from leanfit.study.scoring.scorer import Scorer

# A column shifts a predictor if the F test has a p below this, and the column explains this share
# of the predictor's variance. The level is a convention. The share is midway between the small and
# the medium effect of Cohen (1988).
SHIFT_P_VALUE, LEAST_EXPLAINED = 0.01, 0.035
_MOST_ROWS_FOR_BATCHES = 5_000


def within_batches(
    problem: Problem, tested: Dataset, scorer: Scorer, choice: Choice
) -> WithinBatches | None:
    """Find the unused column, if any, within whose levels most of the model's gain vanishes."""
    metric = problem.family.scoring.strength
    overall = choice.held_out.scores.get(metric.name)
    columns = dict(_other_columns(problem.dataset, choice))
    if not (columns and overall and choice.model.names) or tested.confounds is not None:
        return None
    rows = problem.spaced_rows(_MOST_ROWS_FOR_BATCHES)
    _, training = problem.training(rows)
    chance, suspects = 0.5 if metric.ranks else 0.0, []
    for name, codes in _other_columns(tested, choice):
        if _restates(tested.outcome, codes):
            continue
        if not _shifts_most(training.x, problem.layout.starts, columns[name][rows]):
            continue
        within = scorer.estimate(_within(scorer, metric, choice.predicted, codes), metric)
        if not (within and within.interval):
            continue
        keeps_under_half = 2 * max(within.mean - chance, 0) < overall.mean - chance
        if keeps_under_half and within.interval[1] < overall.mean:
            suspects.append(WithinBatches(name, within, overall))
    return min(suspects, key=lambda suspect: suspect.within.mean, default=None)


def finding(batches: WithinBatches | None) -> Iterator[Finding]:
    if batches:
        name = batches.column
        yield Finding(
            "batch",
            (name,),
            f"Most predictors differ by {name}, and most of the model's gain vanishes among rows "
            f"of the same {name}. The model may have learned little but {name} itself.",
            (Answer(f"Look for what adds to {name}", {"confound": [name]}),),
        )


def _other_columns(dataset: Dataset, choice: Choice) -> Iterator[tuple[str, Ints]]:
    """Return the columns of levels that are in neither the model nor the splits."""
    taken = {*choice.model.names, dataset.group_column, dataset.order_column}
    for table in filter(None, (dataset.unused_levels, dataset.subgroups)):
        for variable in table.variables:
            if variable.name not in taken:
                yield variable.name, np.unique_inverse(table.values(variable)).inverse_indices


def _restates(outcome: Outcome, codes: Ints) -> bool:
    """Say whether the levels are bands or kinds of the outcome, which leave it little room."""
    values = family_of(outcome).likelihood.responses(outcome)[:, -1]
    levels = (values[codes == code] for code in range(codes.max() + 1))
    low, high, rows = np.array(sorted((level.min(), level.max(), len(level)) for level in levels)).T
    are_bands = (high[:-1] <= low[1:]).all()
    mostly_fix_the_outcome = 2 * rows[low == high].sum() >= len(codes)
    return bool(are_bands or mostly_fix_the_outcome)


def _shifts_most(x: Floats, starts: Ints, codes: Ints) -> bool:
    """Say whether the levels differ in most variables, by an analysis of variance of each term."""
    member = np.unique(codes)[:, None] == codes
    between, within = len(member) - 1, len(codes) - len(member)  # These are degrees of freedom.
    if not between or not within:
        return False
    x = x - x.mean(axis=0)
    explained = ((member @ x) ** 2 / member.sum(axis=1, keepdims=True)).sum(axis=0)
    share = (explained / np.maximum((x * x).sum(axis=0), 1e-300)).clip(max=1 - 1e-12)
    p_value = fdtrc(between, within, share / between / ((1 - share) / within))
    adjusted_share = share - (1 - share) * between / within
    is_shifted = (p_value < SHIFT_P_VALUE) & (adjusted_share > LEAST_EXPLAINED)
    return bool(np.logical_or.reduceat(is_shifted, starts[:-1]).mean() > 0.5)


def _within(scorer: Scorer, metric: Metric, predicted: Predicted, codes: Ints) -> Draws:
    scorer = replace(scorer, folds=(), sites=())
    if metric.ranks:
        return _ranked_within(scorer, metric, predicted, codes)
    return _explained_within(scorer, metric, predicted, codes)


def _explained_within(scorer: Scorer, metric: Metric, predicted: Predicted, codes: Ints) -> Draws:
    """Return the partial R²: the share that the model explains of what the levels leave."""
    outcome = scorer.outcome
    flat = scorer.family.likelihood.predicted(outcome, np.zeros(predicted.linear.shape))
    both = scorer.draws_of(levelled(outcome, predicted, codes), metric)
    alone = scorer.draws_of(levelled(outcome, flat, codes), metric)
    repeats = (both.repeats - alone.repeats) / (1 - alone.repeats)
    resamples = (both.resamples - alone.resamples) / (1 - alone.resamples)
    return Draws(repeats, resamples, np.empty(0))


def _ranked_within(scorer: Scorer, metric: Metric, predicted: Predicted, codes: Ints) -> Draws:
    """Score each level's rows apart, and average over the levels that define the score."""
    levels = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]
    by_level = [scorer.take(rows).draws_of(predicted.take(rows), metric) for rows in levels]
    weights = np.bincount(codes, row_weights(scorer.outcome))

    def mean(scores: list[Floats]) -> Floats:
        defined = np.ma.masked_invalid(scores)
        return np.ma.filled(np.ma.average(defined, axis=0, weights=weights), np.nan)

    repeats = mean([draws.repeats for draws in by_level])
    return Draws(repeats, mean([draws.resamples for draws in by_level]), np.empty(0))
