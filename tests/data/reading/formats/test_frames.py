"""A frame, or a Parquet file of one, keeps its types."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from leanfit.data.reading.read import read
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.files import expected
from tests.data.plain import clean, dataset, kinds, values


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
