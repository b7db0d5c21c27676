"""Add the columns of a second table to the rows that share its key."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.data.cells import Cells, as_text, is_text
from leanfit.data.names import Names, is_unnamed, name_key
from leanfit.data.spelling import is_blank_number
from leanfit.data.values.columns import read_columns
from leanfit.data.values.levels import Levels, match_levels
from leanfit.data.values.numbers import point_may_group
from leanfit.data.wording import count, listing, quoted
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding

_SEARCHED_COLUMNS = 200  # This many columns are searched for keys under another name.


def key_names(on: str, first: Cells | None = None) -> tuple[str, str]:
    """Return the key's name in each table. `A=B` gives two, unless the `first` has that column."""
    own, _, other = on.partition("=")
    whole = not (own and other) or (first is not None and Names(first.typed_names).get(on))
    return (on, on) if whole else (own.strip(), other.strip())


def keys_head_columns(grid: Cells, key: str, other: Cells, other_key: str) -> bool:
    """Tell whether the other grid's keys are in this one's header, and not in a column."""

    def keys(grid: Cells, on: str) -> pa.ChunkedArray:
        named = (place for place in grid.names if name_key(grid.header[place]) == name_key(on))
        return as_text(grid.columns[next(named, grid.names[0])])

    sought = pc.unique(keys(other, other_key))
    along = pc.is_in(sought, pa.array([name.strip() for name in grid.typed_names])).true_count
    return along > max(1, pc.is_in(sought, keys(grid, key).combine_chunks()).true_count)


def join(cells: Cells, other: Cells, on: tuple[str, str]) -> Cells:
    """Add the other table's columns. Every row of `cells` stays, once and in its place."""
    (cells, key), (other, other_key) = _with_key(cells, on[0]), _with_key(other, on[1])
    if key is None or other_key is None:
        raise _no_key(cells, key, other, other_key, on)
    keys, other_keys = as_text(cells.columns[key]), as_text(other.columns[other_key])
    rows = _matching_rows(keys, other_keys, key)
    matched = rows >= 0
    index = pa.array(rows, mask=~matched)
    other = _with_own_decimal_mark(cells, other.without([other_key]))

    own, columns = Names(cells.names), dict(cells.columns)
    for name, column in other.columns.items():
        added = column.take(index)
        if is_unnamed(name):
            continue  # These are the second table's row numbers.
        if (namesake := own.get(name)) is None:
            columns[name] = added.fill_null("") if is_text(added) else added
        elif not as_text(added).filter(matched).equals(as_text(columns[namesake]).filter(matched)):
            raise InputError(
                f"Both tables have a column {name}, and its values differ. Rename or remove one.",
                about=["join"],
            )
    forms = {name: column.take(index) for name, column in other.other_forms.items()}
    unused = np.setdiff1d(np.arange(len(other)), rows)
    about_other = [_about_other_file(one, "join", "second") for one in other.findings]
    return replace(
        cells,
        columns=columns,
        header={**other.header, **cells.header},
        other_forms={**forms, **cells.other_forms},
        value_labels={**other.value_labels, **cells.value_labels},
        column_labels={**other.column_labels, **cells.column_labels},
        durations=cells.durations | other.durations,
        storage=None,
        findings=(
            *cells.findings,
            *about_other,
            *_unmatched(key, keys.filter(~matched), "first", "kept, with the added columns blank"),
            *_unmatched(key, other_keys.take(unused), "second", "left out"),
        ),
    )


def _with_key(cells: Cells, on: str) -> tuple[Cells, str | None]:
    """Return the table and its key column, or None for the key if there is no such column.

    A first column of row names, or the header of a transposed table, takes the name `on`.
    """
    first = cells.names[0]
    if key := Names(cells.names).get(on):
        return cells, key
    if cells.transposed or is_unnamed(first) or first == "column1":
        cells = cells.renamed({name: on if name == first else name for name in cells.names})
        return replace(cells, header={**cells.header, on: on}), on
    return cells, None


def _no_key(
    cells: Cells, key: str | None, other: Cells, other_key: str | None, on: tuple[str, str]
) -> InputError:
    """Say which table lacks its key, and offer its columns that hold the other table's keys."""
    table, which, name = (other, "second", on[1]) if key else (cells, "first", on[0])
    message, answers = f"The {which} table has no column {quoted(name)}", []
    if key or other_key:
        keys = cells.columns[key] if key else other.columns[other_key or ""]
        for column in _columns_holding(table, keys):
            pair = f"{key}={column}" if key else f"{column}={other_key}"
            answers.append(Answer(f"Its column {quoted(column)} is the key", {"on": pair}))
        if not answers:
            examples = listing([quoted(text) for text in pc.unique(as_text(keys))[:3].to_pylist()])
            message += f", and no key matches: it holds none such as {examples}"
    hint = "" if answers else f" {Names(table.names).hint(name)}"
    return InputError(f"{message}.{hint}", *answers, kind="no-key", about=["on"])


def _columns_holding(table: Cells, keys: pa.ChunkedArray) -> list[str]:
    """Return up to three columns that would match most rows, the fullest match first."""
    sought, shared = pc.unique(as_text(keys)), {}
    for name in table.names[:_SEARCHED_COLUMNS]:
        values = pc.unique(as_text(table.columns[name]))
        found = pc.is_in(values, sought).true_count
        if 2 * found > min(len(table), len(sought)):
            shared[name] = found
    return sorted(shared, key=lambda name: -shared[name])[:3]


def _matching_rows(keys: pa.ChunkedArray, other_keys: pa.ChunkedArray, name: str) -> np.ndarray:
    """Find each key's row among the others, or -1. Inexact keys are matched as levels are."""
    own, other = keys.to_pylist(), other_keys.to_pylist()
    known = {key: row for row, key in enumerate(other) if not is_blank_number(key)}
    loose, spare = sorted(set(own) - known.keys()), sorted(known.keys() - set(own))
    for key, place in zip(loose, match_levels(loose, spare), strict=True):
        if place is not None:
            known[key] = known[spare[place]]
    rows = np.array([known.get(key, -1) for key in own], dtype=int)
    if len(own) and rows.max() < 0:
        raise InputError(
            f"No key matches: the two tables share no value of {name}. The first has "
            f"{listing([quoted(key) for key in own], 3)}, and the second "
            f"{listing([quoted(key) for key in other], 3) or 'none'}. Spell them alike.",
            kind="no-match",
            about=["on"],
        )
    used = set(rows.tolist())
    twice = [key for row, key in enumerate(other) if known.get(key) in used and known[key] != row]
    if twice:
        raise InputError(
            f"The second table has several rows whose {name} is {quoted(twice[0])}, so joining it "
            "would multiply rows. Keep one row for each, or swap the two tables.",
            about=["join"],
        )
    return rows


def _with_own_decimal_mark(cells: Cells, other: Cells) -> Cells:
    """Convert the second table's numbers now, if it has another decimal mark than the first.

    The joined table has only one mark, under which they would be misread.
    """
    if (cells.decimal, point_may_group(cells)) == (other.decimal, point_may_group(other)):
        return other
    texts = [name for name, column in other.columns.items() if is_text(column)]
    marked = [
        n for n in texts if pc.any(pc.match_substring_regex(other.columns[n], "[.,]")).as_py()
    ]
    numbers = {
        name: pa.chunked_array([pa.array(column, from_pandas=True)])
        for name, column in read_columns(other.select(marked), {}, categorical=marked).items()
        if not isinstance(column, Levels)
    }
    return replace(other, columns=other.columns | numbers)


def _unmatched(key: str, keys: pa.ChunkedArray, which: str, done: str) -> list[Finding]:
    if not len(keys):
        return []
    message = f"{count(len(keys), 'row')} of the {which} table had no match by {key}: {done}."
    named = listing([quoted(text) for text in pc.unique(keys).to_pylist()], 20)
    return [Finding("unmatched", (key,), message, private=f"Unmatched: {named}.")]


# These options also apply to a second file, under the same names.
_FOR_EVERY_FILE = {"encoding": "encoding", "decimal": "decimal"}


@contextmanager
def reading_other_file(option: str, which: str, kind: str | None = None) -> Iterator[None]:
    """Reword the questions raised within, so that they are about the file that `option` names.

    They then begin "In the `which` table", and all get this `kind` if one is given.
    """
    try:
        yield
    except InputError as error:
        questions = (_about_other_file(one, option, which) for one in error.questions)
        raise InputError.asking(replace(one, kind=kind or one.kind) for one in questions) from None


def _about_other_file(finding: Finding, option: str, which: str) -> Finding:
    """Name the other file, and keep only the answers whose options apply to it."""
    renamed = _FOR_EVERY_FILE | ({"sheet": "join_sheet"} if option == "join" else {})
    answers = tuple(
        Answer(one.label, {renamed[name]: value for name, value in one.options.items()})
        for one in finding.answers
        if one.options.keys() <= renamed.keys()
    )
    about = [renamed[name] for name in finding.about if name in renamed] or [option]
    message = f"In the {which} table: {finding.message}"
    if finding.answers and not answers:
        message += " To settle this, save it in a file of its own, with a row of names on top."
    return replace(finding, message=message, answers=answers, about=tuple(about))
