"""A variable that gives the outcome away is questioned, and a strong honest one is not."""

import numpy as np
import pandas as pd
import pytest

from tests.tables import clinic, kinds, noise, normal_columns, quick


def test_a_variable_that_gives_the_outcome_away_is_questioned():
    table = clinic()
    table["discharge"] = np.where(table.y == 1, "died", table.ward)
    study = quick(table)
    assert kinds(study)["leak"].variables == ("discharge",)
    assert study.model().names == ("discharge",)


def test_a_variable_that_predicts_by_being_blank_is_named():
    table = clinic(400, blanks=0.05)
    table["lab"] = table.noise.mask((table.y == 1) & (table.smoker == "yes"))
    assert kinds(quick(table.drop(columns="noise")))["informative-blank"].variables == ("lab",)


def test_a_leak_is_found_among_more_variables_than_are_ranked():
    table = noise(80, 700, seed=0)
    table["x650"] = table.x650 / 10 + table.y
    found = quick(table, method="kbest", folds=2, inner_folds=2).result.findings
    assert [one.variables for one in found if one.kind == "leak"] == [("x650",)]


def test_a_kept_variable_that_gives_the_outcome_away_is_questioned():
    table = clinic(80)
    study = quick(table.assign(discharge=table.y + table.noise / 20), keep="discharge")
    assert not study.result.signal
    assert kinds(study)["leak"].variables == ("discharge",)


@pytest.mark.parametrize(
    ("name", "questioned"), [("marker", False), ("flag", True), ("bill", True)]
)
def test_a_strong_marker_is_honest_and_as_strong_a_flag_is_questioned(name, questioned):
    table, random = clinic(400), np.random.default_rng(7)
    columns = {"marker": 2.6 * table.y + random.normal(size=400), "flag": table.y.copy()}
    columns["flag"][:12] = 1 - table.y[:12]
    columns["bill"] = columns["flag"] * random.uniform(50, 90, 400)
    study = quick(table.assign(**{name: columns[name]}), method="kbest")
    assert 0.95 < study.table().loc["best", "auroc"] < 0.999
    assert ("leak" in kinds(study)) == questioned


def test_species_that_are_told_apart_without_a_fault_are_no_leak():
    species = np.arange(150) % 3
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 3)) + 7 * np.eye(3)[species])
    table = table.add_prefix("x").assign(y=np.array(["a", "b", "c"])[species])
    study = quick(table, method="kbest")
    assert study.table().loc["best", "auroc"] > 0.999
    assert "leak" not in kinds(study)


@pytest.mark.parametrize("outcome", ["event", "amount", "time"])
def test_a_difference_that_gives_the_outcome_away_is_a_leak(outcome):
    table, random = normal_columns(300)
    age, years = random.uniform(40, 80, 300), random.exponential(6, 300).clip(max=5)
    table = table.assign(first=age, last=age + years, y=years if outcome == "amount" else years < 5)
    timed = {"time": "years"} if outcome == "time" else {}
    table = table.assign(years=years) if timed else table
    findings = quick(table, "y", **timed).result.findings
    assert [one.variables for one in findings if one.kind == "leak"] == [("last", "first")]


def test_two_honest_variables_of_opposite_signs_are_no_leak():
    table, random = normal_columns(300)
    study = quick(table.assign(y=random.normal(table.x0 - table.x1, 0.3)), "y", method="stepwise")
    assert not [one for one in study.result.findings if one.kind == "leak"]
