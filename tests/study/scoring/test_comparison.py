"""A model is compared with a score that is already in use."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import spearmanr
from sklearn.metrics import brier_score_loss, roc_auc_score

import leanfit
from leanfit import InputError
from tests.outcomes import OPTIONS, with_outcome
from tests.tables import clinic, quick


def delong(y, first, second):
    """The difference between two AUROCs, and its standard error."""
    wins = [(np.sign(one[y == 1, None] - one[y == 0]) + 1) / 2 for one in (first, second)]
    difference = wins[0] - wins[1]
    variance = sum(
        difference.mean(axis).var(ddof=1) / difference.shape[1 - axis] for axis in (0, 1)
    )
    return difference.mean(), np.sqrt(variance)


def test_the_paired_interval_agrees_with_delongs():
    model, table = quick(clinic()).model(), clinic(600, seed=1)
    table["old"] = (table.dose / 3).round()
    contrast = leanfit.validate(model, table, compare="old").comparison.contrasts["auroc"]
    mean, error = delong(table.y.to_numpy(), model.predict(table), table.old.to_numpy())
    assert contrast.difference.mean == pytest.approx(mean)
    assert np.ptp(contrast.difference.interval) == pytest.approx(2 * 1.96 * error, rel=0.15)


def test_a_score_is_no_predictor_and_is_judged_where_it_is_known():
    table = clinic().assign(old=lambda t: (-t.dose).mask(t.noise > 1))
    study = quick(table, compare="old")
    found, known = study.summary()["comparison"], table.old.notna()
    assert "old" not in study.summary()["data"]["variables"]
    assert (found["rows"], found["reversed"]) == (known.sum(), True)
    twin = sm.Logit(table.y[known], sm.add_constant(table.dose[known])).fit(disp=0)
    as_a_risk = found["scores"]["log-loss"]["existing"]["mean"]
    assert (found["rescaled"], as_a_risk) == (True, pytest.approx(-twin.llf / known.sum()))
    expected = [
        roc_auc_score(table.y[known], one[known])
        for one in (study.predictions().prediction, table.dose)
    ]
    auroc = found["scores"]["auroc"]
    assert [auroc["model"]["mean"], auroc["existing"]["mean"]] == pytest.approx(expected)


def test_a_risk_is_also_judged_as_a_probability():
    table = clinic().assign(old=lambda t: t.dose / 50)
    brier = quick(table, compare="old").result.comparison.contrasts["brier"]
    assert brier.existing.mean == pytest.approx(brier_score_loss(table.y, table.old))


@pytest.mark.parametrize("family", ["binary", "survival"])
def test_a_rescaled_score_keeps_its_order_even_if_it_tells_nothing_or_everything(family):
    table = with_outcome(family)
    model = quick(table, method="kbest", **OPTIONS[family]).model()
    for old in table.noise.round(1), 9 * table.y - table.get("years", 0):
        found = leanfit.validate(model, table.assign(old=old), compare="old").comparison
        assert found.rescaled
        assert spearmanr(old, found.values)[0] == pytest.approx(-1 if found.reversed else 1, 1e-3)


def test_one_score_cannot_stand_for_several_targets():
    with pytest.raises(InputError, match="several outcomes"):
        quick(clinic(task="regression"), ["y", "dose"], compare="age")


def test_beside_a_number_a_score_in_other_units_is_rescaled():
    model, table = quick(clinic(task="regression")).model(), clinic(task="regression", seed=1)
    line = np.polyval(np.polyfit(table.dose, table.y, 1), table.dose)
    for old, rescaled, as_judged in (-table.dose, True, line), (line + 0.5, False, line + 0.5):
        found = leanfit.validate(model, table.assign(old=old), compare="old").comparison
        assert found.rescaled == rescaled
        error = np.sqrt(np.mean((as_judged - table.y) ** 2))
        assert found.contrasts["rmse"].existing.mean == pytest.approx(error)


def test_beside_a_count_a_score_is_rescaled_by_poisson_regression():
    table = with_outcome("count").assign(old=lambda t: t.dose - 20)
    found = quick(table, exposure="years", compare="old", method="kbest").result.comparison
    twin = sm.GLM(table.y, sm.add_constant(table.old), sm.families.Poisson(), exposure=table.years)
    assert found.contrasts["deviance"].existing.mean == pytest.approx(twin.fit().deviance / 200)
