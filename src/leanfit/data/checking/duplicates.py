"""Find identical columns and identical rows."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from leanfit.arrays import Floats, Ints
from leanfit.data.table import BLANK
from leanfit.data.values.columns import Column
from leanfit.data.values.levels import FEW_VALUES, Levels

# These are judgements.
_ENOUGH_MEASUREMENTS = 5  # With fewer measurements, different people can have the same row.
_FEWEST_FILLED = 3  # Rows with fewer numbers are alike without being copies.
_COMMON_PATTERN = 10  # So are those whose pattern has over ten rows, and over a tenth of all.
# Identical pairs are copies if they outnumber these multiples, added up, of the pairs that differ
# in one column and of those that independent columns would give.
_TIMES_NEAR = 3
_TIMES_CHANCE = 10

# These bound the time and memory that a large table takes.
_MOST_PROBED = 200
_PROBE_ROWS = 2_000
_HASHED_CELLS = 1_000_000


def duplicate_columns(columns: Mapping[str, Column]) -> dict[str, str]:
    """Map each column that repeats an earlier one to that earlier one."""
    by_first_rows = defaultdict(list)
    for name, column in columns.items():
        by_first_rows[hash(_content(column, _PROBE_ROWS))].append(name)
    originals: dict[str, str] = {}
    for suspects in by_first_rows.values():
        if len(suspects) > 1:
            first_with: dict[object, str] = {}
            for name in suspects:
                originals[name] = first_with.setdefault(_content(columns[name]), name)
    return {name: originals[name] for name in columns if originals.get(name, name) != name}


def _content(column: Column, rows: int | None = None) -> object:
    """Return the first rows, or all of them, in a form that can be hashed and compared."""
    if isinstance(column, Levels):
        return tuple(column.labels), column.codes[:rows].tobytes()
    return _bits(column[:rows]).tobytes()


def identical_rows(variables: Mapping[str, Column]) -> Ints | None:
    """Return a code for each set of identical rows, and BLANK for the rest. None means no copies.

    A record that was entered twice would otherwise be tested on a model that learned from it.
    """
    numbers = [column for column in variables.values() if not isinstance(column, Levels)]
    levels = [column.codes for column in variables.values() if isinstance(column, Levels)]
    columns = [*numbers, *levels]
    if len(columns) < 2:
        return None
    total = len(columns[0])
    rows, hashes = _repeated_rows(columns)
    _, codes, sizes = np.unique(hashes, return_inverse=True, return_counts=True)

    filled = sum(~np.isnan(column[rows]) for column in numbers) >= min(_FEWEST_FILLED, len(numbers))
    common = sizes[codes] > max(_COMMON_PATTERN, total // _COMMON_PATTERN)
    copies = filled & (sizes[codes] > 1) & ~common
    if not copies.any():
        return None
    if not _has_enough_measurements(numbers) and _may_be_chance(columns, _pairs(codes[copies])):
        return None
    sets = np.full(total, BLANK)
    sets[rows[copies]] = codes[copies]
    return sets


def _repeated_rows(columns: Sequence[NDArray[np.number]]) -> tuple[Ints, Ints]:
    """Return some rows that include all that have a twin, and a hash of each."""
    rows = np.arange(len(columns[0]))
    hashes: Ints = np.zeros(len(rows), dtype=np.uint64)
    start = 0
    # Most rows part from all others within a few columns, and need no further look.
    while start < len(columns) and len(rows):
        stop = start + 4 + min(start, _HASHED_CELLS // len(rows))
        for place, column in enumerate(columns[start:stop], start):
            hashes += _hashed(column if len(rows) == len(column) else column[rows], place)
        ordered = np.sort(hashes)
        repeated = ordered[1:][ordered[1:] == ordered[:-1]]
        if len(repeated) < len(rows) / 4:  # To thin the rows pays only if most of them go.
            alike = np.isin(hashes, repeated)
            rows, hashes = rows[alike], hashes[alike]
        start = stop
    return rows, hashes


def _has_enough_measurements(numbers: Sequence[Floats]) -> bool:
    measurements = filter(_is_measurement, numbers[:_MOST_PROBED])
    return len(list(islice(measurements, _ENOUGH_MEASUREMENTS))) == _ENOUGH_MEASUREMENTS


def _is_measurement(values: Floats) -> bool:
    """Tell whether the column is finer than a scale of a few whole numbers."""
    some = values[:: 1 + len(values) // _PROBE_ROWS]
    return len(np.unique(some)) > FEW_VALUES + 1 or bool(np.any(some % 1 > 0))


def _may_be_chance(columns: Sequence[NDArray[np.number]], twins: int) -> bool:
    """Tell whether so many pairs of identical rows could be strangers.

    Where strangers can agree in every column, many more of them agree in all but one.
    """
    rows = len(columns[0])
    pairs = rows * (rows - 1) / 2
    by_chance = pairs * math.prod(_pairs(_bits(column)) / pairs for column in columns)
    hashes = row_hashes(columns)
    exact = _pairs(hashes)
    near = 0
    for place, column in enumerate(columns):
        if _TIMES_NEAR * near + _TIMES_CHANCE * by_chance >= twins:
            break
        near += _pairs(hashes - _hashed(column, place)) - exact
    return _TIMES_NEAR * near + _TIMES_CHANCE * by_chance >= twins


def _pairs(codes: Ints) -> int:
    """Count the pairs of rows that share a code."""
    sizes = np.unique_counts(codes).counts
    return int(sizes @ (sizes - 1)) // 2


def _bits(values: NDArray[np.number]) -> Ints:
    """Return the values' bits, with one pattern for both zeros and one for every blank."""
    return np.fmin(values + 0.0, np.inf).view(np.uint64)


def row_hashes(columns: Sequence[NDArray[np.number]]) -> Ints:
    """Hash each row. Saved models hold a sketch of these hashes, so they must never change."""
    hashes: Ints = np.zeros(len(columns[0]), dtype=np.uint64)
    for place, column in enumerate(columns):
        hashes += _hashed(column, place)
    return hashes


def _hashed(values: NDArray[np.number], place: int) -> Ints:
    """Return a column's part of each row's hash. A collision only keeps two rows together."""
    hashes = _bits(values) + np.uint64(place)
    for _ in range(2):  # Two rounds spread each bit over all 64.
        hashes = (hashes ^ (hashes >> 32)) * np.uint64(0x9E3779B97F4A7C15)
    return hashes ^ (hashes >> 29)
