"""What special, far, rare and blank values do to a study's model and its scores."""

import numpy as np
import pandas as pd
import pytest

from tests.tables import clinic, kinds, noise, quick


def recommended(study):
    return study.result.recommended_choice


def test_one_typo_decides_nothing_and_its_value_stays_private():
    table = clinic(300, "regression")
    clean = recommended(quick(table, method="kbest"))
    table.loc[3, "dose"] = 12345.6
    study = quick(table, method="kbest")
    assert recommended(study).model.names == clean.model.names
    with_typo, without = (one.held_out.scores["rmse"].mean for one in (recommended(study), clean))
    assert with_typo < 1.1 * without
    finding = kinds(study)["held-value"]
    assert finding.private == "dose is 12345.6 in data row 4."
    assert "12345" not in finding.message.replace(",", "") + repr(study.model().variables)


def test_a_special_value_gets_the_effect_that_it_has():
    table = noise(600, 2, 0, "regression")
    code = np.random.default_rng(1).choice([0, 99, -99], 600, p=[0.8, 0.1, 0.1])
    table["y"] = np.select([code == 99, code == -99], [3, 0], table.x0) + table.y / 4
    study = quick(table.assign(x0=np.where(code, code, table.x0)), method="kbest")
    new = pd.DataFrame({"x0": [99, -99, 1], "x1": 0})
    assert study.model().predict(new) == pytest.approx([3, 0, 1], abs=0.15)
    assert "-99 and 99 in x0" in kinds(study)["special-value"].message


@pytest.mark.parametrize(("blanks", "most"), [(2, 0.5), (5, 0.9)])
def test_a_few_blanks_have_a_small_effect(blanks, most):
    table = clinic(1500)[["ward", "y"]]
    table.loc[table.index[table.y == 1][:blanks], "ward"] = None
    model = quick(table, method="kbest").model()
    assert model.predict(pd.DataFrame({"ward": [None, "east"]}))[0] < most + 0.05


@pytest.mark.parametrize("protocol", ["default", "classic"])
def test_a_model_holds_no_rare_level_and_no_rows_own_number(protocol):
    table = clinic(120)
    table.loc[7, "ward"] = "isolation, bed 9"
    model = quick(table, keep=["dose", "ward"], method="lasso", protocol=protocol).model()
    dose, ward = (model.variables[model.names.index(name)] for name in ("dose", "ward"))
    assert set(ward.levels) == {"east", "north", "west"}
    assert dose.range[0] < table.dose.min() and table.dose.max() < dose.range[1]
    assert all(x == round(x, 1) for x in (*dose.range, *dose.edges, dose.shape.centre))


def test_variables_that_are_blank_together_do_not_stand_in_for_each_other():
    table = noise(300, 2, 1, "regression")
    blank = np.arange(300) < 100
    table["y"] += 2 * blank
    table.loc[blank, ["x0", "x1"]] = np.nan
    result = quick(table, method="kbest", resamples=30, max_size=1).result
    stability = result.stability[result.recommended_choice.candidate]
    assert set(stability.compared) == {"x0", "x1"}
    assert not stability.substitutes


@pytest.mark.filterwarnings("ignore:.*unlike any in training")
@pytest.mark.parametrize("typo", [False, True])
def test_a_line_goes_on_past_its_rows_with_or_without_a_typo(typo):
    random = np.random.default_rng(1)
    depth = random.integers(30, 51, 400).astype(float)
    table = pd.DataFrame({"depth": depth, "y": 100 - 3 * depth + random.normal(0, 4, 400)})
    table.loc[5, "depth"] *= 100 if typo else 1
    choice = recommended(quick(table, method="kbest"))
    new = pd.DataFrame({"depth": [10, 40, 75, 4000]})
    *followed, stopped = choice.model.predict(new)
    assert followed == pytest.approx([70, -20, -125], abs=5)
    assert stopped == pytest.approx(-170, abs=10)
    assert [bool(note) for note in choice.model.notes(new)] == [True, False, True, True]
    assert choice.held_out.scores["rmse"].mean < (5.5 if typo else 4.3)  # The noise is 4.


@pytest.mark.filterwarnings("ignore:.*unlike any in training")
@pytest.mark.parametrize(("heap", "on_the_line"), [(600, True), (999, True), (999, False)])
def test_a_line_reaches_a_heap_that_lies_on_it(heap, on_the_line):
    random = np.random.default_rng(2)
    hours = np.where(random.random(600) < 0.15, heap, random.integers(10, 120, 600))
    y = np.where((hours == heap) & (not on_the_line), 6, hours / 10) + random.normal(0, 0.5, 600)
    model = quick(pd.DataFrame({"hours": hours, "y": y})).model()
    near, at = model.predict(pd.DataFrame({"hours": [heap - 5, heap]}))
    assert at == pytest.approx(heap / 10 if on_the_line else 6, rel=0.03)
    assert near == pytest.approx(heap / 10 if on_the_line else 34, rel=0.05)


def unmeasured(code):
    """Those whose pressure was not taken have a risk of 80%, and the others about 30%."""
    random = np.random.default_rng(3)
    pressure, skipped = random.normal(130, 12, 700).round(), random.random(700) < 0.2
    risk = np.where(skipped, 0.8, 1 / (1 + np.exp(1 - (pressure - 130) / 15)))
    y = (random.random(700) < risk).astype(int)
    return pd.DataFrame({"pressure": np.where(skipped, code, pressure), "y": y})


@pytest.mark.filterwarnings("ignore:.*unlike any in training")
@pytest.mark.parametrize("code", [0, -9, 999])
def test_a_blank_that_could_be_the_code_is_shown_both_ways(code):
    table, new = unmeasured(code), pd.DataFrame({"pressure": [code, None]})
    study = quick(table, points=5)
    model, finding = study.model(), kinds(study)["special-value"]
    coded, blank = model.predict(new)
    assert f"{coded:.1%} in those rows, and would predict {blank:.1%}" in finding.message
    assert "score a blank as {}, not {}".format(*model.results(new).points) in model.card()
    assert f"may have written it as {code}" in model.notes(new)[1]

    answered = quick(table, **finding.answers[0].options).model()
    assert answered.predict(new) == pytest.approx([0.8, 0.8], abs=0.08)


def test_a_blank_is_not_doubted_beside_real_blanks_or_a_heap_that_is_no_code():
    with_blanks = unmeasured(0)
    with_blanks.loc[:40, "pressure"] = None
    for table in with_blanks, unmeasured(400):
        assert "blank" not in kinds(quick(table, method="kbest"))["special-value"].message
