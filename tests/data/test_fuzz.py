"""Damaged files give a dataset or a message: no other error, and no warning."""

import random

import numpy as np
import pytest

from leanfit.data.reading.formats import delimited
from leanfit.errors import InputError
from tests.data.plain import clean, dataset
from tests.data.test_formats import WRITERS

pytestmark = pytest.mark.filterwarnings("error")

SCRAPS = [
    *(bytes([byte]) for byte in b',;\t|"\n\r \0\x1a\xff\xe9.-%$('),
    *(b"\n\n", b",,,,", b"y", b"Total", b"sep=;\n", b"1e999", b"1e308", b"-1e308", b"1,200"),
    *(b"NA", b"2020-01-01", b"\xef\xbb\xbf", b"\xff\xfe", b"9" * 400, b"_1", "²٣\u2028".encode()),
]


def damaged(content, chance):
    data = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 5, 20])):
        place = chance.randrange(chance.choice([40, len(data) + 1]))
        length = chance.choice([0, 0, 1, 1, 5, 100])
        data[place : place + length] = chance.choice([b"", chance.randbytes(length), *SCRAPS])
    return bytes(data[: chance.randrange(len(data) + 1)] if chance.random() < 0.1 else data)


def is_read(path, **options):
    try:
        data = dataset(path, **options)
    except InputError as error:
        assert not any("\n" in question.message for question in error.questions)
        return False
    assert len(data.table) == len(data.outcome.values) == len(data.source_rows)
    assert np.isfinite(data.outcome.values).all()
    assert not np.isinf(data.table.numbers).any()
    return True


@pytest.mark.parametrize("seed", range(4))
def test_damaged_text(saved, monkeypatch, seed):
    monkeypatch.setattr(delimited, "LONG_FILE_LINES", seed % 2 * 1000)
    chance = random.Random(seed)
    frame = clean(24, id=[f"{row // 2}_{row}" for row in range(24)])
    results = set()
    for _ in range(120):
        content = frame.to_csv(
            index=False, sep=chance.choice(",;\t "), decimal=chance.choice("..,")
        )
        encoding = chance.choice(["utf-8"] * 4 + ["utf-16"])
        results.add(is_read(saved(damaged(content.encode(encoding), chance))))
    assert results == {True, False}


@pytest.mark.parametrize(
    "form", ["xlsx", "parquet", "dta", "csv.gz", "csv.zip", "csv.xz", "rds", "arff"]
)
def test_damaged_binary_files(saved, tmp_path, form):
    path = tmp_path / f"whole.{form}"
    WRITERS[f"table.{form}"](clean(24), path)
    chance = random.Random(form)
    assert is_read(path)
    assert not all([is_read(saved(damaged(path.read_bytes(), chance))) for _ in range(40)])  # noqa: C419


def test_damaged_tables_that_are_turned_and_joined(saved):
    chance = random.Random(0)
    frame = clean(24).set_axis([f"S{row}" for row in range(24)]).rename_axis("sample")
    whole = [frame[["y", "age"]].to_csv(), frame[["dose", "site"]].T.to_csv(), frame.T.to_csv()]
    results = set()
    for _ in range(60):
        people, features, both = (
            saved(damaged(text.encode(), chance), f"{place}.csv")
            for place, text in enumerate(whole)
        )
        results.add(is_read(people, join=features, on="sample"))
        results.add(
            is_read(both, transpose=chance.choice([None, True]), no_header=chance.random() < 0.2)
        )
    assert results == {True, False}
