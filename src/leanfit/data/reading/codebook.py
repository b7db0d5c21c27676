"""Read the labels that a user gives, and join them to those that the table brought."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from leanfit.data.cells import Cells, as_text
from leanfit.data.labels import Label, Labels, distinct, value_key
from leanfit.data.names import Names
from leanfit.data.reading.join import reading_other_file
from leanfit.data.reading.read import read
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError
from leanfit.findings import Finding
from leanfit.settings import FileOptions

# Each heading that a codebook may have stands for one of five.
_HEADINGS = {
    "column": "column",
    "variable": "column",
    "label": "label",
    "name": "label",
    "unit": "unit",
    "units": "unit",
    "value": "value",
    "values": "values",
}
_LAYOUT = (
    "Labels need a heading named column, and any of label, unit and values, as in "
    "status,Vital status,,0=alive; 1=death."
)


def read_labels(cells: Cells, source: Any, options: FileOptions) -> tuple[Labels, list[Finding]]:
    """Return the table's own labels, overruled by those in a file, a frame or a mapping."""
    names, units = dict(cells.column_labels), dict[str, str]()
    # A column of Arrow's dictionary type holds its words already.
    values = {
        column: {value_key(code): words for code, words in own.items()}
        for column, own in cells.value_labels.items()
        if column in cells.columns and not pa.types.is_dictionary(cells.columns[column].type)
    }
    known, unknown, lines = Names(cells.names), [], _lines(source, options)
    for line in lines:
        if (column := known.get(line["column"])) is None:
            unknown.append(line["column"])
            continue
        values.setdefault(column, {}).update(_worded_values(line))
        if line.get("label") and not line.get("value"):
            names[column] = line["label"]
        if line.get("unit"):
            units[column] = line["unit"]
    if lines and len(unknown) == len(lines):
        raise _fault(f"The labels are for {listing(unknown)}, and the table has no such column.")

    shown = {column: " ".join(names.get(column, "").split()) or column for column in cells.names}
    columns = {
        column: Label(
            name="" if name == column else name,
            unit=units.get(column, ""),
            values=values.get(column, {}),
        )
        for column, name in zip(shown, distinct(shown), strict=True)
        if name != column or column in units or values.get(column)
    }
    return Labels(columns=columns), _unused(list(dict.fromkeys(unknown)))


def _lines(source: Any, options: FileOptions) -> list[dict[str, str]]:
    """Return each line of the codebook, as a mapping from the usual headings to its cells."""
    if source is None:
        return []
    if isinstance(source, Mapping):
        return [line for name, given in source.items() for line in _as_lines(str(name), given)]
    with reading_other_file("labels", "labels", kind="labels"):
        cells = read(source, (), FileOptions(encoding=options.encoding), as_typed=True)
    texts = {
        heading: [text.strip() for text in as_text(column).to_pylist()]
        for name, column in cells.columns.items()
        if (heading := _HEADINGS.get(name.lower()))
    }
    if "column" not in texts or len(texts) == 1:
        raise _fault(f"The labels have the headings {listing(cells.names)}. {_LAYOUT}")
    lines = (dict(zip(texts, line, strict=True)) for line in zip(*texts.values(), strict=True))
    return [line for line in lines if line["column"]]


def _as_lines(column: str, given: Any) -> Iterator[dict[str, str]]:
    """Turn a label, or a mapping with `label`, `unit` and `values`, into a file's lines."""
    parts = dict(given) if isinstance(given, Mapping) else {"label": given}
    if unknown := [str(key) for key in parts if key not in ("label", "unit", "values")]:
        raise _fault(f"The labels of {column} hold {listing(unknown)}. Give label, unit or values.")
    if isinstance(parts.get("values"), Mapping):
        for value, words in parts.pop("values").items():
            yield {"column": column, "value": str(value), "label": str(words)}
    yield {"column": column} | {key: str(text) for key, text in parts.items() if text is not None}


def _worded_values(line: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the codes and their words, from a line for one value or from `0=alive; 1=death`."""
    if line.get("value") and line.get("label"):
        yield value_key(line["value"]), line["label"]
    for pair in filter(str.strip, re.split(r"[;|\n]", line.get("values", ""))):
        value, _, words = pair.partition("=")
        if not (value.strip() and words.strip()):
            raise _fault(
                f"The values of {line['column']} hold {quoted(pair.strip())}. Write each with its "
                "words, as in 0=alive; 1=death."
            )
        yield value_key(value), words.strip()


def _unused(unknown: list[str]) -> list[Finding]:
    if not unknown:
        return []
    message = f"The labels of {listing(unknown)} were not used, as the table has no such column."
    return [Finding("labels", (), message)]


def _fault(message: str) -> InputError:
    return InputError(message, kind="labels", about=["labels"])
