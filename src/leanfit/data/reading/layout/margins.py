"""Tell a table's rows from what people put around them: units, totals, footnotes, empty space."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.cells import Cells, as_text, equal_to, is_text
from leanfit.data.names import name_key
from leanfit.data.reading.layout.header import filled
from leanfit.data.reading.layout.two_rows import Row
from leanfit.data.spelling import is_blank_number, tidy
from leanfit.data.values.numbers import (
    as_number,
    is_numeral,
    is_quantity,
    mostly_numerals,
    numbers_among,
)
from leanfit.data.wording import count
from leanfit.findings import Finding

_JUDGED_COLUMNS = 60  # This many are enough to tell what a row is.
_JUDGED_ROWS = 60
# Subtotals are sought only in a table of so few rows that it may be kept by hand.
_MOST_HAND_KEPT_ROWS, _MOST_SUBTOTALS = 20_000, 200
_TOTAL_LABEL = re.compile(
    r"((grand|sub|overall) ?)?(totals?|totale?|totaal|sum|summe|gesamt)\b.{0,20}"
)
_STATISTICS: dict[str, Callable[[Floats], Any]] = {
    **dict.fromkeys(["mean", "average", "avg"], np.mean),
    **dict.fromkeys(["sd", "std", "stdev"], partial(np.std, ddof=1)),
    **{"median": np.median, "min": np.min, "max": np.max, "count": len, "n": len, "all": np.sum},
}
_COLUMN_NUMBER = re.compile(r"\(\d+\)")
_FOOTNOTE = re.compile(r"[*#†‡©].*\w|(foot)?notes?\b|sources?\b|\(?\d+ (rows?|records?)\b|.*\w: ")


def trim_margins(cells: Cells, names: Sequence[str], every_row: bool) -> Cells:
    """Keep only the data rows. With `every_row`, totals that have values for `names` stay too."""
    keys = {name_key(name) for name in names}
    empty = _empty_rows(cells)
    repeated = _rows_equal_to(cells, [cells.header[name].strip() for name in cells.columns])
    repeated &= ~empty
    body = np.flatnonzero(~empty & ~repeated)

    edges = _Edges(cells, body)
    units, footer = body[: edges.units], body[len(body) - edges.footer() :]
    subtotals = edges.subtotals(body[len(units) : len(body) - len(footer)])
    spared = np.arange(0)
    if every_row and len(suspects := np.append(subtotals, footer)):
        wanted = _Edges(cells.select([n for n in cells.names if name_key(n) in keys]), body)
        spared = np.array([row for row in suspects if wanted.has_values(row)], dtype=int)
        subtotals, footer = np.setdiff1d(subtotals, spared), np.setdiff1d(footer, spared)

    # In a file of nothing but a model's variables, a row of blanks is a case to predict.
    only_names = keys.issuperset(map(name_key, cells.names))
    keep = ~repeated if only_names and not len(footer) else ~repeated & ~empty
    keep[units] = keep[subtotals] = keep[footer] = False

    reports: dict[str, Ints] = {
        "Skipped {} of units or labels under the header": units,
        "Skipped {} of subtotals": subtotals,
        "Skipped {} of totals or notes under the table": footer,
        "Skipped {} repeating the header": np.flatnonzero(repeated),
        "Kept {} that may be totals or notes": spared,
    }
    assert cells.lines is not None
    findings = [
        _rows_finding(cells.lines[rows], what, cells.line_word)
        for what, rows in reports.items()
        if len(rows)
    ]
    kept = cells.take(np.flatnonzero(keep))
    return replace(kept, positions=np.arange(len(kept)), findings=(*cells.findings, *findings))


def titles_skipped(lines: Sequence[int]) -> tuple[Finding, ...]:
    """Report the lines above the header, if there are any."""
    return (_rows_finding(lines, "Skipped {} above the header", "line"),) if lines else ()


def _rows_finding(lines: Sequence[int] | Ints, what: str, word: str) -> Finding:
    place = f"{word} {lines[0]}" if len(lines) == 1 else f"from {word} {lines[0]}"
    return Finding("skipped-rows", (), f"{what.format(count(len(lines), 'row'))} ({place}).")


def _bare_label(text: str) -> str:
    return text.lower().rstrip(" .:=")


def _empty_rows(cells: Cells) -> Bools:
    """Mark the empty rows, and a first row of dashes, which stand for "no unit"."""
    empty = _rows_equal_to(cells, [""] * len(cells.columns))
    first = (as_text(column[:1]).to_pylist() for column in cells.columns.values())
    empty[:1] |= all(not "".join(cell).strip("-–— ") for cell in first)
    return empty


def _rows_equal_to(cells: Cells, values: Row) -> Bools:
    same = np.ones(len(cells), dtype=bool)
    for column, value in zip(cells.columns.values(), values, strict=True):
        if not same.any():
            break
        same &= equal_to(column, value)
    return same


@dataclass(frozen=True)
class _Edges:
    """A table's first and last rows, which are judged against those between."""

    cells: Cells
    body: Ints  # These rows are not empty.

    @cached_property
    def _columns(self) -> list[pa.ChunkedArray]:
        columns = list(self.cells.columns.values())
        half = _JUDGED_COLUMNS // 2
        return columns if len(columns) <= _JUDGED_COLUMNS else columns[:half] + columns[-half:]

    def _rows(self, rows: Ints) -> list[Row]:
        """Return the tidy text of these ascending rows, in the columns that are judged."""
        if not len(rows):
            return []
        start, length = rows[0], rows[-1] - rows[0] + 1
        blocks = [as_text(column.slice(start, length)).to_pylist() for column in self._columns]
        return [[tidy(block[row - start]) for block in blocks] for row in rows]

    @cached_property
    def _head(self) -> list[Row]:
        return self._rows(self.body[:_JUDGED_ROWS])

    @cached_property
    def _numeric(self) -> list[bool]:
        """Mark the columns that mostly hold numbers."""
        rows = self._head[1:] if len(self._head) > 1 else self._head
        return [mostly_numerals(column) for column in zip(*rows, strict=True)]

    def _recurs(self, place: int, text: str) -> bool:
        """Tell whether the column holds this text in another row too."""
        return int(equal_to(self._columns[place], text).sum()) > 1

    def _split(self, row: Row) -> tuple[list[str], dict[int, str]]:
        """Return the row's cells in the numeric columns, and its other cells by their place."""
        known = {place: text for place, text in enumerate(row) if not is_blank_number(text)}
        numeric = [text for place, text in known.items() if self._numeric[place]]
        return numeric, {place: text for place, text in known.items() if not self._numeric[place]}

    def has_values(self, index: int) -> bool:
        """Tell whether the row has a number or a known level, and no words in place of numbers."""
        in_numeric, in_text = self._split(self._rows(np.array([index]))[0])
        known = in_numeric or any(self._recurs(*cell) for cell in in_text.items())
        return bool(known) and all(map(is_numeral, in_numeric))

    @cached_property
    def units(self) -> int:
        """Count the first rows that have words wherever the table has numbers."""
        rows = 0
        while rows < min(3, len(self._head) - 1) and self._is_units(self._head[rows]):
            rows += 1
        return rows

    def _is_units(self, row: Row) -> bool:
        if len(row) > 1 and all(map(_COLUMN_NUMBER.fullmatch, row)):
            return True
        in_numeric, in_text = self._split(row)
        if not in_numeric or any(map(is_numeral, in_numeric)) or all(map(is_quantity, in_numeric)):
            return False
        if in_text and len(in_numeric) < 2:
            return all(text[0] in "([" for text in in_text.values())
        return not any(self._recurs(*cell) for cell in in_text.items())

    def footer(self) -> int:
        """Count the last rows that are totals and notes."""
        tail = self.body[self.units + 1 :][-_JUDGED_ROWS:]
        rows = 0
        for taken, (index, row) in enumerate(zip(tail[::-1], self._rows(tail)[::-1], strict=True)):
            place = next((place for place, text in enumerate(row) if text), 0)
            if self._is_note(index, row, place) or self._is_total(index, row, place):
                rows = taken + 1
            elif _bare_label(row[place]) not in _STATISTICS:  # An SD may stand under a mean.
                break
        return rows

    def subtotals(self, rows: Ints) -> Ints:
        """Find the rows that are called a total, and sum the rows since the total before."""
        labels = [column for column in self._columns[:2] if is_text(column)]
        called = np.zeros(len(self.cells), dtype=bool)
        for column in labels if len(rows) <= _MOST_HAND_KEPT_ROWS else []:
            called |= pc.match_substring_regex(column, "(?i)total|summe").to_numpy()
        found, start = [], 0
        for stop in np.flatnonzero(called[rows])[:_MOST_SUBTOTALS]:
            (row,) = self._rows(rows[stop : stop + 1])
            if stop - start > 1 and self._adds_up(rows[start:stop], row):
                found.append(rows[stop])
                start = stop + 1
        return np.array(found, dtype=int)

    def _is_note(self, index: int, row: Row, place: int) -> bool:
        """Tell whether a row is a note, given the `place` of its first filled cell.

        A note starts in the first two columns, with text that no other row has there.
        """
        text = row[place]
        if len(row) == 1 and not self._numeric[0]:
            return False
        if not text or is_blank_number(text) or is_numeral(text) or place > 1:
            return False
        ragged = self.cells.extra_cells is not None and self.cells.extra_cells[index] != 0
        if _FOOTNOTE.match(text.lower()):
            likely = ragged or 2 * filled(row) <= len(row) or self._numeric[place]
        elif self._numeric[place] and is_quantity(text):
            likely = False
        elif filled(row) == 1:
            others = (other[place] for other in self._head if other != row)
            prose = text.count(" ") > max((other.count(" ") for other in others), default=0) + 1
            likely = ragged or prose or (self._numeric[place] and len(row) > 1)
        else:
            likely = ragged and text.count(" ") >= 2
        return bool(likely) and not self._recurs(place, text)

    def _is_total(self, index: int, row: Row, place: int) -> bool:
        """Tell whether the row sums up those above it. Its label only says how hard to look."""
        in_numeric, in_text = self._split(row)
        label = _bare_label(row[place])
        total, statistic = _TOTAL_LABEL.fullmatch(label), _STATISTICS.get(label)
        if (total or statistic) and self._numeric[place]:
            return True
        if not in_numeric or any(self._recurs(*cell) for cell in in_text.items()):
            return False
        above = self.body[self.units : np.searchsorted(self.body, index)]
        if statistic:  # Max may be someone's name, so the numbers must agree, up to rounding.
            pairs = [(value, statistic(column)) for value, column in self._numbers(above, row)]
            return bool(pairs) and all(
                abs(value - true) <= 0.02 * abs(true) + (0.05 if value % 1 else 0.5)
                for value, true in pairs
            )
        if total:  # The total may be out of date.
            return " " not in label or any(v > it.max() for v, it in self._numbers(above, row))
        return len(above) >= 5 and self._adds_up(above, row)

    def _adds_up(self, above: Ints, row: Row) -> bool:
        """Tell whether the row's numbers are the sums of those above it, whatever it is called."""
        # A sum is no smaller than its parts, so the first rows rule out most candidates quickly.
        first = self._numbers(above[:_JUDGED_ROWS], row)
        sizes = [(abs(value), abs(column).max()) for value, column in first]
        if len(sizes) < 2 or any(size < largest for size, largest in sizes):
            return False
        if all(size == largest for size, largest in sizes):
            return False  # One row among zeros equals their sum by chance.
        pairs = self._numbers(above, row)
        return all(np.isclose(value, column.sum(), 1e-4) for value, column in pairs)

    def _numbers(self, above: Ints, row: Row) -> Iterator[tuple[float, Floats]]:
        """Yield the row's last three numbers that are not 0, each with those above it."""
        places = [p for p, text in enumerate(row) if self._numeric[p] and is_numeral(text)]
        for place in [place for place in places if as_number(row[place]) != 0][-3:]:
            column = numbers_among(self._columns[place].take(above), self.cells)
            value = as_number(row[place], self.cells.decimal)
            yield value, column if len(column) > 1 else np.append(column, [0, 0])
