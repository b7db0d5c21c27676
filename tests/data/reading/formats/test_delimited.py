"""However delimited text was saved, and however long it is, it reads as the same table."""

import bz2
import gzip
import lzma

import numpy as np
import pytest

from leanfit.checker.prepare import prepare
from leanfit.data.cells import is_number
from leanfit.data.reading.formats import delimited
from leanfit.data.reading.read import read
from leanfit.data.values.columns import read_columns
from leanfit.data.values.conform import conform
from leanfit.settings import FileOptions, Options
from tests.data.files import DOSES, HEADER, PLAIN, ROWS, TABLE, Y, text, zipped
from tests.data.plain import clean, dataset, found, values

QUIET_FORMS = {
    "semicolons": text([HEADER, *ROWS], ";"),
    "tabs": text([HEADER, *ROWS], "\t"),
    "pipes": text([HEADER, *ROWS], "|"),
    "aligned spaces": "".join("".join(f"{c:>8}" for c in row) + "\n" for row in [HEADER, *ROWS]),
    "single spaces": text([HEADER, *ROWS], " "),
    "padding": PLAIN.replace(",", " , "),
    "padded quotes": "".join(", ".join(f'"{c}"' for c in row) + "\n" for row in [HEADER, *ROWS]),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "doubled line ends": PLAIN.replace("\n", "\r\r\n"),
    "no last line end": PLAIN.rstrip(),
    "end-of-file mark": PLAIN + "\x1a",
    "sep line": "sep=;\n" + text([HEADER, *ROWS], ";"),
    "sep line with a colon": "sep=:\n" + text([HEADER, *ROWS], ":"),
    "empty lines": "\n\n" + PLAIN.replace("\n", "\n\n"),
    "empty rows": text([[""] * 4, HEADER, *ROWS[:5], [""] * 4, *ROWS[5:], [""] * 4]),
    "dashes for units": text([HEADER, ["-", "-", "", "-"], *ROWS]),
    "empty columns": text([["", *row[:2], "", *row[2:], "", ""] for row in [HEADER, *ROWS]]),
    "trailing separator": PLAIN.replace("\n", ",\n"),
    "trailing separator in the rows": text([HEADER, *([*row, ""] for row in ROWS)]),
    "trailing separator in the header": text([[*HEADER, ""], *ROWS]),
    "trailing separator in one row": text([HEADER, [*ROWS[0], ""], *ROWS[1:]]),
    "decimal commas": text([HEADER, *ROWS], ";").replace(".", ","),
    "gzip": gzip.compress(PLAIN.encode()),
    "bzip2": bz2.compress(PLAIN.encode()),
    "xz": lzma.compress(PLAIN.encode()),
    "zip": zipped(PLAIN),
    "zip with paperwork": zipped(PLAIN, **{"README.txt": "a", "__MACOSX/._table.csv": "b"}),
}
REPORTED_FORMS = {
    "title": "Study of doses, 2024\n\n" + PLAIN,
    "padded title": text([["Doses", "", "", ""], [""] * 4, HEADER, *ROWS]),
    "title that names the target": text([["Outcome:", "y", "", ""], HEADER, *ROWS]),
    "title that is the target": "y\n" + PLAIN,
    "comments": "# made by a script\n# columns: a, b, c, d\n" + PLAIN,
    "units": text([HEADER, ["years", "mg/dl", "", ""], *ROWS]),
    "units in every column": text([HEADER, ["(years)", "%", "name", "0/1"], *ROWS]),
    "column numbers": text([HEADER, ["(1)", "(2)", "(3)", "(4)"], *ROWS]),
    "footnote": PLAIN + "\nSource: the registry\n",
    "footnote with commas": PLAIN + "* Smith, Jones, Lee, Kim, Chen, 2020\n",
    "padded footnote": text([HEADER, *ROWS, ["Doses are per day", "", "", ""]]),
    "total": text([HEADER, *ROWS, ["Total", "24.5", "", "6"]]),
    "total in the text column": text([HEADER, *ROWS, ["547", "24.5", "Insgesamt", "6"]]),
    "total with no label": text([HEADER, *ROWS, ["547", "24.5", "", "6"]]),
    "mean and SD": text([HEADER, *ROWS, ["Mean", "2.04", "", "0.5"], ["SD", "1.3", "", "0.5"]]),
    "header again": text([HEADER, *ROWS[:6], HEADER, *ROWS[6:]]),
}


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize("form", [*QUIET_FORMS, *REPORTED_FORMS])
def test_layouts_give_the_same_table(saved, form):
    data = dataset(saved((QUIET_FORMS | REPORTED_FORMS)[form]))
    assert values(data.table) == TABLE
    assert data.outcome.values[:, 0].tolist() == Y
    assert data.source_rows.tolist() == list(range(12))
    assert found(data) == ([("skipped-rows",)] if form in REPORTED_FORMS else [])


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_a_header_that_is_one_short_stands_over_row_names(saved, separator):
    rows = [[str(number), *row] for number, row in enumerate(ROWS, 1)]
    data = dataset(saved(text([HEADER, *rows], separator)))
    assert values(data.table) == TABLE
    assert list(data.set_aside.values()) == ["identifier"]


def test_row_names_and_a_last_column_with_no_name(saved):
    rows = [[f"r{number}", *row, row[0]] for number, row in enumerate(ROWS)]
    cells = read(saved(text([[*HEADER, ""], *rows])), ["y"], FileOptions())
    assert cells.typed_names == ["", *HEADER, ""]


def test_aligned_columns_may_hold_spaces(saved):
    rows = [
        ["age", "dose", "site name", "y"],
        *([a, d, s.replace("west", "far west"), y] for a, d, s, y in ROWS),
    ]
    data = dataset(saved("".join("".join(f"{c:<12}" for c in row) + "\n" for row in rows)))
    assert values(data.table)["site name"] == ["north", "south", "far west"] * 4


@pytest.mark.usefixtures("either_length")
def test_long_serial_numbers_after_short_ones_stay_exact(saved):
    serials = [str(row // 2 + 10**18 * (row >= 60)) for row in range(120)]
    data = dataset(saved(clean(120, barcode=serials).to_csv(index=False)), groups="barcode")
    assert len(set(data.groups)) == 60


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n"])
def test_a_file_that_turns_irregular_after_some_parts(saved, monkeypatch, end, encoding):
    monkeypatch.setattr("leanfit.data.reading.encoding.PART_BYTES", 2**12)
    frame = clean(2000)
    frame.loc[1500, "site"] = "far\nwest"
    content = frame.to_csv(index=False, lineterminator=end) + f"{end}Source: the registry{end}"
    data = dataset(saved(content.encode(encoding)))
    frame.loc[1500, "site"] = "far west"
    assert values(data.table) == frame.drop(columns="y").to_dict("list")
    assert found(data) == [("skipped-rows",)]
    if end != "\r\r\n":
        assert "line 2004" in data.findings[0].message


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_file_of_many_parts(saved, monkeypatch, encoding):
    monkeypatch.setattr("leanfit.data.reading.encoding.PART_BYTES", 2**12)
    monkeypatch.setattr(delimited, "rows_as_columns", None)
    rows = delimited.LONG_FILE_LINES + 2
    frame = clean(rows, site=["Genève", "Oslo"] * (rows // 2))
    data = dataset(saved(frame.to_csv(index=False).encode(encoding)))
    assert values(data.table) == frame.drop(columns="y").to_dict("list")


@pytest.mark.parametrize(
    "options", [{}, {"drop": "id"}, {"by": "grade"}, {"groups": "grade"}, {"test": "grade=1"}]
)
@pytest.mark.parametrize("blank_targets", [[], [3, 40]])
def test_a_long_files_numbers_survive_being_moved_in_place(
    saved, monkeypatch, options, blank_targets
):
    rows = np.arange(60)
    frame = clean(id=rows % 30, price=[f"${row * 7 % 31}" for row in rows], grade=rows % 3, flat=1)
    frame = frame[["id", "price", "y", "flat", "grade", "age", "site", "dose"]].astype({"y": float})
    frame.loc[blank_targets, "y"] = np.nan
    path, results = saved(frame.to_csv(index=False)), []
    for long in (1000, 0):
        monkeypatch.setattr(delimited, "LONG_FILE_LINES", long)
        data, test = prepare(path, Options.parse(target="y", **options))
        held = test and values(conform(test, data.table.variables, {}))
        by = data.subgroups and values(data.subgroups)
        results.append(
            [
                values(data.table),
                np.array(data.groups).tolist(),
                data.outcome.values.tolist(),
                held,
                by,
            ]
        )
        assert data.table.numbers.flags.f_contiguous
    assert results[0] == results[1]


def test_short_rows_end_in_blanks_and_are_reported(saved):
    rows = [[y, age, dose, site] for age, dose, site, y in [HEADER, *ROWS]]
    del rows[3][2:]
    data = dataset(saved(text(rows)))
    assert values(data.table)["dose"] == [*DOSES[:2], None, *DOSES[3:]]
    assert found(data) == [("short-rows",)]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("row", [100, 1500, 2999])
def test_an_empty_line_or_a_word_leaves_a_long_files_other_columns_as_numbers(
    saved, monkeypatch, end, row
):
    monkeypatch.setattr("leanfit.data.reading.encoding.PART_BYTES", 2**12)
    monkeypatch.setattr(delimited, "LONG_FILE_LINES", 0)
    frame = clean(3000, dose=[f"{dose / 100:.2f}" for dose in range(100, 3100)])
    frame.loc[row, "dose"] = "<0.05"
    lines = frame.to_csv(index=False).splitlines()
    lines[700:700] = ["", ""]
    cells = read(saved(end.join(lines)), ["y"], FileOptions(), as_typed=False)
    assert is_number(cells.columns["age"])
    assert cells.columns["age"].to_pylist() == frame.age.tolist()
    assert cells.columns["dose"].to_pylist() == frame.dose.tolist()
    assert cells.lines.tolist() == [n for n, line in enumerate(lines, 1) if line][1:]
    at_limit = {}
    doses = read_columns(cells, {}, at_limit=at_limit)["dose"]
    assert (doses.tolist(), at_limit) == ([float(it.lstrip("<")) for it in frame.dose], {"dose": 1})
    assert np.isnan(read_columns(cells, {"dose": ["<0.05"]})["dose"][row])
