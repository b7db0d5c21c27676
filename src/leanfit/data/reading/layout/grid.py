"""Turn a grid into a table: transpose it if need be, name its columns, and check its widths."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from leanfit.data import limits
from leanfit.data.cells import (
    DELIMITERS,
    Cells,
    as_text,
    end_to_end,
    equal_to,
    grid_of,
    rows_as_columns,
)
from leanfit.data.limits import unreadable
from leanfit.data.names import column_names, name_key
from leanfit.data.reading.layout.header import is_data, like_values
from leanfit.data.reading.layout.margins import trim_margins
from leanfit.data.spelling import trim
from leanfit.data.values.numbers import is_numeral
from leanfit.data.wording import count, listing, quoted
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding

_JUDGED = 200  # This many rows and columns are judged.
# A table that has its names in the header is not searched for them again if it is too narrow to
# hold a study on its side, or so long that the search would take a while.
_FEWEST_SIDEWAYS_COLUMNS, _MOST_SIDEWAYS_ROWS = 20, 2_000


def without_empty_columns(grid: Cells) -> Cells:
    """Drop the columns that have neither a name nor a value."""
    named = {place for place, name in grid.header.items() if name.strip()}
    columns = grid.columns.items()
    return grid.select([p for p, cells in columns if p in named or not equal_to(cells, "").all()])


def is_sideways(grid: Cells, names: Sequence[str]) -> bool:
    """Tell whether the names run down the first column, and not along the header. Ask if both."""
    if len(grid.columns) < 2 or not 0 < len(grid) <= limits.MAX_COLUMNS:
        return False
    keys, header = set(map(name_key, names)), grid.typed_names
    across = keys.intersection(map(name_key, header))
    # A name in the corner is in both. The cells beside it show whether it heads a row of values.
    in_corner = name_key(header[0]) in keys
    heads_values = in_corner and like_values(header[1:_JUDGED])
    upright = across == keys and not heads_values
    unlikely = len(header) < _FEWEST_SIDEWAYS_COLUMNS or len(grid) > _MOST_SIDEWAYS_ROWS
    if upright and (unlikely or not keys):
        return False
    labels = list(filter(None, as_text(grid.columns[grid.names[0]]).to_pylist()))
    if len(set(labels)) < 0.9 * len(labels):
        return False  # The names of variables would not repeat.
    down = keys.intersection(map(name_key, [header[0], *labels]))
    if upright and down == keys and not in_corner:
        raise InputError(
            f"Both the header and the first column hold {listing([quoted(n) for n in names], 3)}. "
            "Which way does the table run?",
            Answer("Each row is a person", {"transpose": False}),
            Answer("Each column is a person", {"transpose": True}),
            kind="which-way",
        )
    return len(down) > len(across) or (heads_values and not any(map(is_numeral, labels[:_JUDGED])))


def transpose(grid: Cells) -> Cells:
    """Transpose the grid, so that its first column becomes the header."""
    limits.check_shape(len(grid.columns), len(grid))
    if grid.extra_cells is not None:  # A short row cannot be told once it is a column.
        grid = _check_widths(grid)
    corner, *people = grid.typed_names
    labels, *others = map(as_text, grid.columns.values())
    columns = [pa.chunked_array([people], pa.string())]
    columns += rows_as_columns(end_to_end(others or [labels[:0]]).combine_chunks(), len(grid))
    message = (
        f"The table was read on its side: its {count(len(people), 'column')} became rows, and "
        "its first column named the variables."
    )
    table = replace(
        grid_of([corner, *labels.to_pylist()], columns),
        lines=None if grid.lines is None else np.array(grid.names[1:], dtype=int) + 1,
        transposed=True,
        separator=grid.separator,
        decimal=grid.decimal,
        findings=(*grid.findings, Finding("transposed", (), message)),
    )
    return without_empty_columns(table)


def with_numbered_columns(grid: Cells) -> Cells:
    """Make the header the first row of data, and number the columns."""
    if grid.lines is None:
        raise InputError(
            "This table names its columns. Only a text file or a workbook can lack a header.",
            Answer("Use the names that it has", {"no_header": None}),
            kind="has-header",
        )
    return replace(
        grid,
        columns={
            place: end_to_end([pa.chunked_array([[grid.header[place]]]), as_text(column)])
            for place, column in grid.columns.items()
        },
        header={place: f"column{number}" for number, place in enumerate(grid.columns, 1)},
        positions=np.arange(len(grid) + 1),
        lines=np.append(grid.lines[0] - 1 if len(grid) else 1, grid.lines),
        extra_cells=None if grid.extra_cells is None else np.append(0, grid.extra_cells),
    )


def check_header(grid: Cells, names: Sequence[str], is_target: bool) -> None:
    """Ask if the header looks like a row of data. `is_target` says that `names` is the outcome."""
    header, keys = grid.typed_names, set(map(name_key, names))
    sought = [place for place in grid.names if name_key(grid.header[place]) in keys]
    judged = grid.select([*grid.names[:_JUDGED], *sought[:_JUDGED]])
    columns = (as_text(column[:_JUDGED]).to_pylist() for column in judged.columns.values())
    repeated = [name for name, times in Counter(header).items() if times > 1]
    numbers_repeat = not grid.transposed and any(map(is_numeral, repeated))
    if not numbers_repeat and not (names and is_data(judged.typed_names, columns, names)):
        return
    as_data: dict[str, Any] = {"no_header": True}
    if is_target and len(sought) == 1:
        as_data["target"] = f"column{grid.names.index(sought[0]) + 1}"
    raise InputError(
        f"The table seems to have no header: {listing([quoted(it) for it in header], 4)} look "
        "like the values below them.",
        Answer(f"They are values, so call the columns column1 to column{len(header)}", as_data),
        Answer("They are the names of the columns", {"header_rows": 1}),
        kind="no-header",
    )


def as_table(grid: Cells, names: Sequence[str], every_row: bool) -> Cells:
    """Name the columns, and leave out the rows that are no data."""
    header = column_names(grid.typed_names)
    cells = grid.renamed(dict(zip(grid.names, header, strict=True)))
    cells = replace(cells, findings=(*cells.findings, *_same_names_findings(cells)))
    if cells.lines is None or not header:
        return cells
    cells = trim_margins(cells, names, every_row)
    return cells if cells.extra_cells is None else _check_widths(cells)


def _same_names_findings(cells: Cells) -> list[Finding]:
    typed = cells.header
    numbered = [name for name in cells.names if trim(typed[name]) not in (name, "")]
    if not numbered:
        return []
    message = (
        f"{len(numbered):,} columns share a name with another, and were numbered apart from the "
        f"left: {listing([quoted(name) for name in numbered])}."
    )
    return [Finding("same-names", tuple(numbered), message)]


def _check_widths(cells: Cells) -> Cells:
    """Refuse rows that are longer than the header, and report those that are shorter."""
    assert cells.extra_cells is not None
    long, short = np.flatnonzero(cells.extra_cells > 0), np.flatnonzero(cells.extra_cells < 0)
    if len(long):
        raise unreadable(
            f"There are more cells in {cells.where(long[0])} than in the header. Put quotes around "
            "a cell that holds the separator, or add the missing name to the header."
        )
    if not len(short):
        return cells
    if cells.separator not in DELIMITERS:
        raise unreadable(
            f"There are fewer cells in {cells.where(short[0])} than in the header, and spaces do "
            "not show which is blank. Write NA in blank cells, or save the table as CSV."
        )
    message = (
        f"Fewer cells than the header has were found in {count(len(short), 'row')}, first in "
        f"{cells.where(short[0])}. The cells missing at the end were taken as blank."
    )
    return replace(cells, findings=(*cells.findings, Finding("short-rows", (), message)))
