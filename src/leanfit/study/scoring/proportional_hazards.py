"""Check whether effects hold through the follow-up, as a model of proportional hazards assumes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.outcome import EVENT, Outcome
from leanfit.data.table import Dataset
from leanfit.families.catalogue import family_of
from leanfit.metrics.censoring import risk_sets
from leanfit.metrics.cox import drift_p_values, factors_by_period
from leanfit.model.definition.arithmetic import Arithmetic
from leanfit.model.fitted import Model
from leanfit.model.prediction.predict import linear_predictor
from leanfit.model.prediction.rows import Rows
from leanfit.study.scoring.coarse import round_times

# These are judgements, after the usual rule of ten events for each estimate.
_PERIODS, _EVENTS_PER_PERIOD = 3, 10
_MOST_VARIABLES, _MOST_ROWS = 12, 20_000


@dataclass(frozen=True)
class EffectsByPeriod:
    """How strong a model's effects are in each period of the follow-up.

    The first effect is that of the whole linear predictor, and those of `variables` follow.
    """

    cuts: Floats  # (periods - 1,) These times lie between the periods.
    variables: tuple[str, ...]
    factors: Floats  # (periods, effects) A factor of 1 is as in the model, and 0 is no effect.
    errors: Floats  # (periods, effects) Each factor has this standard error.
    p_values: Floats  # (effects,) Each tests whether one factor holds for all periods.


def effects_by_period(
    dataset: Dataset, models: Mapping[int, Model], *, each_variable: bool
) -> dict[int, EffectsByPeriod]:
    """Check each model that has an effect, if the outcome is timed and has enough events."""
    if not family_of(dataset.outcome).abilities.timed:
        return {}
    rows = np.arange(0, len(dataset.outcome), math.ceil(len(dataset.outcome) / _MOST_ROWS))
    outcome, table = dataset.outcome.take(rows), dataset.table.take(rows)
    cuts = _cuts(outcome)
    if not len(cuts):
        return {}
    sets = risk_sets(outcome)

    def check(model: Model) -> EffectsByPeriod:
        linear = linear_predictor(model, table)[:, 0]
        estimates = [factors_by_period(sets, cuts, linear, linear[None])]
        names: tuple[str, ...] = ()
        if each_variable and len(model.variables) > 1:
            names = model.names[:_MOST_VARIABLES]
            parts = Rows(model, table).evaluate(Arithmetic(model).contributions[: len(names)])
            estimates.append(
                factors_by_period(sets, cuts, linear, np.array([*map(np.ravel, parts)]))
            )
        factors, errors = np.concatenate(estimates, axis=2)
        return EffectsByPeriod(cuts, names, factors, errors, drift_p_values(factors, errors))

    return {key: check(model) for key, model in models.items() if model.variables}


def _cuts(outcome: Outcome) -> Floats:
    """Return round times that share the events out about equally."""
    events = np.sort(np.asarray(outcome.time)[outcome.values[:, 0] == EVENT])
    periods = min(_PERIODS, len(events) // _EVENTS_PER_PERIOD)
    if periods < 2:
        return np.empty(0)
    until = events[-len(events) // 10]  # The last tenth of the events may lie far out.
    if until <= 0:
        return np.empty(0)
    times = round_times(outcome, until, 30)
    before = events.searchsorted(times)
    wanted = len(events) * np.arange(1, periods)[:, None] / periods
    nearest = np.abs(before - wanted).argmin(axis=1)
    return np.unique(times[nearest[(before[nearest] > 0) & (before[nearest] < len(events))]])
