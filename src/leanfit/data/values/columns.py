"""Read each column's cells as numbers or as levels."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.cells import Cells, is_number, is_text
from leanfit.data.hints import named_like_id
from leanfit.data.spelling import level_key
from leanfit.data.table import BLANK
from leanfit.data.values.levels import Levels, number_levels
from leanfit.data.values.numbers import EXACT_INTEGERS, is_numeral, plain_numbers, without_codes
from leanfit.data.values.text_column import TextColumn
from leanfit.data.values.ticks import as_ticks, may_be_codes, number_or_answers, separator_of
from leanfit.data.wording import count, listing
from leanfit.errors import InputError
from leanfit.findings import Finding

Column = Floats | Levels  # Numbers have NaN where they are blank.
MissingCodes = Mapping[str, Sequence[str]]


def read_columns(
    cells: Cells,
    missing: MissingCodes,
    numeric: Collection[str] = (),
    categorical: Collection[str] = (),
    at_limit: dict[str, int] | None = None,
    ticks: Collection[str] | None = None,
) -> dict[str, Column]:
    """Read each column as numbers if it holds nothing else, and otherwise as levels.

    The questions about all columns are raised together.

    Parameters
    ----------
    cells, missing
        The columns, and each one's codes for "not measured".
    numeric, categorical
        Text in a `numeric` column is always a fault, and in a `categorical` one never. A
        categorical column of numbers still comes back as numbers; see `as_levels`.
    at_limit
        If given, it receives the number of cells such as `<0.05` in each column of numbers.
    ticks
        Unless this is None, these columns become ticks, as do others that list several answers.
    """
    plain = plain_numbers(cells)

    def read(name: str, given: pa.ChunkedArray) -> Column:
        text, values = TextColumn(cells, name, missing.get(name, ())), plain.get(name)
        may_list = name not in numeric and (ticks is not None or name in categorical)
        if may_list:
            listed = _several_answers(text, values, ticks or (), name in categorical)
            if listed is not None:
                return listed
        if name in numeric and not is_number(given):
            given = cells.other_forms.get(name, given)  # These are the codes behind value labels.
        if values is None and is_number(given):
            values = np.asarray(given.to_numpy(), dtype=float)
        largest = np.inf if values is None else np.fmax.reduce(np.abs(values), initial=0)
        if values is None or largest == np.inf:  # Read as text, an infinity gets its message.
            column = text.numbers() if name in numeric else text.inferred(name in categorical)
            if at_limit is not None and not isinstance(column, Levels) and text.at_limit():
                at_limit[name] = text.at_limit()
            return column
        if name not in numeric and _are_ids(text, values, largest, name in categorical):
            return text.levels()
        return without_codes(values, text.missing, cells.decimal)

    columns: dict[str, Column] = {}
    questions: list[Finding] = []
    for name, given in cells.columns.items():
        try:
            columns[name] = read(name, given)
        except InputError as error:
            questions += error.questions
    if questions:
        raise InputError.asking(questions)
    return columns


def _several_answers(
    text: TextColumn, values: Floats | None, ticks: Collection[str], categorical: bool
) -> Levels | None:
    """Return the column if its cells list answers. A `categorical` one keeps each list whole."""
    cells, name = text.cells, text.name
    if name in ticks:
        return as_ticks(text.spellings)
    if is_number(cells.columns[name]) or name in cells.other_forms:
        return None
    if values is not None and not (cells.decimal == "," and may_be_codes(values)):
        return None
    separator, sure = separator_of(text.spellings, cells.decimal)
    if separator and categorical:
        return text.levels()
    if separator and not sure:
        raise number_or_answers(text.spellings, name)
    return as_ticks(text.spellings, separator) if separator else None


def numeric_codes(
    cells: Cells, missing: MissingCodes, categorical: Collection[str]
) -> dict[str, Levels]:
    """Find the declared levels in which one number has two spellings, such as 250.1 and 250.10.

    Kept apart, one level loses a little precision. Merged, two levels lose what they tell.
    """
    codes = {}
    for name, column in cells.columns.items():
        if (name in categorical and is_text(column)) or pa.types.is_dictionary(column.type):
            text = TextColumn(cells, name, missing.get(name, ()))
            if not text.non_numbers.any():
                levels = text.levels()
                numerals = [
                    level_key(it.replace(",", ".")) for it in levels.labels if is_numeral(it)
                ]
                if len(set(numerals)) < len(numerals):
                    codes[name] = levels
    return codes


def limit_findings(at_limit: Mapping[str, int]) -> list[Finding]:
    """Report the cells such as `<0.05` that `read_columns` counted."""
    names = sorted(at_limit)
    message = (
        f"In {listing(names)}, {count(sum(at_limit.values()), 'cell')} gave only a limit, "
        "with < or >. The limit was taken as the value. If one means something else, blank it."
    )
    return [Finding("at-limit", tuple(names), message)] if at_limit else []


def read_levels(cells: Cells, name: str, missing: MissingCodes) -> Levels:
    return as_levels(read_columns(cells.select([name]), missing, categorical=[name])[name])


def as_levels(column: Column) -> Levels:
    return column if isinstance(column, Levels) else number_levels(column)


def codes_of(column: Column, rows: Ints | slice = slice(None)) -> Ints:
    """Give each value a code. The codes of numbers rise with them."""
    if isinstance(column, Levels):
        return column.codes[rows]
    values = column[rows]
    return np.where(np.isnan(values), BLANK, np.unique_inverse(values).inverse_indices)


def sizes_of(codes: Ints) -> Ints:
    """Count the rows of each code, blanks aside."""
    return np.bincount(codes + 1)[1:]


def is_blank(column: Column) -> Bools:
    return column.codes == BLANK if isinstance(column, Levels) else np.isnan(column)


def _are_ids(text: TextColumn, values: Floats, largest: float, categorical: bool) -> bool:
    """Tell whether numbers are IDs: too long for a float, or like 309.1 and 309.2."""
    if largest >= EXACT_INTEGERS:
        spelled = {level_key(label) for label in text.spellings.labels if is_numeral(label)}
        merged = len(np.unique(values[~np.isnan(values)])) < len(spelled)
        loses_digits = merged and all(map(str.isdigit, spelled))
        return categorical or named_like_id(text.name) or loses_digits
    name = text.name
    return name.lower().endswith("id") and named_like_id(name) and bool(np.any(values % 1 > 0))
