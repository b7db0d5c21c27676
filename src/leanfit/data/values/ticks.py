"""Read cells that list several answers, such as "1,4" or "cough; fever".

Each answer is a *tick*, as of a box on a form. The hard part is to tell such a list from a number
with a decimal comma, and from one answer with a comma in it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.spelling import ANSWER_SEPARATORS, answers_in, is_blank_number, tick_key, tidy
from leanfit.data.table import BLANK, FEWEST_NAMED_ROWS, Ticks
from leanfit.data.values.levels import MANY_LEVELS, Levels, recode
from leanfit.data.wording import quoted
from leanfit.errors import InputError
from leanfit.findings import Answer

# These two are judgements. Free text has few answers that recur, and 2,2 is a number.
_COMMON_SHARE = 0.8  # Common answers must make up this share of all mentions.
_REPEATED_SHARE = 0.01  # This share of the cells with several answers may hold one twice.
# A number has its two halves alike about once in ten, so among this many it would have done so.
_ENOUGH_PAIRS = 30
_JUDGED_SPELLINGS = 2000  # This many distinct cells are judged.
_FIRST_CELLS = 200  # This many cells are enough to rule a list out.
_MOST_SHUFFLED = 20  # No higher code is expected before a lower one.
_LIKE_A_NUMBER = re.compile(r"[+-]?[\d.]*(,\d+)?")
_ANSWER_CODE = re.compile(r"[1-9]?\d")
_SPACED_CODES = re.compile(r"\d\d?( \d\d?)*|NA|")


@dataclass(frozen=True)
class _SplitCells:
    """A column's distinct cells, each cut into the keys of its answers."""

    cells: list[list[str]]
    rows: list[int]  # These count the rows that hold each cell.

    @classmethod
    def of(cls, texts: Sequence[str], rows: Sequence[int], separator: str) -> Self:
        return cls([answers_in(text, separator) for text in texts], list(rows))

    def mentions(self, places: slice = slice(None)) -> Counter[str]:
        """Count the rows that give each answer, at these places in their lists."""
        found = Counter[str]()
        for answers, rows in zip(self.cells, self.rows, strict=True):
            found.update(dict.fromkeys(answers[places], rows))
        return found

    @property
    def rows_with_several(self) -> int:
        """Count the rows that hold more than one answer."""
        return sum(n for answers, n in zip(self.cells, self.rows, strict=True) if len(answers) > 1)

    @property
    def answers_recur(self) -> bool:
        """Tell whether the same few answers come in any place, unlike those of "Lima, Peru"."""
        every, first, later = (self.mentions(it) for it in (slice(None), slice(1), slice(1, None)))
        common = [rows for rows in every.values() if rows >= FEWEST_NAMED_ROWS]
        cells = zip(self.cells, self.rows, strict=True)
        repeats = sum(rows for answers, rows in cells if len(set(answers)) < len(answers))
        leading = sum(rows for answer, rows in later.items() if answer in first)
        return (
            1 < len(common) <= MANY_LEVELS
            and sum(common) >= _COMMON_SHARE * every.total()
            and repeats <= _REPEATED_SHARE * self.rows_with_several
            and 2 * leading >= later.total() > 0
        )

    @property
    def codes_ascend(self) -> bool:
        """Tell whether codes are listed in order, as the two halves of a decimal number are not."""
        return all(int(a) < int(b) for answers in self.cells for a, b in pairwise(answers))

    @property
    def codes_are_shuffled(self) -> bool:
        """Tell whether many cells pair the same codes in any order, but never one with itself."""
        first, later = self.mentions(slice(1)), self.mentions(slice(1, None))
        distinct = all(len(set(answers)) == len(answers) for answers in self.cells)
        return self.rows_with_several >= _ENOUGH_PAIRS and distinct and later.keys() <= first.keys()


def may_be_codes(values: Floats) -> bool:
    """Tell quickly whether numbers with a decimal comma could be pairs of codes."""
    for value in values[:_FIRST_CELLS].tolist():
        hundredths = round(100 * (value % 1)) if value % 1 > 0 else 0
        # The codes 1,10 were read as 1.1.
        later = hundredths if hundredths % 10 or hundredths <= 20 else hundredths // 10
        if later and (int(value) == later or not 1 <= value < max(later, _MOST_SHUFFLED + 1)):
            return False
    return bool((values % 1 > 0).any())


def separator_of(spellings: Levels, decimal: str | None) -> tuple[str | None, bool]:
    """Return what parts the answers in a column's cells, if any does, and whether that is sure.

    `decimal` is the mark that the table's numbers show.
    """
    joined = "\n".join(spellings.labels[:_JUDGED_SPELLINGS])
    found = [one for one in ANSWER_SEPARATORS if one in joined]
    if " " in found and not all(map(_SPACED_CODES.fullmatch, joined.split("\n")[:_FIRST_CELLS])):
        found.remove(" ")
    for separator in found:
        texts, rows = _commonest_cells(spellings)
        split = _SplitCells.of(texts, rows, separator)
        often = split.rows_with_several >= FEWEST_NAMED_ROWS
        if separator != "," or not all(map(_LIKE_A_NUMBER.fullmatch, texts)):
            if often and split.answers_recur:
                return separator, True
        elif split.rows_with_several and all(map(_ANSWER_CODE.fullmatch, split.mentions())):
            # Every cell could be either a pair of codes or a number with a decimal comma.
            halves = len(split.mentions(slice(1, None))) == 1  # An example is 1,5 and 2,5.
            fractions = any(text.startswith("0,") for text in texts)
            like_numbers = halves or fractions
            if often and split.answers_recur and split.codes_ascend and not like_numbers:
                return separator, True
            plausible = decimal != "," and (split.answers_recur or split.codes_ascend)
            if split.codes_are_shuffled or plausible:
                return separator, False
    return None, True


def number_or_answers(spellings: Levels, name: str) -> InputError:
    """Return the question whether a cell such as 1,4 is one number or two answers."""
    text = next(tidy(text) for text in spellings.labels if "," in text)
    return InputError(
        f"{name} holds {quoted(text)}. Is that two answers, or one number?",
        Answer(f"{name} lists several answers in a cell", {"ticks": [name]}),
        Answer(f"{name} is a number with a decimal comma", {"numeric": [name]}),
        kind="number-or-answers",
        variables=[name],
    )


def _commonest_cells(spellings: Levels) -> tuple[list[str], list[int]]:
    """Return the commonest cells that are not blank, with their rows."""
    counts = spellings.counts()
    commonest = np.argsort(-counts, kind="stable")[:_JUDGED_SPELLINGS].tolist()
    cells = [(tidy(spellings.labels[index]), int(counts[index])) for index in commonest]
    cells = [(text, rows) for text, rows in cells if not is_blank_number(text)]
    return [text for text, _ in cells], [rows for _, rows in cells]


def as_ticks(spellings: Levels, separator: str | None = None) -> Levels:
    """Return a level for each set of answers. The default separator is the first found."""
    texts = ["" if is_blank_number(text) else text for text in map(tidy, spellings.labels)]
    if separator is None:
        separator = _first_separator(texts)
    # Each answer is labelled by its commonest spelling.
    counts, typed = spellings.counts().tolist(), Counter[str]()
    for text, rows in zip(texts, counts, strict=True):
        typed.update(
            dict.fromkeys(map(str.strip, text.replace("|", separator).split(separator)), rows)
        )
    label_of = {tick_key(text): text for text in sorted(typed, key=lambda it: (typed[it], it))}

    def in_order(keys: Sequence[str]) -> list[str]:
        rising = sorted(set(keys), key=lambda key: (int(key) if key.isdecimal() else np.inf, key))
        return [label_of[key] for key in rising]

    split = _SplitCells.of(texts, counts, separator)
    mentions = split.mentions().most_common(MANY_LEVELS)
    answers = in_order([key for key, rows in mentions if rows >= FEWEST_NAMED_ROWS])
    sets = [separator.join(in_order(keys)) for keys in split.cells]
    code_of = {label: code for code, label in enumerate(sorted(set(sets) - {""}))}
    codes = recode(spellings.codes, [code_of.get(label, BLANK) for label in sets])
    levels = Levels(list(code_of), codes)
    return replace(levels, ticks=Ticks(separator, tuple(answers))) if answers else levels


def _first_separator(texts: Sequence[str]) -> str:
    """Return the likeliest separator that occurs. A space counts only between numbered answers."""
    joined = "\n".join(texts)
    spaced = all(_SPACED_CODES.fullmatch(text) for text in texts if text)
    found = (one for one in ANSWER_SEPARATORS if one in joined and (spaced or one != " "))
    return next(found, ",")
