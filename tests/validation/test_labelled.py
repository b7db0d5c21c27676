"""The outcome and groups of new rows are read as the model knows them."""

from types import SimpleNamespace

import numpy as np
import pytest

from leanfit.errors import InputError
from leanfit.families.catalogue import FAMILIES
from leanfit.settings import RowOptions
from leanfit.validation.labelled import conform_labelled
from tests.data.files import DOSE, cells_of
from tests.data.plain import clean, values


def labelled(frame, event="Yes", negatives=("No",), **options):
    return conform_labelled(
        cells_of(frame),
        [DOSE],
        {"y": ("9",)},
        targets=["y"],
        family=FAMILIES["regression" if event is None else "binary"],
        known=SimpleNamespace(positive=event, negatives=negatives),
        options=RowOptions.parse(**options),
    )


@pytest.mark.parametrize(
    ("y", "options", "events"),
    [
        (["YES", "no", "9"], {}, [1, 0]),
        ([1, 0, 9], {}, [1, 0]),
        ([True, False, None], {}, [1, 0]),
        (["No", "No", "No"], {}, [0, 0, 0]),
        (["No", "No", "No"], {"positive": "Yes"}, [0, 0, 0]),
        (["ill", "well", "ill"], {"positive": "ill"}, [1, 0, 1]),
    ],
)
def test_the_outcome_as_the_model_spelled_it(y, options, events):
    data = labelled(clean(3, y=y), **options)
    assert data.outcome.values[:, 0].tolist() == events
    assert (data.outcome.positive, data.rows_dropped) == ("Yes", 3 - len(events))


@pytest.mark.parametrize("y", [["ill", "well"], [1, 2]])
def test_classes_that_the_model_does_not_know(y):
    with pytest.raises(InputError, match=r"--positive: .*knows 'Yes' and 'No'"):
        labelled(clean(2, y=y))


def test_labelled_rows_have_groups_subgroups_and_a_target_of_another_name():
    frame = clean(patient_id=np.arange(60) // 2)
    data = labelled(frame, None, (), target="age", by="site")
    assert (data.outcome.names, data.outcome.values[:, 0].tolist()) == (("y",), list(frame.age))
    assert data.groups.tolist() == list(frame.patient_id)
    assert values(data.subgroups) == {"site": list(frame.site)}


def test_labelled_rows_of_too_few_groups_are_scored_by_row():
    frame = clean(bed=[f"{row % 2}_{row}" for row in range(60)])
    data = labelled(frame, "1", ("0",), groups="bed:stem")
    assert (data.groups, len(data.table)) == (None, 60)
    assert "bed gives 2 groups" in data.findings[0].message
