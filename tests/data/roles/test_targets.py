"""The outcome is read from the target: its rows, its classes and its event."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from leanfit.errors import InputError
from tests.data.checking.tables import ROWS, SHUFFLED, SHUFFLED_DAYS, kinds_of, three_predictors
from tests.data.plain import clean, dataset, found


def test_spellings_of_yes_and_no_are_two_classes():
    data = dataset(clean(y=["yes", "no", "Y", "no", "yes", "N"] * 10))
    assert (data.outcome.positive, found(data)) == ("yes", [("folded-levels", "y")])
    assert data.outcome.values[:, 0].tolist() == [1, 0] * 30
    assert dataset(clean(y=["T", "N", "F"] * 20)).outcome.classes == ("F", "N", "T")


def test_rows_with_no_outcome_are_dropped_before_anything_is_typed():
    frame = clean(y=["yes", "no", "NA"] * 20).astype({"dose": object})
    frame.loc[2, "dose"] = "<0.5"
    data = dataset(frame)
    assert (data.rows_dropped, found(data)) == (20, [("missing-target", "y")])
    assert data.source_rows.tolist() == ROWS[ROWS % 3 < 2].tolist()


@pytest.mark.parametrize(
    ("common", "rare", "event"),
    [
        (1, 0, "1"),
        (True, False, "True"),
        ("Yes", "no", "Yes"),
        ("T", "F", "T"),
        ("y", "n", "y"),
        (1, 2, "2"),
        (2, 1, "1"),
        ("benign", "malignant", "malignant"),
        ("M", "F", "F"),
        (0.5, 1.5, "1.5"),
    ],
)
def test_the_event_class(common, rare, event):
    y = [common, common, rare] * 20
    outcome = dataset(clean(y=y)).outcome
    assert (outcome.task, outcome.positive) == ("binary", event)
    assert outcome.values[:, 0].tolist() == [str(value) == event for value in y]


def test_a_tie_goes_to_the_last_class():
    assert dataset(clean(y=["b", "a"] * 30)).outcome.positive == "b"
    assert dataset(clean(y=[10, 9] * 30)).outcome.positive == "10"


@pytest.mark.parametrize(
    ("y", "positive", "event", "negatives"),
    [(["a", "B", "c"], "b", "B", ("a", "c")), ([1, 2, 3], "2.0", "2", ("1", "3"))],
)
def test_one_class_against_the_rest(y, positive, event, negatives):
    outcome = dataset(clean(y=y * 20), positive=positive).outcome
    assert (outcome.positive, outcome.negatives) == (event, negatives)
    assert outcome.values[:3, 0].tolist() == [0, 1, 0]


def test_numeric_targets():
    frame = clean(z=np.r_[np.nan, SHUFFLED[1:] / 3])
    outcome = dataset(frame, target=["dose", "Z"]).outcome
    assert (outcome.task, outcome.names) == ("regression", ("dose", "z"))
    assert np.array_equal(outcome.values, frame[["dose", "z"]][1:])
    assert dataset(frame, numeric="y").outcome.task == "regression"
    assert found(dataset(clean(y=ROWS % 3))) == [("few-values", "y")]


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["a"] * 60, {}, "only one value, 'a'"),
        ([2.5] * 60, {}, r"only one value, 2\.5"),
        ([1] * 4 + [0] * 56, {}, "is '1' in only 4 rows"),
        ([None] * 60, {}, "Every row lacks y"),
        (SHUFFLED_DAYS, {}, "holds dates"),
        (["a", "b"] * 30, {"positive": "c"}, "never 'c'"),
        (ROWS % 2, {"target": ["y", "dose"]}, "y holds classes"),
        (ROWS / 2, {"target": ["y", "dose"], "positive": 1}, "--target, --positive: Several"),
        ([*ROWS[1:] / 2, "5 kg"], {}, "row 60, column y holds '5 kg'"),
        ([1.5, 2, 3] + [None] * 57, {}, "3 rows with an outcome"),
    ],
)
def test_outcomes_that_get_a_message(y, options, message):
    with pytest.raises(InputError, match=message):
        dataset(clean(y=y), **options)


def test_an_outcome_in_the_words_of_a_scale_keeps_their_order():
    words = ["Mild", "Moderate", "Severe", "Very severe"]
    table = three_predictors().assign(y=lambda it: pd.qcut(it.y, 4, words).astype(str))
    outcome = leanfit.check(table, "y").dataset.outcome
    assert (outcome.task, list(outcome.classes)) == ("ordinal", words)
    other = leanfit.check(table.replace("Mild", "Itchy"), "y")
    assert other.dataset.outcome.task == "multiclass"


def test_an_unknown_outcome_is_not_taken_for_the_lack_of_the_event():
    table = three_predictors().assign(y=np.resize(["Dead", "Alive", "Alive", "Unknown"], 200))
    assert kinds_of(leanfit.check(table, "y", positive="Dead").questions) == ["unanswered-class"]
    assert not leanfit.check(table, "y", positive="Unknown").questions
    assert not leanfit.check(table.replace("Unknown", "No response"), "y").questions
    assert kinds_of(leanfit.check(table.replace("Unknown", "-"), "y").questions) == [
        "unanswered-class"
    ]
    signs = table.replace({"Unknown": "-", "Alive": "+", "Dead": "++"})
    assert not leanfit.check(signs, "y").questions
