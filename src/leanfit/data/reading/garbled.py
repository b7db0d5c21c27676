"""Ask for the encoding of old text that makes no sense as Western European."""

import re
from collections.abc import Iterator, Sequence

from leanfit.data.cells import Cells, is_text
from leanfit.data.names import name_key
from leanfit.data.reading.encoding import which_encoding
from leanfit.data.wording import quoted

# Western words have at most three accented letters in a row. Other scripts turn wholly into them.
_GARBLED = re.compile(r"[\xa1-\xff]{4,}")
_SEARCHED = 50  # This many rows and columns are searched for such letters.
_AS_WESTERN = "The file is not Unicode, and read as Western European text it"


def refuse_garbled(cells: Cells, names: Sequence[str]) -> None:
    """Ask for the encoding if the header lacks the letters of `names`, or the text is garbled."""
    letters = set(name_key("".join(cells.names)))
    for name in names:
        if not all(letter.isascii() or letter in letters for letter in name_key(name)):
            raise which_encoding(f"{_AS_WESTERN} has no column {quoted(name)}.", "cp1252")
    if any(map(_GARBLED.search, names)):  # A model may have learned its names just so.
        return
    if text := next(filter(_GARBLED.search, _first_texts(cells)), None):
        raise which_encoding(f"{_AS_WESTERN} holds {quoted(text)}.")


def _first_texts(cells: Cells) -> Iterator[str]:
    yield from cells.names
    for column in list(filter(is_text, cells.columns.values()))[:_SEARCHED]:
        yield from filter(None, column[:_SEARCHED].to_pylist())
