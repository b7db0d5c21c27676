"""Weka's ARFF is read with its text columns and sparse rows."""

import pytest

from leanfit.data.reading.read import read
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.files import texts
from tests.data.plain import dataset


def test_arff_with_dates_text_and_sparse_rows(saved):
    head = "@relation r\n@attribute 'seen on' date \"yyyy-MM-dd\"\n@attribute note string\n"
    content = head + "@attribute x numeric\n@data\n2020-01-02,'a, é',1.5\n{0 2020-01-03, 1 b}\n"
    cells = read(saved(content), ["x"], FileOptions())
    assert {name: column.to_pylist() for name, column in cells.columns.items()} == {
        "seen on": ["2020-01-02", "2020-01-03"],
        "note": ["a, é", "b"],
        "x": [1.5, 0],
    }


def test_a_faulty_arff_file_names_its_line(saved):
    with pytest.raises(InputError, match=r"cannot be read as ARFF.*line 4"):
        dataset(saved("@relation r\n@attribute y {a,b}\n@data\n5%s\n"))


def test_arff_with_quotes_escapes_and_unwritten_levels(saved):
    head = (
        "@relation r\n@attribute \"a b\"{'x, y', z}\n@attribute\tnote string\n@attribute n real\n"
    )
    rows = "@DATA\n% said\n z , 'it\\'s, so' , ?\n?,\"?\",1\n{1 'p, q', 2 3}\n"
    assert texts(saved(head + rows)) == {
        "a b": ["z", "", "x, y"],
        "note": ["it's, so", "?", "p, q"],
        "n": ["", "1", "3"],
    }
