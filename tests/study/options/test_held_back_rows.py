"""Rows that are held back as a test set stay out of the study."""

import numpy as np
import pytest

import leanfit
from leanfit import InputError, api
from tests.tables import clinic, kinds


def test_held_back_rows_of_people_are_not_studied():
    people = np.append(np.arange(100), np.arange(75, 135))
    table = clinic().assign(patient_id=people, year=[1] * 100 + [2] * 60, site=[1, -9] * 80)
    options = {"test": "year=2", "by": "site", "drop": "site", "missing": -9}
    study = leanfit.run(table, "y", repeats=1, method="kbest", **options)
    assert kinds(study)["test-groups"].message.startswith("Left out of the study: 25 rows")
    assert [one.level for one in study.test.subgroups] == ["1", "(blank)"]
    assert study.test.model == study.model()


def test_a_fault_in_the_held_back_rows_is_found_before_the_study(monkeypatch):
    table = clinic().assign(year=[1] * 100 + [2] * 60).astype({"dose": object})
    table.loc[150, "dose"] = "0.5 mg"
    monkeypatch.delattr(api, "run_study")
    with pytest.raises(InputError, match=r"dose.*0\.5 mg"):
        leanfit.run(table, "y", test="year=2")
