"""Describe each column by its type, role and blanks, with a small summary of its values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.cells import Cells
from leanfit.data.checking.kinds import USABLE, TypedColumns
from leanfit.data.recipe import RECIPES
from leanfit.data.roles.other_columns import read_leniently
from leanfit.data.roles.resolve import Roles
from leanfit.data.table import Dataset
from leanfit.data.values.columns import Column, as_levels, is_blank
from leanfit.data.values.levels import Levels
from leanfit.settings import Options

_HISTOGRAM_BINS = 10
_MOST_LISTED = 10  # A summary lists so many of the commonest values.


@dataclass(frozen=True)
class ColumnSummary:
    """A column as the check understood it.

    `type` is numeric, categorical, identifier, date, text, constant or empty. `role` is predictor,
    set-aside, dropped, or the option that names the column, such as target. For numbers, `summary`
    has min, median, max and histogram. For other columns, and also for numbers with only a few
    values, it has distinct and commonest.
    """

    type: str
    role: str
    blanks: int
    summary: Mapping[str, Any]


def describe_columns(
    cells: Cells, names: Sequence[str], options: Options, roles: Roles, dataset: Dataset | None
) -> dict[str, ColumnSummary]:
    """Describe these columns over all rows. Without a dataset, each is typed by its values."""
    columns = read_leniently(cells, names, roles.missing)
    typed = TypedColumns.of(
        columns, {}, RECIPES[options.protocol], roles.declared_kinds(columns), (), roles.key
    )
    kinds: dict[str, str] = dict(typed.kinds)
    role_of = {name: "predictor" for name in roles.predictors if kinds.get(name) in USABLE}
    if dataset is not None:
        kinds |= {variable.name: variable.kind for variable in dataset.table.variables}
        role_of = {variable.name: "predictor" for variable in dataset.table.variables}
        role_of |= {n: use for n, use in dataset.set_aside.items() if use in ("groups", "order")}
    role_of = roles.of_non_predictors | role_of

    def described(name: str) -> ColumnSummary:
        kind, role = kinds.get(name, "text"), role_of.get(name, "set-aside")
        if (column := columns.get(name)) is None:  # A question says why it cannot be read.
            return ColumnSummary(kind, role, 0, {})
        return ColumnSummary(kind, role, int(is_blank(column).sum()), _summary(column, kind))

    return {name: described(name) for name in names}


def _summary(column: Column, kind: str) -> dict[str, Any]:
    if isinstance(column, Levels) or kind in ("categorical", "empty"):
        return _of_levels(as_levels(column))
    summary = _of_numbers(column)
    # A few numbers may be codes, such as those of a status, and so are also listed. The first rows
    # rule that out cheaply for most columns.
    if len(np.unique(column[:100])) <= _MOST_LISTED + 1:
        levels = as_levels(column)
        summary |= _of_levels(levels) if len(levels.labels) <= _MOST_LISTED else {}
    return summary


def _of_levels(levels: Levels) -> dict[str, Any]:
    counts = levels.counts()
    commonest = np.argsort(-counts, kind="stable")[:_MOST_LISTED].tolist()
    return {
        "distinct": len(levels.labels),
        "commonest": {levels.labels[code]: int(counts[code]) for code in commonest},
    }


def _of_numbers(values: Floats) -> dict[str, Any]:
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return {}
    least, most = float(known[0]), float(known[-1])
    shares = np.arange(1, _HISTOGRAM_BINS) / _HISTOGRAM_BINS
    # The edges are weighted sums, since a difference of far values could overflow.
    ends = known.searchsorted(least * (1 - shares) + most * shares)
    middle = known[(len(known) - 1) // 2] / 2 + known[len(known) // 2] / 2
    return {
        "min": least,
        "median": float(middle),
        "max": most,
        "histogram": np.diff([0, *ends, len(known)]).tolist(),
    }
