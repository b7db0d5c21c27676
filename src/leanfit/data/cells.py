"""A table as it was given, and the operations on its Arrow columns that all readers share."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.arrays import Bools, Floats, Ints
from leanfit.findings import Finding

DELIMITERS = (",", ";", "\t", "|")  # These are the usual separators of delimited text.
_BATCH_CELLS = 500_000
_MOST_THREADS = 8
Part = TypeVar("Part")
Done = TypeVar("Done")


@dataclass(frozen=True)
class Cells:
    """A table as it was given, before any column has a type or a role.

    Text columns hold the cells as typed, and a source that knows its types keeps them. A column of
    Arrow's dictionary type was declared categorical by its source.

    A reader first returns a *grid*, whose columns are keyed "0", "1", ..., since the first row may
    turn out to hold no names. `reading/layout/` makes the grid a table with named columns.

    Attributes
    ----------
    header
        Each column's name as it was typed.
    positions, lines : (rows,)
        Each row's place among the data rows, from 0, and in the file or sheet, from 1.
    transposed
        Whether the table was transposed, so that `lines` counts the file's columns.
    extra_cells : (rows,)
        How many more cells each line has than the header, if any line differs from it.
    separator
        The separator of a delimited file.
    needs_bom
        Whether a copy needs a byte-order mark, since the file had one or was not UTF-8.
    decimal
        The decimal mark that was stated, or that the numbers show.
    other_forms
        For a column with value labels, its codes if it holds the labels, and the reverse.
    value_labels, column_labels
        What a statistical file calls each code, whether or not it occurs, and each column.
    durations
        The columns that were spans of time, and now count days.
    storage
        A column-major array with a place for every column. Those read as numbers are views of it.
    findings
        What the reader has to tell, such as the rows that it skipped.
    """

    columns: dict[str, pa.ChunkedArray]
    header: Mapping[str, str]
    positions: Ints
    lines: Ints | None = None
    transposed: bool = False
    extra_cells: Ints | None = None
    separator: str | None = None
    needs_bom: bool = False
    decimal: str | None = None
    other_forms: Mapping[str, pa.ChunkedArray] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[float | str, str]] = field(default_factory=dict)
    column_labels: Mapping[str, str] = field(default_factory=dict)
    durations: frozenset[str] = frozenset()
    storage: Floats | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.columns)

    @property
    def typed_names(self) -> list[str]:
        return [self.header[name] for name in self.columns]

    @property
    def declared_orders(self) -> dict[str, tuple[str, ...]]:
        """Return the labels of each column that its source declared as ordered, from the lowest."""
        ordered = (name for name, it in self.columns.items() if getattr(it.type, "ordered", False))
        return {n: tuple(self.columns[n].combine_chunks().dictionary.to_pylist()) for n in ordered}

    @property
    def line_word(self) -> str:
        return "column" if self.transposed else "line"

    def __len__(self) -> int:
        return len(self.positions)

    def where(self, row: int) -> str:
        """Name the row for a message, with its line in the file."""
        place = f"row {self.positions[row] + 1}"
        return place if self.lines is None else f"{place} ({self.line_word} {self.lines[row]})"

    def take(self, rows: Ints) -> Self:
        """Keep only these rows, in this order."""
        rising = bool(np.all(rows[1:] > rows[:-1]))
        if rising and len(rows) == len(self):
            return self
        index = pa.array(np.asarray(rows, dtype=np.int64))
        # Consecutive rows of text can be sliced, which needs no copy.
        consecutive = rising and len(rows) > 0 and rows[-1] - rows[0] < len(rows)

        def taken(columns: Mapping[str, pa.ChunkedArray]) -> dict[str, pa.ChunkedArray]:
            return {
                name: column.slice(rows[0], len(rows))
                if consecutive and is_text(column)
                else column.take(index)
                for name, column in columns.items()
            }

        return replace(
            self,
            columns=taken(self.columns),
            positions=self.positions[rows],
            storage=None,
            lines=None if self.lines is None else self.lines[rows],
            extra_cells=None if self.extra_cells is None else self.extra_cells[rows],
            other_forms=taken(self.other_forms),
        )

    def select(self, names: Sequence[str]) -> Self:
        return replace(
            self,
            columns={name: self.columns[name] for name in names},
            other_forms={n: self.other_forms[n] for n in names if n in self.other_forms},
        )

    def without(self, names: Collection[str]) -> Self:
        return self.select([name for name in self.columns if name not in names])

    def renamed(self, new: Mapping[str, str]) -> Self:
        def moved(by_name: Mapping[str, Any]) -> dict[str, Any]:
            return {new[name]: value for name, value in by_name.items() if name in new}

        return replace(
            self,
            columns={new[name]: column for name, column in self.columns.items()},
            header={new[name]: self.header[name] for name in self.columns},
            other_forms=moved(self.other_forms),
            value_labels=moved(self.value_labels),
            column_labels=moved(self.column_labels),
            durations=frozenset(new[name] for name in self.durations if name in new),
        )

    def drain(self, names: Sequence[str]) -> Iterator[Self]:
        """Yield these columns in batches, and remove them from this table.

        Text takes more memory than its numbers, so a large table is never held in both forms.
        """
        step = max(1, _BATCH_CELLS // max(1, len(self)))
        starts = range(0, len(names), step)
        for number, start in enumerate(starts, 1):
            batch = self.select(names[start : start + step])
            for name in batch.columns:
                del self.columns[name]
            yield batch
            # Arrow keeps the memory that it has freed until it is told to give it back.
            if number % 8 == 0 or 1 < number == len(starts):
                del batch
                pa.default_memory_pool().release_unused()


def grid_of(header: Sequence[str], columns: Sequence[pa.ChunkedArray]) -> Cells:
    """Build a reader's grid. Columns beyond the end of the header get an empty name."""
    places = [str(place) for place in range(len(columns))]
    typed = dict.fromkeys(places, "") | dict(zip(places, header, strict=False))
    rows = np.arange(len(columns[0]) if columns else 0)
    return Cells(dict(zip(places, columns, strict=True)), typed, rows)


def rows_as_columns(flat: pa.Array, width: int) -> list[pa.ChunkedArray]:
    """Split a flat array, which holds one row after another, into columns."""
    length = len(flat) // max(1, width)
    flat = flat.take(np.arange(len(flat)).reshape(length, width).T.ravel())
    return [pa.chunked_array([flat.slice(place * length, length)]) for place in range(width)]


def is_text(column: pa.ChunkedArray) -> bool:
    return column.type == pa.string()


def is_number(column: pa.ChunkedArray) -> bool:
    return pa.types.is_floating(column.type) or pa.types.is_integer(column.type)


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the cells as text, with blanks as empty text."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        with suppress(pa.ArrowInvalid):  # As a float, a long ID would be written as 1.2e+10.
            column = column.cast(pa.int64())
    column = column if is_text(column) else column.cast(pa.string())
    return column.fill_null("") if column.null_count else column


def equal_to(column: pa.ChunkedArray, text: str) -> Bools:
    """Mark the cells that hold this text, padding aside. A blank number equals the empty text."""
    if is_text(column):
        return pc.equal(pc.utf8_trim(column, " \t\0\x1a\xa0"), text).to_numpy()
    return (
        np.zeros(len(column), dtype=bool) if text else column.is_null(nan_is_null=True).to_numpy()
    )


def end_to_end(columns: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Concatenate columns of one type, so that one Arrow call serves them all."""
    chunks = [chunk for column in columns for chunk in column.chunks]
    return pa.chunked_array(chunks, columns[0].type)


def in_threads(work: Callable[[Part], Done], parts: Iterable[Part]) -> Iterator[Done]:
    """Map `work` over the parts of a large table on threads, and keep their order.

    Threads are enough, since Arrow and NumPy release the GIL while they work. Only a few parts are
    in hand at a time, so that their memory is used again.
    """
    parts = iter(parts)
    if len(first := list(islice(parts, 2))) < 2:  # A thread would keep the memory that it used.
        yield from map(work, first)
        return
    threads = min(_MOST_THREADS, pa.cpu_count())
    pending: deque[Future[Done]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for part in chain(first, parts):
            pending.append(pool.submit(work, part))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
