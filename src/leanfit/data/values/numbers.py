"""Parse numbers as people write them: with either decimal mark, thousands, currencies or limits.

`readings` and its users parse one spelling at a time. `plain_numbers` and `plain_to_limits` cast
whole columns with Arrow, and give up on anything that is not plain.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.arrays import Bools, Floats
from leanfit.data.cells import Cells, as_text, end_to_end, is_text
from leanfit.data.spelling import BLANKS_AMONG_NUMBERS, is_blank_number, tidy
from leanfit.data.values.levels import Levels
from leanfit.data.values.ticks import separator_of

EXACT_INTEGERS = 2.0**53  # A longer serial number loses digits as a float.
_SAS_ZERO = (5.39e-79, 5.41e-79)  # This is how pandas reads the 0 of a SAS transport file.
_LIMIT_SIGN = re.compile(r"\s*(?:[<>]=?|[≤≥＜＞])(?=.*\d)")
_USUAL_BLANKS = [*BLANKS_AMONG_NUMBERS, *map(str.upper, BLANKS_AMONG_NUMBERS)]
_NO_NUMBER = (math.nan, math.nan)
_SAMPLE_CELLS = 20_000
_ASCII_SIGNS = str.maketrans("−–—‐’", "----'")
_CURRENCY = r"(?:[A-Z]{0,2}[^\w\s.,+()%-]|USD|EUR|GBP|CHF|JPY|kr\.?|zł|Kč|円|元)"
_WRITTEN_NUMBER = re.compile(
    rf"(?P<sign>[+-]?) ?(?P<before>{_CURRENCY})? ?(?P<inner_sign>[+-]?)"
    r"(?P<digits>[\d.,](?:[\d.,' ]*[\d.,])?)(?P<exponent>[eE][+-]?\d+)?"
    rf" ?(?:(?P<percent>%)|(?P<after>{_CURRENCY}))?"
)
_QUANTITY = re.compile(r"[<>≤≥~≈]=? ?-?[\d.,]*\d.{0,12}|-?[\d.,]*\d ?[^\d]{1,12}\d?|[+-]?inf\w*")


def _digits_pattern(mark: str, group: str) -> re.Pattern[str]:
    """Match digits with this decimal `mark`, grouped in thousands or as in India (12,34,567)."""
    grouped = rf"[1-9]\d{{0,2}}([{group}' ]\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"(\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+")


_WITH_POINT, _WITH_COMMA = _digits_pattern(".", ","), _digits_pattern(",", ".")


@lru_cache(maxsize=4096)
def readings(text: str) -> tuple[float, float]:
    """Return the value with a decimal point and with a decimal comma, each NaN if impossible."""
    text = tidy(text).translate(_ASCII_SIGNS)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]  # Accountants have two ways to write a minus.
    elif text.endswith("-"):
        text = "-" + text[:-1]
    written = _WRITTEN_NUMBER.fullmatch(text) if len(text) < 400 else None
    if not written:
        return _NO_NUMBER
    sign, before, inner_sign, digits, exponent, percent, after = written.groups("")
    if (sign and inner_sign) or not (_is_currency(before) and _is_currency(after)):
        return _NO_NUMBER

    def value(pattern: re.Pattern[str], group: str) -> float:
        if not pattern.fullmatch(digits):
            return math.nan
        bare = digits.replace(group, "").replace(" ", "").replace("'", "").replace(",", ".")
        power = int(exponent[1:] or 0) - 2 * len(percent)
        number = float(f"{sign}{inner_sign}{bare}e{power}")
        return number if math.isfinite(number) else math.nan

    return value(_WITH_POINT, ","), value(_WITH_COMMA, ".")


def _is_currency(sign: str) -> bool:
    last = sign.replace("kr.", "kr")[-1:]
    return not last or last.isalpha() or unicodedata.category(last) == "Sc"


def as_number(text: str, decimal: str | None = None) -> float:
    """Return the value, or NaN. Of two readings `decimal` picks one, by default the point."""
    point, comma = readings(text)
    return comma if math.isnan(point) or (decimal == "," and not math.isnan(comma)) else point


def without_codes(values: Floats, codes: Sequence[str], decimal: str | None) -> Floats:
    """Blank the numbers that are codes for "not measured", and restore the zeros of SAS."""
    if (zeros := (values > _SAS_ZERO[0]) & (values < _SAS_ZERO[1])).any():
        values = np.where(zeros, 0.0, values)
    for code in codes:
        number = as_number(code, decimal)
        # Stata stores a number in single precision.
        single = float(np.float32(number)) if abs(number) < 1e38 else number
        values = np.where((values == number) | (values == single), np.nan, values)
    return values


def is_numeral(text: str) -> bool:
    return not math.isnan(as_number(text))


def mostly_numerals(texts: Iterable[str]) -> bool:
    """Tell whether at least half of the cells that are not blank are numbers."""
    numerals = [is_numeral(text) for text in texts if not is_blank_number(text)]
    return 2 * sum(numerals) >= len(numerals) > 0


def is_quantity(text: str) -> bool:
    """Tell whether this is a measurement that is not quite a number: `<0.5`, `12 kg`, `Inf`."""
    return bool(_QUANTITY.fullmatch(tidy(text).lower()))


def without_limit_sign(text: str) -> str:
    """Turn `<0.05`, as laboratories write what is beyond their range, into `0.05`."""
    return text[sign.end() :] if (sign := _LIMIT_SIGN.match(text)) else text


def all_readings(texts: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the values of these texts with a decimal point, and with a decimal comma."""
    both = np.array([readings(text) for text in texts], dtype=float).reshape(-1, 2)
    return both[:, 0], both[:, 1]


def marks_shown(point: Floats, comma: Floats) -> set[str]:
    """Return the decimal marks that some of these numbers cannot do without."""
    no_point, no_comma = np.isnan(point), np.isnan(comma)
    shown = {".": no_comma & ~no_point, ",": no_point & ~no_comma}
    return {mark for mark, cells in shown.items() if cells.any()}


def decimal_mark(cells: Cells) -> str | None:
    """Return the mark that the table's columns of numbers agree on, judged by a sample."""
    columns = list(cells.columns.values())
    columns = [column for column in columns[:: 1 + len(columns) // 500] if is_text(column)]
    if not columns or not len(cells):
        return None
    rows = _SAMPLE_CELLS // len(columns)
    shown: set[str] = set()
    for column in columns:
        texts = pc.unique(column.slice(0, rows)).drop_null().to_pylist()
        # Once a point has been seen, only 1.234.567 tells anything new.
        points = 1 if "." in shown else 0
        marked = [text for text in texts if "," in text or text.count(".") > points][:50]
        marks = marks_shown(*all_readings(marked))
        if marks - shown and mostly_numerals(texts[:50]) and not _lists_codes(column):
            shown |= marks
    return shown.pop() if len(shown) == 1 else None


def _lists_codes(column: pa.ChunkedArray) -> bool:
    """Tell whether its commas part answers, as in 1,4, and so say nothing of the decimal mark."""
    encoded = pc.dictionary_encode(as_text(column.slice(0, _SAMPLE_CELLS)).combine_chunks())
    spellings = Levels(encoded.dictionary.to_pylist(), encoded.indices.to_numpy())
    return separator_of(spellings, ",")[0] is not None


def numbers_among(column: pa.ChunkedArray, cells: Cells) -> Floats:
    """Return the numbers in a column of `cells`, without its blanks and words."""
    text = as_text(column)
    if (values := _cast(text, cells)) is None:
        values = np.array([as_number(cell, cells.decimal) for cell in text.to_pylist()])
    return values[~np.isnan(values)]


def plain_numbers(cells: Cells) -> dict[str, Floats]:
    """Convert the text columns that hold only unadorned numbers and blanks, at Arrow's speed."""
    names = [name for name, column in cells.columns.items() if _may_be_plain(column)]
    return _convert(cells, names) if names else {}


def _may_be_plain(column: pa.ChunkedArray) -> bool:
    """Judge a column by its first cell, since a cast is slow to fail."""
    if not is_text(column) or not len(column):
        return False
    first = (column[0].as_py() or "").strip()
    return not first.strip("0123456789.,+-eE") or first.lower() in BLANKS_AMONG_NUMBERS


def _convert(cells: Cells, names: list[str]) -> dict[str, Floats]:
    """Cast all the columns in one call. If that fails, halve them to isolate those that do."""
    text = end_to_end([cells.columns[name] for name in names])
    values = _cast(text, cells)
    if values is not None:
        return dict(zip(names, values.reshape(len(names), -1), strict=True))
    half = len(names) // 2
    return _convert(cells, names[:half]) | _convert(cells, names[half:]) if half else {}


def _cast(text: pa.ChunkedArray, cells: Cells) -> Floats | None:
    """Cast text to numbers, or return None unless each cell is a blank or has a single reading."""
    if point_may_group(cells) and pc.any(pc.match_substring(text, ".")).as_py():
        return None
    if cells.decimal == ",":
        text = pc.replace_substring(text, ",", ".")
    try:
        numbers = text.cast(pa.float64())
    except pa.ArrowInvalid:
        text = pc.ascii_trim_whitespace(text)
        text = pc.if_else(pc.is_in(text, pa.array(_USUAL_BLANKS)), None, text)
        try:
            numbers = text.cast(pa.float64())
        except pa.ArrowInvalid:
            return None
    values = numbers.to_numpy()
    return None if np.isinf(values).any() else values


def point_may_group(cells: Cells) -> bool:
    """Tell whether `1.200` could be twelve hundred in this table."""
    return cells.decimal == "," or (cells.decimal is None and cells.separator == ";")


def plain_to_limits(column: pa.ChunkedArray, cells: Cells) -> tuple[Floats, Bools] | None:
    """Read a column that is plain but for limits such as `<0.05`, and mark the rows of those."""
    bare = pc.utf8_ltrim(column, "<>=≤≥")
    signed = pc.not_equal(pc.binary_length(bare), pc.binary_length(column))
    limits = pc.unique(column.filter(signed)).to_pylist()
    if not limits or not all(is_numeral(without_limit_sign(text)) for text in limits):
        return None
    values = _cast(bare, cells)
    return None if values is None else (values, signed.fill_null(False).to_numpy())
