"""A model of cases and controls asks how the rows that judge it were chosen."""

import numpy as np
import pandas as pd
import pytest

import leanfit


def population(seed, rows=20_000, level=-3.7):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    return pd.DataFrame({"x": x, "y": (random.random(rows) < 1 / (1 + np.exp(-level - x))) * 1})


def cases_and_controls(seed):
    return population(seed).groupby("y").head(500)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("prevalence") / "model.json"
    options = {"prevalence": "3.7%", "method": "kbest", "repeats": 1, "jobs": 1}
    leanfit.run(cases_and_controls(0), "y", **options).model().save(path)
    return leanfit.load(path)


def likeliest_answer(use, model, table):
    with pytest.raises(leanfit.InputError, match=r"3\.7% have the event") as stop:
        use(model, table)
    return stop.value.questions[0].answers[0].options


def test_a_second_case_control_sample_finds_the_model_right(model):
    table = cases_and_controls(1)
    validated = leanfit.validate(model, table, **likeliest_answer(leanfit.validate, model, table))
    assert validated.performance.calibration_intercept.mean == pytest.approx(0, abs=0.1)
    assert "miscalibrated" not in [one.kind for one in validated.findings]
    new = leanfit.update(model, table, **likeliest_answer(leanfit.update, model, table)).model
    assert new.predict(population(2)[:5000].clip(-2.5, 2.5)).mean() == pytest.approx(
        0.037, rel=0.15
    )
    assert new.prevalence == pytest.approx(0.037)


def test_rows_that_came_as_they_are_set_the_level(model):
    table = population(3, 5000, level=-3.2).clip(-2.5, 2.5)
    answer = likeliest_answer(leanfit.update, model, table)
    new = leanfit.update(model, table, **answer).model
    assert new.predict(table).mean() == pytest.approx(table.y.mean(), rel=0.01)
    assert new.prevalence is None


def test_each_answer_to_both_samplings_keeps_the_one_that_it_names(model):
    table, both = cases_and_controls(1), {"prevalence": "3.7%", "representative": True}
    with pytest.raises(leanfit.InputError, match="cannot both") as stop:
        leanfit.validate(model, table, **both)
    chosen, as_they_came = (
        leanfit.validate(model, table, **both | answer.options).performance.calibration_intercept
        for answer in stop.value.questions[0].answers
    )
    assert chosen.mean == pytest.approx(0, abs=0.1)
    # Half of these rows are cases, so taken as they came their odds are 96.3 / 3.7 times too high.
    assert as_they_came.mean == pytest.approx(np.log(96.3 / 3.7), abs=0.1)


def test_rows_with_the_models_own_share_of_events_get_no_question(model):
    assert len(leanfit.validate(model, population(4, 2000)).outcome) == 2000


def test_a_shift_from_cases_and_controls_to_their_population_is_explained(model):
    found = leanfit.validate(model, population(5, 5000).drop(columns="y"))
    [shift] = [one for one in found.findings if one.kind == "drift"]
    assert "cases and controls" in shift.message
