"""Every format gives the table that a CSV does."""

import io
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from leanfit.data.reading.read import read
from leanfit.data.write import table_bytes
from leanfit.settings import FileOptions
from tests.data.files import WRITERS, expected
from tests.data.plain import clean, dataset, values


@pytest.mark.parametrize("name", WRITERS)
def test_formats(frame, tmp_path, name):
    WRITERS[name](frame, tmp_path / name)
    data = dataset(tmp_path / name)
    assert values(data.table) == expected(frame)
    assert (data.outcome.positive, data.findings) == ("1", ())


def test_a_format_is_known_without_its_extension(frame, tmp_path):
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    path = (tmp_path / "a.xlsx").rename(tmp_path / "a.csv")
    assert values(dataset(path).table) == expected(frame)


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
