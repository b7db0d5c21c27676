"""Codes whose labels say that there is no answer are read as blank."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import leanfit
from leanfit.data.values.unanswered import is_unanswered
from tests.checker.cases.codes import DOSE, RATINGS, ROWS, YES_OR_NO, coded, labelled

QUICK = {"method": "kbest", "repeats": 1, "jobs": 1}
LABELS = {-2: "No answer", -1: "Don’t know", 0: "Not at all", 8: "Completely"}


@pytest.mark.parametrize("text", ["DON'T KNOW", "-9. Refused", "Don’t know/Not sure", "N/A", "DK"])
def test_words_for_no_answer(text):
    assert is_unanswered(text)


@pytest.mark.parametrize("text", ["No", "None", "Missing teeth", "No / don't know", "99+", ""])
def test_words_that_are_answers(text):
    assert not is_unanswered(text)


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_labelled_codes_give_the_study_of_blank_cells(write, tmp_path):
    table = coded(RATINGS, -1, 30).assign(dose=np.clip((4 + 1.5 * DOSE).round(), 0, 8))
    table.loc[25:50, "dose"] = -2
    table = table.assign(part=["a", "a", "b"] * (ROWS // 3)).astype({"y": int, "dose": int})
    write(table, tmp_path / "survey", variable_value_labels={"y": LABELS, "dose": LABELS})
    study = leanfit.run(tmp_path / "survey", "y", test="part=b", **QUICK)
    blanked = leanfit.run(table.replace([-1, -2], np.nan), "y", test="part=b", **QUICK)
    pd.testing.assert_frame_equal(study.table(), blanked.table())
    pd.testing.assert_frame_equal(study.test.table(), blanked.test.table())
    assert "-1 ('Don’t know') in y (30 rows)" in str(study.summary()["findings"])
    code, blank = study.model().results(pd.DataFrame({"dose": [-1, None]})).iloc[:, 0]
    assert code == blank
    assert leanfit.check(tmp_path / "survey", "y").summary()["columns"]["y"]["blanks"] == 30
    assert len(leanfit.validate(blanked.model(), tmp_path / "survey").outcome) == ROWS - 30


@pytest.mark.parametrize(
    ("y", "labels", "rows"),
    [
        (coded(YES_OR_NO, 9, 30).y, {1: "No", 2: "Yes", 9: "Refused"}, ROWS - 30),
        (YES_OR_NO, {1: "Granted", 2: "Refused"}, ROWS),
        (coded(YES_OR_NO - 1, -1, 90).y, {-1: "Left", 1: "Right"}, ROWS),
    ],
)
def test_only_what_is_no_answer_leaves_the_outcome(y, labels, rows, tmp_path):
    checked = leanfit.check(labelled(coded(y, 0, 0), labels)(tmp_path), "y")
    assert not checked.questions
    assert f"the {rows} rows" in checked.summary()["design"][0]
