"""Form the subgroups in which performance is also measured."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from leanfit.arrays import Ints
from leanfit.data.cells import Cells
from leanfit.data.hints import named_like_code, named_like_id
from leanfit.data.spelling import number_label
from leanfit.data.table import BLANK, FEWEST_NAMED_ROWS, Table
from leanfit.data.timeline.moments import moments_among
from leanfit.data.values.assemble import assemble
from leanfit.data.values.columns import Column, MissingCodes, read_levels
from leanfit.data.values.dates import are_date_numbers, moments_of
from leanfit.data.values.levels import FEW_VALUES, MANY_LEVELS, Levels, recode
from leanfit.data.values.scales import in_order
from leanfit.design.rounding import round_near, tidy
from leanfit.errors import InputError

MOST_MONTHS = 36  # A longer stretch of dates is taken year by year.
_PERIOD = re.compile(r"(1[89]|2[01])\d\d(-\d\d)?")
_DAY_OR_MONTH = re.compile(r"(0?\d|1[0-2])[-/](0?\d|1[0-2])[-/]\d")


def subgroups(
    cells: Cells, by: Sequence[str], missing: MissingCodes, orders: Mapping[str, Sequence[str]]
) -> Table | None:
    """Return the columns in `by` as levels: dates become periods, and many numbers become bands."""
    columns: dict[str, Column] = {}
    for name in by:
        levels = read_levels(cells, name, missing)
        levels = in_order(levels, cells, name, orders.get(name, ())).sorted()
        if periods := _periods(name, levels):
            levels = periods
        elif levels.numbers is not None and len(levels.labels) > FEW_VALUES:
            levels = _bands(name, levels)
        if not levels.labels:
            raise InputError(
                f"{name} is blank in every row, so it gives no subgroups.",
                kind="no-subgroups",
                variables=[name],
                about=["by"],
            )
        if len(levels.labels) > MANY_LEVELS:
            raise InputError(
                f"{name} gives {len(levels.labels):,} subgroups, and there can be 1 to "
                f"{MANY_LEVELS}. Add a column of broader levels, and use that.",
                kind="too-many-subgroups",
                variables=[name],
                about=["by"],
            )
        columns[name] = _pooled(levels)
    return assemble(columns, len(cells)) if by else None


def each_subgroup(by: Table | None) -> Iterator[tuple[str, str, Ints]]:
    """Yield the column, the level and the rows of each subgroup that has any rows."""
    if by is None:
        return
    for variable in by.variables:
        for code, level in (*enumerate(variable.levels), (BLANK, "(blank)")):
            if len(rows := np.flatnonzero(by.values(variable) == code)):
                yield variable.name, level, rows


def is_period(level: str) -> bool:
    """Say whether a subgroup's level names a year or a month."""
    return bool(_PERIOD.fullmatch(level))


def _periods(name: str, levels: Levels) -> Levels | None:
    """Take dates by month or by year, unless they could be read day first or month first."""
    if not levels.labels or all(map(_DAY_OR_MONTH.match, levels.labels)):
        return None
    if levels.numbers is None:
        read = moments_among({name: levels}).get(name)
    else:  # A large number passes for seconds since 1970 only under the name of a date.
        numbers = np.array(levels.numbers)
        dated = are_date_numbers(name, numbers, numbers.min(), numbers.max())
        read = moments_among({name: moments_of(levels)})[name] if dated else None
    if read is None or not read.dates or np.isnan(read.values).all():
        return None
    known = ~np.isnan(read.values)
    months = np.floor(read.values[known]).astype(np.int64).astype("M8[D]").astype("M8[M]")
    span = np.ptp(months.astype(np.int64))
    if not span and len(levels.labels) <= MANY_LEVELS:  # The days of one month stay as they are.
        return None
    periods, places = np.unique_inverse(months if span < MOST_MONTHS else months.astype("M8[Y]"))
    codes = np.full(len(known), BLANK)
    codes[known] = places
    return Levels(list(map(str, periods)), codes)


def _bands(name: str, levels: Levels) -> Levels:
    """Make about four bands of like size, cut at the roundest numbers near the quartiles."""
    if len(levels.labels) <= MANY_LEVELS and (named_like_id(name) or named_like_code(name)):
        return levels
    values = moments_of(levels)
    known = values[~np.isnan(values)]
    shares = np.array([0.25, 0.5, 0.75])
    near = np.quantile(known, [shares - 0.08, shares + 0.08], method="nearest").T
    cuts = sorted({_roundest(low, high) for low, high in near})
    cuts = [cut for cut in cuts if cut > known.min()] or [_roundest(*np.unique(known)[[1, 2]])]
    texts = [number_label(cut) for cut in cuts]
    middle = (f"{low} to under {high}" for low, high in pairwise(texts))
    labels = [f"under {texts[0]}", *middle, f"{texts[-1]} or more"]
    return Levels(labels, np.where(np.isnan(values), BLANK, np.digitize(values, cuts)))


def _roundest(low: float, high: float) -> float:
    return tidy(round_near((low + high) / 2, (high - low) / 2))


def _pooled(levels: Levels) -> Levels:
    """Join the levels of a few rows, since their names and scores would point to people."""
    common = levels.counts() >= FEWEST_NAMED_ROWS
    if common.all():
        return levels
    labels = [label for label, named in zip(levels.labels, common, strict=True) if named]
    codes = recode(levels.codes, np.where(common, common.cumsum() - 1, len(labels)))
    return Levels([*labels, "(rare levels)"], codes)
