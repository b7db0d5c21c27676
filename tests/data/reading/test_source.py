"""A path, a pipe or an archive is opened, or the message says why it holds no table."""

import gzip
import io
import sys

import numpy as np
import pytest

import leanfit
from leanfit.data import limits
from leanfit.data.reading import source
from leanfit.errors import InputError
from tests.data.files import HEADER, PLAIN, ROWS, expected, text, zipped
from tests.data.plain import dataset, values


def test_standard_input(frame, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(frame.to_csv(index=False).encode()))
    monkeypatch.setattr(sys, "stdin", stream)
    assert values(dataset("-").table) == expected(frame)


def test_what_is_not_a_table(tmp_path, saved):
    saved("a,y\n", "table.csv")
    for given, options, message in [
        (tmp_path / "tabel.csv", {}, r"no file .*Did you mean .*table\.csv"),
        (tmp_path, {}, "is a folder"),
        (np.zeros((3, 3)), {}, "pandas or Polars DataFrame"),
        (tmp_path / "table.csv", {"sheet": "1"}, "not a workbook"),
        (tmp_path / "table.csv", {"encoding": "hex"}, "not a known encoding"),
        (saved(b"a,y\n\xe9,1\n", "b.csv"), {"encoding": "utf-8"}, "not utf-8 text"),
    ]:
        with pytest.raises(InputError, match=message):
            dataset(given, **options)


@pytest.mark.parametrize(
    "content",
    [
        None,
        b"",
        b" \n\n",
        b"%PDF-1.7\n",
        bytes(range(256)) * 9,
        gzip.compress(b"a,y\n1,2\n" * 99)[:30],
        b"PAR1\x15 and no more",
        b'a,y\n"1,2\n3,4\n',
        b'[{"a": 1}, 2]',
        b'{"a": 1, "y"',
        b'// made by hand\n{"a": 1, "y": 0}',
        b"a,y\n" + b"1,2\n" * 20_000,
    ],
    ids=lambda content: repr(content)[:16],
)
def test_a_file_that_holds_no_table_is_an_error_of_check(saved, tmp_path, monkeypatch, content):
    monkeypatch.setattr(limits, "MAX_ROWS", 10_000)
    with pytest.raises(InputError) as stop:
        leanfit.check(tmp_path / "nowhere.csv" if content is None else saved(content))
    assert [one.kind for one in stop.value.questions] == ["unreadable"]


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_an_archive_past_the_limit_is_refused_before_it_is_unpacked(saved, monkeypatch, pack):
    digits = np.random.default_rng(0).integers(48, 58, 2**21, "u1").tobytes()
    path, sizes = saved(pack(digits)), []
    monkeypatch.setattr(source, "_READ_BYTES", 2**16)
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20 + 2**18)
    monkeypatch.setattr(limits, "check_memory", sizes.append)
    with pytest.raises(InputError, match="once unpacked"):
        dataset(path)
    assert len(sizes) < 8  # of 32 blocks


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("0.5,west", "0,5,west"), r"more cells in row 3 \(line 4\)"),
        (PLAIN.replace("0.75,west", "0,75,west"), r"more cells in row 12 \(line 13\)"),
        (PLAIN.replace("\n", ",\n").replace("0.5,west", "0,5,west"), "more cells in row 3"),
        (
            text([HEADER, *([*row, ""] for row in ROWS)]).replace("0.5,west", "0,5,west"),
            "more cells in row 3",
        ),
        (PLAIN.replace("0.5,west", '0.5,"west'), "quote.* line 4"),
        (PLAIN.replace("0.5,west,", '0.5,west,"'), "quote.* line 4"),
        (text([HEADER, *ROWS], " ").replace("0.5 west", "west"), "fewer cells in row 3"),
        (text([HEADER]), "a header and no rows"),
        ("", "empty"),
        (" \n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a table"),
        (gzip.compress(PLAIN.encode())[:-20], "cut short"),
        (zipped(PLAIN, **{"b.csv": PLAIN}), "holds 'study/table.csv' and 'b.csv'"),
        (b"PK\x03\x04 and no more", "is damaged"),
    ],
)
def test_faulty_files_get_a_message(saved, content, message):
    with pytest.raises(InputError, match=message):
        dataset(saved(content))
