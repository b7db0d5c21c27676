"""How `predict` reads each column, as tables that an export can look up."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

from leanfit.data.spelling import BLANKS_AMONG_NUMBERS, is_blank_level, level_key, tick_key, tidy
from leanfit.data.values.numbers import as_number
from leanfit.model.definition.fields import Categorical, ModelData, Numeric
from leanfit.model.definition.levels import synonyms

BLANKS = tuple(sorted(BLANKS_AMONG_NUMBERS))
# Programs that know nothing of Unicode take these characters out of a level.
SPACES = {"tab": "\t", "line_feed": "\n", "carriage_return": "\r", "no_break_space": "\xa0"}
INVISIBLES = {"zero_width_space": "\u200b", "byte_order_mark": "\ufeff", "soft_hyphen": "\xad"}

_NUMERAL = re.compile(r"-?[\d.]{1,15}", re.ASCII)  # A longer one could equal its neighbour.


@dataclass(frozen=True)
class NumberReading:
    column: str
    blanks: tuple[str, ...]  # These are in lower case, and add to the usual BLANKS.
    codes: tuple[float, ...]  # These numbers mean "not measured".
    words: dict[str, float]  # These texts, in lower case, mean a number.
    grouped: bool  # The text 22.739 could mean thousands, so it is not read as a number.
    strict: bool  # A row with text here gets no prediction.


@dataclass(frozen=True)
class LevelReading:
    """The tables give the level that a tidy text means, and are tried in order. None is a blank."""

    column: str
    levels: tuple[str, ...]
    exact: dict[str, str | None] = field(default_factory=dict)
    numbers: dict[float, str | None] = field(default_factory=dict)  # 1, 01 and 1.00 are alike.
    lower: dict[str, str | None] = field(default_factory=dict)  # These are in lower case.


@dataclass(frozen=True)
class TicksReading:
    """Several answers in a cell, read as `spelling.answers_in` does."""

    column: str
    separator: str
    levels: tuple[str, ...]
    keys: tuple[str, ...]  # Each level has one.
    blanks: tuple[str, ...]  # These are in lower case, and add to the usual BLANKS.


Reading = NumberReading | LevelReading | TicksReading
KINDS = {NumberReading: "number", LevelReading: "level", TicksReading: "ticks"}


def readings(model: ModelData) -> list[Reading]:
    """Give a reading for each of the model's `columns`."""
    found = [_reading(model, variable) for variable in model.variables]
    return found if model.exposure is None else [*found, _numbers(model, model.exposure, None)]


def _reading(model: ModelData, variable: Numeric | Categorical) -> Reading:
    if isinstance(variable, Numeric) or variable.numbered:
        return _numbers(model, variable.name, variable)
    if not variable.separator:
        return _levels(model, variable)
    name, answers = variable.name, tuple(variable.levels)
    blanks = tuple(tidy(code).lower() for code in model.missing_codes.get(name, ()))
    return TicksReading(name, variable.separator, answers, tuple(map(tick_key, answers)), blanks)


def _numbers(model: ModelData, name: str, variable: Numeric | Categorical | None) -> NumberReading:
    mark = model.written.decimal
    codes = {code: as_number(code, mark) for code in model.missing_codes.get(name, ())}
    texts = {level_key(code).lower() for code, number in codes.items() if math.isnan(number)}
    words, large = {}, True
    if isinstance(variable, Categorical):
        words = {word: float(level) for word, level in synonyms(variable).items() if word.isalpha()}
        large = max(abs(float(level)) for level in variable.levels) >= 1000
    elif variable is not None:
        large = max(map(abs, variable.range)) >= 1000
    return NumberReading(
        column=name,
        blanks=tuple(sorted(texts - BLANKS_AMONG_NUMBERS)),
        codes=tuple(sorted({number for number in codes.values() if not math.isnan(number)})),
        words=words,
        grouped=mark == "," and large,
        strict=not isinstance(variable, Categorical),
    )


def _levels(model: ModelData, variable: Categorical) -> LevelReading:
    found = LevelReading(variable.name, tuple(variable.levels))
    for blank in BLANKS:
        if is_blank_level(blank.title()):
            found.lower[blank] = None
        elif is_blank_level(blank):
            found.exact.update(dict.fromkeys([blank.upper(), blank]))
    for code in model.missing_codes.get(variable.name, ()):
        found.lower.update(dict.fromkeys(form.lower() for form in _forms(code)))
        _add_number(found, code, None)

    alike = Counter(tidy(level).casefold() for level in variable.levels)
    for level in variable.levels:
        case_counts = alike[tidy(level).casefold()] > 1
        for form in _forms(level):
            # Programs differ on the lower case of İ or Σ.
            as_typed = case_counts or not form.isascii() or _NUMERAL.fullmatch(level_key(form))
            if as_typed and found.lower.get(form.lower(), level) is not None:
                found.exact.setdefault(form, level)
            if not case_counts:
                found.lower.setdefault(form.lower(), level)
    numerals = Counter(map(level_key, variable.levels))
    for level in variable.levels:
        if numerals[level_key(level)] == 1:
            _add_number(found, level, level)
    for word, level in synonyms(variable).items():
        for form in [word] if word.isalpha() else [word, f"{word}.0", f"{word}.00"]:
            found.lower.setdefault(form, level)

    for text, meant in list(found.lower.items()):  # A final full stop makes no new level.
        if meant is not None and re.search(r"[\w)]\.?$", text):
            found.lower.setdefault(text[:-1] if text.endswith(".") else f"{text}.", meant)
    return found


def _add_number(reading: LevelReading, text: str, level: str | None) -> None:
    key = level_key(text)
    if _NUMERAL.fullmatch(key) and key.count(".") < 2 and key.strip("-."):
        reading.numbers.setdefault(float(key), level)


def _forms(label: str) -> list[str]:
    """Tidy a label as a program would that knows Unicode, and as one would that does not."""
    plainly = label.translate({ord(c): " " for c in SPACES.values()})
    plainly = plainly.translate(dict.fromkeys(map(ord, INVISIBLES.values())))
    return list(dict.fromkeys([tidy(label), re.sub(" +", " ", plainly).strip(" ")]))
