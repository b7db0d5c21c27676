"""The curves of a risk, and the numbers that their sentences quote, agree with scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.metrics import precision_recall_curve

from leanfit.data.outcome import Outcome
from leanfit.report.figures.ranking import CURVE_GRID, Ranking
from leanfit.report.figures.risks import decision_curve, precision_recall, roc, thresholds
from tests.report.figures.looking import held_out, percents

some = settings(max_examples=40)


@st.composite
def predictions(draw):
    """Risks (repeats, rows), labels and weights; few decimals make many ties."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = draw(st.integers(4, 300))
    y = np.append([True, False], random.random(rows) < draw(st.floats(0.02, 0.9)))
    risks = 1 / (1 + np.exp(-(random.normal(size=(3, len(y))) + 2 * y - 1)))
    risks = risks.round(draw(st.sampled_from([0, 1, 2, 12])))
    weights = random.lognormal(size=len(y)) if draw(st.booleans()) else None
    outcome = Outcome(("y",), "binary", y[:, None].astype(float), score_weights=weights)
    return risks, y, weights, Ranking.of(risks, outcome)


@some
@given(predictions())
def test_precision_is_scikit_learns_best_at_that_recall_or_more(case):
    risks, y, weights, ranking = case
    for repeat, found in zip(risks, precision_recall.precisions(ranking), strict=True):
        precision, recall, _ = metrics.precision_recall_curve(y, repeat, sample_weight=weights)
        assert_allclose(
            found, [precision[:-1][recall[:-1] >= at - 1e-12].max() for at in CURVE_GRID]
        )


@some
@given(predictions())
def test_roc_interpolates_scikit_learns(case):
    risks, y, weights, ranking = case
    for repeat, found in zip(risks, roc.sensitivities(ranking), strict=True):
        expected = np.interp(
            CURVE_GRID + 1e-13, *metrics.roc_curve(y, repeat, sample_weight=weights)[:2]
        )
        assert_allclose(found[1:], expected[1:], atol=1e-8)


@some
@given(predictions(), st.integers(0, 98))
def test_decisions_follow_the_confusion_matrix(case, index):
    risks, y, weights, ranking = case
    outcome = Outcome(("y",), "binary", 1.0 * y[:, None], score_weights=weights)
    columns = thresholds.rates(ranking) | decision_curve.net_benefit(risks, outcome)
    row = pd.DataFrame(columns).iloc[index]
    t, flagged = row["threshold"], risks.ravel() >= row["threshold"]
    (tn, fp), (fn, tp) = metrics.confusion_matrix(
        np.tile(y, 3),
        flagged,
        sample_weight=None if weights is None else np.tile(weights, 3),
        normalize="all",
    )
    expected = {
        "flagged": tp + fp,
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "ppv": tp / (tp + fp) if flagged.sum() >= 3 else np.nan,
        "npv": tn / (tn + fn) if (~flagged).sum() >= 3 else np.nan,
        "net_benefit": tp - fp * t / (1 - t),
        "treat_all": tp + fn - (tn + fp) * t / (1 - t),
    }
    assert row.drop("threshold").to_dict() == pytest.approx(expected, nan_ok=True, abs=1e-9)


@pytest.mark.parametrize("name", ["sites", "survival", "binary"])
def test_the_area_under_the_curve_is_the_score_beside_it(name, studies, reports):
    """Within sites and weighted; at a horizon; and over repeats."""
    result, table = studies[name].result, reports[name].figures["roc"].tables["roc"]
    areas = {
        model: np.trapezoid(own["sensitivity"], CURVE_GRID) for model, own in table.groupby("model")
    }
    for rule in ("best", "none"):
        score = result.choices[rule].held_out.scores["auroc"].mean
        assert areas[rule] == pytest.approx(score, abs=0.005)
    if result.comparison:
        existing = result.comparison.contrasts["auroc"].existing.mean
        assert areas["existing"] == pytest.approx(existing, abs=0.005)


def test_the_quoted_precision_is_scikit_learns(studies, reports):
    y, risks = held_out(studies["binary"])
    curves = [precision_recall_curve(y, own[:, 0]) for own in risks]
    expected = np.mean([precision[recall >= 0.8].max() for precision, recall, _ in curves])
    assert_allclose(
        percents(reports["binary"], "precision-recall"), [0.8, expected, y.mean()], 0, 0.015
    )


def test_the_model_beats_both_simple_policies_between_the_quoted_thresholds(studies, reports):
    y, risks = held_out(studies["binary"])
    first, last = percents(reports["binary"], "decision-curve")

    def lead(threshold):
        worth = np.where(y == 1, 1, -threshold / (1 - threshold))
        return (worth * (risks[:, :, 0] >= threshold)).mean() - max(worth.mean(), 0)

    assert min(map(lead, np.arange(first, last + 0.005, 0.01))) > 0
    assert max(lead(first - 0.01), lead(last + 0.01)) <= y.mean() / 100


def test_the_quoted_scores_are_the_studys(studies, reports):
    for name, figure, metric in ("binary", "roc", "auroc"), ("classic", "agreement", "r2"):
        score = studies[name].table().query("recommended")[metric]
        assert_allclose(percents(reports[name], figure), score, atol=0.0051)


def test_the_quoted_threshold_is_youdens(studies, reports):
    y, risks = held_out(studies["binary"])
    flagged = risks[:, :, 0, None] >= np.arange(1, 100) / 100
    youden = flagged[:, y == 1].mean(axis=(0, 1)) - flagged[:, y == 0].mean(axis=(0, 1))
    [threshold] = percents(reports["binary"], "thresholds")
    assert youden[round(100 * threshold) - 1] == pytest.approx(youden.max())
