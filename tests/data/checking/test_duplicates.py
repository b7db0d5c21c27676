"""Identical rows stay together, and of identical columns only one is used."""

import numpy as np
import pandas as pd
import pytest

from tests.data.checking.tables import ROWS, measured, noise, together
from tests.data.plain import clean, dataset, found


@pytest.mark.parametrize("columns", [5, 40])
def test_identical_rows_stay_together(columns):
    frame = measured(columns=columns).assign(site="a")
    frame.iloc[40, 0] = np.nan
    frame.iloc[[7, 9], :columns] = frame.iloc[40, :columns].to_numpy()
    frame.iloc[[11, 12], :columns] = frame.iloc[30, :columns].to_numpy()
    frame.iloc[11, columns - 1] += 1e-12
    frame.loc[12, "site"] = "b"
    data = dataset(frame)
    assert together(data.groups, np.where(np.isin(ROWS, [7, 9]), 40, ROWS))
    assert (data.group_column, found(data)) == (None, [("duplicate",)])
    assert dataset(frame, groups="none").groups is None


def test_rows_that_are_alike_without_being_copies():
    few = measured(columns=4).round(1)[["x0", "x1", "y"]]
    assert dataset(pd.concat([few, few[:3]])).groups is None
    blank = measured()
    blank.iloc[:3, :5] = np.nan
    assert dataset(blank).groups is None


def test_of_identical_columns_the_first_or_the_kept_one_stays():
    frame = clean().assign(again=lambda f: f.dose, place=lambda f: f.site)
    data = dataset(frame)
    assert data.set_aside == {"again": "duplicate", "place": "duplicate"}
    assert dataset(frame, keep="again").set_aside == {"dose": "duplicate", "place": "duplicate"}


@pytest.mark.parametrize("cells", [lambda f: f.round().clip(-2, 2), lambda f: f > 0])
def test_copies_are_known_in_scales_and_ticks(cells):
    frame = cells(noise(100, 24)).assign(y=np.arange(100) / 7, part="a", batch="first")
    both = pd.concat([frame, frame[:30].assign(part="b", batch="second")])
    assert dataset(both, test="part=b").source_rows.tolist() == list(range(30, 100))


def test_strangers_who_agree_in_a_few_answers_are_no_copies():
    answers = noise(400, 3).round().clip(-2, 2).astype(str)
    for frame in answers, pd.get_dummies(answers), noise(400, 12) > 1:
        assert dataset(frame.assign(y=np.arange(400) % 2)).groups is None
