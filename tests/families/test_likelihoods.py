"""What each family gives the study besides a model: boosting, residuals and a sample size."""

import numpy as np
import pytest

from leanfit.data.outcome import Outcome
from leanfit.families import sample_size
from leanfit.families.catalogue import FAMILIES
from tests.data.plain import dataset
from tests.outcomes import OPTIONS, with_outcome


@pytest.mark.parametrize(
    ("name", "more"),
    [
        *((name, {}) for name in FAMILIES),
        ("binary", {"prevalence": "5%"}),
        ("survival", {"horizon": 0.2}),
    ],
)
def test_boosting_is_on_the_scale_of_the_familys_models(name, more):
    family, table = FAMILIES[name], with_outcome(name, 1500, shift=0.7)
    outcome, x = dataset(table, **OPTIONS[name] | more).outcome, table[["dose"]].to_numpy()
    linear = family.likelihood.boosted(
        x, outcome, x, early_stopping=False, max_iter=30, max_depth=2
    )
    predicted = family.likelihood.predicted(outcome, linear[None])
    observed, expected = family.calibration.observed_and_expected(outcome, predicted)
    assert expected == pytest.approx(observed, rel=0.15)
    assert family.calibration.slope_and_intercept(outcome, predicted)[0].estimate == pytest.approx(
        [1.15], abs=0.25
    )


def test_what_the_exposure_explains_is_no_residual():
    table = with_outcome("count").assign(y=lambda t: 3 * t.years + 0.1 * np.sign(t.noise))
    (left,) = FAMILIES["count"].likelihood.residuals(dataset(table, exposure="years").outcome)
    assert np.corrcoef(left, np.sign(table.noise))[0, 1] > 0.99


def test_each_class_but_one_has_parameters_of_its_own():
    outcome = dataset(with_outcome("multiclass", 300).assign(y=list("abc") * 100)).outcome
    expected = sample_size.for_classes(np.full(3, 1 / 3), 60, 0.2)
    assert FAMILIES["multiclass"].likelihood.rows_needed(outcome, 30, 0.2) == expected


def test_a_time_to_event_needs_rows_by_its_share_of_events():
    table = with_outcome("survival").assign(y=[1, 0, 0, 0] * 50)
    found = FAMILIES["survival"].likelihood.rows_needed(
        dataset(table, time="years").outcome, 30, None
    )
    assert found == sample_size.for_times(0.25, 30, None)


@pytest.mark.parametrize("name", FAMILIES)
def test_boosting_follows_the_weights(name):
    family, table = FAMILIES[name], with_outcome(name, 600)
    outcome, x = dataset(table, **OPTIONS[name]).outcome, table[["noise"]].to_numpy()
    outcome = outcome.weighted(np.where(table.dose > 22, 8.0, 1.0))
    linear = family.likelihood.boosted(x, outcome, x, early_stopping=False, max_iter=1)
    shifts = family.calibration.shifts(outcome, family.likelihood.predicted(outcome, linear[None]))
    assert shifts == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("name", ["regression", "count"])
def test_the_evidence_for_a_model_does_not_depend_on_the_units(name):
    gains = [
        FAMILIES[name].likelihood.log_likelihood_gain(0.5 * unit, unit) for unit in (1e-3, 1e3)
    ]
    assert gains == pytest.approx([np.log(2) / 2] * 2)


def test_of_several_targets_each_counts_alike_in_the_loss():
    y, family = np.random.default_rng(0).normal(size=(50, 2)) * [1, 1000], FAMILIES["regression"]
    outcome = Outcome(("a", "b"), family.name, y)
    only_the_second = np.array([[np.full(50, y[:, 0].mean()), y[:, 1]]])
    losses = family.scoring.losses(
        outcome, family.likelihood.predicted(outcome, only_the_second), outcome
    )
    assert losses == pytest.approx([0.5])
