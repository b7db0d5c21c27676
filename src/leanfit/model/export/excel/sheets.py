"""Worksheets that are written row by row, with users' text kept as text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from leanfit.data.limits import SHEET_COLUMNS, SHEET_ROWS
from leanfit.errors import InputError


@dataclass(frozen=True)
class Formula:
    text: str
    value: str | float  # Viewers that do not calculate show this.


Content = str | float | Formula | None


@dataclass(frozen=True)
class Span:
    """Consecutive rows of a sheet, counted from 1."""

    sheet: str
    first: int
    last: int

    def column(self, column: int) -> str:
        letter = xl_col_to_name(column)
        return f"{self.sheet}!${letter}${self.first}:${letter}${self.last}"

    def cell(self, offset: int, column: int) -> str:
        return f"{self.sheet}!${xl_col_to_name(column)}${self.first + offset}"


class Sheet:
    def __init__(self, book: Any, name: str) -> None:
        self.worksheet = book.add_worksheet(name)
        self.rows = 0

    def add(self, rows: Iterable[Sequence[Content]], style: Any = None) -> Span:
        """Append rows, and return where they went."""
        first = self.rows + 1
        for cells in rows:
            if self.rows == SHEET_ROWS or len(cells) > SHEET_COLUMNS:
                raise InputError(
                    f"The model does not fit an Excel sheet of {SHEET_ROWS:,} rows and "
                    f"{SHEET_COLUMNS:,} columns. Export to Python, or use a smaller model.",
                    about=["format"],
                )
            for column, cell in enumerate(cells):
                self.put(self.rows, column, cell, style)
            self.rows += 1
        return Span(self.worksheet.name, first, self.rows)

    def put(self, row: int, column: int, cell: Content, style: Any = None) -> None:
        if isinstance(cell, Formula):
            self.worksheet.write_formula(row, column, f"={cell.text}", style, cell.value)
        elif isinstance(cell, str) and cell.startswith("<r>"):
            # XlsxWriter would take this text for its own markup, unless it is written in pieces.
            pieces = filter(None, ["<", "r", cell[2:], style])
            self.worksheet.write_rich_string(row, column, *pieces)
        elif isinstance(cell, str):
            self.worksheet.write_string(row, column, cell, style)
        elif cell is not None:
            self.worksheet.write_number(row, column, cell, style)
