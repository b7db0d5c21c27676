"""Recognise a header of two rows, as survey sites export it, and make one name of each pair."""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from leanfit.data.names import name_key
from leanfit.data.spelling import is_blank_number
from leanfit.data.values.numbers import is_numeral, is_quantity, mostly_numerals

Row = Sequence[str]

_COMPARED_COLUMNS = 200
_FEWEST_COMPARED_CELLS = 5  # A column with fewer filled cells shows nothing about its header.
# SurveyMonkey writes these under a question that has one column.
_FILLERS = {"response", "open-endedresponse"}


def two_row_names(
    upper: Row, lower: Row, below: Sequence[Row], sought: Collection[str], stated: bool
) -> list[str] | None:
    """Return the names that these rows make together, if they are one header or `stated` to be."""
    above = _fill_headings(upper, lower)
    if not stated:
        spans = any(name and not cell.strip() for name, cell in zip(above, upper, strict=False))
        if not spans and _FILLERS.isdisjoint(map(name_key, lower[:_COMPARED_COLUMNS])):
            return None
        if not _is_second_header_row(lower, below, _shared_places(above)):
            return None
    return joined_names(above, lower, sought)


def _is_second_header_row(row: Row, below: Sequence[Row], exempt: Collection[int]) -> bool:
    """Tell whether the row is unlike those below it in two columns or more, and like them in none.

    The `exempt` columns have no say against it, since a year can name a column of numbers.
    """
    unlike, has_name = 0, False
    width = min(_COMPARED_COLUMNS, max(map(len, [row, *below])))
    for place in range(width):
        cell = row[place].strip() if place < len(row) else ""
        cells = [other[place].strip() for other in below if place < len(other)]
        known = [text for text in cells if not is_blank_number(text)]
        if len(known) < _FEWEST_COMPARED_CELLS:
            continue
        if is_blank_number(cell):
            unlike += len(known) == len(cells)  # The column has no other blank.
        elif name_key(cell) in _FILLERS and cell not in known:
            unlike, has_name = unlike + 2, True  # A filler is evidence enough.
        elif set(known) == {cell}:
            has_name |= place in exempt  # A column of ticks repeats its own name.
        elif is_numeral(cell) or cell in known or (is_quantity(cell) and place not in exempt):
            if place not in exempt:
                return False
        elif mostly_numerals(known) or 2 * len(set(known)) <= len(known):
            unlike, has_name = unlike + 1, True  # It is a word over numbers, or over other levels.
    return has_name and unlike > 1


def _fill_headings(upper: Row, lower: Row) -> list[str]:
    """Return the upper row, with each name repeated over the columns that stand under it."""
    names: list[str] = []
    heading = ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        if above.strip() or not below.strip():
            names.append(above.strip())
            heading = above.strip() if below.strip() else ""
        else:
            names.append(heading)
    return names


def _shared_places(above: Row) -> set[int]:
    """Return the columns that have the same upper name as a neighbour."""
    lefts = {place for place, name in enumerate(above[:-1]) if name and name == above[place + 1]}
    return lefts | {place + 1 for place in lefts}


def names_every_column(lower: Row) -> bool:
    """Tell whether the lower row alone gives each column a name of its own."""
    keys = [name_key(cell) for cell in lower]
    return all(keys) and len(set(keys)) == len(keys) and _FILLERS.isdisjoint(keys)


def joined_names(above: Row, lower: Row, sought: Collection[str]) -> list[str]:
    """Name each column. Where one row holds a `sought` key, that is the whole name."""
    shared, names = _shared_places(above), []
    for place, (heading, own) in enumerate(zip_longest(above, lower, fillvalue="")):
        parts = [heading.strip(), own.strip()]
        if heading and place not in shared and name_key(heading) in sought:
            parts = [heading]
        elif name_key(own) in sought:
            parts = [own]
        elif heading and place not in shared and name_key(own) in _FILLERS:
            parts = [heading]
        names.append(" ".join(dict.fromkeys(filter(None, parts))))
    return names
