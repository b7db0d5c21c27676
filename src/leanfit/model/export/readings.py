"""How `predict` reads each column, restated as tables that an export can look up.

An export cannot call leanfit's reader, so every spelling of a level or a blank is listed for it.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from leanfit.data.spelling import BLANKS_AMONG_NUMBERS, is_blank_level, level_key, tick_key, tidy
from leanfit.data.values.numbers import as_number
from leanfit.model.definition.fields import Categorical, ModelData, Numeric
from leanfit.model.definition.levels import truth_synonyms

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
    """The level that each tidied text means, with None for a blank.

    The tables `exact`, `numbers` and `lower` are tried in that order.
    """

    column: str
    levels: tuple[str, ...]
    exact: dict[str, str | None] = field(default_factory=dict)
    numbers: dict[float, str | None] = field(default_factory=dict)  # 1, 01 and 1.00 are alike.
    lower: dict[str, str | None] = field(default_factory=dict)  # These are in lower case.


@dataclass(frozen=True)
class TicksReading:
    """A cell that lists several answers, which is split as `spelling.answers_in` does."""

    column: str
    separator: str
    levels: tuple[str, ...]
    keys: tuple[str, ...]  # Each level is matched by this key, from `spelling.tick_key`.
    blanks: tuple[str, ...]  # These are in lower case, and add to the usual BLANKS.


Reading = NumberReading | LevelReading | TicksReading
KINDS = {NumberReading: "number", LevelReading: "level", TicksReading: "ticks"}


def readings(model: ModelData) -> list[Reading]:
    """Give a reading for each of the model's `columns`."""
    found = [_reading(model, variable) for variable in model.variables]
    return (
        found if model.exposure is None else [*found, _number_reading(model, model.exposure, None)]
    )


def _reading(model: ModelData, variable: Numeric | Categorical) -> Reading:
    if isinstance(variable, Numeric) or variable.numbered:
        return _number_reading(model, variable.name, variable)
    if not variable.separator:
        return _level_reading(model, variable)
    name, answers = variable.name, tuple(variable.levels)
    blanks = tuple(tidy(code).lower() for code in model.missing_codes.get(name, ()))
    return TicksReading(name, variable.separator, answers, tuple(map(tick_key, answers)), blanks)


def _number_reading(
    model: ModelData, name: str, variable: Numeric | Categorical | None
) -> NumberReading:
    mark = model.written.decimal
    codes = {code: as_number(code, mark) for code in model.missing_codes.get(name, ())}
    texts = {level_key(code).lower() for code, number in codes.items() if math.isnan(number)}
    words, large = {}, True
    if isinstance(variable, Categorical):
        words = {
            word: float(level) for word, level in truth_synonyms(variable).items() if word.isalpha()
        }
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


def _level_reading(model: ModelData, variable: Categorical) -> LevelReading:
    """List the spellings of a variable's levels. Of two meanings, the first that is added wins."""
    found = LevelReading(variable.name, tuple(variable.levels))
    _add_blanks(found, model.missing_codes.get(variable.name, ()))
    _add_levels(found)
    for word, level in truth_synonyms(variable).items():
        for form in [word] if word.isalpha() else [word, f"{word}.0", f"{word}.00"]:
            found.lower.setdefault(form, level)
    for text, meant in list(found.lower.items()):  # A final full stop makes no new level.
        if meant is not None and re.search(r"[\w)]\.?$", text):
            found.lower.setdefault(text[:-1] if text.endswith(".") else f"{text}.", meant)
    return found


def _add_blanks(reading: LevelReading, missing_codes: Iterable[str]) -> None:
    for blank in BLANKS:
        if is_blank_level(blank.title()):
            reading.lower[blank] = None
        elif is_blank_level(blank):  # NA is a blank, but Na may be a level.
            reading.exact.update(dict.fromkeys([blank.upper(), blank]))
    for code in missing_codes:
        reading.lower.update(dict.fromkeys(form.lower() for form in _tidied_forms(code)))
        _add_number(reading, code, None)


def _add_levels(reading: LevelReading) -> None:
    alike = Counter(tidy(level).casefold() for level in reading.levels)
    for level in reading.levels:
        case_matters = alike[tidy(level).casefold()] > 1
        for form in _tidied_forms(level):
            # Programs differ on the lower case of İ or Σ.
            as_typed = case_matters or not form.isascii() or _NUMERAL.fullmatch(level_key(form))
            is_blank = reading.lower.get(form.lower(), level) is None
            if as_typed and not is_blank:
                reading.exact.setdefault(form, level)
            if not case_matters:
                reading.lower.setdefault(form.lower(), level)
    # 250.1 and 250.10 may be two diagnoses, and then neither is matched by its value.
    numerals = Counter(map(level_key, reading.levels))
    for level in reading.levels:
        if numerals[level_key(level)] == 1:
            _add_number(reading, level, level)


def _add_number(reading: LevelReading, text: str, level: str | None) -> None:
    key = level_key(text)
    if _NUMERAL.fullmatch(key) and key.count(".") < 2 and key.strip("-."):
        reading.numbers.setdefault(float(key), level)


def _tidied_forms(label: str) -> list[str]:
    """Tidy a label in two ways: as a program that knows Unicode would, and as one that does not."""
    plainly = label.translate({ord(c): " " for c in SPACES.values()})
    plainly = plainly.translate(dict.fromkeys(map(ord, INVISIBLES.values())))
    return list(dict.fromkeys([tidy(label), re.sub(" +", " ", plainly).strip(" ")]))
