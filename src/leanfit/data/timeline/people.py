"""Find the columns that may say whose visit each row is.

These are only candidates, which `visits.py` tests against the times. Rows that are related but have
follow-ups of their own, as two eyes do, are left to the search for groups in `data/checking`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.hints import ends_like_id, named_like_batch, named_like_id, named_like_person
from leanfit.data.timeline.moments import NEARLY_ALL
from leanfit.data.values.columns import Column, codes_of, sizes_of
from leanfit.data.values.levels import Levels

# These are judgements. So many people must have several rows, or a column could look like one of
# people by chance. A column that is named as an ID needs less proof.
FEWEST_PEOPLE = 10
_FEWEST_NAMED_PEOPLE = 5
_MOST_SITES_TRIED = 5  # This many columns are tried as the site, to keep the check quick.


@dataclass(frozen=True)
class PersonIds:
    """The person of each row, and the columns that name them."""

    column: str | None  # With no column, each row is a person.
    codes: Ints  # (rows,) A blank ID has a negative code.
    site: str | None = None  # The people are numbered afresh within each value of this column.

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.column, self.site) if name]

    @property
    def are_many(self) -> bool:
        """Tell whether no code holds a large part of the table, as a common kind would."""
        return bool(np.bincount(self.codes + 1).max() <= len(self.codes) / FEWEST_PEOPLE)


def is_an_id(name: str, groups: str | None) -> bool:
    """Tell whether the column is named like an ID, or was given as the `groups`."""
    return name == groups or named_like_id(name) or ends_like_id(name)


def possible_people(
    columns: Mapping[str, Column], end: Floats, groups: str | None
) -> Iterator[PersonIds]:
    """Yield the ways in which people who have several rows may be named, the likeliest first."""
    ids = [name for name in columns if is_an_id(name, groups)]
    ids.sort(key=lambda name: name != groups)
    repeated = {}
    for name in ids:
        codes = codes_of(columns[name])
        if _with_several_rows(codes) >= _FEWEST_NAMED_PEOPLE:
            repeated[name] = codes
            yield PersonIds(name, codes)

    labels = [name for name, column in columns.items() if name not in ids and _is_label(column)]
    for name in labels:
        codes = codes_of(columns[name])
        is_full = codes.min(initial=0) >= 0
        repeats = _with_several_rows(codes) >= FEWEST_PEOPLE
        if is_full and repeats and not _copies_the_time(codes, end):
            yield PersonIds(name, codes)

    # A trial often numbers its patients from 1 at each site.
    sites = [name for name in (*ids, *labels) if named_like_batch(name)]
    sites += [name for name in (*ids, *labels) if isinstance(columns[name], Levels)]
    for name, site in product(repeated, list(dict.fromkeys(sites))[:_MOST_SITES_TRIED]):
        codes = within_sites(repeated[name], codes_of(columns[site]))
        if codes.max() > repeated[name].max() and _with_several_rows(codes) >= FEWEST_PEOPLE:
            yield PersonIds(name, codes, site)


def within_sites(person: Ints, site: Ints) -> Ints:
    """Return a code for each pair of a site and an ID. A blank ID stays blank."""
    pairs = person.astype(np.int64) * (site.max() + 2) + site + 1
    codes = np.full(len(person), -1)
    codes[person >= 0] = np.unique_inverse(pairs[person >= 0]).inverse_indices
    return codes


def named_person(columns: Mapping[str, Column]) -> str | None:
    """Find the finest ID, for a table whose visits are too few to show whose they are."""
    ids = {name: codes_of(column).max() for name, column in columns.items() if named_like_id(name)}
    repeated = [name for name, last in ids.items() if last + 1 < len(codes_of(columns[name]))]
    people = [name for name in ids if named_like_person(name)]
    return max(people or repeated, key=ids.__getitem__, default=None)


def _is_label(column: Column) -> bool:
    """Tell whether the column holds whole numbers, or text that is not dates."""
    return not column.dates if isinstance(column, Levels) else not np.any(column % 1 > 0)


def _with_several_rows(codes: Ints) -> int:
    """Count the people who have more than one row."""
    return int(np.count_nonzero(sizes_of(codes) > 1))


def _copies_the_time(codes: Ints, end: Floats) -> bool:
    """Tell whether the codes rise or fall with the time.

    A copy of the time, in any units, has one end for each of its values, just as a person does.
    """
    steps = np.diff(codes[np.argsort(end, kind="stable")])
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) >= NEARLY_ALL)
