"""Rows that follow each other in time are ordered, and independent rows are not."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from leanfit.errors import InputError
from tests.data.checking.tables import UNIT, noise, repeated, three_predictors
from tests.data.plain import clean, dataset, found

DAYS = pd.date_range("2019-01-05", periods=200, freq="3D")


def walks(seed=0):
    return noise(200, seed=seed).cumsum().rename(columns={"x5": "y"})


MONTHS = pd.period_range("2001-01", periods=200, freq="M")


@pytest.mark.parametrize(
    "when",
    [
        DAYS,
        *(DAYS.strftime(form) for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d%b%Y")),
        *(DAYS.strftime(form) for form in ("%B %d, %Y", "%Y年%m月%d日", "%m/%d/%Y %I:%M %p")),
        DAYS.strftime("%Y%m%d").astype(int),
        np.arange(200),
        1970 + np.arange(200) / 4,
        [f"{1970 + row // 4} Q{row % 4 + 1}" for row in range(200)],
    ],
)
def test_a_series_is_ordered_however_its_time_is_written(when):
    frame = walks().assign(period=when).sample(frac=1, random_state=0)
    data = dataset(frame.reset_index(drop=True))
    assert (data.order_column, data.order.tolist()) == ("period", frame.index.tolist())
    assert ("order", "period") in found(data)


def test_stacked_series_are_ordered():
    shops = pd.concat([walks(seed).assign(date=DAYS, shop=f"s{seed}") for seed in range(3)])
    assert dataset(shops).order.tolist() == list(range(200)) * 3


@pytest.mark.parametrize("by_date", [False, True])
def test_series_that_share_their_dates_are_ordered_though_no_column_names_them(by_date):
    frame = pd.concat([walks(seed).assign(date=DAYS) for seed in range(6)])
    frame = frame.sort_values("date", kind="stable") if by_date else frame
    assert dataset(frame.reset_index(drop=True)).order.tolist() == frame.index.tolist()


def test_independent_rows_and_panels_need_no_order():
    patients = noise(200).assign(y=lambda f: f.x0 + f.x1, admitted=DAYS)
    assert dataset(patients).order is None
    panel = dataset(repeated().assign(person=UNIT, date=np.tile(DAYS[:6], 40)))
    assert (panel.order, panel.group_column) == (None, "person")
    built = np.random.default_rng(0).integers(1900, 2000, 200)
    houses = noise(200).add(built / 20, axis=0).rename(columns={"x5": "y"})
    assert dataset(houses.assign(year_built=built)).order is None


def test_a_time_of_day_orders_only_rows_that_run_through_it():
    frame = walks().assign(time=[f"{2 + row // 60}:{row % 60:02}:00" for row in range(200)])
    assert dataset(frame).order_column == "time"
    assert dataset(frame.sample(frac=1, random_state=0)).order is None


def test_order_as_given():
    assert dataset(walks().assign(date=DAYS), order="none").order is None
    wave = np.arange(60) % 4
    assert dataset(clean(wave=10 * wave), order="wave").order.tolist() == wave.tolist()
    with pytest.raises(InputError, match="site holds no date or number"):
        dataset(clean(), order="site")
    with pytest.raises(InputError, match="gives 2 points in time"):
        dataset(clean(wave=wave // 2), order="wave")


@pytest.mark.parametrize(
    "when",
    [
        MONTHS.strftime("%Y%m").astype(int),
        MONTHS.strftime("%YM%m"),
        pd.period_range("1970", periods=200, freq="Q").astype(str),
        1990 + np.arange(200) / 12,
        1820 + np.arange(200),
        43_000 + 7 * np.arange(200),
        1_600_000_000 + 3_600 * np.arange(200),
    ],
)
def test_a_calendar_is_known_whatever_it_is_called(when):
    frame = walks().assign(Stichtag=when).sample(frac=1, random_state=0)
    assert dataset(frame.reset_index(drop=True)).order.tolist() == frame.index.tolist()


def test_a_few_far_values_in_a_row_are_no_series():
    table = three_predictors()
    table.loc[:9, "y"] = 999
    assert leanfit.check(table, "y", numeric="y").dataset.order is None


def test_naming_the_groups_leaves_the_order_in_time():
    walks = np.random.default_rng(0).normal(size=(100, 2)).cumsum(axis=0).repeat(2, axis=0)
    table = three_predictors().assign(a=walks[:, 0], y=walks[:, 1], patient_id=np.arange(200) // 2)
    table["date"] = pd.date_range("2020-01-01", periods=200)
    for options in {}, {"groups": "patient_id"}:
        dataset = leanfit.check(table, "y", **options).dataset
        assert (dataset.group_column, dataset.order_column) == ("patient_id", "date")
