"""A time of follow-up among the predictors is asked about, and other durations are not."""

import numpy as np
import pytest

from leanfit.errors import InputError
from tests.data.checking.tables import two_outcomes
from tests.data.plain import answered, clean, dataset, kinds


def followed(rows=300):
    random = np.random.default_rng(0)
    lives, watched = random.exponential(1500, rows), random.uniform(500, 3000, rows)
    return clean(rows, y=1 * (lives < watched)), np.minimum(lives, watched).round()


@pytest.mark.parametrize("name", ["futime", "time", "rfstime", "OS_MONTHS", "days", "Follow-up"])
def test_a_time_of_follow_up_is_asked_about(name):
    frame, time = followed()
    frame[name] = time
    timed, dropped, kept = answered(frame)
    assert timed.outcome.time.tolist() == time.tolist()
    assert (dropped.outcome.time, name in kinds(dropped), name in kinds(kept)) == (
        None,
        False,
        True,
    )


def test_other_durations_stay_predictors():
    frame, time = followed()
    frame = frame.assign(
        tenure=time, years_employed=time // 100, time=time[::-1], months=4e3 - time
    )
    assert {"tenure", "years_employed", "time", "months"} <= kinds(dataset(frame)).keys()


def test_the_term_of_a_loan_stays_a_predictor():
    loans = clean(300, time=np.arange(300) % 11 * 6 + 6).rename(columns={"y": "status"})
    assert "time" in kinds(dataset(loans, target="status"))


def test_the_time_to_another_event_stops_nothing():
    frame, time = followed()
    sicker = frame.y + np.random.default_rng(2).normal(size=300)
    frame = frame.assign(time=time // 400 * 30 + frame.age, status=frame.y)
    for y in np.digitize(sicker, [0, 1]), 1 * (sicker > 1):
        assert "time" in kinds(dataset(frame.assign(y=y)))
    with pytest.raises(InputError, match="--time time"):
        dataset(frame, target="status", drop="y")


def test_a_second_time_of_follow_up_is_asked_about():
    frame, time = followed()
    frame = frame.assign(lived=time, well=np.where(frame.index % 3, time, time // 2))
    with pytest.raises(InputError, match=r"(?s)^well looks like .*--drop well"):
        dataset(frame, time="lived")
    assert list(kinds(dataset(frame, time="lived", drop="well"))) == ["age", "dose", "site"]


@pytest.mark.parametrize("watched", [(40, 40), (20, 80)])
def test_a_time_of_follow_up_is_known_by_its_values(watched):
    random = np.random.default_rng(1)
    lives, ends = random.exponential(40, 300), random.uniform(*watched, 300)
    with pytest.raises(InputError, match="--time suivi"):
        dataset(clean(300, y=1 * (lives < ends), suivi=np.minimum(lives, ends).round(1)))


@pytest.mark.parametrize("noisiness", [0, 0.1, 0.5])
def test_a_marker_that_is_low_in_the_ill_is_no_time(noisiness):
    random = np.random.default_rng(1)
    for cells in random.uniform(0, 900, 400), random.gamma(2, 200, 400):
        ill = cells / 300 + noisiness * random.logistic(size=400) < 1
        assert "cd4" in kinds(dataset(clean(400, y=1 * ill, cd4=cells.round())))


@pytest.mark.parametrize("longest", [27, 900])
def test_days_since_a_contact_with_a_code_for_never_are_no_follow_up(longest):
    random = np.random.default_rng(0)
    y = random.random(4000) < 0.12
    contacted = random.random(4000) < np.where(y, 0.4, 0.02)
    pdays = np.where(contacted, random.integers(0, longest, 4000), 999)
    assert "pdays" in kinds(dataset(clean(4000, y=np.where(y, "yes", "no"), pdays=pdays)))


@pytest.mark.parametrize("second", [("DFS_MONTHS", "DFS_STATUS"), ("bien", "rechute")])
def test_a_second_outcomes_status_goes_with_its_time(second):
    frame, options = two_outcomes(*second), {"target": "OS_STATUS", "time": "OS_MONTHS"}
    dropped, kept = answered(frame, **options)
    assert list(kinds(dropped)) == ["age", "dose", "site", "ER_STATUS"]
    assert set(second) <= kinds(kept).keys()
    # To leave out the time alone is not enough.
    dropped, kept = answered(frame, drop=second[0], **options)
    assert (second[1] in kinds(dropped), second[1] in kinds(kept)) == (False, True)


def test_both_outcomes_are_asked_about_at_once():
    frame = two_outcomes("DFS_MONTHS", "DFS_STATUS")
    with pytest.raises(InputError) as stop:
        dataset(frame, target="OS_STATUS")
    own, second = (question.answers[0].options for question in stop.value.questions)
    data = dataset(frame, target="OS_STATUS", **own, **second)
    assert data.outcome.time.tolist() == frame.OS_MONTHS.tolist()
    assert list(kinds(data)) == ["age", "dose", "site", "ER_STATUS"]
