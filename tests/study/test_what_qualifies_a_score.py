"""The rows that a study needs, how far its sites differ, and a leak that takes two columns."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

import leanfit
from leanfit.cli.result import study_text
from leanfit.report.text.paper.methods import methods_text
from leanfit.report.text.paper.results import results_text

QUICK = {"repeats": 1, "jobs": 1, "method": "stepwise"}


def noise(rows, columns=4):
    random = np.random.default_rng(3)
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x"), random


@pytest.mark.parametrize("other", [0, 0.4])
def test_keeping_a_strong_variable_leaves_the_rows_needed_as_they_were(other):
    table, random = noise(600, 20)
    table["y"] = 1 * (random.random(600) < expit(2 * table.x0 + other * table.x1))
    free, kept = (leanfit.run(table, "y", keep=keep, **QUICK).result for keep in ([], ["x0"]))
    twin = smf.logit("y ~ x0 + x1", table).fit(disp=0)
    assert kept.sample_size.rows_needed == pytest.approx(free.sample_size.rows_needed, rel=0.1)
    assert kept.sample_size.explained == pytest.approx(1 - np.exp(-twin.llr / 600), abs=0.03)
    assert "Riley" in methods_text(kept)
    assert f"R² of {kept.sample_size.explained:.2g}" in methods_text(kept)


def test_riley_is_not_credited_for_counts():
    table, random = noise(100)
    study = leanfit.run(
        table.assign(y=random.poisson(np.exp(table.x0))), "y", family="count", **QUICK
    )
    assert "rough rule" in methods_text(study.result)
    assert "Riley" not in methods_text(study.result) + study_text(study)


def test_sites_whose_faults_cancel_are_told_apart():
    table, random = noise(1600)
    site = np.arange(1600) % 8
    table = table.assign(site=[f"s{one}" for one in site])
    table["y"] = random.normal(np.where(site < 4, 0.5, 1.5) * table.x0, 0.5)
    study = leanfit.run(table, "y", groups="site", **QUICK)
    paper = results_text(study.result, study.result.choices[study.result.recommended])
    for text in " ".join(study_text(study).split()), paper:
        assert "Among the 8 sites, the calibration slope runs from 0.4" in text
        assert "too extreme in 4, too cautious in 4" in text


@pytest.mark.parametrize("outcome", ["event", "amount", "time"])
def test_a_difference_that_gives_the_outcome_away_is_a_leak(outcome):
    table, random = noise(300)
    age, years = random.uniform(40, 80, 300), random.exponential(6, 300).clip(max=5)
    table = table.assign(first=age, last=age + years, y=years if outcome == "amount" else years < 5)
    timed = {"time": "years"} if outcome == "time" else {}
    table = table.assign(years=years) if timed else table
    findings = leanfit.run(table, "y", repeats=1, jobs=1, **timed).result.findings
    assert [one.variables for one in findings if one.kind == "leak"] == [("last", "first")]


def test_two_honest_variables_of_opposite_signs_are_no_leak():
    table, random = noise(300)
    study = leanfit.run(table.assign(y=random.normal(table.x0 - table.x1, 0.3)), "y", **QUICK)
    assert not [one for one in study.result.findings if one.kind == "leak"]
