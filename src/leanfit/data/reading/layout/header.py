"""Find the header among the first rows of a file or sheet."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leanfit.data.names import name_key
from leanfit.data.reading.layout.two_rows import Row, names_every_column, two_row_names
from leanfit.data.spelling import is_blank_number
from leanfit.data.values.numbers import as_number, is_numeral, without_limit_sign
from leanfit.settings import FileOptions


@dataclass(frozen=True)
class Header:
    """A candidate for the header, with the evidence for it.

    Attributes
    ----------
    top, row
        Its first and its last row.
    cells
        Its cells, up to the last that is filled.
    width, regular_share
        The usual width of the rows below, and the share of them that have it.
    names_across, names_down
        How many of the names that are sought stand in it, and how many in the first column.
    is_first
        Whether no row above it is as full.
    """

    top: int
    row: int
    cells: Row
    width: int
    regular_share: float
    names_across: int
    names_down: int
    is_first: bool

    @property
    def score(self) -> tuple[bool, int, bool, float, int]:
        """Return a key that is highest for the best of several ways to split a file."""
        found, share = max(self.names_across, self.names_down), self.regular_share
        return found > 0 and share > 0, found, len(self.cells) > 1, share, self.width


def filled(row: Row) -> int:
    """Count the cells that hold more than spaces."""
    return sum(1 for cell in row if cell and not cell.isspace())


def find_header(rows: Sequence[Row], names: Sequence[str], options: FileOptions) -> Header | None:
    """Find the first row that is as wide as the table, and prefer one that holds the names."""
    head = _Head(rows, {name_key(name) for name in names})
    if not head.used:
        return None
    row, across = head.row_with_names()
    top, cells, is_first = row, list(rows[row]), row <= head.first_full

    single = options.no_header or options.transpose or options.header_rows == 1
    if not single and (pair := _two_rows(rows, row, head.keys, stated=options.header_rows == 2)):
        top, cells = pair
        row, across = top + 1, _count_names(cells, head.keys)
    span = len(cells)
    while not cells[-1].strip():
        cells.pop()

    # The rows may have one cell more than the header, which then stands over row names.
    widths = Counter(len(rows[index]) for index in head.used if index > row)
    width = widths.most_common(1)[0][0] if widths else span
    if width < len(cells) or (width > span + 1 and not options.no_header):
        width = span
    share = widths[width] / widths.total() if widths else 1.0
    return Header(top, row, cells, width, share, across, head.names_down, is_first)


class _Head:
    """The first rows of a file, and the keys of the names that are sought in them."""

    def __init__(self, rows: Sequence[Row], keys: set[str]) -> None:
        self.rows, self.keys = rows, keys
        self.counts = [filled(row) for row in rows]
        self.used = [index for index, cells in enumerate(self.counts) if cells]

    @cached_property
    def usual_count(self) -> int:
        """Return the upper quartile of the rows' filled cells, which few titles or blanks move."""
        return sorted(self.counts[index] for index in self.used)[len(self.used) * 3 // 4]

    @cached_property
    def names_down(self) -> int:
        return _count_names([self.rows[index][0] for index in self.used], self.keys)

    @cached_property
    def first_full(self) -> int:
        """Find the first row that is about as full as those of the table."""
        rows, counts = self.rows, self.counts
        # A header may lack a name or two, but a title padded with separators is mostly empty.
        enough = self.usual_count - max(1, self.usual_count // 4)
        first = next(index for index in self.used if counts[index] >= enough)
        # In a narrow table, a single cell above several is a title.
        following = next((index for index in self.used if index > first), first)
        if counts[first] == 1 < counts[following]:
            first = following
        if self.keys:
            return first
        # With no names to go by, the first row may be data that is mostly blank, or is cut short.
        for index in self.used:
            alike = len(rows[index]) == len(rows[first]) or all(map(is_numeral, rows[index]))
            if alike and counts[index] > 1:
                return index
        return first

    def row_with_names(self) -> tuple[int, int]:
        """Return the first row that holds names and is no title, and how many it holds.

        If no row holds any, it is the first full row.
        """
        best, most = self.first_full, 0
        for index in self.used if self.keys else []:
            if most and not self._may_be_title(best, index):
                continue
            found = self._names_across(index)
            if found >= max(most, 1) and (self.counts[index] > 1 or self.usual_count <= 2):
                best, most = index, found
        return best, most

    def _names_across(self, index: int) -> int:
        """Count the names in a row, but not one that heads a row of a transposed table."""
        row = self.rows[index]
        found = _count_names(row, self.keys)
        only_leads = found == 1 and index > self.first_full and name_key(row[0]) in self.keys
        return 0 if only_leads and (self.names_down > 1 or like_values(row[1:])) else found

    def _may_be_title(self, row: int, later: int) -> bool:
        """Tell whether a row may only mention a name, and a fuller row below it be the header.

        The later row may instead be data: a target named `y` can have the value `y`.
        """
        if self.counts[later] <= self.counts[row]:
            return False
        if row < self.first_full:
            return later <= self.first_full + 1
        upper, lower = self.rows[row], self.rows[later]
        padded = not upper[-1].strip() or len(upper) < len(lower)
        return later <= row + 3 and padded and not any(map(is_numeral, lower))


def _count_names(cells: Row, keys: set[str]) -> int:
    return len(keys.intersection(map(name_key, cells)))


def _two_rows(
    rows: Sequence[Row], row: int, keys: set[str], stated: bool
) -> tuple[int, list[str]] | None:
    """If `row` is one of a header's two, return the upper one and the names that both make."""

    def joined(top: int, stated: bool = False) -> list[str] | None:
        if not 0 <= top < len(rows) - 1 or not (filled(rows[top]) and filled(rows[top + 1])):
            return None
        if not stated and (filled(rows[top]) < 2 or like_values(rows[top][1:])):
            return None  # It is a title, or the first variable of a table on its side.
        return two_row_names(rows[top], rows[top + 1], rows[top + 2 :], keys, stated)

    if names := joined(row):
        return row, names
    if names := joined(row - 1, stated):
        finds_more = _count_names(names, keys) > _count_names(rows[row], keys)
        needed = stated or finds_more or not names_every_column(rows[row])
        return (row - 1, names) if needed else None
    return (row, names) if stated and (names := joined(row, stated)) else None


@np.errstate(over="ignore")
def like_values(cells: Row) -> bool:
    """Tell whether these are one variable's values. Names differ, or are numbers in order."""
    known = [cell for cell in cells if not is_blank_number(cell)]
    steps = np.diff([as_number(cell) for cell in known if is_numeral(cell)])
    if 2 * (len(steps) + 1) > len(known) > 2:
        return not (np.all(steps > 0) or np.all(steps < 0))
    return len(set(known)) < 0.7 * len(known)


@np.errstate(over="ignore")
def is_data(header: Row, columns: Iterable[Row], names: Sequence[str]) -> bool:
    """Tell whether the header's cells are like those below them, so that it is a row of data.

    A word over numbers rules that out, and so does one of the `names` that its column never
    holds. Otherwise each column votes on whether its first cell could be one of its values.
    """
    steps = np.diff([as_number(name) for name in header if is_numeral(name)])
    if len(steps) > 1 and np.all(steps == steps[0]) and steps[0] > 0:
        return False  # These are years, wavelengths or numbered columns.
    votes, keys = [], set(map(name_key, names))
    for name, cells in zip(header, columns, strict=True):
        known = [cell.strip() for cell in cells if not is_blank_number(cell)]
        numbers = np.array([as_number(cell) for cell in known if is_numeral(cell)])
        if is_blank_number(name) or len(known) < 5:
            continue
        if 2 * len(numbers) > len(known):
            if not is_numeral(without_limit_sign(name)):
                return False
            spread, value = np.ptp(numbers), as_number(without_limit_sign(name))
            votes.append(numbers.min() - spread <= value <= numbers.max() + spread)
        elif name_key(name) in keys and name.strip() not in known:
            return False
        elif 2 * len(set(known)) <= len(known):  # An ID never comes again, so it has no say.
            votes.append(name.strip() in known)
    return len(votes) > 1 and sum(votes) > 0.7 * len(votes)
