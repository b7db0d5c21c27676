"""Notes and warnings mark the values that are unlike any in training."""

import pandas as pd
import pytest

from leanfit.model.prediction.notes import count_notes, find_notes, notes_by_row
from tests.model.examples import (
    CLINIC,
    SHAPED,
    TYPICAL,
    categorical,
    model,
    table_of,
    wide,
)


def notes_of(fitted, rows):
    table = table_of(fitted, rows)
    notes = find_notes(fitted, table)
    return notes_by_row(notes, len(rows)).tolist(), count_notes(notes, len(rows))


def test_predict_warns_of_values_unlike_any_in_training(recwarn):
    CLINIC.predict(pd.DataFrame([TYPICAL]))
    assert not recwarn
    with pytest.warns(UserWarning, match="1 of 1 rows.*unseen level in pain"):
        CLINIC.predict(pd.DataFrame([TYPICAL | {"pain": 2}]))


def test_notes_flag_only_what_training_never_met():
    changes = [{"chol": None, "pain": None, "age": 75}, {"age": None, "grade": 3}, {"age": 530}]
    by_row, count = notes_of(CLINIC, [TYPICAL | change for change in changes])
    assert by_row == [
        "",
        "blank (none in training) in age; unseen level in grade",
        "value far above the training range in age",
    ]
    assert count.startswith("2 of 3 rows hold ")
    count = notes_of(CLINIC, [TYPICAL | {"age": None}, *[TYPICAL | {"grade": 3}] * 2])[1]
    assert count.endswith("unseen level in grade (2); blank (none in training) in age (1).")


def test_a_wide_models_notes_stay_short():
    fitted = wide(50)
    [note], count = notes_of(fitted, [dict.fromkeys(fitted.names, -1e6)])
    assert note.count("far below") == 5
    assert note.endswith("and more")
    assert "45 more" in count
    five = wide(5)
    assert "more" not in "".join(map(str, notes_of(five, [dict.fromkeys(five.names, -1e6)])))


def test_a_clipped_value_gets_a_note_and_a_special_one_none():
    row = {"age": 50, "marker": 3, "score": 0, "height": 170, "ward": "North"}
    changes = [{"age": 999, "marker": -9}, {"height": 1700}, {"height": 205, "marker": -1}]
    assert notes_of(SHAPED["binary"], [row | change for change in changes])[0] == [
        "",
        "high value held at 210 in height",
        "low value held at 0 in marker; value far above the training range in height",
    ]


def test_rare_levels_are_marked_but_raise_a_warning_only_when_they_are_many():
    fitted = model(categorical("x", {"a": 1}, pooled_share=0.02))
    by_row, count = notes_of(fitted, [{"x": "b"}] * 3 + [{"x": "a"}] * 97)
    assert (by_row[0], count) == ("rare or unseen level in x", None)
    assert notes_of(fitted, [{"x": "b"}] * 10 + [{"x": "a"}] * 90)[1] is None  # within chance
    assert notes_of(fitted, [{"x": "b"}] * 20 + [{"x": "a"}] * 80)[1].startswith("20 of 100")
