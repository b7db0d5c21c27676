"""Read the columns that are neither predictors nor outcome."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.cells import Cells, is_number
from leanfit.data.hints import likely_labels
from leanfit.data.values.columns import Column, MissingCodes, read_columns, read_levels
from leanfit.data.values.numbers import mostly_numerals
from leanfit.data.values.scales import in_order, ranks
from leanfit.errors import InputError
from leanfit.findings import Answer


def read_label_columns(
    cells: Cells, needed: Sequence[str | None], missing: MissingCodes
) -> dict[str, Column]:
    """Read the columns that may tell how rows are related, as a dropped ID or date still does."""
    names = [name for name in needed if name in cells.columns]
    others = [name for name in likely_labels(cells.names) if name not in names]
    return read_leniently(cells, others, missing) | _read(cells, names, missing)


def read_leniently(cells: Cells, names: Sequence[str], missing: MissingCodes) -> dict[str, Column]:
    """Read those of these columns that can be read, and pass over the rest."""
    with suppress(InputError):
        return _read(cells, names, missing)
    if len(names) < 2:
        return {}
    # Halving finds the few unreadable columns of a wide table in a few reads.
    first, second = names[: len(names) // 2], names[len(names) // 2 :]
    return read_leniently(cells, first, missing) | read_leniently(cells, second, missing)


def _read(cells: Cells, names: Sequence[str], missing: MissingCodes) -> dict[str, Column]:
    columns = read_columns(cells.select(names), missing, categorical=set(names))
    # The cells' storage will be used again, so the columns are copied.
    return {name: copy(column) for name, column in columns.items()}


def read_existing_score(
    cells: Cells, name: str | None, missing: MissingCodes, orders: Mapping[str, Sequence[str]]
) -> Floats | None:
    """Return an existing score's numbers or, if it is in ordered words, their ranks."""
    if name is None:
        return None
    values = _ranks_of_words(cells, name, missing, orders.get(name, ()))
    if values is None:
        values = np.array(read_columns(cells.select([name]), missing, numeric=[name])[name])
    if len(np.unique(values[~np.isnan(values)])) < 2:
        raise InputError(
            f"{name} is blank or the same in every row, so it ranks no one. "
            "Name the column that holds the existing score.",
            Answer("Compare with nothing", {"compare": None}),
            kind="constant-score",
            variables=[name],
            about=["compare"],
        )
    return values


def _ranks_of_words(
    cells: Cells, name: str, missing: MissingCodes, given: Sequence[str]
) -> Floats | None:
    """Return the ranks of a column of ordered words, or None if it is no such column."""
    if is_number(cells.columns[name]) and not given:
        return None
    levels = read_levels(cells, name, missing)
    if mostly_numerals(levels.labels[:200]) and not given:
        return None
    levels = in_order(levels, cells, name, given, directed=True)
    return ranks(levels) if levels.scale else None
