"""Find a wide table's columns by a word or a pattern, and show them a page at a time."""

import glob
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from leanfit.data.names import Names
from leanfit.errors import InputError

_MOST_NAMED = 20  # More columns than this are left out by their pattern, where one fits them.


@dataclass(frozen=True)
class ColumnPage:
    """One page of the columns that a search has found."""

    search: str
    found: Sequence[str]
    number: int  # The first page has the number 1.
    size: int

    @classmethod
    def of(cls, columns: Sequence[str], search: str, number: int, size: int) -> Self:
        found = find(columns, search)
        last = math.ceil(len(found) / size)
        return cls(search, found, max(1, min(number, last)), size)

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.size

    @property
    def names(self) -> Sequence[str]:
        return self.found[self.skipped : self.skipped + self.size]

    @property
    def has_next(self) -> bool:
        return self.skipped + self.size < len(self.found)


def find(columns: Sequence[str], search: str) -> list[str]:
    """Return the columns that hold this text, or that fit it as a pattern."""
    if _is_pattern(search):
        return _matching(Names(columns), search)
    word = search.casefold()
    return [name for name in columns if word in name.casefold()]


def covered(columns: Sequence[str], entries: Sequence[str]) -> set[str]:
    """Return the columns that match any of these names and patterns."""
    names = Names(columns)
    return {name for entry in entries for name in _matching(names, entry)}


def entries_for(columns: Sequence[str], search: str) -> list[str]:
    """Return a short list of names or patterns that covers just what the search finds."""
    found = find(columns, search)
    pattern = search if _is_pattern(search) else f"*{glob.escape(search)}*"
    fits = search and len(found) > _MOST_NAMED and find(columns, pattern) == found
    return [pattern] if fits else found


def without(columns: Sequence[str], entries: Sequence[str], spared: set[str]) -> list[str]:
    """Take the `spared` columns out of the entries. A pattern that covers one is spelled out."""
    names = Names(columns)
    kept = []
    for entry in entries:
        matches = _matching(names, entry)
        if spared.isdisjoint(matches):
            kept.append(entry)
        else:
            kept += [name for name in matches if name not in spared]
    return list(dict.fromkeys(kept))


def _is_pattern(search: str) -> bool:
    return "*" in search or "?" in search


def _matching(names: Names, entry: str) -> list[str]:
    with suppress(InputError):
        return names.matching(entry, "drop")
    return []
