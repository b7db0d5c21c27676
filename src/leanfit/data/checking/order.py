"""Find whether the rows follow each other in time, so that the splits must too."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.checking.kinds import TypedColumns
from leanfit.data.checking.likeness import SAMPLE_ROWS, RankedColumns
from leanfit.data.checking.series import FEWEST_POINTS, is_undated_series, wanders_in_time
from leanfit.data.hints import likely_labels, named_like_birth, named_like_time
from leanfit.data.table import Dataset
from leanfit.data.values.columns import Column, as_levels, codes_of
from leanfit.data.values.dates import are_serial_times, moments_of
from leanfit.data.values.levels import Levels
from leanfit.data.wording import count
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding

_FEWEST_GIVEN = 3  # A forecast needs two points in time to choose a model, and one to test it.
# These limits are judgements.
_MOST_UNKNOWN = 0.1  # This share of the rows may lack a time.
_NEIGHBOUR_CORRELATION = 0.2  # Neighbours in time are alike if they correlate so well.
_IN_TURN = 0.9  # The rows run through a time if this share has the last one's, or the next.
_YEARS = (1500, 2050)  # Evenly spaced numbers between these are years.
_UNEVEN_GAPS = 0.2  # A calendar's gaps differ by at most this share, as months do.
_STACKED = 1.5  # With so many rows for each time, several series may be stacked.
_LABELS_SEEN = 20  # So many labels show whether a column holds times.

_AS_A_FORECAST = "each period is predicted from earlier rows only"
NO_ORDER = Answer("The rows are separate cases, and may be shuffled", {"order": "none"})


@dataclass(frozen=True)
class Order:
    """The order of the rows in time. Without ranks, they may be shuffled."""

    ranks: Ints | None = None  # (rows,) Equal times share a rank.
    column: str | None = None  # This is None where the order is the file's own.
    findings: tuple[Finding, ...] = ()


def order_name(dataset: Dataset) -> str:
    """Name what puts the rows in order, for a message."""
    return dataset.order_column or "the file's order"


def file_order(rows: int, reverse: bool = False) -> Order:
    """Take the rows as they stand, from the earliest or from the latest."""
    return Order(np.arange(rows)[:: -1 if reverse else 1])


def given_order(name: str, typed: TypedColumns) -> Order:
    """Rank the rows by the column that the user named, or ask if it cannot order them."""
    moments = moments_of(typed.columns[name])
    unknown = int(np.isnan(moments).sum())
    if unknown > _MOST_UNKNOWN * len(moments):
        raise InputError(
            f"{name} holds no date or number in {count(unknown, 'row')}, so it cannot put the rows "
            "in order. Fill them in, writing dates as 2024-01-31, or name another column.",
            Answer(f"{name} is not the rows' time", {"order": None}),
            kind="no-times",
            variables=[name],
            about=["order"],
        )
    ranks = _ranks(moments)
    if ranks.max() + 1 < _FEWEST_GIVEN:
        raise _too_few_times(name, typed, ranks)
    message = f"Splits follow {name}: {_AS_A_FORECAST}."
    if unknown:
        message += f" {count(unknown, 'row')} with no time took that of the row above."
    return Order(ranks, name, (Finding("order", (name,), message),))


def _too_few_times(name: str, typed: TypedColumns, ranks: Ints) -> InputError:
    """Ask about a column of one or two times. The later of two can still serve as a test."""
    answers = [Answer(f"The rows need not be split by {name}", {"order": None})]
    if ranks.any():
        levels = as_levels(typed.columns[name])
        last = levels.labels[levels.codes[ranks.argmax()]]
        later = {"order": None, "test": [f"{name}={last}"]}
        answers.insert(0, Answer(f"The rows of {last} are for a last test", later))
    return InputError(
        f"{name} gives {count(ranks.max() + 1, 'point')} in time, and splitting by time needs "
        f"{_FEWEST_GIVEN}.",
        *answers,
        kind="few-times",
        variables=[name],
        about=["order"],
    )


def find_order(typed: TypedColumns, targets: Floats, groups: Ints | None) -> Order:
    """Find the first column of time in which neighbours are alike, or else the file's own order.

    It takes alike outcomes and an alike predictor for a shuffled split to flatter a model, or an
    outcome that wanders. A group counts once, since its rows stay together in any case.
    """
    rows = np.arange(len(targets)) if groups is None else np.unique_all(groups).indices
    for name, moments in _time_columns(typed):
        if np.isnan(moments).mean() > _MOST_UNKNOWN:
            continue
        ranks = _ranks(moments)
        times = np.count_nonzero(np.bincount(ranks[rows]))
        if times < FEWEST_POINTS or not _dates_the_rows(typed, name, ranks):
            continue
        if wanders_in_time(targets[rows], ranks[rows]) or any(
            _neighbours_are_alike(places, rows, name, typed, targets)
            for places in _places_in_series(ranks, typed)
        ):
            message = f"Rows that are near in {name} are alike, so {_AS_A_FORECAST}."
            return Order(ranks, name, (Finding("order", (name,), message, (NO_ORDER,)),))
    if not is_undated_series(typed, targets, np.sort(rows)):
        return Order()
    message = (
        "The outcome of each row is much like that of the row above, as in a series. So the rows "
        f"are taken to run from the earliest to the latest, and {_AS_A_FORECAST}."
    )
    reverse = Answer("The latest row comes first", {"order": "reversed"})
    finding = Finding("order", (), message, (NO_ORDER, reverse))
    return replace(file_order(len(targets)), findings=(finding,))


def _time_columns(typed: TypedColumns) -> Iterator[tuple[str, Floats]]:
    """Yield the dates, and then the columns that are named as a time or count like a calendar."""
    for name in sorted(typed.labels, key=lambda name: typed.kinds[name] != "date"):
        column, kind = typed.columns[name], typed.kinds[name]
        if kind in ("constant", "empty") or named_like_birth(name):
            continue
        if isinstance(column, Levels):  # A month without its year recurs, so it orders nothing.
            numbered = all(any(map(str.isdigit, text)) for text in column.labels[:_LABELS_SEEN])
            is_time = numbered and named_like_time(name)
        else:
            is_time = named_like_time(name) or _is_calendar(column[:SAMPLE_ROWS])
        if is_time or kind == "date":
            yield name, moments_of(column)


def _is_calendar(values: Floats) -> bool:
    """Tell whether the values are years, days or seconds at even steps, but no serial number."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < FEWEST_POINTS or not _are_evenly_spaced(distinct):
        return False
    least, most = distinct[0], distinct[-1]
    are_years = _YEARS[0] < least and most < _YEARS[1]
    return bool(are_years or (distinct[1] - least > 1 and are_serial_times(least, most)))


def _are_evenly_spaced(distinct: Floats) -> bool:
    gaps = np.diff(distinct)
    return bool(np.ptp(gaps) <= _UNEVEN_GAPS * gaps.min())


def _ranks(moments: Floats) -> Ints:
    """Rank the times. A row with none takes that of the row above."""
    known = ~np.isnan(moments)
    return codes_of(moments[known])[np.maximum(known.cumsum() - 1, 0)]


def _dates_the_rows(typed: TypedColumns, name: str, ranks: Ints) -> bool:
    """Tell whether the column says when each row was taken, unlike a house's year of building."""
    column = typed.columns[name]
    steps = np.diff(ranks)
    if any(np.mean((steps == 0) | (steps == way)) >= _IN_TURN for way in (1, -1)):
        return True
    if isinstance(column, Levels) and ":" in column.labels[0][:3]:  # It may be a race time.
        return False
    if typed.kinds[name] in ("date", "identifier"):
        return True
    # In a shuffled panel, each time still has as many rows as any other.
    if np.ptp(np.bincount(ranks)):
        return False
    return isinstance(column, Levels) or _are_evenly_spaced(np.unique(column[~np.isnan(column)]))


def _places_in_series(ranks: Ints, typed: TypedColumns) -> Iterator[Ints]:
    """Yield each row's place in time, and then in its own series where a few are stacked."""
    yield ranks
    times = int(ranks.max()) + 1
    if len(ranks) < _STACKED * times:
        return
    for name in likely_labels(list(typed.traits)):
        column = typed.traits[name]
        if isinstance(column, Levels):
            places = (column.codes.astype(np.int64) + 1) * times + ranks
            if np.bincount(places[:SAMPLE_ROWS]).max() == 1:
                yield places


def _neighbours_are_alike(
    places: Ints, rows: Ints, time: str, typed: TypedColumns, targets: Floats
) -> bool:
    """Tell whether rows at neighbouring places correlate, both in a target and in a predictor."""
    rows = rows[np.argsort(places[rows], kind="stable")]
    if len(rows) > SAMPLE_ROWS:  # Many rows of one time are thinned, and a long series is cut.
        step = max(1, len(rows) // max(SAMPLE_ROWS, int(places.max())))
        rows = rows[::step][:SAMPLE_ROWS]
    by_chance = 3 / np.sqrt(len(rows))  # This is three standard errors of a correlation.

    def any_correlates(columns: Mapping[str, Column]) -> bool:
        semivariances = RankedColumns.of(columns, rows).semivariances(places[rows], [time])
        return bool(np.any(1 - semivariances.adjacent > max(_NEIGHBOUR_CORRELATION, by_chance)))

    outcome = {f"target {place}": values for place, values in enumerate(targets.T)}
    return any_correlates(outcome) and any_correlates(typed.variables)
