"""Bring together a person's predictors and outcome, where they stand on different rows.

Study databases export a row for each form. Such rows are joined only where no value must be chosen
over another, and otherwise the user is asked. Visits with a time belong to `data/timeline`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from leanfit.arrays import Bools, Ints
from leanfit.data.cells import Cells
from leanfit.data.hints import likely_labels, named_like_id
from leanfit.data.roles.other_columns import read_leniently
from leanfit.data.table import BLANK
from leanfit.data.values.columns import Column, MissingCodes, codes_of, is_blank, sizes_of
from leanfit.data.values.levels import Levels
from leanfit.data.wording import count, listing
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding

_PROBE_ROWS = 200  # A first look at so many rows rules out most columns quickly.
# These are judgements.
_FEWEST_PEOPLE = 10  # With fewer, rows could pair up by chance.
_ONE_ROW_IN = 20  # To join, it takes one row without an outcome for every so many with one.
# A column names people if over this share of the rows with an outcome find their value elsewhere.
_MATCHED_IF_ID = 0.5
_MATCHED = 0.9


def join_rows_by_person(
    cells: Cells, labelled: Ints, names: Sequence[str], missing: MissingCodes
) -> tuple[Cells, list[Finding]]:
    """Fill the blanks in the `labelled` rows, which have an outcome, from the person's others."""
    if len(cells) - len(labelled) < max(_FEWEST_PEOPLE, len(labelled) / _ONE_ROW_IN):
        return cells, []
    stranded = stranded_columns(cells, labelled, names, missing)
    if not stranded:
        return cells, []
    are = "is" if len(stranded) == 1 else "are"
    apart = f"{listing(stranded)} {are} only on rows that have no outcome"
    has_outcome = np.isin(np.arange(len(cells)), labelled)
    labels = read_leniently(cells, likely_labels(cells.names), missing)
    key = next((n for n, c in labels.items() if _names_people(n, c, has_outcome)), None)
    if key is None:
        if 2 * len(stranded) < len(names):
            return cells, []  # These may be questions that were put only to the others.
        raise InputError(
            f"{apart}, and no column says which rows are one person's. Add such a column, or give "
            "each person one row.",
            *([_drop_answer(stranded)] if len(stranded) < len(names) else []),
            kind="unjoined-rows",
            variables=stranded,
        )

    columns = read_leniently(cells, names, missing)
    sources, conflicting = _find_sources(columns, codes_of(labels[key]), labelled, stranded)
    if conflicting:
        raise InputError(
            f"{apart}, so the rows of each {key} must be joined. But they differ in "
            f"{listing(conflicting)}, and only you know which value is known before the outcome. "
            "To use that value, give each person one row.",
            _drop_answer(conflicting),
            kind="torn-rows",
            variables=conflicting,
        )
    message = f"{apart}, so each of {count(len(labelled), 'row')} took those of its {key}."
    return filled_from(cells, sources), [Finding("joined-rows", (key, *stranded), message)]


def filled_from(cells: Cells, sources: Mapping[str, Ints]) -> Cells:
    """Give each cell of these columns the value in its source row."""

    def filled(columns: Mapping[str, pa.ChunkedArray]) -> dict[str, pa.ChunkedArray]:
        return {n: c.take(sources[n]) if n in sources else c for n, c in columns.items()}

    columns, other_forms = filled(cells.columns), filled(cells.other_forms)
    return replace(cells, columns=columns, other_forms=other_forms, storage=None)


def _drop_answer(names: list[str]) -> Answer:
    return Answer(f"The study can do without {listing(names)}", {"drop": names})


def stranded_columns(
    cells: Cells, labelled: Ints, names: Sequence[str], missing: MissingCodes
) -> list[str]:
    """Find the columns that are filled in, but never beside an outcome."""
    probe = cells.select(names).take(labelled[:: 1 + len(labelled) // _PROBE_ROWS])
    empty = [n for n, c in read_leniently(probe, names, missing).items() if is_blank(c).all()]
    blanks = {name: is_blank(c) for name, c in read_leniently(cells, empty, missing).items()}
    return [name for name, blank in blanks.items() if blank[labelled].all() and not blank.all()]


def _names_people(name: str, column: Column, has_outcome: Bools) -> bool:
    """Tell whether the column's values come both beside an outcome and on other rows."""
    codes = codes_of(column)
    own, elsewhere = codes[has_outcome], codes[~has_outcome & (codes != BLANK)]
    distinct, matched = len(np.unique(own)), np.isin(own, elsewhere).mean()
    if distinct < _FEWEST_PEOPLE or (isinstance(column, Levels) and column.dates):
        return False
    if named_like_id(name):
        return bool(matched > _MATCHED_IF_ID)
    once = distinct == len(own) or len(np.unique(elsewhere)) == len(elsewhere)
    return bool(once and matched > _MATCHED)


def _find_sources(
    columns: Mapping[str, Column], person: Ints, labelled: Ints, stranded: Sequence[str]
) -> tuple[dict[str, Ints], list[str]]:
    """Return the source rows of each column that can be joined, and the columns in conflict."""
    one_outcome_each = sizes_of(person[labelled]).max() == 1
    sources, conflicting = {}, []
    for name, column in columns.items():
        codes = codes_of(column)
        source = _source_rows(codes, person)
        if np.all((codes == BLANK) | (codes == codes[source])):
            sources[name] = source
        elif name in stranded or (one_outcome_each and not _is_label_of_visits(column, labelled)):
            conflicting.append(name)
    return sources, conflicting


def _source_rows(codes: Ints, person: Ints) -> Ints:
    """Give each row a row of the same person that has a value, or failing that, itself."""
    holders = np.flatnonzero((codes != BLANK) & (person != BLANK))
    holder = np.full(person.max() + 2, BLANK)  # The last place is that of a blank ID.
    holder[person[holders]] = holders
    return np.where(holder[person] == BLANK, np.arange(len(codes)), holder[person])


def _is_label_of_visits(column: Column, labelled: Ints) -> bool:
    """Tell whether this is a visit's name, date or number, which always differs within a person."""
    codes = codes_of(column)
    if np.ptp(codes[labelled]) == 0:
        return True
    if isinstance(column, Levels):
        return column.dates or len(column.labels) > len(labelled)
    return bool(np.all(np.diff(np.sort(column)) == 1))
