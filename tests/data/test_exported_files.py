"""Files as survey sites, databases and other countries' programs export them."""

import gzip
import json

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import leanfit
from leanfit.data import limits
from leanfit.data.cells import as_text, is_number
from leanfit.data.reading.formats import delimited
from leanfit.data.reading.read import read
from leanfit.data.values.columns import read_columns
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.plain import answered, clean, dataset, found, values

TABLE = clean().drop(columns="y").to_dict("list")


def texts(source, names=(), **options):
    cells = read(source, names, FileOptions(**options))
    return {name: as_text(column).to_pylist() for name, column in cells.columns.items()}


def question(source, target="y", **options):
    (asked,) = leanfit.check(source, target, **options).questions
    return asked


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


SURVEY = [
    ["Respondent", "How do you travel?", "", "", "Age", "Tired?"],
    ["", "Bus", "Car", "Bicycle", "Open-Ended Response", "Response"],
    *(
        [
            f"R{i}",
            "Bus" * (i % 2),
            "Car" * (i % 3 == 0),
            "Bicycle" * (i % 5 == 0),
            20 + i,
            "YN"[i % 2],
        ]
        for i in range(30)
    ),
]
TRAVEL = [f"How do you travel? {way}" for way in ("Bus", "Car", "Bicycle")]


@pytest.mark.parametrize("form", ["text", "titled", "sheet", "merged"])
@pytest.mark.parametrize("sought", [[], ["Tired?"], [TRAVEL[1]], ["Age", TRAVEL[0]]])
def test_both_rows_of_a_surveys_header_make_the_names(saved, tmp_path, form, sought):
    path = saved(
        "Wave 2\n" * (form == "titled") + pd.DataFrame(SURVEY).to_csv(header=False, index=False)
    )
    if form in ("sheet", "merged"):
        book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
        for row in SURVEY:
            book.active.append(row)
        if form == "merged":
            book.active.merge_cells("B1:D1")
        book.save(path)
    table = texts(path, sought)
    assert list(table) == ["Respondent", *TRAVEL, "Age", "Tired?"]
    assert table["Tired?"] == ["Y", "N"] * 15


def test_a_name_from_the_lower_row_finds_the_same_header(saved):
    path = saved(pd.DataFrame(SURVEY).to_csv(header=False, index=False))
    assert list(texts(path, ["Car"])) == [
        "Respondent",
        TRAVEL[0],
        "Car",
        TRAVEL[2],
        "Age",
        "Tired?",
    ]


def test_the_number_of_header_rows_can_be_stated(saved):
    path = saved("Pressure,Pressure,y\nhigh,low,\n" + "120,80,1\n" * 9)
    assert list(texts(path, ["y"], header_rows=2)) == ["Pressure high", "Pressure low", "y"]
    path = saved(pd.DataFrame(SURVEY).to_csv(header=False, index=False))
    assert "column 3 (unnamed)" in texts(path, ["Age"], header_rows=1)


def test_an_unnamed_column_takes_no_data_into_the_header(saved):
    content = clean()[["site", "age", "y"]].to_csv(index=False, header=["site", "", "y"])
    assert len(texts(saved(content), ["y"])["y"]) == 60


def test_columns_of_one_name_are_numbered_apart(saved):
    path = saved(clean().to_csv(index=False, header=["Done?", "Done?", "Done? (2)", "y"]))
    data = dataset(path)
    assert values(data.table) == dict(
        zip(["Done? (1)", "Done? (3)", "Done? (2)"], TABLE.values(), strict=True)
    )
    assert found(data) == [("same-names", "Done? (1)", "Done? (3)")]
    assert question(path, drop="Done?").kind == "which-column"


@pytest.mark.parametrize("first", ["1,1,0,1", "1,1,0"])
def test_numbers_that_repeat_in_a_short_first_line_are_no_names(saved, first):
    rows = np.random.default_rng(0).integers(0, 2, (30, 5))
    path = saved(f"{first}\n" + pd.DataFrame(rows).to_csv(header=False, index=False))
    assert question(path, None).kind == "no-header"
    table = texts(path, no_header=True)
    assert table["column5"][-30:] == list(map(str, rows[:, 4]))
    assert table["column1"] == ["1", *map(str, rows[:, 0])]


@pytest.mark.parametrize("blank", ["[Not Available]", "'--", "Not applicable", "[Not Evaluated]"])
def test_a_registrys_words_for_a_blank(saved, blank):
    frame = clean().astype(str)
    frame.loc[::7, ["age", "dose"]] = blank
    expected = [None if row % 7 == 0 else dose for row, dose in enumerate(TABLE["dose"])]
    assert values(dataset(saved(frame.to_csv(index=False))).table)["dose"] == expected


def test_other_words_are_one_question_however_wide_the_table(monkeypatch):
    monkeypatch.setattr("leanfit.data.cells._BATCH_CELLS", 100)
    frame = clean().astype(str)
    frame.loc[4, "age"], frame.loc[[7, 8], "dose"] = "withheld", ["clotted", "a=b"]
    asked = question(frame)
    assert asked.variables == ("age", "dose")
    assert "dose ('clotted' and 'a=b')" in asked.message
    blanked = values(answered(frame)[0].table)
    assert (blanked["age"][3:5], blanked["dose"][7:9]) == ([TABLE["age"][3], None], [None, None])


@pytest.mark.parametrize(
    ("encoding", "writing", "name"),
    [
        ("gbk", "Simplified Chinese", "结局"),
        ("shift_jis", "Japanese", "転帰、死亡"),
        ("euc_kr", "Korean", "결과"),
        ("big5", "Traditional Chinese", "結局"),
        ("cp1251", "Cyrillic", "исход"),
        ("cp1250", "Central European", "śmierć"),
        ("cp1254", "Turkish", "yaş"),
        ("cp1253", "Greek", "έκβαση"),
        ("cp1255", "Hebrew", "תוצאה"),
        ("cp1256", "Arabic", "نتيجة"),
        ("mac_roman", "Western European, from an old Mac", "décès"),
    ],
)
def test_text_of_another_country_is_a_question(saved, encoding, writing, name):
    path = saved(clean().rename(columns={"y": name}).to_csv(index=False).encode(encoding))
    asked = question(path, name)
    (answer,) = (one for one in asked.answers if one.label == f"The text is {writing}")
    assert values(dataset(path, target=name, **answer.options).table) == TABLE


def test_spss_in_korean(tmp_path):
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(clean(site=["QQQQ", "Oslo"] * 30), path)
    path.write_bytes(path.read_bytes().replace(b"QQQQ", "서울".encode("euc-kr")))
    for encoding in "euc-kr", "EUC_KR", "cp949":
        assert texts(path, encoding=encoding)["site"][:2] == ["서울", "Oslo"]
    assert question(path).kind == "which-encoding"


@pytest.mark.parametrize("orient", ["lines", "records", "columns", "index", "split", "table"])
def test_json(saved, orient):
    frame = clean().set_axis([f"P{row}" for row in range(60)]) if orient == "index" else clean()
    how = {"orient": "records", "lines": True} if orient == "lines" else {"orient": orient}
    assert values(dataset(saved(frame.to_json(**how))).table) == TABLE


def test_json_with_inner_records_lists_and_absent_keys(saved):
    records = [{"blood": {"sodium": 1.234}, "drugs": ["a", "b"]}, {"drugs": [], "ill": True}]
    assert texts(saved(json.dumps(records))) == {
        "blood.sodium": ["1.234", ""],
        "drugs": ["a; b", ""],
        "ill": ["", "True"],
    }


def test_hidden_rows_are_read_and_reported(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"note": ["none"]}).to_excel(book, sheet_name="Notes")
        clean().to_excel(book, sheet_name="Data", index=False)
        for sheet, row in ("Notes", 1), *(("Data", row) for row in (4, 5, 30, 200)):
            book.sheets[sheet].set_row(row, options={"hidden": True})
    data = dataset(tmp_path / "a.xlsx")
    assert (values(data.table), found(data)) == (TABLE, [("hidden-rows",)])
    assert "hides 3 of its 60 rows" in data.findings[0].message


def test_hidden_rows_in_opendocument(tmp_path):
    from odf.table import TableRow

    with pd.ExcelWriter(tmp_path / "a.ods", engine="odf") as book:
        clean().to_excel(book, index=False)
        book.book.spreadsheet.getElementsByType(TableRow)[7].setAttribute("visibility", "filter")
    assert "first in line 8" in dataset(tmp_path / "a.ods").findings[0].message


PEOPLE = clean(code=[f"S{row}" for row in range(60)])
DOSES = PEOPLE[["code", "dose"]][::-1].rename(columns={"code": "sample"})


@pytest.mark.parametrize("sideways", [False, True])
def test_keys_of_different_names(saved, sideways):
    other = saved(DOSES.set_index("sample").T.to_csv() if sideways else DOSES.to_csv(index=False))
    assert values(dataset(PEOPLE.drop(columns="dose"), join=other, on="code=sample").table) == TABLE


def test_a_key_whose_name_holds_an_equals_sign():
    first, other = (
        PEOPLE[["code"]].set_axis(["a=b"], axis=1),
        DOSES.set_axis(["a=b", "dose"], axis=1),
    )
    assert texts(first, join=other, on="a=b")["dose"] == texts(PEOPLE)["dose"]


@pytest.mark.parametrize("on", ["code", "code=sample"])
@pytest.mark.parametrize("sideways", [False, True])
def test_no_key_matches(saved, on, sideways):
    other = DOSES.assign(sample=DOSES["sample"] + "-01A").set_index("sample")
    path = saved(other.T.to_csv(index_label="probe") if sideways else other.to_csv())
    asked = question(PEOPLE.drop(columns="dose"), join=path, on=on)
    assert "no key matches" in asked.message.lower()


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_labels_reach_the_cells_through_a_join(tmp_path, write):
    frame = pd.DataFrame({"code": ["S0", "S1", "S2"], "pain": [3, 1, 2]})
    labels = {3: "severe", 1: "none", 2: "mild", 9: "refused"}
    write(
        frame,
        tmp_path / "a",
        column_labels={"pain": "Pain today"},
        variable_value_labels={"pain": labels},
    )
    assert read(tmp_path / "a", [], FileOptions()).columns["pain"].chunk(
        0
    ).dictionary.to_pylist() == ["none", "mild", "severe"]
    cells = read(PEOPLE, [], FileOptions(join=tmp_path / "a", on="code"))
    assert list(cells.value_labels["pain"].items()) == sorted(labels.items())
    assert cells.column_labels == {"pain": "Pain today"}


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
