"""The verdict on tables whose truth is plain. With one repeat, it has less power than ships."""

import numpy as np
import pandas as pd
import pytest

from leanfit.report.figures.study import sites
from leanfit.study.result import Verdict
from tests.tables import by_default, noise, quick


def chosen(study):
    return list(study.model().names)


def clinics(count, each):
    """Every other clinic treats, which raises the risk from 19% to 67%."""
    clinic, table = np.arange(count).repeat(each), noise(count * each, 1, seed=1)
    sick = 2.2 * (clinic % 2) - 1.5 + np.random.default_rng(2).logistic(size=len(table)) > 0
    return table.assign(clinic=clinic, treated=clinic % 2, y=sick.astype(int))


def test_a_treatment_that_whole_clinics_give_is_found():
    study = quick(clinics(40, 30), groups="clinic")
    assert (study.result.verdict, chosen(study)) == (Verdict.CLEAR, ["treated"])
    assert "gains nothing" not in study.summary()["answer"]
    assert sites.figure(study.result).reading.startswith("AUROC is 0.500 wherever")


def test_the_funding_of_whole_schools_is_found():
    school, table = np.arange(30).repeat(30), noise(900, 1, 3, "regression")
    funding = np.random.default_rng(4).normal(size=30)[school]
    table = table.assign(school=school, funding=funding, y=table.y + 2 * funding)
    study = quick(table, groups="school")
    assert (study.result.verdict, chosen(study)) == (Verdict.CLEAR, ["funding"])


def test_four_sites_are_too_few_to_tell_but_give_the_model():
    site, table = np.arange(4).repeat(50), noise(200, 1, 0, "regression")
    size, level = np.array([[0, 1, 2, 3], [0.0, 0.2, 3.0, 2.4]])[:, site]
    study = by_default(table.assign(site=site, size=size, y=table.y / 4 + level), groups="site")
    summary = study.summary()
    assert summary["answer"].startswith("Too few sites to tell")
    assert (summary["signal"], summary["too_few_units"]) == (False, True)
    assert "size" in chosen(study)


def test_two_years_show_the_seasons():
    table, days = noise(730, 1, 0, "regression"), pd.date_range("2015", periods=730)
    sales = 100 + 20 * np.sin(2 * np.pi * np.arange(730) / 365) + 5 * table.y
    study = by_default(table.assign(date=days, month=days.month_name(), y=sales))
    assert (study.result.verdict, chosen(study)) == (Verdict.CLEAR, ["month"])


@pytest.mark.parametrize("dated", [True, False])
def test_walks_that_happen_to_agree_give_no_confident_signal(dated):
    drawn = (noise(300, 2, seed, "regression").cumsum() for seed in range(30))
    table = max(drawn, key=lambda walks: walks.y.corr(walks.x0) ** 2)
    assert table.y.corr(table.x0) ** 2 > 0.6
    table = table.assign(date=pd.date_range("2020", periods=300)) if dated else table
    assert by_default(table).result.verdict < Verdict.CLEAR


def test_counts_over_very_uneven_exposures_are_judged_by_their_deviance():
    random, table = np.random.default_rng(0), noise(400, 3, 1)
    people = random.lognormal(10, 1.6, 400).round()
    rate = 0.002 * np.exp(0.3 * table.x0 + 0.3 * table.x1) * random.gamma(10, 0.1, 400)
    table = table.assign(people=people, y=random.poisson(people * rate))
    study = quick(table, exposure="people")
    assert (study.result.verdict, study.result.metric.name) == (Verdict.CLEAR, "deviance")
    assert set(chosen(study)) >= {"x0", "x1"}


def test_two_forms_of_one_score_give_one_verdict():
    table, family = noise(120, 150, 0, "regression"), np.arange(40).repeat(3)
    table = table.assign(family=family, y=table.y + table.x0 + table.x1)
    studies = [quick(table, groups="family", metric=one) for one in ("rmse", "r2")]
    assert [study.result.verdict for study in studies] == [Verdict.CLEAR] * 2
    assert not any("Weak" in study.summary()["answer"] for study in studies)


def test_a_study_of_cards_denies_only_that_a_card_predicts():
    answer = quick(noise(100, 3, 0), points=5).summary()["answer"]
    assert answer.startswith("No signal: no card of points predicts y")


def test_a_clear_signal_shows_in_a_dozen_rows():
    """The power is about 93% here, so the test asks for the rate that the verdict promises."""
    found = []
    for seed in range(100, 120):  # A fold of two rows has no variance to measure an R² by.
        table = noise(12, 2, seed, task="regression")
        table["y"] += 2 * table.x0
        result = quick(table, method=["kbest", "ridge"]).result
        found.append(result.signal)
        scores, variance = (
            result.choices["best"].held_out.scores,
            result.dataset.outcome.values.var(),
        )
        by_the_error = 1 - scores["rmse"].interval[1] ** 2 / variance
        assert scores["r2"].interval[0] > min(-5, by_the_error)
    assert np.mean(found) >= 0.85
