"""The kinds of value that an option can take, and how each is read from what a user gave."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Literal

from leanfit.errors import InputError
from leanfit.findings import Answer

# A parser takes the option's name and one value as it was given.
Parser = Callable[[str, Any], Any]
Kind = Literal[
    "column",
    "columns",  # This is a name, or a pattern such as *_volume.
    "column=value",
    "choice",
    "number",
    "whole number",
    "share",
    "switch",
    "text",
    "file",  # This is read. From Python it can also be a frame.
    "output",  # This is a file or a folder that is written.
    "address",  # This is where a cluster listens.
    "object",  # Only Python can give one.
]


@dataclass(frozen=True)
class Value:
    """What an option takes. A form picks its control by `kind`."""

    kind: Kind
    metavar: str  # `--help` shows this in place of the value.
    parse: Parser
    # These are the words that are understood, with their labels. A choice takes nothing else. A
    # column takes them instead of a name, and a column=value takes them after the sign.
    choices: Mapping[str, str] = field(default_factory=dict)


def _refusal(name: str, message: str, *answers: Answer) -> InputError:
    return InputError(message, *answers, kind="option-value", about=[name])


def _reusable(_: str, value: Any) -> Any:
    """Turn a generator into a list, since the check and the study both read the value."""
    return list(value) if isinstance(value, Iterator) else value


def _as_given(_: str, value: Any) -> Any:
    return value


def _as_text(_: str, value: Any) -> str:
    return str(value)


def _yes_or_no(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise _refusal(name, f"This is True or False, not {value!r}.")
    return bool(value)


def _one_of(*choices: str) -> Parser:
    """Return a parser that takes these words in any case, and with _ for -."""

    def parse(name: str, value: Any) -> str:
        word = str(value).lower().replace("_", "-")
        if word in choices:
            return word
        close = get_close_matches(word, choices, 1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise _refusal(name, f"This is one of {', '.join(choices)}, not {value!r}.{hint}")

    return parse


def _non_negative(name: str, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number < math.inf:
        raise _refusal(name, f"This takes a number of 0 or more, not {value!r}.")
    return number


def _above_zero(name: str, value: Any) -> float:
    number = _non_negative(name, value)
    if number == 0:
        raise _refusal(name, "This must be above 0.")
    return number


def _share(name: str, value: Any) -> float:
    """Read "5%" or 0.05. A bare 5 is refused, with the answer that it means 5%."""
    text = str(value).strip()
    percent = text.endswith("%")
    number = _non_negative(name, text.removesuffix("%"))
    share = round(number / 100, 12) if percent else number
    if share < 1:
        return share
    message = f"This is a share below 100%, such as 5% or 0.05, not {text}."
    if percent or number >= 100:
        raise _refusal(name, message)
    raise _refusal(name, message, Answer(f"It means {number:g}%", {name: f"{number:g}%"}))


def _share_above_zero(name: str, value: Any) -> float:
    share = _share(name, value)
    if share == 0:
        raise _refusal(name, "This share must be above 0.")
    return share


def _named_columns(name: str, value: Any) -> str:
    label, _, pattern = (part.strip() for part in str(value).partition("="))
    if not (label and pattern):
        raise _refusal(name, f"This takes a name and columns, as in blood=lab_*, not {value!r}.")
    return f"{label}={pattern}"


COLUMN = Value("column", "COL", _as_text)
COLUMNS = Value("columns", "COL", _as_text)
NAMED_COLUMNS = Value("text", "NAME=PATTERN", _named_columns)
SWITCH = Value("switch", "", _yes_or_no)
FILE = Value("file", "FILE", _as_given)
OUTPUT_FILE = Value("output", "FILE", _as_given)
OUTPUT_FOLDER = Value("output", "DIR", _as_given)
ADDRESS = Value("address", "ADDRESS", _as_text)
OBJECT = Value("object", "", _reusable)


def text(metavar: str, words: Mapping[str, str] | None = None) -> Value:
    """Take any text. A form suggests the `words`."""
    return Value("text", metavar, _as_text, words or {})


def column_or(words: Mapping[str, str], metavar: str = "") -> Value:
    """Take a column's name, or one of a few words in its place."""
    return Value("column", metavar or "|".join(["COL", *words]), _as_text, words)


def number_or(words: Mapping[str, str], metavar: str) -> Value:
    """Take a number of 0 or more, or one of a few words. Either is kept as text."""

    def parse(name: str, value: Any) -> str:
        word = str(value).strip().lower()
        if word in words:
            return word
        try:
            return f"{_non_negative(name, value):.12g}"
        except InputError:
            ways = ", ".join(words)
            raise _refusal(name, f"This is {ways} or a number from 0, not {value!r}.") from None

    return Value("text", "|".join([*words, metavar]), parse, words)


def column_and_value(metavar: str) -> Value:
    """Take a column and any value, such as age>=65. It is split once the columns are known."""
    return Value("column=value", metavar, _as_text)


def column_and_choice(choices: Mapping[str, str], *, needs_column: bool = True) -> Value:
    """Take COL=WORD. Without `needs_column`, the word alone stands for every column."""

    def parse(name: str, value: Any) -> str:
        column, equals, word = str(value).rpartition("=")
        if needs_column and not equals:
            ways = " or ".join(f"{value}={choice}" for choice in choices)
            raise _refusal(name, f"This takes a column and a word, as in {ways}.")
        return f"{column}{equals}{_one_of(*choices)(name, word)}"

    prefix = "COL=" if needs_column else "[COL=]"
    return Value("column=value", prefix + "|".join(choices), parse, choices)


def choice(choices: Mapping[str, str], metavar: str = "") -> Value:
    """Take one of some words, each of which has a label for a form."""
    return Value("choice", metavar or "|".join(choices), _one_of(*choices), choices)


def whole(least: int, most: float = math.inf, metavar: str = "N") -> Value:
    """Take a whole number from `least` to `most`."""

    def parse(name: str, value: Any) -> int:
        try:
            number = int(value) if isinstance(value, str) else operator.index(value)
        except (TypeError, ValueError):
            raise _refusal(name, f"This takes a whole number, not {value!r}.") from None
        if not least <= number <= most:
            bound = f"at least {least}" if number < least else f"at most {most:,}"
            raise _refusal(name, f"This must be {bound}, not {number}.")
        return number

    return Value("whole number", metavar, parse)


def number(metavar: str = "N", *, above_zero: bool = False) -> Value:
    """Take a finite number of 0 or more."""
    return Value("number", metavar, _above_zero if above_zero else _non_negative)


def share(metavar: str, *, above_zero: bool = False) -> Value:
    """Take a share below 1, given as 5% or as 0.05."""
    return Value("share", metavar, _share_above_zero if above_zero else _share)
