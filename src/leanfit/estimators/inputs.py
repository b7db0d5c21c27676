"""Turn scikit-learn's arguments into a table, an outcome and options."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, check_consistent_length, column_or_1d

from leanfit.data.cells import Cells, is_number
from leanfit.data.names import Names
from leanfit.data.outcome import Outcome
from leanfit.data.reading.read import read
from leanfit.data.write import free_name
from leanfit.errors import InputError
from leanfit.settings import Options


def as_frame(array: Any) -> pd.DataFrame:
    """Wrap an array. In an array of objects, each column that has no text becomes numbers."""
    frame = pd.DataFrame(array, copy=False)
    return frame if array.dtype.kind in "iuf" else frame.apply(_floats_unless_text)


def with_groups(cells: Cells, groups: Any, options: Options) -> tuple[Cells, Options]:
    """Add the groups to the table as a column, and name that column in the options."""
    name = free_name("groups", cells.names)
    given = read(pd.DataFrame({name: column_or_1d(groups)}), (), options)
    columns, header = cells.columns | given.columns, {**cells.header, name: name}
    return replace(cells, columns=columns, header=header), replace(options, groups=name)


def with_weights(cells: Cells, outcome: Outcome, sample_weight: Any) -> tuple[Cells, Outcome]:
    """Give the outcome its weights, and leave out the rows whose weight is 0."""
    weights = check_array(sample_weight, dtype=float, ensure_2d=False, ensure_non_negative=True)
    weights = column_or_1d(weights)
    check_consistent_length(weights, outcome.values)
    rows = np.flatnonzero(weights)
    if not len(rows):
        raise InputError("sample_weight is zero in every row, so there is nothing to fit.")
    return cells.take(rows), outcome.take(rows).weighted(weights[rows])


def target_names(y: Any, taken: Sequence[str]) -> tuple[str, ...]:
    """Name the columns of y, as y does or else y or y0, y1, ..., avoiding the `taken` names."""
    shape = np.asarray(y).shape
    if len(shape) < 2 or shape[1] == 1:
        given, default = getattr(y, "columns", [getattr(y, "name", None)]), ["y"]
    else:
        given, default = getattr(y, "columns", [None]), [f"y{i}" for i in range(shape[1])]
    named = all(isinstance(name, str) and name for name in given)
    return tuple(free_name(name, taken) for name in (given if named else default))


def declare_numeric(options: Options, cells: Cells) -> Options:
    """Declare an array's numbers numeric, since no name suggests levels or an identifier."""
    names = Names(cells.names)
    categorical = {
        name for pattern in options.categorical for name in names.matching(pattern, "categorical")
    }
    numeric = [
        name
        for name, column in cells.columns.items()
        if is_number(column) and name not in categorical
    ]
    return replace(options, numeric=(*options.numeric, *numeric))


def _floats_unless_text(column: pd.Series) -> pd.Series:
    if any(isinstance(value, str | bytes) for value in column):
        return column
    return column.where(column.notna(), np.nan).astype(float)
