"""Every format and kind of frame gives the table that a CSV does."""

import datetime
import io
import shutil
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import rdata

from leanfit.data.cells import as_text
from leanfit.data.reading.read import read
from leanfit.data.values.conform import conform
from leanfit.data.write import table_bytes
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.plain import clean, dataset, found, kinds, values


def write_arff(frame, path):
    head = (
        "% made up\n@RELATION 'a study'\n\n@attribute age integer\n@attribute 'dose' REAL\n"
        "@attribute site {north, south, west}\n@attribute y {0,1}\n@data\n"
    )
    path.write_text(head + frame.to_csv(index=False, header=False, na_rep="?"))


def for_r(frame):
    return frame.assign(site=frame.site.astype(object).fillna("NA").astype("category")).set_axis(
        pd.RangeIndex(1, len(frame) + 1)
    )


WRITERS = {
    "table.arff": write_arff,
    "table.rds": lambda frame, path: rdata.write_rds(path, for_r(frame)),
    "table.RData": lambda frame, path: rdata.write_rda(
        path, {"other": for_r(frame)[["age"]], "study": for_r(frame)}, compression="xz"
    ),
    "table.csv.zip": lambda frame, path: frame.to_csv(path, index=False),
    "table.csv.xz": lambda frame, path: frame.to_csv(path, index=False),
    "table.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "table.ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "table.parquet": pd.DataFrame.to_parquet,
    "table.dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "new.dta": pyreadstat.write_dta,
    "table.sav": pyreadstat.write_sav,
    "table.zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "table.xpt": pyreadstat.write_xport,
    "table.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "really-text.xls": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
}


@pytest.fixture
def frame():
    frame = clean(30)
    frame.loc[3, "dose"] = frame.loc[4, "site"] = np.nan
    return frame


def expected(frame):
    return frame.drop(columns="y").astype(object).where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize("name", WRITERS)
def test_formats(frame, tmp_path, name):
    WRITERS[name](frame, tmp_path / name)
    data = dataset(tmp_path / name)
    assert values(data.table) == expected(frame)
    assert (data.outcome.positive, data.findings) == ("1", ())


def test_a_portable_spss_file(frame, tmp_path):
    pyreadstat.write_por(frame.rename(columns=str.upper), tmp_path / "a.por")
    data = dataset(tmp_path / "a.por")
    np.testing.assert_allclose(data.table.numbers, frame[["age", "dose"]], rtol=1e-14)


@pytest.mark.parametrize("encoding", [None, "latin-1", "cp1252"])
def test_the_encoding_of_an_old_stata_file(tmp_path, encoding):
    clean(30, site=["Genève", "Oslo"] * 15).to_stata(tmp_path / "a.dta", version=114)
    data = dataset(tmp_path / "a.dta", encoding=encoding)
    assert values(data.table)["site"][:2] == ["Genève", "Oslo"]


def test_statas_lettered_blanks(tmp_path):
    frame = clean(30, sex=[1, 2, "a"] * 10)
    labels = {"sex": {1: "male", 2: "female", "a": "refused"}}
    pyreadstat.write_dta(
        frame, tmp_path / "a.dta", variable_value_labels=labels, missing_user_values={"sex": ["a"]}
    )
    assert values(dataset(tmp_path / "a.dta").table)["sex"][:3] == ["male", "female", None]


def test_a_format_is_known_without_its_extension(frame, tmp_path):
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    path = (tmp_path / "a.xlsx").rename(tmp_path / "a.csv")
    assert values(dataset(path).table) == expected(frame)


def test_standard_input(frame, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(frame.to_csv(index=False).encode()))
    monkeypatch.setattr(sys, "stdin", stream)
    assert values(dataset("-").table) == expected(frame)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        pd.DataFrame.convert_dtypes,
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"site": "category", "age": "uint8", "y": bool}),
        lambda frame: frame.astype(str),
        lambda frame: frame.set_axis(np.arange(30)[::-1] // 2),
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).cast({"site": pl.Categorical}),
    ],
)
def test_frames(frame, convert):
    data = dataset(convert(frame))
    assert values(data.table) == expected(frame)
    assert data.outcome.values[:, 0].tolist() == frame.y.tolist()


def test_the_types_of_a_frame(frame):
    days = pd.date_range("2020-01-01", periods=30)
    frame = frame.assign(
        flag=pd.array([True, False, None] * 10, "boolean"),
        code=pd.Categorical(np.arange(30) % 15),
        band=pd.cut(frame.age, [0, 50, 100]),
        mixed=[1.234, "2,5", None] * 10,
        exact=[Decimal("1.25"), Decimal("2.5")] * 15,
        stay=pd.to_timedelta(np.arange(30) % 7 * 12, "h"),
        day=days,
        zoned=days.tz_localize("UTC"),
        date=days.date,
        month=days.to_period("M").shift(1)[:15].append(days.to_period("M")[:15]),
        nothing=None,
    )
    data = dataset(frame)
    columns = values(data.table)
    assert columns["flag"][:3] == ["True", "False", None]
    assert columns["code"][:3] == ["0", "1", "2"]
    assert set(columns["band"]) == {"(0, 50]", "(50, 100]"}
    assert columns["mixed"][:3] == [1.234, 2.5, None]
    assert columns["exact"][:2] == [1.25, 2.5]
    assert columns["stay"][:3] == [0, 0.5, 1]
    assert data.set_aside == dict.fromkeys(["day", "zoned", "date", "month"], "date") | {
        "nothing": "empty"
    }


def test_column_names_need_not_be_text(frame):
    data = dataset(frame.set_axis([0, 1.5, ("a", "b"), 3], axis=1), target=3)
    assert list(kinds(data)) == ["0", "1.5", "a b"]


def test_an_id_in_the_index_groups_the_rows():
    data = dataset(clean(patient_id=np.arange(60) // 2).set_index("patient_id"))
    assert data.group_column == "patient_id"


def test_a_frame_is_left_as_it_was(frame):
    before = frame.copy()
    dataset(frame, missing="dose=5.1").table.numbers[:] = 0
    pd.testing.assert_frame_equal(frame, before)


def test_infinity_in_a_frame_is_named(frame):
    frame.loc[6, "dose"] = np.inf
    with pytest.raises(InputError, match="row 7, column dose holds 'inf'"):
        dataset(frame)


def test_value_labels_and_declared_blanks(tmp_path):
    frame = clean(30, sex=[1.0, 2.0, 9.0] * 10, pain=[0.0, 1.0, 2.0] * 10)
    labels = {"sex": {1: "male", 2: "female"}, "pain": {0: "none"}}
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"sex": [9]})
    data = dataset(path)
    assert values(data.table)["sex"][:3] == ["male", "female", None]
    assert values(data.table)["pain"][:3] == [0, 1, 2]
    assert values(dataset(path, numeric="sex").table)["sex"][:3] == [1, 2, None]

    # In other rows, the labels happen to be complete for pain and not for sex.
    later = pd.DataFrame({"sex": [2.0, 3.0], "pain": [0.0, 0.0]})
    pyreadstat.write_sav(later, path, variable_value_labels=labels)
    table = conform(read(path, [], FileOptions()), data.table.variables[-2:], {})
    assert values(table) == {"sex": ["female", "3"], "pain": [0, 0]}


def test_a_sheet_as_people_lay_it_out(frame, tmp_path):
    seen = [datetime.date(2020, 1, 1 + day) for day in range(30)]
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        codebook = pd.DataFrame({"name": frame.columns, "meaning": "as named"})
        codebook.to_excel(book, sheet_name="Codebook", index=False)
        frame.assign(seen=seen).to_excel(
            book, sheet_name="Data", index=False, startrow=3, startcol=1
        )
        book.sheets["Data"].write(0, 0, "Doses by site")
        book.sheets["Data"].write_row(35, 1, ["Total", frame.dose.sum(), None, 15])
    data = dataset(tmp_path / "a.xlsx")
    assert values(data.table) == expected(frame)
    assert found(data) == [("skipped-rows",), ("skipped-rows",), ("date", "seen")]


def test_several_sheets_that_hold_the_target(frame, tmp_path):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        frame.to_excel(book, sheet_name="Wave 1", index=False)
        frame[:20].to_excel(book, sheet_name="Wave 2", index=False)
    with pytest.raises(InputError, match=r"(?s)'Wave 1' and 'Wave 2' each hold y.*--sheet"):
        dataset(path)
    assert len(dataset(path, sheet="wave 2").table) == len(dataset(path, sheet=2).table) == 20
    with pytest.raises(InputError, match="no sheet 'Wave 3'"):
        dataset(path, sheet="Wave 3")


def test_a_stray_cell_in_the_far_corner_of_a_sheet(frame, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        frame.to_excel(book, index=False)
        book.sheets["Sheet1"].write("XFD1048576", 1)
    with pytest.raises(InputError, match="row 1,048,576 and column 16,384"):
        dataset(tmp_path / "a.xlsx")


def test_what_is_not_a_table(tmp_path, saved):
    saved("a,y\n", "table.csv")
    for source, options, message in [
        (tmp_path / "tabel.csv", {}, r"no file .*Did you mean .*table\.csv"),
        (tmp_path, {}, "is a folder"),
        (np.zeros((3, 3)), {}, "pandas or Polars DataFrame"),
        (tmp_path / "table.csv", {"sheet": "1"}, "not a workbook"),
        (tmp_path / "table.csv", {"encoding": "hex"}, "not a known encoding"),
        (saved(b"a,y\n\xe9,1\n", "b.csv"), {"encoding": "utf-8"}, "not utf-8 text"),
    ]:
        with pytest.raises(InputError, match=message):
            dataset(source, **options)


def test_an_r_file_of_several_tables(frame, tmp_path):
    rdata.write_rda(tmp_path / "a.RData", {"all": for_r(frame), "early": for_r(frame[:20])})
    with pytest.raises(InputError, match=r"(?s)'all' and 'early' each hold.*--sheet all"):
        dataset(tmp_path / "a.RData")
    assert len(dataset(tmp_path / "a.RData", sheet="early").table) == 20


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_classes_that_r_itself_saves(tmp_path):
    script = (
        'd <- data.frame(f = factor(c("b", NA), c("b", "a"), ordered = TRUE),'
        'row.names = c("p", "q"),'
        'seen = as.Date(c("2020-01-31", NA)), stay = as.difftime(c(12, NA), units = "hours"));'
        "d$z <- scale(c(0, 2), scale = FALSE);"
        'd$big <- structure(c(2, -0), class = "integer64"); saveRDS(d, "a.rds")'
    )
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    cells = read(tmp_path / "a.rds", ["f"], FileOptions())
    names, f, seen, stay, z, big = (as_text(it).to_pylist() for it in cells.columns.values())
    assert (names, f, stay, z) == (["p", "q"], ["b", ""], ["0.5", ""], ["-1", "1"])
    assert (seen[0][:10], seen[1], big) == ("2020-01-31", "", [str(2**62), ""])
    assert (cells.declared_orders, cells.durations) == ({"f": ("b", "a")}, {"stay"})


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_rs_time_series_and_a_sequence_whose_length_is_damaged(tmp_path):
    script = (
        "d <- data.frame(i = 1:12, x = ts(12:1 / 2, start = 2001));"
        'saveRDS(d, "a.rds", compress = FALSE)'
    )
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    path = tmp_path / "a.rds"
    assert read(path, [], FileOptions()).columns["x"].to_pylist()[:2] == [6, 5.5]
    length, vast = (np.array([n, 1, 1], ">f8").tobytes() for n in (12, 2e9))
    path.write_bytes(path.read_bytes().replace(length, vast))
    with pytest.raises(InputError, match="damaged"):
        read(path, [], FileOptions())


def test_a_frames_dates_come_back_without_added_zeros():
    frame = pd.DataFrame({"seen": pd.to_datetime(["2020-01-31 00:00", "2020-01-31 08:30", None])})
    written = table_bytes(read(frame.assign(n=1), [], FileOptions()), {})
    assert written == b"seen,n\n2020-01-31,1\n2020-01-31 08:30:00,1\n,1\n"


def test_arff_with_dates_text_and_sparse_rows(saved):
    head = "@relation r\n@attribute 'seen on' date \"yyyy-MM-dd\"\n@attribute note string\n"
    content = head + "@attribute x numeric\n@data\n2020-01-02,'a, é',1.5\n{0 2020-01-03, 1 b}\n"
    cells = read(saved(content), ["x"], FileOptions())
    assert {name: column.to_pylist() for name, column in cells.columns.items()} == {
        "seen on": ["2020-01-02", "2020-01-03"],
        "note": ["a, é", "b"],
        "x": [1.5, 0],
    }


def test_a_missing_code_in_single_precision(frame, tmp_path):
    frame.loc[0, "dose"] = -99.9
    frame.astype({"dose": "float32"}).to_stata(tmp_path / "a.dta", write_index=False)
    assert values(dataset(tmp_path / "a.dta", missing="dose=-99.9").table)["dose"][0] is None


def test_nineteen_digits_stay_exact(tmp_path):
    serials = [10**18 + row // 2 for row in range(60)]
    decimals = pa.array(map(Decimal, serials), pa.decimal128(19, 0))
    table = pa.table(clean().to_dict("list")).append_column("patient_id", decimals)
    pq.write_table(table, tmp_path / "a.parquet")
    vast = pl.from_pandas(clean()).with_columns(patient_id=pl.Series(serials, dtype=pl.Int128))
    vast.write_parquet(tmp_path / "b.parquet")
    for source in tmp_path / "a.parquet", tmp_path / "b.parquet", vast, clean(patient_id=serials):
        assert dataset(source).groups.tolist() == [row // 2 for row in range(60)]
        written = table_bytes(read(source, [], FileOptions()), {}, "a.xlsx")
        back = pd.read_excel(io.BytesIO(written), engine="openpyxl", dtype=object)
        assert back.patient_id.tolist() == list(map(str, serials))


def test_durations_count_days_in_every_format(frame, tmp_path):
    days = np.arange(30) / 8
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        frame.to_excel(book, index=False)
        hours = book.book.add_format({"num_format": "[h]:mm"})
        book.sheets["Sheet1"].write_column(0, 4, ["stay", *days], hours)
    seconds = frame.assign(stay=days * 86_400)
    pyreadstat.write_sav(seconds, tmp_path / "a.sav", variable_format={"stay": "TIME8"})
    pyreadstat.write_xport(seconds, tmp_path / "a.xpt", variable_format={"stay": "TIME8"})
    for name in "a.xlsx", "a.sav", "a.xpt":
        assert values(dataset(tmp_path / name).table)["stay"] == days.tolist()
        assert read(tmp_path / name, ["y"], FileOptions()).durations == {"stay"}


@pytest.mark.parametrize("form", ["tm", "tq", "tw", "td"])
def test_statas_months_are_dates(frame, tmp_path, form):
    frame["seen"] = pd.date_range("2001-01-01", periods=30, freq="QS")[np.arange(30) * 7 % 30]
    frame.to_stata(tmp_path / "a.dta", write_index=False, convert_dates={"seen": form})
    assert dataset(tmp_path / "a.dta").set_aside == {"seen": "date"}


def test_parquet_from_pandas_keeps_the_frames_types(tmp_path):
    frame = clean(
        ward=pd.Categorical(np.arange(60) * 7 % 15),
        grade=pd.Categorical(["low", "high", "mid"] * 20, ["low", "mid", "high"], ordered=True),
        month=pd.period_range("2020-01", periods=60, freq="M")[np.arange(60) * 7 % 60],
    )
    frame.to_parquet(tmp_path / "a.parquet")
    data, direct = dataset(tmp_path / "a.parquet"), dataset(frame)
    assert (values(data.table), data.set_aside) == (values(direct.table), direct.set_aside)
    assert kinds(data)["ward"] == "categorical"
    for source in frame, tmp_path / "a.parquet", pa.table(frame[["grade"]]):
        assert read(source, [], FileOptions()).declared_orders == {"grade": ("low", "mid", "high")}


def test_an_old_encoding_in_a_sas_label(frame, tmp_path):
    path = tmp_path / "a.xpt"
    pyreadstat.write_xport(frame, path, column_labels={"age": "GrXsse"})
    path.write_bytes(path.read_bytes().replace(b"GrXsse", "Grösse".encode("cp1252")))
    with pytest.raises(InputError, match="--encoding"):
        dataset(path)
    assert values(dataset(path, encoding="cp1252").table) == expected(frame)


def test_a_faulty_arff_file_names_its_line(saved):
    with pytest.raises(InputError, match=r"cannot be read as ARFF.*line 4"):
        dataset(saved("@relation r\n@attribute y {a,b}\n@data\n5%s\n"))
