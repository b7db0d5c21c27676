"""Groups as the user gives them, and groups that several keys link."""

import numpy as np
import pytest

from leanfit.errors import InputError
from tests.data.checking.tables import ROWS, UNIT, noise, repeated, together
from tests.data.plain import clean, dataset, found, kinds


def test_rows_linked_by_any_id_stay_together():
    family = np.where(ROWS % 6 == 2, ROWS + 1, ROWS) // 3  # joins patients 0 and 1, 2 and 3, ...
    data = dataset(clean(patient_id=ROWS // 3, family_id=family))
    assert together(data.groups, ROWS // 6)
    with pytest.raises(InputError, match=r"(?s)patient_id and doctor_id .*--groups patient_id"):
        dataset(clean(patient_id=ROWS // 3, doctor_id=ROWS % 20))


def test_groups_as_given():
    frame = clean(patient_id=ROWS // 2, ward=ROWS // 10, bed=[f"{r // 12}_{r}" for r in ROWS])
    assert together(dataset(frame, groups="Ward").groups, ROWS // 10)
    assert together(dataset(frame, groups="bed:stem").groups, ROWS // 12)
    assert "ward" not in kinds(dataset(frame, groups="ward"))
    assert ("split-id", "patient_id") in found(dataset(frame, groups="site"))
    none = dataset(frame, groups="none")
    assert (none.groups, none.set_aside["patient_id"]) == (None, "identifier")
    with pytest.raises(InputError, match="gives 2 groups"):
        dataset(clean(half=ROWS // 30), groups="half")


def test_groups_that_join_nothing_get_a_message():
    frame = clean(word=[f"{chr(97 + row // 26)}{chr(97 + row % 26)}" for row in range(60)])
    with pytest.raises(InputError, match="start of word joins no rows"):
        dataset(frame, groups="word:stem")
    assert found(dataset(frame, groups="word")) == [("no-groups", "word")]
    slides = repeated().assign(slide=[f"{u}_{row}" for row, u in enumerate(UNIT)])
    (answer,) = dataset(slides, groups="slide").findings[1].answers
    assert together(dataset(slides, **answer.options).groups, UNIT)


def test_groups_keep_the_users_labels_unless_they_are_rare_or_merged():
    frame = noise(60).assign(y=np.arange(60) % 2, ward=["b"] * 30 + ["a"] * 28 + ["bed 9"] * 2)
    assert dataset(frame, groups="ward").group_labels == ("b", "a", "group 3")
    frame["ward"] = np.arange(60) // 10
    frame.iloc[59, :6] = frame.iloc[0, :6]
    assert dataset(frame, groups="ward").group_labels == ()
