"""Which of two classes is taken as the event."""

import numpy as np
import pytest

from tests.data.plain import clean, dataset, found

OTHER_AND_EVENT = [
    ("Negative", "Positive"),
    ("0:LIVING", "1:DECEASED"),
    ("Unchecked", "Checked"),
    ("control", "case"),
    ("alive", "dead"),
    ("ER-", "ER+"),
    ("non-smoker", "smoker"),
    ("Not detected", "Detected"),
    ("no-recurrence-events", "recurrence-events"),
    ("survivor", "non-survivor"),
    ("healthy", "unhealthy"),
    ("normal", "abnormal"),
    ("cancer-free", "cancer"),
    ("HIV negative", "HIV positive"),
    ("No", "Yes"),
]


@pytest.mark.parametrize(("other", "event"), OTHER_AND_EVENT)
@pytest.mark.parametrize("events", [15, 45])
def test_the_event_is_the_one_a_reader_expects_however_common(other, event, events):
    data = dataset(clean(y=np.where(np.arange(60) < events, event, other)))
    assert (data.outcome.positive, data.outcome.events, found(data)) == (event, events, [])


@pytest.mark.parametrize(("common", "rare"), [("ALL", "AML"), ("2", "1"), ("M", "F")])
def test_a_guess_takes_the_rarer_class_and_says_so(common, rare):
    table = clean(y=np.where(np.arange(60) < 15, rare, common))
    data = dataset(table)
    assert (data.outcome.positive, found(data)) == (rare, [("guessed-event", "y")])
    assert data.findings[0].answers[0].options == {"positive": common}
    assert found(dataset(table, positive=common)) == []
