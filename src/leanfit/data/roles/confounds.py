"""Read the columns that a study adjusts for, and the unused ones that perhaps it should."""

import numpy as np

from leanfit.arrays import Ints
from leanfit.data.cells import Cells
from leanfit.data.hints import named_like_batch, named_like_code, named_like_id
from leanfit.data.roles.other_columns import read_leniently
from leanfit.data.roles.resolve import Roles
from leanfit.data.table import Table
from leanfit.data.values.assemble import assemble
from leanfit.data.values.columns import Column, as_levels, read_columns
from leanfit.data.values.dates import moments_of
from leanfit.data.values.levels import FEW_VALUES, MANY_LEVELS, Levels
from leanfit.errors import InputError, Inquiry
from leanfit.findings import Answer

# A free effect for each level inflates the other effects by about one over the rows in a level
# (Breslow and Day 1980, section 7.1), so this keeps the bias near a tenth.
_ROWS_PER_LEVEL = 10
_MOST_UNUSED = 200  # So many unused columns are read, since a wide table may leave thousands.
_PROBE_ROWS = 1000  # So many rows show cheaply that a column has too many values to be a batch.


def read_confounds(cells: Cells, rows: Ints, roles: Roles) -> Table | None:
    """Read each confound of these rows as levels, or as a number that may bend."""
    if not roles.confounds:
        return None
    levels = {*roles.categorical, *roles.ordered, roles.groups.column or ""}
    own = cells.select(roles.confounds).take(rows)
    columns, inquiry = read_columns(own, roles.missing, roles.numeric, levels), Inquiry()
    for name, column in columns.items():
        with inquiry.step():
            columns[name] = _typed(name, column, name in levels, name in roles.numeric)
            _check_confound(name, columns[name], roles)
    inquiry.stop_if_asked()
    return assemble(columns, len(rows))


def _typed(name: str, column: Column, is_levels: bool, is_number: bool) -> Column:
    """Take a few distinct numbers as levels, which is right for both codes and amounts."""
    if isinstance(column, Levels) and not column.dates:
        return column.sorted()
    values = moments_of(column)
    distinct = len(np.unique(values[~np.isnan(values)]))
    labels = named_like_batch(name) or named_like_code(name) or named_like_id(name)
    most_levels = MANY_LEVELS if labels else FEW_VALUES
    few = distinct <= most_levels and _has_enough_rows(distinct, len(values))
    return as_levels(column).sorted() if is_levels or (few and not is_number) else values.copy()


def _has_enough_rows(levels: int, rows: int) -> bool:
    return levels <= max(rows // _ROWS_PER_LEVEL, 2)


def _check_confound(name: str, column: Column, roles: Roles) -> None:
    """Refuse a confound that is constant, or has too many levels for its rows."""
    others = [other for other in roles.confounds if other != name]
    # An answer's lists add to those given, so one confound of several cannot be taken back.
    without = [] if others else [Answer("Adjust for nothing", {"confound": None})]
    codes = column.codes if isinstance(column, Levels) else column
    if len(np.unique(codes)) < 2:
        raise InputError(
            f"{name} is the same in every row, so there is nothing to adjust for.",
            *without,
            kind="constant-confound",
            variables=[name],
            about=["confound"],
        )
    if isinstance(column, Levels) and not _has_enough_rows(len(column.labels), len(codes)):
        if without and roles.groups.column is None:
            together = {"confound": None, "groups": name}
            without.insert(0, Answer(f"Only hold each {name}'s rows out together", together))
        raise InputError(
            f"{name} has {len(column.labels):,} levels in {len(codes):,} rows. To adjust for it "
            f"takes about {_ROWS_PER_LEVEL} rows in a level, or the other effects come out too "
            "large. Merge its levels into broader ones.",
            *without,
            kind="confound-of-many-levels",
            variables=[name],
            about=["confound"],
        )


def unused_levels(cells: Cells, rows: Ints, roles: Roles) -> Table | None:
    """Read the columns that were left out and could name batches, since they have a few levels."""
    probe = cells.select(roles.unused[:_MOST_UNUSED]).take(rows[:_PROBE_ROWS])
    names = _few_levels(read_leniently(probe, probe.names, roles.missing), len(rows), fewest=0)
    whole = read_leniently(cells.select(list(names)).take(rows), list(names), roles.missing)
    columns = _few_levels(whole, len(rows), fewest=2)
    return assemble(columns, len(rows)) if columns else None


def _few_levels(columns: dict[str, Column], rows: int, fewest: int) -> dict[str, Column]:
    levels = {name: as_levels(column) for name, column in columns.items()}
    return {
        name: own
        for name, own in levels.items()
        if fewest <= len(own.labels) <= MANY_LEVELS and _has_enough_rows(len(own.labels), rows)
    }
