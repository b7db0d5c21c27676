"""Put typed columns side by side."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.arrays import Floats
from leanfit.data.cells import Cells, is_text
from leanfit.data.table import Table, Variable, Written
from leanfit.data.values.columns import Column
from leanfit.data.values.levels import Levels


def numeric_buffer(rows: int, columns: int, storage: Floats | None) -> Floats:
    """Return an array for numeric columns, and reuse their `storage` if most of it is needed.

    Taken in order, a column only ever moves towards the start, over cells already read.
    """
    if storage is None or 2 * rows * columns < storage.size:
        return np.empty((rows, columns), order="F")
    return storage.ravel("F")[: rows * columns].reshape((rows, columns), order="F")


def gather(batches: Iterable[Mapping[str, Column]], room: Floats) -> dict[str, Column]:
    """Collect the batches' columns, and move the numeric ones into `room` as they come."""
    columns: dict[str, Column] = {}
    spaces = iter(room.T)
    for batch in batches:
        for name, column in batch.items():
            if isinstance(column, Levels):
                columns[name] = column
            else:
                columns[name] = space = next(spaces)
                space[:] = column
    return columns


def assemble(columns: Mapping[str, Column], rows: int, room: Floats | None = None) -> Table:
    """Build a table. Columns that were gathered in `room` are packed there, with no second copy."""
    categorical = sum(isinstance(column, Levels) for column in columns.values())
    numeric = len(columns) - categorical
    numbers = np.empty((rows, numeric), order="F") if room is None else room[:, :numeric]
    codes = np.empty((rows, categorical), dtype=np.int32, order="F")
    variables: list[Variable] = []
    coded = 0
    for name, column in columns.items():
        if isinstance(column, Levels):
            levels = tuple(column.labels), column.numbers, column.ordered, column.scale
            variable = Variable(name, "categorical", coded, *levels, column.ticks)
            codes[:, coded] = column.codes
            coded += 1
        else:
            variable = Variable(name, "numeric", len(variables) - coded)
            numbers[:, variable.column] = column
        variables.append(variable)
    if room is not None and 2 * numeric < room.shape[1]:
        numbers = numbers.copy(order="F")  # The copy frees the rest of the room.
    return Table(tuple(variables), numbers, codes)


_YEAR_FIRST = r"^\s*\d{4}-\d\d-\d\d"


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
    return is_text(column) and bool(pc.any(pc.match_substring_regex(column, _YEAR_FIRST)).as_py())
