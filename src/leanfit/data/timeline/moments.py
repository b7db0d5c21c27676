"""Read the columns that say when something happened, and put them on one scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.cells import Cells
from leanfit.data.names import words
from leanfit.data.values.columns import Column, MissingCodes, read_columns
from leanfit.data.values.dates import are_date_numbers, days
from leanfit.data.values.levels import Levels
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError

# A difference of times is rounded to this many decimals, or equal times would stop being ties.
TIME_DIGITS = 9
# These three are judgements.
FEWEST_TIMES = 5  # With fewer values, two columns of times could agree by chance.
FEW_MISTAKES = 0.02  # A start may come after its end in this share of the rows.
NEARLY_ALL = 0.95  # A rule holds if this share obeys it, since real files have a few mistakes.

_FIRST_YEAR = 1800  # Smaller numbers are no calendar years.
# Counted from 1970 in seconds, or in milliseconds, no date since 1980 is below these.
_FIRST_SECOND = 3e8
_FIRST_MILLISECOND = 3e11
_SECONDS_IN_A_DAY = 86_400


@dataclass(frozen=True)
class Moments:
    """A column of times, as numbers.

    Attributes
    ----------
    values : (rows,)
        The times, with NaN for a blank.
    dates
        Whether they were dates. These count days from 1970, however they were stored.
    calendar
        Whether they are dates, day numbers or years. An age or a length of follow-up is not.
    """

    values: Floats
    dates: bool
    calendar: bool


def read_moments(cells: Cells, names: Sequence[str], missing: MissingCodes) -> dict[str, Moments]:
    """Read columns that must hold numbers or dates, and all on one scale."""
    columns = read_columns(cells.select(names), missing, categorical=names)
    moments = moments_among(columns)
    for name, column in columns.items():
        if name not in moments:  # It holds text. To read it as numbers names the cell at fault.
            values = read_columns(cells.select([name]), missing, numeric=[name])[name]
            moments[name] = _of_numbers(name, np.array(values))
        elif isinstance(column, Levels):
            _refuse_unread(name, column, moments[name], cells)
    filled = [name for name in names if not np.isnan(moments[name].values).all()]
    dated = [name for name in filled if moments[name].dates]
    others = [name for name in filled if name not in dated]
    if dated and others:
        raise InputError(
            f"There are dates in {listing(dated)}, but plain numbers in {listing(others)}. "
            "The start and the end of follow-up must be on one scale, such as two dates or two "
            "ages.",
            kind="time-scales",
            variables=filled,
            about=["start", "time"],
        )
    return moments


def moments_among(columns: Mapping[str, Column]) -> dict[str, Moments]:
    """Read those of the columns that hold numbers or dates."""
    dated = {n: c for n, c in columns.items() if isinstance(c, Levels) and c.dates}
    # A day above 12 in any column shows the order of day and month in all of them.
    spelled = [label for column in dated.values() for label in column.labels]
    day_of = dict(zip(spelled, days(spelled), strict=True)) if spelled else {}
    moments = {}
    for name, column in columns.items():
        if not isinstance(column, Levels):
            moments[name] = _of_numbers(name, np.array(column))
        elif column.dates:
            by_level = np.array([*(day_of[label] for label in column.labels), np.nan])
            moments[name] = Moments(by_level[column.codes], dates=True, calendar=True)
    return moments


def _of_numbers(name: str, values: Floats) -> Moments:
    """Read numbers as timestamps, as dates such as 20190304, or else as they are."""
    known = values[~np.isnan(values)]
    least, most = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    if least >= _FIRST_SECOND:
        per_day = _SECONDS_IN_A_DAY * (1000 if least >= _FIRST_MILLISECOND else 1)
        return Moments(values / per_day, dates=True, calendar=True)
    if least >= 1900_01 and are_date_numbers("", known, least, most):
        return Moments(_from_digits(values), dates=True, calendar=True)
    # A length of follow-up starts near zero, and so does a time since entry.
    far_from_zero = least >= max(_FIRST_YEAR, most / 2)
    return Moments(values, dates=False, calendar=far_from_zero and "age" not in words(name))


def _from_digits(values: Floats) -> Floats:
    """Turn 20190304, or 201903, into days since 1970."""
    digits = np.nan_to_num(np.where(values < 1e6, 100 * values + 1, values)).astype(np.int64)
    months = (12 * (digits // 10_000 - 1970) + digits // 100 % 100 - 1).astype("datetime64[M]")
    first_days = months.astype("datetime64[D]").astype(np.int64)
    return np.where(np.isnan(values), np.nan, first_days + digits % 100 - 1)


def _refuse_unread(name: str, column: Levels, moments: Moments, cells: Cells) -> None:
    unread = np.isnan(moments.values) & (column.codes >= 0)
    if unread.any():
        row = int(unread.argmax())
        raise InputError(
            f"In {cells.where(row)}, {name} is {quoted(column.labels[column.codes[row]])}, which "
            "is not a date. Correct it, or leave the cell blank.",
            kind="not-a-date",
            variables=[name],
        )


def starts_before(candidates: Mapping[str, Moments], end: Moments) -> dict[str, Floats]:
    """Return the columns that are on the end's scale, mostly filled, and hardly ever after it."""
    rows_with_end = np.sum(~np.isnan(end.values))
    starts = {}
    for name, start in candidates.items():
        rows_with_both = np.sum(~np.isnan(start.values + end.values))
        few_after = np.sum(start.values > end.values) <= FEW_MISTAKES * rows_with_both
        if start.dates == end.dates and rows_with_both > rows_with_end / 2 and few_after:
            starts[name] = start.values
    return starts


def first_known(ends: Sequence[Moments]) -> Moments:
    """Return the first of each row's times that is not blank."""
    values = ends[0].values
    for other in ends[1:]:
        values = np.where(np.isnan(values), other.values, values)
    return Moments(values, any(end.dates for end in ends), any(end.calendar for end in ends))
