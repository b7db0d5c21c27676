"""A prediction uses what was known at its moment, and the outcome that follows it."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import leanfit
from leanfit.data.timeline.histories import Histories
from tests import cohorts
from tests.tables import quick


@pytest.mark.parametrize("moment", [2.5, "every"])
def test_risks_are_calibrated_on_fresh_people_whose_marker_drifts(moment):
    options = {"time": "years", "start": "year", "predict_at": moment, "horizon": 2}
    study = quick(cohorts.drifting(1500), "y", **options, method="stepwise")
    # The fresh people are laid out by hand, and all are followed for the two years.
    fresh = cohorts.drifting(6000, seed=1)
    began = fresh.year if moment == "every" else moment
    fresh = fresh.assign(left=fresh.years - began)[fresh.year <= 2]
    fresh = fresh if moment == "every" else fresh[(fresh.year == 2) & (fresh.left > 0)]
    risks, died = study.model().predict(fresh), (fresh.left <= 2) & (fresh.y == 1)
    for third in np.array_split(risks.argsort(), 3):
        assert risks[third].mean() == pytest.approx(died.iloc[third].mean(), abs=0.04)
    if moment == "every":
        dataset = study.result.dataset
        assert np.array_equal(dataset.groups, dataset.outcome.people)


@pytest.mark.parametrize("moment", ["first", 2.5])
def test_a_later_value_changes_nothing(moment):
    table = cohorts.drifting(200)
    table.loc[np.random.default_rng(0).random(len(table)) < 0.3, "marker"] = np.nan
    later = table.year > (0 if moment == "first" else moment)
    changed = table.assign(marker=table.marker.mask(later, 9 * table.y))
    options = {"time": "years", "start": "year", "predict_at": moment}
    before, after = (leanfit.check(one, "y", **options).dataset for one in (table, changed))
    assert np.array_equal(before.table.numbers, after.table.numbers, equal_nan=True)


def test_a_landmark_fills_blanks_from_earlier_visits_in_the_study_and_in_predict():
    table = cohorts.drifting(400)
    table.loc[np.random.default_rng(0).random(len(table)) < 0.3, "marker"] = np.nan
    filled = table.assign(marker=table.groupby("id").marker.ffill())
    options = {"time": "years", "start": "year", "predict_at": 2.5}
    model, by_hand = (
        quick(one, "y", **options, method="stepwise").model() for one in (table, filled)
    )
    assert model == by_hand
    with sqlite3.connect(":memory:") as database:
        filled.to_sql("visits", database, index=False)
        exported = pd.read_sql(model.export("sql", table="visits", dialect="sqlite"), database)
    assert model.predict(table) == pytest.approx(exported.prediction)


HISTORY = st.lists(st.tuples(st.integers(1, 3), st.booleans()), min_size=1, max_size=5)


@settings(max_examples=60)
@given(st.lists(HISTORY, max_size=6), st.integers(0, 6))
def test_the_outcome_is_the_first_event_after_the_moment(people, landmark):
    # The first people show that events can come again, and that a status is its own row's.
    people = [[(1, True), (2, False)], [(1, False), (1, True)], *people]
    rows = []
    for person, stretches in enumerate(people):
        stops = np.cumsum([length for length, _ in stretches])
        rows += [
            (person, stop - n, stop, it) for stop, (n, it) in zip(stops, stretches, strict=True)
        ]
    person, start, stop, event = map(np.array, zip(*rows, strict=True))
    histories = Histories(person, start * 1.0, stop * 1.0, event, np.ones(len(rows), bool))

    def after(who, moment):
        later = stop[(person == who) & event & (stop > moment)]
        return (later[0] if len(later) else stop[person == who][-1]) - moment, len(later) > 0

    def outcomes(chosen):
        return list(zip(chosen.follow_up, event[chosen.status_rows], strict=True))

    everyone = range(len(people))
    at_risk = [who for who in everyone if after(who, 0)[0] > landmark]
    assert outcomes(histories.at_first(True)) == [after(who, 0) for who in everyone]
    assert outcomes(histories.at_landmark(landmark)) == [after(who, landmark) for who in at_risk]
    assert outcomes(histories.at_every_visit()) == list(map(after, person, start))
