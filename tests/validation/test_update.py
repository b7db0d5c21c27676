"""`validate` names a miscalibration, and `update` repairs it, in every family."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import leanfit
from leanfit import InputError
from leanfit.cli.validation import update_text
from tests.model import examples
from tests.outcomes import OPTIONS, with_outcome
from tests.tables import quick

every_family = pytest.mark.parametrize("family", OPTIONS)


@cache
def model_of(family):
    table = with_outcome(family, 10_000)
    return quick(
        table, only=["dose", "ward"], method="stepwise", rule="best", **OPTIONS[family]
    ).model()


def verdicts(model, table):
    found = leanfit.validate(model, table).findings
    return [one.kind for one in found if one.kind in ("miscalibrated", "mostly-unseen")]


@every_family
@pytest.mark.parametrize("change", [{"shift": 0.8}, {"slope": 0.5, "shift": -0.4}])
def test_a_shift_is_named_and_repaired(family, change):
    there, later = (with_outcome(family, 3000, seed, **change) for seed in (1, 2))
    assert verdicts(model_of(family), there) == ["miscalibrated"]
    updated = leanfit.update(model_of(family), there)
    assert updated.slopes[0] == pytest.approx(change.get("slope", 1), abs=0.12)
    assert verdicts(updated.model, later) == []
    assert list(updated.after.scores) == list(updated.before.performance.scores)
    assert updated.after.calibration_slope.mean == pytest.approx(1, abs=0.12)


@every_family
def test_a_calibrated_model_is_left_nearly_alone(family):
    model, table = model_of(family), with_outcome(family, 1500, seed=3)
    assert verdicts(model, table) == []
    before, after = model.predict(table), leanfit.update(model, table).model.predict(table)
    assert np.abs(after - before).mean() < 0.12 * before.std()


def test_a_variable_that_is_unseen_in_most_rows_is_named():
    table = with_outcome("binary", seed=1).assign(ward=lambda t: t.ward.str[0])
    assert "mostly-unseen" in verdicts(model_of("binary"), table)


def test_wrong_units_are_to_be_put_right_before_any_update():
    table = with_outcome("binary", seed=1).assign(dose=lambda t: t.dose + 1000)
    unseen, miscalibrated, *_ = leanfit.validate(model_of("binary"), table).findings
    assert unseen.kind == "mostly-unseen"
    assert "once the table is right" in miscalibrated.message


def test_rare_levels_that_were_as_common_in_training_are_no_sign_of_misspelling():
    fitted = examples.model(examples.categorical("town", {"a": 0.1}, pooled_share=0.6))
    table = with_outcome("binary", 200).assign(town=["a", "a", "b", "c", "d"] * 40)
    assert "mostly-unseen" not in verdicts(fitted, table.assign(y=["yes", "no"] * 100))


def test_an_update_names_a_typo_in_the_outcome():
    table = with_outcome("regression", seed=1)
    table.loc[0, "y"] = 12345.6
    assert "outlier" in [one.kind for one in leanfit.update(model_of("regression"), table).findings]


def test_what_no_update_repairs_gets_a_message():
    with pytest.raises(InputError, match="wrong way"):
        leanfit.update(model_of("binary"), with_outcome("binary", 500, 1, slope=-1))
    with pytest.raises(InputError, match="at least 20 rows"):
        leanfit.update(model_of("binary"), with_outcome("binary", 15, 1))


@pytest.mark.parametrize("family", ["binary", "count", "survival"])
def test_what_validate_asks_to_be_updated_is_then_no_longer_named(family):
    for seed in range(1, 9):
        table = with_outcome(family, 250, seed, slope=0.7)
        assert verdicts(leanfit.update(model_of(family), table).model, table) == []


def test_predictions_that_stop_at_zero_are_right_on_average_afterwards():
    here, there = (with_outcome("regression", 800, seed, shift=-seed) for seed in (0, 1))
    here["y"], there["y"] = here.y.clip(0), there.y.clip(0)
    model = quick(here, family="regression", method="kbest").model()
    after = leanfit.update(model, there).model.predict(there)
    assert (after.min(), after.mean()) == pytest.approx((0, there.y.mean()))


@every_family
def test_a_model_with_no_variables_gets_the_new_level(family):
    study = quick(with_outcome(family), only="noise", method="kbest", **OPTIONS[family])
    there = with_outcome(family, 600, seed=1, shift=1)
    updated = leanfit.update(study.result.choices["none"].model, there)
    found = leanfit.validate(updated.model, there)
    observed, expected = found.family.calibration.observed_and_expected(
        found.outcome, found.predicted
    )
    assert (updated.slope_changed, expected) == (False, pytest.approx(observed, abs=1e-4))


def test_an_update_needs_rows_of_every_class():
    table = with_outcome("multiclass", seed=1).query("y != 'c'")
    with pytest.raises(InputError, match="rows of each class"):
        leanfit.update(model_of("multiclass"), table)


def test_many_classes_do_not_make_a_calibrated_model_look_miscalibrated():
    def table(rows, seed):
        y = np.random.default_rng([seed, 2]).choice(list("abcdefghijkl"), rows)
        return with_outcome("binary", rows, seed).assign(y=y)

    even = table(600, 0).assign(y=np.resize(list("abcdefghijkl"), 600))
    model = quick(even, only="noise", method="kbest").result.choices["none"].model
    assert sum(bool(verdicts(model, table(400, seed))) for seed in range(1, 13)) <= 2


def test_of_several_targets_only_the_one_whose_slope_is_off_gets_another():
    here, there = (with_outcome("regression", 1500, seed) for seed in (0, 1))
    model = quick(here.assign(z=here.y + here.age / 5), ["y", "z"], method="ridge").model()
    updated = leanfit.update(model, there.assign(z=(there.y + there.age / 5) / 2))
    assert updated.slopes == (1, pytest.approx(0.5, abs=0.03))
    assert "1.00 for y and 0.5" in update_text(updated)


def test_what_is_left_unrepaired_is_said():
    table = with_outcome("ordinal", 8000, seed=1)
    assert leanfit.update(model_of("ordinal"), table).findings == ()
    # The middle class now lies at one end, so no one slope fits.
    table["y"] = table.y.map({0: 0, 1: 2, 2: 1})
    assert "Even updated" in update_text(leanfit.update(model_of("ordinal"), table))


def test_an_update_needs_an_outcome_that_varies():
    with pytest.raises(InputError, match="that varies"):
        leanfit.update(model_of("count"), with_outcome("count").assign(y=0))


@every_family
def test_the_shifts_make_predictions_right_on_average(family):
    found = leanfit.validate(model_of(family), with_outcome(family, 300, seed=1, shift=1))
    shifts = found.family.calibration.shifts(found.outcome, found.predicted)
    moved = replace(found.predicted, linear=found.predicted.linear + shifts[..., None])
    observed, expected = found.family.calibration.observed_and_expected(found.outcome, moved)
    assert expected == pytest.approx(observed, abs=1e-4)


def test_the_rows_of_an_update_are_not_new_to_its_model():
    there = with_outcome("binary", 400, seed=1, shift=0.8)
    updated = leanfit.update(model_of("binary"), there).model
    for rows, seen in (there, True), (with_outcome("binary", 400, seed=2), False):
        kinds = [one.kind for one in leanfit.validate(updated, rows).findings]
        assert ("seen-before" in kinds) == seen
