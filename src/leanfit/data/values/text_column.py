"""Read a column of text as numbers or as levels, one distinct spelling at a time."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.arrays import Bools, Floats
from leanfit.data.cells import Cells, as_text, is_text
from leanfit.data.hints import named_like_id
from leanfit.data.limits import MAX_LEVELS
from leanfit.data.names import is_unnamed
from leanfit.data.spelling import is_blank_number, level_key, trim
from leanfit.data.table import BLANK
from leanfit.data.values.dates import are_dates, days_since_1970
from leanfit.data.values.levels import FEW_VALUES, MANY_LEVELS, Levels, number_levels, text_levels
from leanfit.data.values.numbers import (
    all_readings,
    as_number,
    is_quantity,
    marks_shown,
    mostly_numerals,
    plain_to_limits,
    point_may_group,
    without_codes,
    without_limit_sign,
)
from leanfit.data.values.words_among_numbers import words_question
from leanfit.data.wording import count, quoted
from leanfit.errors import InputError
from leanfit.findings import Answer

_LETTERED_CODE = re.compile(r"[A-Z]+[\d.]+")
_LETTERED_NUMBER = re.compile(r"([A-Z]*)\d+([A-Z]*)")
# A measurement has at most this many kinds of letter, such as K, M and B.
_MOST_UNIT_LETTERS = 3


@dataclass(frozen=True)
class TextColumn:
    """One column of `cells`, with its codes for "not measured".

    A *spelling* is a distinct cell. Each is a blank, a numeral, a limit such as `<0.05`, or other
    text. The arrays here have one entry for each spelling, unless they are said to be by row.
    """

    cells: Cells
    name: str
    missing: Sequence[str]

    @cached_property
    def spellings(self) -> Levels:
        """Return the distinct cells, with the missing codes blanked."""
        text = as_text(self.cells.columns[self.name]).combine_chunks()
        encoded = pc.dictionary_encode(text)
        texts = encoded.dictionary.to_pylist()
        if self.missing:
            codes = {level_key(code).casefold() for code in self.missing}
            texts = ["" if level_key(text).casefold() in codes else text for text in texts]
        return Levels(texts, encoded.indices.fill_null(BLANK).to_numpy())

    @cached_property
    def _readings(self) -> tuple[Floats, Floats]:
        """Return each spelling's value with a decimal point, and with a decimal comma."""
        return all_readings([without_limit_sign(text) for text in self.spellings.labels])

    @cached_property
    def _limits(self) -> Bools:
        """Mark the spellings that are a number after < or >."""
        signed = [without_limit_sign(text) != text for text in self.spellings.labels]
        return np.array(signed, bool) & ~np.isnan(np.fmin(*self._readings))

    @cached_property
    def _numerals(self) -> Bools:
        """Mark the spellings that are a number and no limit."""
        return ~np.isnan(np.fmin(*self._readings)) & ~self._limits

    @cached_property
    def non_numbers(self) -> Bools:
        """Mark the spellings that are neither numerals nor blanks. Limits are among them."""
        pairs = zip(self.spellings.labels, self._numerals.tolist(), strict=True)
        return np.array([not (numeral or is_blank_number(text)) for text, numeral in pairs], bool)

    @cached_property
    def _words(self) -> Bools:
        """Mark the spellings that cannot be given a value at all."""
        return self.non_numbers & ~self._limits

    @cached_property
    def _distinct_numbers(self) -> Floats:
        return np.unique(np.fmin(*self._readings)[self._numerals])

    def _has_few_integers(self) -> bool:
        values = self._distinct_numbers
        return len(values) <= FEW_VALUES and bool(np.all(values % 1 == 0))

    @cached_property
    def _plain_to_limits(self) -> tuple[Floats, Bools] | None:
        """Read a long column of measurements at once, if only limits such as `<0.05` are text."""
        column = self.cells.columns[self.name]
        if not is_text(column) or any(without_limit_sign(code) != code for code in self.missing):
            return None
        start = pc.unique(column[:1000]).to_pylist()
        many = len(start) > MANY_LEVELS and mostly_numerals(filter(None, start[:MANY_LEVELS]))
        return plain_to_limits(column, self.cells) if many else None

    def at_limit(self) -> int:
        """Count the rows that give only a limit."""
        if self._plain_to_limits:
            return int(self._plain_to_limits[1].sum())
        return int(self.spellings.counts()[self._limits].sum())

    def levels(self) -> Levels:
        return text_levels(self.spellings)

    def numbers(self) -> Floats:
        """Return each row's number, or ask about the text. Dates such as 2024-01-31 count days."""
        if self._plain_to_limits:
            return without_codes(self._plain_to_limits[0], self.missing, self.cells.decimal)
        if not self._words.any():
            return self._by_row(self._value_of_spellings())
        texts = np.array([trim(text) for text in self.spellings.labels], dtype=object)
        days = None if self._numerals.any() else days_since_1970(list(texts[self.non_numbers]))
        if days is None:
            raise self._words_question()
        values = np.full(len(texts), np.nan)
        values[self.non_numbers] = days
        return self._by_row(values)

    def inferred(self, categorical: bool) -> Floats | Levels:
        """Read the column as numbers or as levels, whichever its spellings show."""
        if not categorical and self._plain_to_limits:
            return self.numbers()
        declared = pa.types.is_dictionary(self.cells.columns[self.name].type)
        texts = self.spellings.labels
        if len(texts) > 10 * MANY_LEVELS and not np.isfinite(all_readings(texts[:500])).any():
            mixed = False  # This is plainly text, so not every spelling needs to be read.
        elif not self.non_numbers.any():
            return number_levels(self.numbers()) if declared else self.numbers()
        elif not (categorical or declared) and self._is_measured_to_limits():
            return self.numbers()
        else:
            mixed = not (categorical or declared) and self._check_mixture()
        levels = self.levels()
        return replace(levels, dates=are_dates(levels.labels), mixed=mixed)

    def _is_measured_to_limits(self) -> bool:
        """Tell `<0.05` among measurements from bands such as `<50`, or the scale 0, 1, `>1`."""
        rare = 10 * self.at_limit() < self.spellings.counts()[self._numerals].sum()
        return not self._words.any() and (rare or not self._has_few_integers())

    def _value_of_spellings(self) -> Floats:
        """Return each spelling's value, or NaN.

        The column's other numbers settle what `1,200` means, or else the file's do, or the user.
        """
        point, comma = self._readings
        shown = marks_shown(point, comma)
        mark = next(iter(shown)) if len(shown) == 1 else self.cells.decimal
        if mark is None:
            doubtful = np.abs(point - comma) > 0
            if not point_may_group(self.cells):
                doubtful &= np.array(["," in text for text in self.spellings.labels], bool)
            if doubtful.any():
                row, spelling = self._first(doubtful)
                raise InputError(
                    f"{self._cell(row)}, which could be {point[spelling]:g} or "
                    f"{comma[spelling]:g}.",
                    Answer("The decimal mark is a point, as in 1,234.5", {"decimal": "."}),
                    Answer("The decimal mark is a comma, as in 1.234,5", {"decimal": ","}),
                    kind="which-decimal",
                )
        self._check_percentages(np.fmin(point, comma))
        first, second = (comma, point) if mark == "," else (point, comma)
        return without_codes(np.where(np.isnan(first), second, first), self.missing, mark)

    def _check_percentages(self, values: Floats) -> None:
        """Refuse a bare 14 among 12% and 15%, since it is more likely a slip than 1400%."""
        if "%" not in "".join(self.spellings.labels):
            return
        marked = np.array(["%" in text for text in self.spellings.labels])
        coded = np.isin(values, [as_number(code) for code in self.missing])
        bare, counts = ~marked & ~coded & (np.abs(values) > 1), self.spellings.counts()
        if 0 < counts[bare].sum() < counts[marked].sum():
            raise InputError(
                f"{self._cell(self._first(bare)[0])}, among percentages, and would count a "
                "hundred times as much as they do. Add its % sign, or remove all of them.",
                kind="bare-percentage",
                variables=[self.name],
            )

    def _check_mixture(self) -> bool:
        """Refuse measurements with text among them, and tell whether these levels pass for numbers.

        The caller has found that some spellings are no numbers.
        """
        if named_like_id(self.name) or is_unnamed(self.name):
            return False
        counts = self.spellings.counts()
        text_counts, numerals = counts[self.non_numbers], counts[self._numerals].sum()
        share = text_counts.sum() / (text_counts.sum() + numerals)
        texts = [self.spellings.labels[index] for index in np.flatnonzero(self.non_numbers)[:200]]
        measured = 2 * sum(map(is_quantity, texts)) > len(texts)

        values = self._distinct_numbers
        if self._has_few_integers():
            # 0, 1, 2 and 3+ are levels, unless the text is rare enough to be a slip.
            faulty = share < 0.1 and text_counts.min() < 5
        elif _are_numbered_and_lettered(values, texts) or _are_codes(values, texts):
            faulty = False
        elif len(counts) > MANY_LEVELS and not measured:
            # Tickets and diagnoses such as V57 are codes, although most of them are digits.
            coded = share >= 0.1 or all(map(_LETTERED_CODE.fullmatch, texts))
            faulty = len(texts) <= FEW_VALUES or not coded
        else:
            faulty = share <= 0.5 or (measured and len(values) > FEW_VALUES)
        if faulty and self._words.any():
            raise self._words_question(may_be_levels=True)
        return share <= 0.5 or (measured and len(texts) > FEW_VALUES)

    def _words_question(self, may_be_levels: bool = False) -> InputError:
        labels = self.spellings.labels
        row, spelling = self._first(self._words)
        others = int(self.spellings.counts()[self._words].sum()) - 1
        also = f" (nor {'is' if others == 1 else 'are'} {count(others, 'other cell')})"
        message = f"{self._cell(row)}, which is not a number{also if others else ''}."
        words, counts = Counter[str](), self.spellings.counts().tolist()
        for index in np.flatnonzero(self._words).tolist():
            words[trim(labels[index])] += counts[index]
        if are_dates([trim(labels[spelling])]):
            message += " To count as a number of days, every date must be written as 2024-01-31."
            words.clear()
        return words_question(
            message, self.name, words, may_be_levels and len(labels) <= MAX_LEVELS
        )

    def _cell(self, row: int) -> str:
        """Say where a row's cell is and what it holds, as a message begins."""
        text = self.spellings.labels[self.spellings.codes[row]]
        return f"In {self.cells.where(row)}, column {self.name} holds {quoted(trim(text))}"

    def _first(self, chosen: Bools) -> tuple[int, int]:
        """Return the first row with one of the chosen spellings, and that spelling."""
        row = int(np.argmax(np.append(chosen, False)[self.spellings.codes]))
        return row, int(self.spellings.codes[row])

    def _by_row(self, values: Floats) -> Floats:
        """Expand a value for each spelling to one for each row."""
        return np.append(values, np.nan)[self.spellings.codes]


def _are_codes(values: Floats, texts: Sequence[str]) -> bool:
    """Tell whether these are labels such as 14, 14A and M60, or a long run with a 136A."""
    lettered = [_LETTERED_NUMBER.fullmatch(trim(text)) for text in texts]
    if np.any(values % 1) or not all(lettered):
        return False
    marks = {match.groups() for match in lettered if match}
    in_turn = len(values) > MANY_LEVELS and values[0] == 1 and np.mean(np.diff(values) == 1) > 0.9
    return len(marks) > _MOST_UNIT_LETTERS or bool(in_turn)


def _are_numbered_and_lettered(values: Floats, texts: Sequence[str]) -> bool:
    """Tell whether these are labels such as the chromosomes: 1 to 22, X and Y."""
    letters = sum(len(text) == 1 and text.isupper() for text in texts)
    return letters > 1 and len(values) <= 30 and np.array_equal(values - 1, range(len(values)))
