"""Find units that no column names, where their rows are nearly the same in many measurements.

Without this search, repeats on one person whose ID was deleted would lie on both sides of a split.
The `check` benchmark plants such tables, and no other search finds their people.
"""

from collections.abc import Mapping

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.checking.likeness import SAMPLE_COLUMNS, SAMPLE_ROWS
from leanfit.data.values.columns import Column
from leanfit.data.values.levels import Levels

# These limits are judgements.
_FEWEST_MEASUREMENTS = 5
_SMALLEST_TABLE = 40
# A row's nearest stranger must be at least so many times as far as the furthest row of its unit.
_GAP = 2
_SHARE_WITH_GAP = 2 / 3  # This share of the rows must show such a gap.
_GAP_WITHIN = 10  # It is sought among the nearest tenth of the rows.
_FEWEST_CLUSTERS = 5  # No cluster may have more than a fifth of the rows.
_CLIPPED = 0.02  # This share of each tail is clipped, so that no far value sets a column's scale.
_LEAST_DISTANCE = 1e-4  # This keeps the ratio of two distances finite.

_PROBES = 64  # So many rows are searched for a gap, before any more work is done.
_BLOCK_ROWS = 500  # The distances of so many rows are in memory at once.


def near_copies(variables: Mapping[str, Column], rows: int) -> Ints | None:
    """Return each row's cluster, if most rows have a few close neighbours and then a gap.

    The clusters are those of single linkage, cut within that gap.
    """
    if not _SMALLEST_TABLE <= rows <= SAMPLE_ROWS:
        return None
    numbers = [column for column in variables.values() if not isinstance(column, Levels)]
    sampled = numbers[:: 1 + len(numbers) // SAMPLE_COLUMNS]
    # Ties make clusters of their own, as the cells of any design do.
    scaled = [_scaled(column) for column in sampled if len(np.unique(column)) > rows / 2]
    if len(scaled) < _FEWEST_MEASUREMENTS:
        return None
    points = np.column_stack(scaled)
    radius = _middle_of_gap(points)
    if radius is None:
        return None

    # SciPy's graphs are slow to import, and few tables come this far.
    from scipy.sparse import csr_array, vstack
    from scipy.sparse.csgraph import connected_components

    blocks = np.array_split(points, 1 + rows // _BLOCK_ROWS)
    near = vstack([csr_array(_distances(block, points) < radius) for block in blocks])
    clusters: Ints = connected_components(near, directed=False)[1]
    return clusters if np.bincount(clusters).max() <= rows / _FEWEST_CLUSTERS else None


def _middle_of_gap(points: Floats) -> float | None:
    """Return the distance that parts a row's close neighbours from the rest, if there is one."""
    rows = len(points)
    probes = points[np.linspace(0, rows - 1, min(rows, _PROBES), dtype=int)]
    nearest = np.sort(_distances(probes, points))[:, 1 : 2 + rows // _GAP_WITHIN] + _LEAST_DISTANCE
    ratios = nearest[:, 1:] / nearest[:, :-1]
    gaps = ratios.max(axis=1)
    if np.mean(gaps >= _GAP) < _SHARE_WITH_GAP:
        return None
    before_gap = nearest[np.arange(len(probes)), ratios.argmax(axis=1)]
    return float(np.median(before_gap * np.sqrt(gaps)))  # This is its middle on a log scale.


def _scaled(values: Floats) -> Floats:
    """Scale a column to run from -1/2 to 1/2, with blanks in the middle."""
    values = values / np.nanmax(np.abs(values))  # This keeps differences from overflowing.
    low, high = np.nanquantile(values, [_CLIPPED, 1 - _CLIPPED])
    return np.nan_to_num((values.clip(low, high) - (low + high) / 2) / (high - low))


def _distances(some: Floats, points: Floats) -> Floats:
    """Return the Euclidean distances, as (some, points)."""
    squares = np.vecdot(some, some)[:, None] + np.vecdot(points, points) - 2 * some @ points.T
    return np.sqrt(np.maximum(squares, 0))
