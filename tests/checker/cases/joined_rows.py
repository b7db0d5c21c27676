"""Predictors that stand on other rows than the outcome, and cannot be joined to it."""

import numpy as np
import pandas as pd
import pytest

from tests.checker.case import Case

PEOPLE = 60
LINES = {"target": "y", "method": "stepwise"}


def people():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(PEOPLE, 3)), columns=["dose", "pulse", "sodium"])
    return table.assign(id=table.index, y=random.normal(3 * table.dose, 0.3))


def pulse_taken_twice(_):
    table = people()
    second_visit = table[["id", "y"]].assign(pulse=table.pulse + 1)
    return pd.concat([table.drop(columns="y"), second_visit[::-1]])


def results_of_no_one(_):
    table = people()
    return pd.concat([table[["dose", "y"]], table[["pulse", "sodium"]]])


def finds_the_dose_among(*names):
    def right(study):
        table = study.result.dataset.table
        assert (len(table), tuple(one.name for one in table.variables)) == (PEOPLE, names)
        predicted = study.model().predict(people())
        assert np.ravel(predicted) == pytest.approx(3 * people().dose, abs=0.3)

    return right


CASES = [
    Case(
        "a value that differs between a person's rows",
        "torn-rows",
        pulse_taken_twice,
        LINES,
        (finds_the_dose_among("dose", "sodium"),),
    ),
    Case(
        "rows that name no person",
        "unjoined-rows",
        results_of_no_one,
        LINES,
        (finds_the_dose_among("dose"),),
    ),
]
