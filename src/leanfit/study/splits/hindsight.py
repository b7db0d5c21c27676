"""A forecast of a time to event may learn only what had happened when its period began."""

from dataclasses import replace

import numpy as np

from leanfit.arrays import Ints
from leanfit.data.outcome import CENSORED, Outcome
from leanfit.data.table import Dataset
from leanfit.families import horizons
from leanfit.families.catalogue import family_of
from leanfit.study.splits.pairs import Splits


def known_before(dataset: Dataset, train: Ints, test: Ints) -> Dataset:
    """Return the dataset as it was known when the test rows began.

    In a forecast of a time to event, each training row is censored at that date, since a later
    event would be hindsight. Any other dataset is returned as it is.
    """
    outcome, entry = dataset.outcome, dataset.outcome.entry
    if entry is None or not len(test) or entry[train].max(initial=-np.inf) > entry[test].min():
        return dataset
    known_for = np.full(len(outcome), np.inf)
    known_for[train] = entry[test].min() - entry[train]
    times = np.asarray(outcome.time)
    values = np.where((times > known_for)[:, None], CENSORED, outcome.values)
    censored = replace(outcome, values=values, time=np.minimum(times, known_for))
    return replace(dataset, outcome=censored)


def tested_rows(dataset: Dataset, splits: Splits) -> Dataset:
    """Return the rows that are tested, with a mark on the periods that fall short of the horizon.

    A period falls short if its own follow-up is too brief to check a risk at the horizon, or if
    that of its training rows was too brief to estimate one.
    """
    if splits.forecast and family_of(dataset.outcome).abilities.timed:
        short = np.zeros(len(dataset.outcome), bool)
        for split in splits:
            known = known_before(dataset, split.train, split.test).outcome
            if _is_short(known.take(split.train)) or _is_short(known.take(split.test)):
                short[split.test] = True
        if short.any():
            dataset = replace(dataset, outcome=replace(dataset.outcome, short_of_horizon=short))
    return dataset.take(splits.tested)


def _is_short(outcome: Outcome) -> bool:
    """Say whether rows are censored before the horizon, and too few are followed beyond it."""
    times, horizon = np.asarray(outcome.time), float(outcome.horizon or 0)
    lost = (outcome.values[:, 0] == CENSORED) & (times < horizon)
    return bool(lost.any() and np.count_nonzero(times >= horizon) < horizons.FEWEST)
