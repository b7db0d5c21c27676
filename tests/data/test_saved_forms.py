"""However a table was saved, it reads as the same table, or gets a message that names the cause."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leanfit.checker.prepare import prepare
from leanfit.data import limits
from leanfit.data.reading import source
from leanfit.data.reading.formats import delimited
from leanfit.data.reading.read import read
from leanfit.data.values.columns import limit_findings, read_columns
from leanfit.data.values.conform import conform
from leanfit.errors import InputError
from leanfit.settings import FileOptions, Options
from tests.data.plain import clean, dataset, found, kinds, values

AGES = [34, 51, 29, 62, 45, 38, 70, 23, 57, 41, 66, 31]
DOSES = [1.5, 2.25, 0.5, 3.0, 1.75, 2.5, 0.25, 4.5, 3.5, 1.25, 2.75, 0.75]
SITES = ["north", "south", "west"] * 4
Y = [0, 1] * 6
HEADER = ["age", "dose", "site", "y"]
ROWS = [[str(cell) for cell in row] for row in zip(AGES, DOSES, SITES, Y, strict=True)]
TABLE = {"age": AGES, "dose": DOSES, "site": SITES}


def text(rows, separator=",", end="\n"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator=end).writerows(rows)
    return stream.getvalue()


def with_column(cells, separator=","):
    """A file whose column x starts with these cells and goes on with its last two."""
    cells = [*cells, *cells[-2:] * 6][:12]
    return text([["x", "age", "y"], *zip(cells, AGES, Y, strict=True)], separator)


def zipped(content, **others):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in {"study/table.csv": content, **others}.items():
            archive.writestr(name, member)
    return stream.getvalue()


PLAIN = text([HEADER, *ROWS])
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


@pytest.fixture(params=["short", "long"])
def either_length(request, monkeypatch):
    """Long files take a quicker way, which must give the same table."""
    if request.param == "long":
        monkeypatch.setattr(delimited, "LONG_FILE_LINES", 0)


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


@pytest.mark.parametrize("header", [["", *HEADER], HEADER])
def test_a_cell_that_spells_the_targets_name_is_no_header(saved, header):
    rows = [[number, *row[:3], "ny"[Y[number]]] for number, row in enumerate(ROWS)]
    assert values(dataset(saved(text([header, *rows]))).table) == TABLE


def test_aligned_columns_may_hold_spaces(saved):
    rows = [
        ["age", "dose", "site name", "y"],
        *([a, d, s.replace("west", "far west"), y] for a, d, s, y in ROWS),
    ]
    data = dataset(saved("".join("".join(f"{c:<12}" for c in row) + "\n" for row in rows)))
    assert values(data.table)["site name"] == ["north", "south", "far west"] * 4


@pytest.mark.parametrize(
    "row", [["44", "2.5", "total", "1"], ["44", "", "", "1"], ["44", "2.5", "average", "0"]]
)
@pytest.mark.parametrize("place", [0, 12])
def test_an_odd_first_or_last_row_is_still_data(saved, row, place):
    data = dataset(saved(text([HEADER, *ROWS[:place], row, *ROWS[place:]])))
    assert values(data.table)["age"] == [*AGES[:place], 44, *AGES[place:]]


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize(
    ("spelled", "value"),
    [
        ("1,234.5", 1234.5),
        ("1 234,5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1.234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567", 1234567),
        ("1.234.567", 1234567),
        ("1e3", 1000),
        ("1,5E-3", 0.0015),
        ("$1,234.50", 1234.5),
        ("-$5", -5),
        ("£-5", -5),
        ("12,5 €", 12.5),
        ("₹ 99", 99),
        ("R$ 7", 7),
        ("(1,234.50)", -1234.5),
        ("(4)", -4),
        ("1.5-", -1.5),
        ("12%", 0.12),
        ("7.1 %", 0.071),
        ("−3.5", -3.5),
        ("１２．５", 12.5),
        ("  +4.5\xa0", 4.5),
        (".5", 0.5),
        ("0.1234567890123456789", 0.1234567890123456789),
    ],
)
def test_numbers_as_people_write_them(saved, spelled, value):
    data = dataset(saved(with_column([spelled, "8", "9"])), numeric="x")
    assert values(data.table)["x"][:3] == [value, 8, 9]


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize(
    ("doubtful", "other", "separator", "decimal", "value"),
    [
        ("1,200", "2,5", ";", None, 1.2),
        ("1,200", "2.5", ";", None, 1200),
        ("1,200", "2.5", ",", None, 1200),
        ("1.200", "2,5", ";", None, 1200),
        ("1.200", "2,5", "\t", None, 1200),
        ("1.200", "2.5", ";", None, 1.2),
        ("1.200", "2", ",", None, 1.2),
        ("1,200", "2", ",", ".", 1200),
        ("1,200", "2", ";", ",", 1.2),
        ("1.200", "2", ",", ",", 1200),
    ],
)
def test_other_columns_settle_two_readings(saved, doubtful, other, separator, decimal, value):
    rows = [["x", "other", "y"], *([doubtful if y else "7", other, y] for y in Y)]
    data = dataset(saved(text(rows, separator)), decimal=decimal, numeric="x")
    assert values(data.table)["x"][:2] == [7, value]


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize(("cell", "separator"), [("1,200", ","), ("1,200", ";"), ("1.200", ";")])
def test_two_readings_that_nothing_settles(saved, cell, separator):
    with pytest.raises(
        InputError, match=rf"(?s)row 2 \(line 3\), column x holds '{cell}'.*--decimal"
    ):
        dataset(saved(with_column(["950", cell, "7", "8"], separator)))


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize(
    "blank",
    ["", " ", "NA", "na", "N/A", "n/A", "NaN", "NULL", "Null", "?", ".", "-", "#N/A", "#div/0!"],
)
def test_blanks_among_numbers(saved, blank):
    data = dataset(saved(with_column([blank, "1.5", "2.5"])))
    assert values(data.table)["x"][:3] == [None, 1.5, 2.5]
    assert not data.findings


def test_blanks_and_levels_among_text(saved):
    cells = ["NA", "N/A", "?", "None", "unknown", "-", "Na", "red", "blue"]
    assert values(dataset(saved(with_column(cells))).table)["x"][:9] == [None] * 3 + cells[3:]


def test_spellings_of_a_level_are_folded_under_the_commonest(saved):
    cells = ["yes", " YES ", "Ｙｅｓ", "Y\x00es\u200b", "\x1b[1mYes\x1b[0m", "Yes", "No"]
    data = dataset(saved(with_column(cells)))
    assert values(data.table)["x"][:7] == ["Yes"] * 6 + ["No"]
    assert found(data) == [("folded-levels", "x")]


@pytest.mark.parametrize("cells", [["AA", "Aa", "aa"], ["AA", "Aa", "aa", "failed"], ["b", "B"]])
def test_case_is_kept_where_it_is_the_meaning(saved, cells):
    assert set(values(dataset(saved(with_column(cells))).table)["x"]) == set(cells)


@pytest.mark.parametrize(
    ("cells", "levels"),
    [(["1.0", "1", "2"], ("1", "2")), (["True", "TRUE", "FALSE"], ("FALSE", "TRUE"))],
)
def test_one_level_in_two_spellings(saved, cells, levels):
    assert dataset(saved(with_column(cells))).table.variables[0].levels == levels


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize("stray", ["~0.5", "12 kg", "Inf", "-inf", "1e999", "see notes"])
@pytest.mark.parametrize("row", [0, 5, 11])
def test_text_among_numbers_is_named(saved, stray, row):
    cells = [stray if place == row else str(dose) for place, dose in enumerate(DOSES)]
    shown = "inf" if stray in ("Inf", "1e999") else stray
    place = rf"row {row + 1} \(line {row + 2}\), column x holds '({stray}|{shown})'"
    with pytest.raises(InputError, match=place):
        dataset(saved(with_column(cells)))


def test_text_among_numbers_can_be_blanked_dropped_or_made_levels(saved):
    path = saved(with_column(["<=0.5", *map(str, DOSES[1:])]))
    assert values(dataset(path, missing="<=0.5").table)["x"] == [None, *DOSES[1:]]
    assert values(dataset(path, missing="x=<=0.5").table)["x"] == [None, *DOSES[1:]]
    assert values(dataset(path, categorical="x").table)["x"][0] == "<=0.5"
    assert kinds(dataset(path, drop="x")) == {"age": "numeric"}


@pytest.mark.usefixtures("either_length")
def test_a_laboratorys_limits_are_read_as_their_values(saved):
    path = saved(with_column(["<0,05", "0,07", "< 0,05", "≥50", ">=50", "0,3", "1,2"], ";"))
    at_limit = {}
    column = read_columns(read(path, ["y"], FileOptions()), {}, at_limit=at_limit)["x"]
    assert column[:6].tolist() == [0.05, 0.07, 0.05, 50, 50, 0.3]
    assert "In x, 4 cells gave only a limit" in limit_findings(at_limit)[0].message


@pytest.mark.parametrize("cells", [["<50", ">=50"], ["0", "1", ">1"], ["<5", "5-10", ">10"]])
def test_bands_are_no_limits(saved, cells):
    assert set(values(dataset(saved(with_column(cells))).table)["x"]) == set(cells)


def test_among_text_codes_every_digit_counts(saved):
    cells = ["250.1", "250.10", "042", "42", "250", "250.0", "V10", "E880"]
    path = saved(with_column(cells))
    data = dataset(path, categorical="x")
    assert values(data.table)["x"][:8] == cells
    later = read(saved("x\n250.10\n042\n250.1\n", "later.csv"), ["x"], FileOptions())
    assert values(conform(later, data.table.variables[:1], {}))["x"] == ["250.10", "042", "250.1"]


def test_a_final_full_stop_makes_no_level(saved):
    path = saved(with_column(["north.", "north", "south"]))
    data = dataset(path)
    assert values(data.table)["x"][:3] == ["north", "north", "south"]
    assert found(data) == [("folded-levels", "x")]
    again = conform(read(path, ["x"], FileOptions()), data.table.variables[:1], {})
    assert values(again)["x"] == values(data.table)["x"]


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize("zero", ["5.397605346934028e-79", "5.4e-79"])
def test_the_zero_that_pandas_reads_from_sas(saved, zero):
    data = dataset(saved(PLAIN.replace(",0\n", f",{zero}\n").replace("34,1.5", f"34,{zero}")))
    assert data.outcome.values[:, 0].tolist() == Y
    assert values(data.table)["dose"] == [0, *DOSES[1:]]


@pytest.mark.usefixtures("either_length")
def test_long_serial_numbers_after_short_ones_stay_exact(saved):
    serials = [str(row // 2 + 10**18 * (row >= 60)) for row in range(120)]
    data = dataset(saved(clean(120, barcode=serials).to_csv(index=False)), groups="barcode")
    assert len(set(data.groups)) == 60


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


def test_a_spreadsheets_day_numbers_are_dates_under_any_name():
    draw = np.random.default_rng(0).integers
    money = {"pay": 100 * draw(420, 450, 60), "price": draw(37_000, 50_000, 60)}
    assert dataset(clean(seen=draw(44_197, 45_100, 60), **money)).set_aside == {"seen": "date"}


def test_a_scale_with_an_open_end_is_levels_and_is_reported(saved):
    data = dataset(saved(with_column(["0", "1", "2", "3+"])))
    assert data.table.variables[0].levels == ("0", "1", "2", "3+")
    assert found(data) == [("mixed", "x")]


def test_an_old_encoding_is_named_and_can_be_replaced(saved):
    path = saved(with_column(["Łódź", "Brno"]).encode("cp1250"))
    assert values(dataset(path, encoding="cp1250").table)["x"][0] == "Łódź"
    data = dataset(saved(with_column(["Zürich €", "Genève"]).encode("cp1252")))
    assert values(data.table)["x"][:2] == ["Zürich €", "Genève"]
    assert "cp1252" in data.findings[0].message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("cell", ["−3", "₹5", "€5", "≥5", "charset=cp1252 é"])
def test_a_lone_sign_is_read_as_typed(saved, cell, encoding):
    path = saved(("a,b\n" + "1,2\n" * 50 + f"1,{cell}\n").encode(encoding))
    cells = read(path, ["a"], FileOptions())
    assert (cells.columns["b"][-1].as_py(), cells.findings) == (cell, ())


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


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-le", "utf-16-be"])
def test_the_only_accent_comes_many_parts_into_the_file(saved, monkeypatch, encoding):
    monkeypatch.setattr("leanfit.data.reading.encoding.PART_BYTES", 2**12)
    sites = ["Oslo", "Bern"] * 1500 + ["Genève"]
    content = "\ufeff" * ("16" in encoding) + clean(3001, site=sites).to_csv(index=False)
    data = dataset(saved(content.encode(encoding)))
    assert values(data.table)["site"] == sites
    assert (("encoding",) in found(data)) == (encoding == "cp1252")


def test_a_huge_file_that_is_not_unicode_only_far_down_gets_a_message(saved, monkeypatch):
    monkeypatch.setattr("leanfit.data.reading.encoding.SAMPLE_BYTES", 2**12)
    sites = ["Oslo", "Bern"] * 1500 + ["Genève"]
    content = clean(3001, site=sites).to_csv(index=False)
    assert values(dataset(saved(content.encode())).table)["site"] == sites
    with pytest.raises(InputError, match="--encoding"):
        dataset(saved(content.encode("cp1252")))
    assert (
        values(dataset(saved(content.encode("cp1252")), encoding="cp1252").table)["site"] == sites
    )


@pytest.mark.parametrize("accent", [0, 1500, 3000])
def test_parts_that_are_utf8_by_chance_are_read_like_the_rest(saved, monkeypatch, accent):
    monkeypatch.setattr("leanfit.data.reading.encoding.PART_BYTES", 2**12)
    sites = ["Oslo", "CAFÉ”"] * 1500
    sites.insert(accent, "Genève")
    data = dataset(saved(clean(3001, site=sites).to_csv(index=False).encode("cp1252")))
    assert values(data.table)["site"] == sites


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_file_of_many_parts(saved, monkeypatch, encoding):
    monkeypatch.setattr("leanfit.data.reading.encoding.PART_BYTES", 2**12)
    monkeypatch.setattr(delimited, "rows_as_columns", None)
    frame = clean(80_000, site=["Genève", "Oslo"] * 40_000)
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


def test_subtotals_are_skipped_only_if_they_add_up(saved):
    frame = clean(40, site=["Total", "Subtotal", "Partial", "None"] * 10)[
        ["site", "age", "dose", "y"]
    ]
    sheet = frame[:0].to_csv(index=False)
    for block in frame[:3], frame[3:25], frame[25:]:
        sheet += block.to_csv(index=False, header=False)
        sheet += f"Subtotal,{block.age.sum()},{block.dose.sum():.2f},{block.y.sum()}\n"
    data = dataset(saved(sheet))
    assert values(data.table) == frame.drop(columns="y").to_dict("list")
    assert [finding.message for finding in data.findings] == [
        "Skipped 3 rows of subtotals (from line 5)."
    ]


def test_a_percentage_that_lost_its_sign(saved):
    with pytest.raises(InputError, match=r"row 12 .* '14', among percentages"):
        dataset(saved(with_column(["12%"] * 11 + ["14"])))
    data = dataset(saved(with_column(["12%"] * 10 + ["0", "0.14"])))
    assert values(data.table)["x"][-3:] == [0.12, 0, 0.14]


def test_short_rows_end_in_blanks_and_are_reported(saved):
    rows = [[y, age, dose, site] for age, dose, site, y in [HEADER, *ROWS]]
    del rows[3][2:]
    data = dataset(saved(text(rows)))
    assert values(data.table)["dose"] == [*DOSES[:2], None, *DOSES[3:]]
    assert found(data) == [("short-rows",)]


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
