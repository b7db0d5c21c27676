"""Normalise a cell's text, and recognise the spellings of a blank, a yes or a list of answers."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"}
_NEVER_A_LEVEL = {"", "n/a", "?", "nan", "null", "<na>", *_SPREADSHEET_ERRORS}
_SIGNS_OF_A_BLANK = {"na", "n.a.", ".", "-", "--", "'--", "–", "—", "−"}
# Cancer registries write the ones in brackets.
_WORDS_FOR_A_BLANK = {
    *("not available", "not applicable"),
    *("[not available]", "[not applicable]", "[not evaluated]", "[unknown]"),
}
BLANKS_AMONG_NUMBERS = frozenset(_SIGNS_OF_A_BLANK | _WORDS_FOR_A_BLANK | _NEVER_A_LEVEL)

ANSWER_SEPARATORS = ";|, "  # These may part several answers in one cell. The likeliest is first.

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_JOINERS = "\u200c\u200d"  # These are invisible, but they shape Persian words and emoji.
_PLAIN_NUMBER = re.compile(r"[+-]?(\d{1,40}\.?\d{0,40}|\.\d{1,40})", re.ASCII)
_TRUTHS = {
    **dict.fromkeys(["0", "false", "f", "no", "n"], False),
    **dict.fromkeys(["1", "true", "t", "yes", "y"], True),
}


def trim(text: str) -> str:
    """Remove padding, control codes and invisible characters."""
    if not text.isprintable():
        text = "".join(map(_visible, _COLOUR_CODE.sub("", text)))
    return text.strip()


def _visible(character: str) -> str:
    if character in "\t\n\r":
        return " "
    hidden = unicodedata.category(character) in ("Cc", "Cf", "Cs") and character not in _JOINERS
    return "" if hidden else character


def tidy(text: str) -> str:
    """Return one spelling for all texts that look alike. Case is kept."""
    text = trim(text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(dict.fromkeys(map(ord, _JOINERS)))
    return " ".join(text.split())


def level_key(text: str) -> str:
    """Return tidy text in which `1`, `01` and `1.0` are the same."""
    text = tidy(text)
    if not _PLAIN_NUMBER.fullmatch(text):
        return text
    digits = f"{Decimal(text):f}"
    if "." not in digits:
        return digits
    return digits.rstrip("0").rstrip(".") or "0"


def number_label(value: float) -> str:
    """Write a number in full, with no `.0` after a whole one."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def is_blank_level(key: str) -> bool:
    """Tell whether tidy text is a blank among levels, where a dash or a word can be a level."""
    return key in ("NA", "na") or key.lower() in _NEVER_A_LEVEL  # "Na" is sodium.


def is_blank_number(text: str) -> bool:
    """Tell whether this is a blank among numbers, which has more spellings than among levels."""
    return tidy(text).lower() in BLANKS_AMONG_NUMBERS


def truth(text: str) -> bool | None:
    """Return what a spelling of yes or no means, or None for any other text."""
    return _TRUTHS.get(level_key(text).casefold())


def is_tick(text: str) -> bool:
    """Tell whether this is how people mark the rows that have a trait, leaving the others blank."""
    return truth(text) or tidy(text).casefold() in ("x", "+", "✓", "✔", "checked")


def tick_key(answer: str) -> str:
    """Return one spelling of an answer, by steps that every export can take too."""
    return tidy(answer).lower().replace(" ", "").removesuffix(".0")


def answers_in(text: str, separator: str) -> list[str]:
    """Return the keys of the answers in a cell. A bar always parts them, as the exports use it."""
    return list(filter(None, map(tick_key, tidy(text).replace(separator, "|").split("|"))))


def ticked(cells: Sequence[str], answers: Sequence[str], separator: str) -> list[list[bool]]:
    """Return, for each answer, which of the cells hold it."""
    held = [set(answers_in(text, separator)) for text in cells]
    return [[key in keys for keys in held] for key in map(tick_key, answers)]
