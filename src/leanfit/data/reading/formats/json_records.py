"""Read a table that was saved as JSON."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from leanfit.data import limits
from leanfit.data.cells import Cells
from leanfit.data.limits import unreadable
from leanfit.data.reading.encoding import decoded
from leanfit.data.reading.formats.frames import from_frame, in_one_cell
from leanfit.settings import FileOptions

_WHITESPACE = re.compile(r"\s*")
_MEMORY_PER_BYTE = 10  # Each value becomes a Python object.


def read_json(data: bytes, names: Sequence[str], options: FileOptions) -> Cells:
    """Read a record on each line, an array of records, or an object that holds a table."""
    import pandas as pd

    limits.check_memory(_MEMORY_PER_BYTE * len(data))
    documents = list(_documents(decoded(data, options.encoding)))
    records = documents if len(documents) > 1 else _records(documents[0])
    if not records or not all(isinstance(record, Mapping) for record in records):
        raise unreadable(
            "The JSON file holds no table. It needs one record of named values for each row."
        )
    rows = [dict(_flat(record)) for record in records]
    header = dict.fromkeys(name for row in rows for name in row)
    limits.check_shape(len(rows), len(header))
    columns = {name: [row.get(name) for row in rows] for name in header}
    return from_frame(pd.DataFrame(columns, dtype=object))


def _documents(text: str) -> Iterator[Any]:
    """Yield the JSON values that follow each other in the text."""
    decoder, place = json.JSONDecoder(), 0
    while (spaces := _WHITESPACE.match(text, place)) and spaces.end() < len(text):
        document, place = decoder.raw_decode(text, spaces.end())
        yield document


def _records(document: Any) -> list[Any]:
    """Find the rows in a single JSON value, which may have any of the layouts of pandas."""
    if isinstance(document, list):
        return document
    values = list(document.values())
    # pandas can write the names apart from the rows.
    rows = document.get("data") if "columns" in document else None
    if isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(document["columns"], row, strict=True)) for row in rows]
    # A web service wraps its records in an object.
    lists = [value for value in values if isinstance(value, list) and value]
    if wrapped := [value for value in lists if isinstance(value[0], Mapping)]:
        return max(wrapped, key=len)
    if len(lists) == len(values) and len(set(map(len, lists))) == 1:  # Each list is a column.
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if all(isinstance(value, Mapping) and value.keys() == values[0].keys() for value in values):
        if all(map(str.isdigit, values[0])):  # By default, pandas writes numbered rows by column.
            return [{name: document[name][row] for name in document} for row in values[0]]
        return [{"": key, **record} for key, record in document.items()]
    return [document]


def _flat(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield names and values. The parts of an inner record get names such as `blood.sodium`."""
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", in_one_cell(value) if isinstance(value, list) else value
