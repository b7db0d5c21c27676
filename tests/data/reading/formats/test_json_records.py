"""JSON is read in each layout that pandas or a web service writes."""

import json

import pytest

from tests.data.files import CLEAN_VALUES, texts
from tests.data.plain import clean, dataset, values


@pytest.mark.parametrize("orient", ["lines", "records", "columns", "index", "split", "table"])
def test_json(saved, orient):
    frame = clean().set_axis([f"P{row}" for row in range(60)]) if orient == "index" else clean()
    how = {"orient": "records", "lines": True} if orient == "lines" else {"orient": orient}
    assert values(dataset(saved(frame.to_json(**how))).table) == CLEAN_VALUES


def test_json_with_inner_records_lists_and_absent_keys(saved):
    records = [{"blood": {"sodium": 1.234}, "drugs": ["a", "b"]}, {"drugs": [], "ill": True}]
    assert texts(saved(json.dumps(records))) == {
        "blood.sodium": ["1.234", ""],
        "drugs": ["a; b", ""],
        "ill": ["", "True"],
    }
