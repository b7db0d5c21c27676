"""A person's predictors and outcome are joined where they stand on different rows."""

import numpy as np
import pandas as pd
import pytest

from leanfit.errors import InputError
from tests.data.checking.tables import noise, together
from tests.data.plain import clean, dataset, found, values


def visits():
    people = clean().assign(record=np.arange(60) + 500)
    return people, pd.concat([people.drop(columns="y"), people[["record", "y"]][::-1]])


def test_a_persons_predictors_and_outcome_are_brought_together():
    people, frame = visits()
    data = dataset(frame)
    assert values(data.table) == values(dataset(people[::-1]).table)
    assert data.outcome.values[:, 0].tolist() == people.y[::-1].tolist()
    assert ("joined-rows", "record", "age", "dose", "site") in found(data)


def test_rows_that_cannot_be_joined_get_a_message():
    _, frame = visits()
    weighed = frame.assign(weight=noise(120).x0.to_numpy())
    with pytest.raises(InputError, match="only on rows that have no outcome") as stop:
        dataset(weighed)
    answer = stop.value.questions[0].answers[0]
    assert values(dataset(weighed, **answer.options).table) == values(dataset(frame).table)
    with pytest.raises(InputError, match="no column says which rows are one person's"):
        dataset(frame.drop(columns="record"))


def test_a_value_repeated_beside_the_outcome_is_no_conflict():
    people, frame = visits()
    again = frame.assign(age=[*people.age, *people.age[::-1][:3], *[np.nan] * 57])
    assert values(dataset(again).table) == values(dataset(frame).table)


def test_subgroups_and_held_back_rows_follow_the_person():
    people, frame = visits()
    assert values(dataset(frame, by="site", drop="site").subgroups) == {
        "site": people.site[::-1].tolist()
    }
    assert len(dataset(frame, test="site=north").table) == sum(people.site != "north")


def test_a_person_with_two_outcomes_is_one_group():
    people = clean().assign(who=[f"k{row}" for row in range(60)])
    later = people[["who", "y"]]
    data = dataset(pd.concat([people.drop(columns="y"), later, later.assign(y=1 - later.y)]))
    assert values(data.table)["age"] == people.age.tolist() * 2
    assert together(data.groups, np.tile(np.arange(60), 2))
