"""Read a Parquet file."""

import io
from collections.abc import Sequence

import pyarrow as pa

from leanfit.data import limits
from leanfit.data.cells import Cells
from leanfit.data.reading.formats.frames import from_frame
from leanfit.settings import FileOptions


def read_parquet(data: bytes, names: Sequence[str], options: FileOptions) -> Cells:
    from pyarrow.parquet import ParquetFile

    try:
        file, has_int128 = ParquetFile(io.BytesIO(data)), False
    except pa.ArrowNotImplementedError:
        # Arrow lacks the Int128 of Polars. Without its note of the types, it reads their bytes.
        before, _, after = data.rpartition(b"ARROW:schema")
        file, has_int128 = ParquetFile(io.BytesIO(before + b"ARROW:unread" + after)), True
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
    groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
    limits.check_bytes(sum(group.total_byte_size for group in groups))
    table = file.read(use_threads=False)
    table.validate(full=True)
    if has_int128:
        table = pa.table([_digits(column) for column in table.columns], table.column_names)
    if not (metadata := table.schema.pandas_metadata):
        return from_frame(table)
    frame = table.to_pandas(integer_object_nulls=True, use_threads=False)
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    for column in metadata["columns"]:  # Parquet itself keeps only text as categories.
        if column["pandas_type"] == "categorical" and (name := column["name"]) in frame:
            levels = frame[name].astype("category")
            frame[name] = levels.cat.as_ordered() if column["metadata"]["ordered"] else levels
    return from_frame(frame, names, row_names=True)


def _digits(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Write integers of 16 bytes as text."""
    if column.type != pa.binary(16):
        return column
    cells = (it and str(int.from_bytes(it, "little", signed=True)) for it in column.to_pylist())
    return pa.chunked_array([list(cells)], pa.string())
