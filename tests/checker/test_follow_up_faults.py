"""The check names those faults in a follow-up or an exposure that no answer can mend."""

import numpy as np
import pytest

import leanfit
from tests import cohorts

PEOPLE = cohorts.cohort(100)
DATED, VISITS = cohorts.with_dates(PEOPLE), cohorts.visits(PEOPLE)
BY_VISIT = {"time": "days", "start": "day", "groups": "id"}
FAULTS = {
    "dates-as-amount": (
        DATED.drop(columns="seen_last"),
        {"exposure": "seen_first"},
        "seen_first holds dates",
    ),
    "no-amount": (PEOPLE.assign(days=np.nan), {"time": "days"}, "days is 0 or blank in every row"),
    "no-time": (PEOPLE, {"family": "survival"}, "how long each row was followed"),
    "not-a-date": (
        DATED.assign(seen_last=DATED.seen_last.mask(DATED.index == 3, "2014-02-30")),
        {"time": "seen_last", "start": "seen_first"},
        "In row 4, seen_last is '2014-02-30'",
    ),
    "time-scales": (
        PEOPLE.assign(seen_first=DATED.seen_first),
        {"time": "days", "start": "seen_first"},
        "dates in seen_first, but plain numbers in days",
    ),
    "nameless-visits": (
        VISITS.assign(id=VISITS.id.mask(VISITS.index.isin([4, 9]))),
        BY_VISIT | {"predict_at": "first"},
        "id is blank in 2 rows, so it is not known whose visits they are. The first is row 5.",
    ),
    "no-one-followed": (
        VISITS,
        BY_VISIT | {"predict_at": int(PEOPLE.days.max())},
        "No one is followed beyond that moment, in the units of days",
    ),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_the_check_names_the_fault_and_asks_nothing_else(kind):
    table, options, says = FAULTS[kind]
    (question,) = leanfit.check(table, "y", **options).questions
    assert (question.kind, question.answers) == (kind, ())
    assert says in question.message
