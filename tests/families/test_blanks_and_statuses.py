"""Which blanks and statuses are asked about, and which need no question."""

import numpy as np
import pytest

import leanfit
from leanfit.report.text.paper.methods import methods_text
from tests import cohorts
from tests.tables import quick

PEOPLE = cohorts.cohort()
SOME = PEOPLE.index % 4 == 0


def asked(table, target="y", **options):
    return leanfit.check(table, target, **options).questions


def kinds(table, target="y", **options):
    return [one.kind for one in asked(table, target, **options)]


@pytest.mark.parametrize("name", ["censor", "survival", "active", "status"])
def test_a_reversed_status_is_asked_about_by_its_name_or_its_times(name):
    table = PEOPLE.assign(y=1 - PEOPLE.y).rename(columns={"y": name})
    assert kinds(table, name, time="days") == ["reversed-event"]


@pytest.mark.parametrize("name", ["cens", "survival_status", "status"])
def test_the_times_clear_a_name_that_is_used_both_ways(name):
    assert not kinds(PEOPLE.rename(columns={"y": name}), name, time="days")


def test_a_trial_may_number_its_reasons_for_censoring():
    table = PEOPLE.assign(y=(1 - PEOPLE.y) * (1 + SOME)).rename(columns={"y": "CNSR"})
    likeliest = asked(table, "CNSR", time="days")[0].answers[0]
    assert likeliest.options == {"positive": "0", "censored": ["1", "2"]}


@pytest.mark.parametrize("column", ["y", "days"])
def test_blanks_at_random_need_no_question(column):
    assert not kinds(PEOPLE.assign(**{column: PEOPLE[column].mask(SOME)}), time="days")


def test_causes_of_death_beside_blanks_are_asked_about():
    table = PEOPLE.assign(y=np.where(PEOPLE.y, np.where(SOME, "heart", "cancer"), None))
    assert kinds(table, time="days", positive="cancer") == ["blank-outcome"]


def test_an_exposure_or_a_second_target_that_is_blank_at_zero_is_asked_about():
    falls = np.random.default_rng(0).poisson(2, len(PEOPLE))
    table = PEOPLE.assign(y=falls, days=PEOPLE.days.where(falls > 0))
    assert kinds(table, exposure="days")[0] == "dropped-with-outcome"
    assert kinds(table, ["y", "days"])[0] == "dropped-with-outcome"


def test_a_code_for_not_measured_is_not_taken_for_a_blank():
    table = PEOPLE.assign(y=PEOPLE.y.where(PEOPLE.y == 1).mask(SOME, 9))
    checked = leanfit.check(table, "y", time="days", missing="y=9", blank_means=0)
    assert f"{SOME.sum()} rows with no usable outcome" in " ".join(checked.design)


def test_new_rows_are_asked_about_too():
    model = quick(PEOPLE, time="days", method="kbest").model()
    right = leanfit.validate(model, PEOPLE).table()
    for table, given, answer in (
        (PEOPLE.assign(y=PEOPLE.y.where(PEOPLE.y == 1)), {}, {"blank_means": "0"}),
        (cohorts.two_times(PEOPLE), {"time": "to_death"}, {"time": ["to_contact"]}),
    ):
        with pytest.raises(leanfit.InputError) as stop:
            leanfit.update(model, table, **given)
        assert stop.value.questions[0].answers[0].options == answer
        options = {"time": ["to_death", "to_contact"]} if given else answer
        assert leanfit.validate(model, table, **options).table().equals(right)


def test_a_model_with_no_censoring_is_validated_and_its_paper_names_the_methods():
    table = PEOPLE.assign(y=np.where(PEOPLE.y, "relapse", "death"))
    study = quick(table, time="days", positive="relapse", censored="none", method="kbest")
    for options in {}, {"censored": "none"}:
        assert leanfit.validate(study.model(), table, **options).outcome.competing == ("death",)
    text = methods_text(study.result)
    assert all(name in text for name in ("Efron", "Harrell", "Wolbers", "censoring weights"))
