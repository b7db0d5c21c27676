"""Build a `Table` from typed columns with few copies, and record how its file was written."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.arrays import Floats
from leanfit.data.cells import Cells, is_text
from leanfit.data.table import Table, Variable, Written
from leanfit.data.values.columns import Column
from leanfit.data.values.levels import Levels

_ISO_DATE = r"^\s*\d{4}-\d\d-\d\d"


def numeric_buffer(rows: int, columns: int, storage: Floats | None) -> Floats:
    """Return an array for numeric columns, and reuse their `storage` if most of it is needed.

    Taken in order, a column only ever moves towards the start, over cells already read.
    """
    if storage is None or 2 * rows * columns < storage.size:
        return np.empty((rows, columns), order="F")
    return storage.ravel("F")[: rows * columns].reshape((rows, columns), order="F")


def gather(batches: Iterable[Mapping[str, Column]], buffer: Floats) -> dict[str, Column]:
    """Collect the batches' columns, and move the numeric ones into `buffer` as they come."""
    columns: dict[str, Column] = {}
    spaces = iter(buffer.T)
    for batch in batches:
        for name, column in batch.items():
            if isinstance(column, Levels):
                columns[name] = column
            else:
                columns[name] = space = next(spaces)
                space[:] = column
    return columns


def assemble(columns: Mapping[str, Column], rows: int, buffer: Floats | None = None) -> Table:
    """Build a table. Numeric columns that are in `buffer` already are packed there in place."""
    categorical = sum(isinstance(column, Levels) for column in columns.values())
    numeric = len(columns) - categorical
    numbers = np.empty((rows, numeric), order="F") if buffer is None else buffer[:, :numeric]
    codes = np.empty((rows, categorical), dtype=np.int32, order="F")
    variables: list[Variable] = []
    coded = 0
    for name, column in columns.items():
        if isinstance(column, Levels):
            variable = Variable(
                name,
                "categorical",
                coded,
                levels=tuple(column.labels),
                level_numbers=column.numbers,
                ordered=column.ordered,
                scale=column.scale,
                ticks=column.ticks,
            )
            codes[:, coded] = column.codes
            coded += 1
        else:
            variable = Variable(name, "numeric", len(variables) - coded)
            numbers[:, variable.column] = column
        variables.append(variable)
    if buffer is not None and 2 * numeric < buffer.shape[1]:
        numbers = numbers.copy(order="F")  # The copy frees the rest of the buffer.
    return Table(tuple(variables), numbers, codes)


def how_written(cells: Cells, numeric: Sequence[str]) -> Written:
    """Record the decimal mark, the headers and the dates. A date must be declared `numeric`."""
    headers = {name: cells.header[name].strip(" \ufeff") for name in cells.names}
    return Written(
        decimal=cells.decimal or ".",
        headers={name: typed for name, typed in headers.items() if typed.strip() and typed != name},
        dates=tuple(name for name in numeric if _holds_dates(cells.columns[name])),
        durations=tuple(sorted(cells.durations)),
    )


def _holds_dates(column: pa.ChunkedArray) -> bool:
    return is_text(column) and bool(pc.any(pc.match_substring_regex(column, _ISO_DATE)).as_py())
