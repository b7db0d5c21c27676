"""What must outlast the steps from a table to a dataset, and what must not."""

import weakref

import pandas as pd
import pytest

from leanfit.checker import prepare
from tests import cohorts
from tests.data.plain import clean, dataset

PEOPLE = cohorts.cohort()
VISITS = cohorts.visits(PEOPLE).rename(columns={"day": "seen"})


@pytest.mark.parametrize(
    ("table", "layout"),
    [
        (PEOPLE, {}),
        (VISITS, {"start": "seen", "predict_at": "first"}),
        (VISITS, {"start": "seen", "predict_at": "every"}),
        (VISITS, {"start": "seen", "predict_at": 365}),
    ],
    ids=["a row each", "first visit", "every visit", "landmark"],
)
def test_a_time_that_is_stored_as_a_duration_is_in_days_however_it_is_laid_out(table, layout):
    numbers = table.rename(columns={"days": "followed"})  # This name tells no unit.
    durations = numbers.assign(followed=pd.to_timedelta(numbers.followed, "D"))
    assert dataset(numbers, time="followed", **layout).outcome.labels.time_unit == ""
    assert dataset(durations, time="followed", **layout).outcome.labels.time_unit == "days"


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (clean(y=[1, None] * 30), {"blank_means": "0"}),
        (VISITS, {"time": "days", "start": "seen", "predict_at": "first"}),
    ],
    ids=["blanks filled", "visits laid out"],
)
def test_cells_that_were_replaced_are_freed_before_the_predictors_are_read(
    table, options, monkeypatch
):
    choose_sample, read_predictors = prepare.choose_sample, prepare.read_predictors
    first_cells, freed = [], []

    def choose(cells, *others):
        first_cells.append(weakref.ref(cells))
        return choose_sample(cells, *others)

    def read(*arguments):
        freed.append(first_cells[0]() is None)
        return read_predictors(*arguments)

    monkeypatch.setattr(prepare, "choose_sample", choose)
    monkeypatch.setattr(prepare, "read_predictors", read)
    dataset(table, **options)
    assert freed == [True]
