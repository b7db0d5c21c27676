"""Every layout of follow-up gives the same study, or a question."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from tests import cohorts
from tests.tables import quick

PEOPLE = cohorts.cohort()
DATES = {"time": "seen_last", "start": "seen_first"}
FIRST = {"start": "day", "predict_at": "first"}


def dated(write):
    return cohorts.with_dates(PEOPLE, write), DATES


def outcome_last(table):
    last = ~table.id.duplicated(keep="last")
    return table.assign(days=table.days.where(last), y=table.y.where(last))


def shuffled(table):
    return table.sample(frac=1, random_state=0)


VISITS, STRETCHES = cohorts.visits(PEOPLE), cohorts.stretches(PEOPLE)
UNTIMED = {"time": "days", "predict_at": "first"}
VISIT_DATES = pd.Timestamp("2010-01-01") + pd.to_timedelta(VISITS.id + VISITS.day, "D")
LAYOUTS = {
    "dates": dated(lambda dates: dates),
    "day first": dated(lambda dates: dates.dt.strftime("%d/%m/%Y")),
    "digits": dated(lambda dates: dates.dt.strftime("%Y%m%d").astype(int)),
    "day numbers": dated(cohorts.day_numbers),
    "seconds": dated(lambda dates: (dates - pd.Timestamp(0)).dt.total_seconds()),
    "two times": (cohorts.two_times(PEOPLE), {"time": ["to_death", "to_contact"]}),
    "visits": (cohorts.visits(PEOPLE), FIRST | {"time": "days"}),
    "shuffled": (cohorts.visits(PEOPLE).sample(frac=1, random_state=0), FIRST | {"time": "days"}),
    "outcome last": (outcome_last(cohorts.visits(PEOPLE)), FIRST | {"time": "days"}),
    "stretches": (STRETCHES, FIRST | {"time": "stop"}),
    "final status on every stretch": (
        STRETCHES.assign(y=STRETCHES.groupby("id").y.transform("max")),
        FIRST | {"time": "stop"},
    ),
    "diary": (cohorts.diary(PEOPLE), FIRST | {"time": "day"}),
    "diary with no ID by name": (
        shuffled(cohorts.diary(PEOPLE).rename(columns={"id": "kode"})),
        FIRST | {"time": "day"},
    ),
    "numbered visits": (shuffled(VISITS.assign(day=1 + VISITS.day // 365)), UNTIMED),
    "visits in another unit": (shuffled(VISITS.assign(day=VISITS.day // 365 * 12)), UNTIMED),
    "dated visits and a length": (shuffled(VISITS.assign(day=VISIT_DATES)), UNTIMED),
    "visits that lack a day": (
        shuffled(VISITS.assign(day=VISITS.day.mask(VISITS.day == 365))),
        FIRST | {"time": "days"},
    ),
    "a count of the visits": (
        VISITS.assign(seen=VISITS.groupby("id").day.transform("size")),
        FIRST | {"time": "days"},
    ),
    "few who come again": (VISITS[(VISITS.day == 0) | (VISITS.id < 9)], FIRST | {"time": "days"}),
}


@pytest.fixture(scope="module")
def plain():
    return quick(PEOPLE, "y", time="days", method="stepwise")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_rows(layout, plain):
    table, options = LAYOUTS[layout]
    checked = leanfit.check(table, "y", **options)
    assert not checked.questions
    ours, theirs = checked.dataset, plain.result.dataset
    assert ours.table.variables == theirs.table.variables
    assert np.array_equal(ours.table.numbers, theirs.table.numbers)
    assert np.array_equal(ours.outcome.values, theirs.outcome.values)
    assert np.array_equal(ours.outcome.time, theirs.outcome.time)
    assert (ours.groups, ours.order) == (None, None)


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "two times"])
def test_with_no_option_a_layout_is_a_question_whose_first_answer_is_right(layout):
    table, options = LAYOUTS[layout]
    (question,) = leanfit.check(table, "y", time=options["time"]).questions
    assert question.answers[0].options | {"time": options["time"]} == options


@pytest.mark.parametrize("layout", ["day first", "two times", "stretches"])
def test_a_saved_model_reads_its_own_layout(layout, plain, tmp_path):
    table, options = LAYOUTS[layout]
    quick(table, "y", **options, method="stepwise").model().save(tmp_path / "model.json")
    model, usual = leanfit.load(tmp_path / "model.json"), plain.model()
    assert model.predict(PEOPLE) == pytest.approx(usual.predict(PEOPLE))
    expected = leanfit.validate(usual, PEOPLE).table()
    pd.testing.assert_frame_equal(leanfit.validate(model, table).table(), expected)
    pd.testing.assert_frame_equal(leanfit.validate(usual, table, **options).table(), expected)
    pd.testing.assert_frame_equal(leanfit.validate(model, PEOPLE, time="days").table(), expected)
    assert leanfit.update(model, table).model.predict(PEOPLE) == pytest.approx(
        leanfit.update(usual, PEOPLE).model.predict(PEOPLE)
    )


def test_people_who_are_numbered_within_sites_are_told_apart():
    table = cohorts.drifting(400)
    table.loc[np.random.default_rng(0).random(len(table)) < 0.3, "marker"] = np.nan
    nested = table.assign(site=table.id % 4, id=table.id // 4)
    (question,) = leanfit.check(nested, "y", time="years").questions
    assert "By id and site" in question.message
    assert "400 people" in question.message
    options = {"time": "years", "start": "year", "predict_at": 2.5}
    study = quick(nested, "y", **options, method="stepwise")
    times = leanfit.check(table, "y", **options).dataset.outcome.time
    assert np.array_equal(study.result.dataset.outcome.time, times)
    model, filled = study.model(), table.groupby("id").marker.ffill()
    assert model.predict(nested) == pytest.approx(model.predict(nested.assign(marker=filled)))
    assert np.array_equal(leanfit.validate(model, nested).outcome.time, times)


def test_an_age_at_entry_is_offered_though_it_has_blanks():
    table = cohorts.ages(PEOPLE).assign(age=PEOPLE.age.mask(PEOPLE.index % 5 == 0))
    (question,) = leanfit.check(table, "y", time="age_out").questions
    assert question.answers[0].options == {"start": "age"}


def test_an_age_stays_a_candidate_and_what_repeats_the_end_does_not():
    table = cohorts.ages(PEOPLE).assign(
        months=(PEOPLE.days / 30.4).round(), copy=lambda t: t.age_out
    )
    dataset = leanfit.check(table, "y", time="age_out", start="age").dataset
    assert [variable.name for variable in dataset.table.variables] == ["noise", "age"]


@pytest.mark.parametrize("moment", ["first", 365])
def test_a_start_that_everyone_shares_gets_no_finding(moment):
    checked = leanfit.check(VISITS.assign(flat=1), "y", time="days", start="day", predict_at=moment)
    assert [one.variables for one in checked.findings if one.kind == "constant"] == [("flat",)]
    assert [variable.name for variable in checked.dataset.table.variables] == ["noise", "age"]


def test_a_value_from_the_end_of_a_stretch_is_not_used():
    table = STRETCHES.assign(age_then=STRETCHES.age + STRETCHES.stop / 365)
    dataset = leanfit.check(table, "y", time="stop", **FIRST).dataset
    assert [variable.name for variable in dataset.table.variables] == ["noise", "age"]


def test_rows_to_test_on_are_laid_out_once():
    table = STRETCHES.assign(ward=np.where(STRETCHES.id < 100, "new", "old"))
    options = {"time": "stop", "start": "day", "predict_at": "every", "test": "ward=new"}
    outcome = leanfit.run(table, "y", **options, method="stepwise", repeats=1, jobs=1).test.outcome
    visits = cohorts.visits(PEOPLE[:100])
    assert np.array_equal(outcome.time, visits.days - visits.day)
