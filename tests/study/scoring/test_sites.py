"""Where whole sites or periods are held out."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import leanfit
from leanfit.cli.result import study_text
from leanfit.report.figures.study.sites import figure as sites_figure
from leanfit.report.text.comparisons import how_sites_differ
from leanfit.report.text.paper.results import results_text
from tests.tables import noise, normal_columns, quick


def hospitals(sites=5, each=200):
    table, site = noise(sites * each, 3, seed=0), np.arange(sites).repeat(each)
    chance = np.random.default_rng(1).logistic(size=len(table))
    return table.assign(site=site, y=(0.7 * table.x0 + 1.3 * (site - 2) + chance > 0).astype(int))


def test_rows_are_ranked_within_their_site_and_each_site_is_shown():
    table = hospitals()
    study = quick(table, groups="site", metric="auroc")
    rows = study.predictions().assign(site=table.site)
    each = [roc_auc_score(part.observed, part.prediction) for _, part in rows.groupby("site")]
    truth = np.mean([roc_auc_score(part.y, part.x0) for _, part in table.groupby("site")])
    held_out = study.result.recommended_choice.held_out
    assert held_out.scores["auroc"].mean == pytest.approx(np.mean(each))
    assert held_out.scores["auroc"].mean == pytest.approx(truth, abs=0.02)
    assert 0.8 < held_out.calibration_slope.mean < 1.8
    sites = study.summary()["sites"]
    assert [one["held_out"]["auroc"]["mean"] for one in sites] == pytest.approx(each)
    assert [one["observed"] for one in sites] == pytest.approx(table.groupby("site").y.mean())
    assert study.result.choices["none"].held_out.scores["auroc"].mean == 0.5


def test_people_with_one_outcome_each_are_compared_with_each_other():
    table = hospitals(sites=12, each=30)
    assert quick(table.assign(y=table.site % 2), groups="site").result.sites == ()


def walks(seed, rows=200):
    table = noise(rows, 6, seed, "regression").cumsum()
    return table.assign(date=pd.date_range("2020", periods=rows)).sample(frac=1, random_state=0)


def test_no_walk_is_taken_for_a_follow_up():
    for seed in range(6, 14):
        table = walks(seed).sort_values("date")
        questions = leanfit.check(table.assign(y=table.y > table.y.median()), "y").questions
        assert {question.kind for question in questions} <= {"no-forecast"}


def test_a_true_relation_between_series_is_found():
    table = walks(0)
    result = quick(table.assign(y=table.x2 + 0.1 * table.y)).result
    assert result.signal
    assert result.recommended_choice.model.names[0] == "x2"


def test_sites_whose_faults_cancel_are_told_apart():
    table, random = normal_columns(1600)
    site = np.arange(1600) % 8
    table = table.assign(site=[f"s{one}" for one in site])
    table["y"] = random.normal(np.where(site < 4, 0.5, 1.5) * table.x0, 0.5)
    study = quick(table, "y", groups="site", method="stepwise")
    paper = results_text(study.result, study.result.recommended_choice)
    for text in " ".join(study_text(study).split()), paper:
        assert "Among the 8 sites, the calibration slope runs from 0.4" in text
        assert "too extreme in 4, too cautious in 4" in text


def test_of_many_sites_only_the_one_that_differs_is_called_miscalibrated():
    table, random = normal_columns(3000)
    site = np.arange(3000) % 40
    table = table.assign(site=site, y=random.normal(table.x0 + (site == 0)))
    result = quick(table, groups="site", method="stepwise").result
    assert "in 1 of 40 sites" in sites_figure(result).reading
    assert how_sites_differ(result).endswith("too low in 1.")
