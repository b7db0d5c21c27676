"""Read the tables that know their types: pandas and Polars frames, and Arrow tables."""

import datetime
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.data import limits
from leanfit.data.cells import Cells, grid_of, is_number
from leanfit.data.hints import named_like_id
from leanfit.data.limits import unreadable
from leanfit.data.names import name_key
from leanfit.data.spelling import number_label

# As text, 1.234 could mean thousands. With a zero after it, it cannot.
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def cell_text(value: Any) -> str:
    """Spell a value from a column of mixed types so that it reads back as itself."""
    if isinstance(value, str):
        return value
    if isinstance(value, datetime.timedelta):
        value = value / datetime.timedelta(days=1)
    if isinstance(value, float | np.floating):
        text = number_label(float(value))
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def in_one_cell(values: Sequence[Any]) -> Any:
    """Write a list as people would type it into one cell."""
    known = [value for value in values if value is not None]
    return "; ".join(map(cell_text, known)) if len(known) > 1 else next(iter(known), None)


def from_frame(frame: Any, names: Sequence[str] = (), row_names: bool = False) -> Cells:
    """Read a frame. An index of text becomes a column with `row_names`, or if it holds `names`."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return _from_pandas(frame, names, row_names)
    if hasattr(frame, "to_arrow") and hasattr(frame, "with_columns"):
        # Arrow has no integers of 128 bits.
        too_wide = [name for name, kind in frame.schema.items() if str(kind).endswith("Int128")]
        frame = frame.with_columns(frame[name].cast(str) for name in too_wide).to_arrow()
    if not isinstance(frame, pa.Table):
        hint = " Wrap it in pandas.DataFrame(...)." if isinstance(frame, Mapping | list) else ""
        given = type(frame).__name__
        raise unreadable(
            f"A table is a path, or a pandas or Polars DataFrame, not a {given}.{hint}"
        )
    limits.check_shape(*frame.shape)
    return _from_arrow(frame.column_names, frame.columns)


def declared_levels(codes: pa.Array, labels: Iterable[Any], ordered: bool) -> pa.ChunkedArray:
    """Build a column that its source declared categorical."""
    return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, _text(labels), ordered=ordered)])


def _from_arrow(header: Sequence[str], columns: Sequence[pa.ChunkedArray]) -> Cells:
    durations = frozenset(str(i) for i, it in enumerate(columns) if pa.types.is_duration(it.type))
    return replace(grid_of(header, list(map(_simplified, columns))), durations=durations)


def _from_pandas(frame: Any, names: Sequence[str], row_names: bool) -> Cells:
    limits.check_shape(*frame.shape)
    header, columns = [_name(label) for label in frame.columns], _pandas_columns(frame)

    # A level of the index becomes a column if it is sought, or is named like an ID.
    sought = {name_key(name) for name in names}
    for level, label in enumerate(frame.index.names):
        name = "" if label is None else _name(label)
        if name and name not in header and (named_like_id(name) or name_key(name) in sought):
            header.append(name)
            columns.append(_from_series(frame.index.get_level_values(level).to_series()))
    # Otherwise an index of text may hold the keys of a join, or a transposed table's variables.
    labelled = len(header) == frame.shape[1] and frame.index.inferred_type == "string"
    if labelled and (row_names or frame.index.isin(set(names) - set(header)).any()):
        header.insert(0, "" if frame.index.name in (None, *header) else _name(frame.index.name))
        columns.insert(0, _from_series(frame.index.to_series()))
    return replace(_from_arrow(header, columns), positions=np.arange(len(frame)))


def _pandas_columns(frame: Any) -> list[pa.ChunkedArray]:
    """Convert each type of number in one block, since a wide frame is slow to take apart."""
    dtypes = list(frame.dtypes)
    columns: list[Any] = [None] * len(dtypes)
    for dtype in {dtype for dtype in dtypes if isinstance(dtype, np.dtype) and dtype.kind in "iuf"}:
        places = [place for place, other in enumerate(dtypes) if other == dtype]
        block = frame if len(places) == len(dtypes) else frame.iloc[:, places]
        native = float if dtype.kind == "f" else dtype.newbyteorder("=")
        by_column = np.ascontiguousarray(block.to_numpy().T, dtype=native)
        for place, values in zip(places, by_column, strict=True):
            columns[place] = pa.chunked_array([pa.array(values, from_pandas=True)])
    if others := [place for place, column in enumerate(columns) if column is None]:
        for place, (_, series) in zip(others, frame.iloc[:, others].items(), strict=True):
            columns[place] = _from_series(series)
    return columns


def _name(label: Any) -> str:
    return " ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def _from_series(series: Any) -> pa.ChunkedArray:
    if series.dtype.name == "category":
        levels = series.array
        codes = pa.array(levels.codes, mask=levels.codes < 0)
        return declared_levels(codes, levels.categories, levels.ordered)
    # This fails for a column of several types.
    with suppress(pa.ArrowException, TypeError, ValueError, OverflowError):
        column = pa.array(series, from_pandas=True)
        # Periods and intervals would arrive as their inner numbers.
        if not isinstance(column.type, pa.BaseExtensionType):
            return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
    return pa.chunked_array([_text(series.astype(object).where(series.notna(), None))])


def _simplified(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the column as numbers, text, or declared levels."""
    kind = column.type
    if is_number(column):
        return column
    if pa.types.is_dictionary(kind):
        levels = column.combine_chunks()
        return declared_levels(levels.indices, levels.dictionary.to_pylist(), kind.ordered)
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "True", "False")
    if pa.types.is_decimal(kind):
        text = column.cast(pa.string())  # Whole numbers may be IDs that are too long for a float.
        return text.cast(pa.float64()) if kind.scale else text
    if pa.types.is_duration(kind):
        return pa.chunked_array([column.to_numpy() / np.timedelta64(1, "D")])
    with suppress(pa.ArrowException):
        if pa.types.is_timestamp(kind):  # The zeros that nobody typed are left out.
            text = column.cast(pa.timestamp("us"), safe=False).cast(pa.string())
            return pc.replace_substring_regex(text, r"( 00:00:00)?\.000000$", "")
        return column.cast(pa.string())
    return pa.chunked_array([_text(column.to_pylist())])


def _text(values: Iterable[Any]) -> pa.Array:
    return pa.array([cell_text(value).encode(errors="replace") for value in values], pa.string())
