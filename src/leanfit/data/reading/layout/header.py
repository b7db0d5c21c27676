"""Find the header among the first rows of a file or sheet."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from leanfit.data.names import name_key
from leanfit.data.reading.layout.two_rows import Row, needs_no_help, two_row_names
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
    width, fit
        The usual width of the rows below, and the share of them that have it.
    hits, down
        How many of the names that are sought stand in it, and how many in the first column.
    first
        Whether no row above it is as full.
    """

    top: int
    row: int
    cells: Row
    width: int
    hits: int
    down: int
    fit: float
    first: bool

    @property
    def rank(self) -> tuple[bool, int, bool, float, int]:
        """Return a key that is highest for the best of several readings of a file."""
        found = max(self.hits, self.down)
        return found > 0 and self.fit > 0, found, len(self.cells) > 1, self.fit, self.width


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell and not cell.isspace())


def find_header(rows: Sequence[Row], names: Sequence[str], options: FileOptions) -> Header | None:
    """Find the first row that is as wide as the table, and prefer one that holds the names."""
    counts = [filled(row) for row in rows]
    used = [index for index, cells in enumerate(counts) if cells]
    if not used:
        return None
    usual = sorted(counts[index] for index in used)[len(used) * 3 // 4]
    # A header may lack a name or two, but a title padded with separators is mostly empty.
    first = next(index for index in used if counts[index] >= usual - max(1, usual // 4))
    first = max(used[used.index(first) :][:2], key=lambda i: min(counts[i], 2))

    keys = {name_key(name) for name in names}
    if not keys:  # The first row may be data that is mostly blank, or is cut short.
        alike = (
            i for i in used if len(rows[i]) == len(rows[first]) or all(map(is_numeral, rows[i]))
        )
        first = next((index for index in alike if counts[index] > 1), first)
    down = keys.intersection(name_key(rows[index][0]) for index in used)
    row, hits = first, 0
    for index in used if keys else []:
        if hits and not (counts[index] > counts[row] and _may_be_title(rows, row, index, first)):
            continue
        found = len(keys.intersection(map(name_key, rows[index])))
        if found == 1 and index > first and name_key(rows[index][0]) in keys:
            # The table may be on its side.
            found = 0 if len(down) > 1 or like_values(rows[index][1:]) else 1
        if found >= max(hits, 1) and (counts[index] > 1 or usual <= 2):
            row, hits = index, found

    top, cells, is_first = row, list(rows[row]), row <= first
    single = options.no_header or options.transpose or options.header_rows == 1
    if not single and (pair := _two_rows(rows, row, keys, stated=options.header_rows == 2)):
        top, cells = pair
        row, hits = top + 1, len(keys.intersection(map(name_key, cells)))
    span = len(cells)
    while not cells[-1].strip():
        cells.pop()
    widths = Counter(len(rows[index]) for index in used if index > row)
    width = widths.most_common(1)[0][0] if widths else span
    if width < len(cells) or (width > span + 1 and not options.no_header):
        width = span
    fit = widths[width] / widths.total() if widths else 1.0
    return Header(top, row, cells, width, hits, len(down), fit, is_first)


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

    def hits(names: Row) -> int:
        return len(keys.intersection(map(name_key, names)))

    if names := joined(row):
        return row, names
    if names := joined(row - 1, stated):
        needed = stated or not needs_no_help(rows[row]) or hits(names) > hits(rows[row])
        return (row - 1, names) if needed else None
    return (row, names) if stated and (names := joined(row, stated)) else None


def _may_be_title(rows: Sequence[Row], row: int, later: int, first: int) -> bool:
    """Tell whether a row that holds a name may only mention it, and the later row be the header.

    The later row may instead be data: a target named `y` can have the value `y`.
    """
    if row < first:
        return later <= first + 1
    padded = not rows[row][-1].strip() or len(rows[row]) < len(rows[later])
    return later <= row + 3 and padded and not any(map(is_numeral, rows[later]))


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
    """Tell whether the header's cells are like those below them, so that it is a row of data."""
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
