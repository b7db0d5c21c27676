"""Find columns by the names that people type."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import count, takewhile

from leanfit.data.limits import MAX_COLUMNS
from leanfit.data.spelling import tidy, trim
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError
from leanfit.findings import Answer

_CAMEL_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W_]+")
_UNNAMED = re.compile(r"column \d+ \(unnamed\)|Unnamed: \d+|\.\.\.\d+|__index_level_\d+__")


# This and `words` are cached, since each column is asked about several times.
@lru_cache(maxsize=MAX_COLUMNS)
def name_key(name: str) -> str:
    """Return a key that is the same for names that differ only in case, spaces and underscores."""
    return tidy(name).casefold().replace(" ", "").replace("_", "")


@lru_cache(maxsize=MAX_COLUMNS)
def words(name: str) -> tuple[str, ...]:
    """Split a name into lower-case words, so that `patientID_2` gives patient, id and 2."""
    return tuple(_WORD.findall(_CAMEL_HUMP.sub(" ", name).lower()))


def is_unnamed(name: str) -> bool:
    """Tell whether leanfit, pandas, R or Arrow made this name up for an empty header cell."""
    return bool(_UNNAMED.fullmatch(name))


def column_names(header: Sequence[str]) -> list[str]:
    """Give each column a unique name. Those that share one become `name (1)`, `name (2)`."""
    names = [trim(typed) or f"column {place} (unnamed)" for place, typed in enumerate(header, 1)]
    times = Counter(names)
    numbers: Counter[str] = Counter()
    for place, name in enumerate(names):
        while times[name] > 1 and names[place] in times:
            numbers[name] += 1
            names[place] = f"{name} ({numbers[name]})"
    return names


class Names:
    """A table's column names, for forgiving look-up."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        by_key = defaultdict(list)
        for name in self._names:
            by_key[name_key(name)].append(name)
        return dict(by_key)

    def get(self, name: str) -> str | None:
        """Return the column of that name, or the only one that is spelled like it."""
        if name in self._names:
            return name
        alike = self._by_key.get(name_key(name), [])
        return alike[0] if len(alike) == 1 else None

    def key(self, on: str) -> str | None:
        """Return the column that joined two tables. After a join on `A=B`, it is called A."""
        return self.get(on) or self.get(on.partition("=")[0])

    def find(self, name: str, option: str, alone: bool = False) -> str:
        """Return the column that `option` names, or ask which was meant.

        If the name is `alone`, all that the option holds, a close name can replace it, and is
        offered as an answer.
        """
        found = self.get(name)
        if found is None and (namesakes := self._numbered_apart(name)):
            raise InputError(
                f"{len(namesakes)} columns are named {quoted(name)}. From the left, they are now "
                f"called {listing(list(map(quoted, namesakes)))}. Name the one that you mean.",
                *_corrections(option, namesakes if alone else []),
                kind="which-column",
                variables=namesakes,
                about=[option],
            )
        if found is None:
            raise InputError(
                f"There is no column {quoted(name)}. {self.hint(name)}",
                *_corrections(option, self.close(name) if alone else []),
                kind="no-column",
                about=[option],
            )
        return found

    def matching(self, pattern: str, option: str, alone: bool = False) -> list[str]:
        """Return the column of that name, or else those that fit it as a shell-style pattern."""
        has_wildcard = any(sign in pattern for sign in "*?[")
        if not has_wildcard or self.get(pattern) is not None or self._numbered_apart(pattern):
            return [self.find(pattern, option, alone)]
        found = [name for name in self._names if fnmatchcase(name, pattern)]
        loose = pattern.casefold()
        found = found or [name for name in self._names if fnmatchcase(name.casefold(), loose)]
        if not found:
            message = f"No column matches {quoted(pattern)}. {self.hint(pattern)}"
            raise InputError(message, kind="no-column", about=[option])
        return found

    def _numbered_apart(self, name: str) -> list[str]:
        """Return `name (1)`, `name (2)`, ..., if the file gave several columns this name."""
        numbered = (self.get(f"{name} ({number})") for number in count(1))
        namesakes = list(filter(None, takewhile(bool, numbered)))
        return namesakes if len(namesakes) > 1 else []

    def close(self, name: str) -> list[str]:
        """Return up to three columns that may have been meant, the likeliest first."""
        key = name_key(name)
        keys = [key] if key in self._by_key else get_close_matches(key, self._by_key, 3)
        keys = keys or [other for other in self._by_key if key and key in other][:3]
        return [column for other in keys for column in self._by_key[other]][:3]

    def hint(self, name: str) -> str:
        """Return a sentence that suggests close names, or else lists the columns."""
        if close := self.close(name):
            return f"Did you mean {' or '.join(map(quoted, close))}?"
        return f"The columns are {listing([quoted(column) for column in self._names], 15)}."


def _corrections(option: str, columns: Sequence[str]) -> list[Answer]:
    return [Answer(f"I meant {quoted(column)}", {option: column}) for column in columns]
