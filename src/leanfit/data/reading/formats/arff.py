"""Read Weka's ARFF. SciPy's reader lacks its text columns and sparse rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from leanfit.data import limits
from leanfit.data.cells import Cells
from leanfit.data.reading.encoding import decoded
from leanfit.data.reading.formats.frames import from_frame
from leanfit.settings import FileOptions

_IN_QUOTES = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_IN_QUOTES}|[^\s{{]+)\s*(\S.*)")
_CELL = re.compile(rf",\s*((?:\d+\s+)?(?:{_IN_QUOTES})(?=\s*(?:,|$))|[^,]*)")
_ARFF_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMBER_TYPES = ("numeric", "real", "integer")


@dataclass(frozen=True)
class _Attribute:
    name: str
    is_number: bool
    levels: dict[str | None, None] | None  # These are in their declared order.

    @property
    def left_out(self) -> str:
        """Return the cell that a sparse row does not write."""
        return repr(next(iter(self.levels))) if self.levels else "0"

    def value(self, cell: str) -> float | str | None:
        text = _text(cell)
        if text is not None and self.levels is not None and text not in self.levels:
            raise ValueError(f"{self.name} has no such value")
        return float(text) if text is not None and self.is_number else text

    def column(self, values: Sequence[float | str | None]) -> pa.Array:
        column = pa.array(values, pa.float64() if self.is_number else pa.string())
        return column if self.levels is None else column.dictionary_encode()


def read_arff(data: bytes, names: Sequence[str], options: FileOptions) -> Cells:
    attributes: list[_Attribute] = []
    rows: list[list[float | str | None]] = []
    in_data = False
    lines = re.split(r"\r\n?|\n", decoded(data, options.encoding))
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("%"):
            continue
        try:
            if in_data:
                rows.append(_row(line, attributes))
            elif declared := _ATTRIBUTE.fullmatch(line):
                attributes.append(_attribute(*declared.groups()))
            else:
                in_data = line.lower().startswith("@data")
        except (ValueError, IndexError) as error:
            raise ValueError(f"line {number}: {error}") from None
        if len(rows) == 1:
            limits.check_shape(len(lines) - number, len(attributes))
    if not in_data:
        raise ValueError("it has no @data line")
    columns = [one.column([row[place] for row in rows]) for place, one in enumerate(attributes)]
    return from_frame(pa.table(columns, [one.name for one in attributes]))


def _attribute(name: str, kind: str) -> _Attribute:
    levels = None
    if kind.startswith("{"):
        levels = dict.fromkeys(map(_text, _cells(kind[1 : kind.rindex("}")])))
    return _Attribute(_text(name) or name, kind.lower().startswith(_NUMBER_TYPES), levels)


def _row(line: str, attributes: Sequence[_Attribute]) -> list[float | str | None]:
    if line.startswith("{"):
        cells = [attribute.left_out for attribute in attributes]
        for pair in filter(str.strip, _cells(line[1 : line.rindex("}")])):
            place, cell = pair.split(maxsplit=1)
            cells[int(place)] = cell
    else:
        cells = _cells(line)
    if len(cells) != len(attributes):
        raise ValueError(f"{len(cells)} values for {len(attributes)} attributes")
    return [attribute.value(cell) for attribute, cell in zip(attributes, cells, strict=True)]


def _cells(line: str) -> list[str]:
    return _CELL.findall(f",{line}") if "'" in line or '"' in line else line.split(",")


def _text(cell: str) -> str | None:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ARFF_ESCAPES.get(escape[1], escape[1]), cell[1:-1])
    return None if cell in ("?", "") else cell
