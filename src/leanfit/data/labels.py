"""The labels under which columns, values and time units are shown. No result depends on them."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from leanfit.data.spelling import truth

# "The risk of Vital status" would be nonsense, so such a name does not stand for its event.
_NAMES_NO_EVENT = re.compile(r"[=?]|\b(if|status|outcome|event)\b", re.IGNORECASE)


class Label(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One column's label, its unit, and the words for its values."""

    name: str = ""
    unit: str = ""
    values: dict[str, str] = {}  # The keys are made by `value_key`.


class Labels(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The labels of a table. Whatever has none goes by what the table calls it."""

    columns: dict[str, Label] = {}
    time_unit: str = ""  # This is the unit of follow-up, in the plural.

    def label(self, column: str) -> Label:
        return self.columns.get(column) or Label()

    def name(self, column: str) -> str:
        return self.label(column).name or column

    def names(self, columns: Sequence[str]) -> list[str]:
        return [self.name(column) for column in columns]

    def with_columns(self, columns: Sequence[str]) -> list[str]:
        """Return each label, followed by the column that `predict` reads where the two differ."""
        return [one if one == self.name(one) else f"{self.name(one)} [{one}]" for one in columns]

    def with_unit(self, column: str) -> str:
        """Return a heading, as in "Age (years)"."""
        unit = self.label(column).unit
        return f"{self.name(column)} ({unit})" if unit else self.name(column)

    def value(self, column: str, value: str) -> str:
        return self.label(column).values.get(value_key(value), value)

    def values(self, column: str, values: Sequence[str]) -> list[str]:
        """Return words for each value that tell it from the others."""
        return distinct({value: self.value(column, value) for value in values})

    def coded(self, column: str, values: Sequence[str]) -> str:
        """Show a code beside its words, as in "death, status = 2", so that both can be checked."""
        codes, words = " or ".join(values), " or ".join(self.values(column, values))
        return f"{column} = {codes}" if words == codes else f"{words}, {column} = {codes}"

    def yes_means(self, column: str, value: str) -> str:
        """Return the column's label if it names a condition that `value` affirms, or else ""."""
        name = self.label(column).name
        says_yes = truth(self.value(column, value)) is True
        return name if says_yes and not _NAMES_NO_EVENT.search(name) else ""

    def event(self, column: str, value: str) -> str:
        """Return the words that complete "the risk of ..."."""
        words = self.value(column, value)
        if words != value and truth(words) is None:
            return words
        return self.yes_means(column, value) or f"the event ({self.name(column)} = {words})"

    def clock(self, column: str) -> str:
        """Return the title of an axis of follow-up time."""
        name = self.name(column)
        is_said = self.time_unit.removesuffix("s") in name.lower()
        return name if is_said else f"{name} ({self.time_unit})"

    def duration(self, column: str, time: float) -> str:
        """Say a stretch of follow-up as people do: 1,826 days are "5 years"."""
        if not self.time_unit:
            return f"{_counted(time, 'units')} of {self.name(column)}"
        years = _whole_years(time, self.time_unit)
        return _counted(years, "years") if years else _counted(time, self.time_unit)

    def restricted_to(
        self, columns: Collection[str], levels: Mapping[str, Collection[str]]
    ) -> "Labels":
        """Keep the labels of these columns only.

        A column in `levels` keeps the words for those levels only, since its other values may be
        too rare to be named.
        """
        kept = {name: label for name, label in self.columns.items() if name in columns}
        for name in kept.keys() & levels.keys():
            named = set(map(value_key, levels[name]))
            values = {key: words for key, words in kept[name].values.items() if key in named}
            kept[name] = replace(kept[name], values=values)
        return replace(self, columns=kept)


def value_key(value: object) -> str:
    """Return a key that is the same for 1, 1.0 and "01"."""
    text = str(value).strip()
    with suppress(ValueError):
        return f"{float(text):z.15g}"
    return text


def distinct(words: Mapping[str, str]) -> list[str]:
    """Return the words for each key. Where several share theirs, the key follows in brackets."""
    uses = Counter(words.values())
    return [
        said if uses[said] == 1 or said == key else f"{said} ({key})" for key, said in words.items()
    ]


def _counted(number: float, plural: str) -> str:
    return f"{number:,.12g} {plural.removesuffix('s') if number == 1 else plural}"


def _whole_years(time: float, unit: str) -> int:
    """Return the time in years if those are whole, with or without leap days, or else 0."""
    if unit == "months":
        return int(time // 12) if time % 12 == 0 else 0
    years = round(time / 365.25)
    return years if unit == "days" and 365 * years <= time <= math.ceil(365.25 * years) else 0
