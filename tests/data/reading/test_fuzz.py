"""Random tables survive any way of saving them, and damaged files give a dataset or a message."""

import bz2
import gzip
import lzma
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leanfit.data.reading.formats import delimited
from leanfit.errors import InputError
from tests.data.files import WRITERS, Y, text, zipped
from tests.data.plain import clean, dataset, values

pytestmark = pytest.mark.filterwarnings("error")

WORDS = ["red", "dark blue", "a,b", 'O\'Brien "x"', "x;y", "p|q", "=1+1", "</script>", "né", "none"]
NAMES = ["a", "Body mass", "a.b[0]", "50%_$", "größe", "x,y", "q;r", "[red]"]
numbers = st.none() | st.integers(-(10**8), 10**8).map(lambda cents: cents / 100)


@st.composite
def tables(draw):
    table = {}
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True)):
        numeric = draw(st.booleans())
        cells = numbers if numeric else st.none() | st.sampled_from(WORDS)
        known = [0.25, -1.5, 0.75] if numeric else WORDS[:2] * 2
        table[name] = draw(
            st.permutations(known + draw(st.lists(cells, min_size=9, max_size=9))[len(known) - 3 :])
        )
    return table


@settings(max_examples=150)
@given(
    table=tables(),
    separator=st.sampled_from(",;\t|"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    style=st.sampled_from(["{:.2f}", "{:,.2f}", "${:,.2f}", " {:.2f} ", "{:.10e}"]),
    blank=st.sampled_from(["", "NA", "?", " "]),
    extras=st.sets(st.sampled_from(["comma", "title", "note", "gap", "trailing", "limit"])),
    layout=st.sampled_from(["upright", "upright", "sideways", "no header", "two files"]),
    pack=st.sampled_from([bytes, bytes, gzip.compress, bz2.compress, lzma.compress, zipped]),
)
def test_random_tables_survive_random_forms(
    tmp_path_factory, table, separator, end, encoding, style, blank, extras, layout, pack
):
    marks = str.maketrans(".,", ",.") if "comma" in extras else {}

    def spell(cell):
        if isinstance(cell, float):
            sign = "<" if cell == 0.25 and "limit" in extras else ""
            return sign + style.format(cell).translate(marks)
        return blank if cell is None else cell

    rows = [
        [*table, "y"],
        *([*map(spell, row)] for row in zip(*table.values(), "01" * 6, strict=True)),
    ]

    def save(rows, name):
        if "trailing" in extras:
            rows = [[*row, ""] for row in rows]
        if "gap" in extras:
            rows.insert(5, [])
        rows = [["A survey of things"]] * ("title" in extras) + rows
        rows += [["Note: all made up"]] * ("note" in extras)
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(pack(text(rows, separator, end).encode(encoding)))
        return path

    keys, options = ["sample id", *(f"S{row}" for row in range(12))], {}
    if layout == "sideways":
        rows, options = [keys, *map(list, zip(*rows, strict=True))], {"drop": "sample id"}
    elif layout == "no header":
        rows = [[key, *row] for key, row in zip(keys[1:], rows[1:], strict=True)]
        table = {f"column{number}": cells for number, cells in enumerate(table.values(), 2)}
        options = {"no_header": True, "drop": "column1", "target": f"column{len(rows[0])}"}
    elif layout == "two files":
        keyed = [[key, *row[:-1]] for key, row in zip(keys, rows, strict=True)]
        other = save([keyed[0], *keyed[:0:-1]], "other.txt")
        rows = [[key, row[-1]] for key, row in zip(keys, rows, strict=True)]
        options = {"join": other, "on": "sample id", "drop": "sample id"}
    data = dataset(save(rows, "random.txt"), keep=list(table), groups="none", **options)
    assert values(data.table) == table
    assert data.outcome.values[:, 0].tolist() == Y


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
