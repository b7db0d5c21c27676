"""Read the text of each option that names columns: a name, a pattern, or a name with a value."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from leanfit.data.names import Names
from leanfit.data.wording import quoted
from leanfit.errors import InputError, Inquiry

# This maps each column that an option covers to whether it was named outright, or by a pattern.
Chosen = Mapping[str, bool]
Condition = tuple[str, str]  # This is a sign such as ">=", and a value.
_SIGN, _EQUALS = re.compile(r"[<>]=?|="), re.compile("=")


@dataclass(frozen=True)
class ColumnOption:
    """What the option `groups` or `order` says: a column, "none", or nothing."""

    column: str | None = None
    stem: bool = False  # The groups are the starts of the column's labels.
    off: bool = False  # The option is "none", so nothing is searched for.
    file_order: str = ""  # This is "rows" or "reversed", where the order is the file's own.

    @classmethod
    def parse(cls, given: str | None, names: Names, option: str) -> Self:
        if given is None:
            return cls()
        if given.lower() == "none":
            return cls(off=True)
        if option == "order" and given in ("rows", "reversed") and names.get(given) is None:
            return cls(file_order=given)
        stem = option == "groups" and given.lower().endswith(":stem") and names.get(given) is None
        return cls(names.find(given[: -len(":stem")] if stem else given, option, not stem), stem)


def find_each(names: Names, given: Sequence[str], option: str) -> tuple[str, ...]:
    """Find the column of each name, and ask about all the names that fit none at once."""
    inquiry, found = Inquiry(), []
    for name in given:
        with inquiry.step():
            found.append(names.find(name, option, len(given) == 1))
    inquiry.stop_if_asked()
    return tuple(dict.fromkeys(found))


def covered_columns(names: Names, patterns: Sequence[str], option: str, inquiry: Inquiry) -> Chosen:
    """Find the columns that these names or patterns cover, and ask about each that covers none."""
    chosen: dict[str, bool] = {}
    for pattern in patterns:
        named = names.get(pattern) is not None
        with inquiry.step():
            for name in names.matching(pattern, option, len(patterns) == 1):
                chosen[name] = named or chosen.get(name, False)
    return chosen


def named_outright(chosen: Chosen) -> list[str]:
    return [name for name, named in chosen.items() if named]


def _split(names: Names, text: str, signs: re.Pattern[str]) -> tuple[str, str, str]:
    """Split text into a column, a sign and a value, though either side may hold such a sign."""
    ways = [(text[: it.start()], it[0], text[it.end() :]) for it in signs.finditer(text)]
    return next((way for way in ways if names.get(way[0])), ways[0] if ways else ("", "", text))


def held_back_conditions(
    names: Names, given: Sequence[str], inquiry: Inquiry
) -> dict[str, tuple[Condition, ...]]:
    """Read texts such as site=north or year>=2020, and gather them by their column."""
    conditions: dict[str, tuple[Condition, ...]] = {}
    for text in given:
        name, sign, value = _split(names, text, _SIGN)
        with inquiry.step():
            if not sign:
                raise InputError(
                    "The rows to hold back are given as COL=VALUE or a range, such as year=2024 "
                    f"or 'year>=2020' (a shell needs the quotes), not {quoted(text)}.",
                    kind="test-rows",
                    about=["test"],
                )
            name = names.find(name, "test")
            conditions[name] = (*conditions.get(name, ()), (sign, value.strip()))
    return conditions


def given_orders(
    names: Names, pairs: Sequence[str], inquiry: Inquiry
) -> dict[str, tuple[str, ...]]:
    """Return each column's answers, from the lowest, as they were typed."""
    orders: dict[str, tuple[str, ...]] = {}
    for pair in pairs:
        pattern, sign, answers = _split(names, pair, _EQUALS)
        with inquiry.step():
            if not sign:
                raise InputError(
                    "An order is a column and its answers from the lowest, such as "
                    f"pain=none,some,much, not {quoted(pair)}.",
                    kind="option-value",
                    about=["ordered"],
                )
            for name in names.matching(pattern, "ordered"):
                orders[name] = (*orders.get(name, ()), answers)
    return orders


def missing_codes(
    columns: Sequence[str], pairs: Sequence[str], inquiry: Inquiry
) -> dict[str, tuple[str, ...]]:
    """Return each column's codes for "not measured"."""
    names = Names(columns)
    codes: dict[str, tuple[str, ...]] = {}
    for pair in pairs:
        pattern, _, code = _split(names, pair, _EQUALS)
        with inquiry.step():
            # A code that names no column, even one such as <=0.5, holds for every column.
            if names.get(pattern) is None and not pattern.strip("<>"):
                covered, code = columns, pair
            else:
                covered = names.matching(pattern, "missing")
            for name in covered:
                codes[name] = (*codes.get(name, ()), code)
    return codes
