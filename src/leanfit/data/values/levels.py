"""Columns of levels: fold the spellings of one level together, and match levels to known ones."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.arrays import Floats, Ints
from leanfit.data.limits import MAX_LEVELS
from leanfit.data.spelling import (
    BLANKS_AMONG_NUMBERS,
    is_blank_level,
    level_key,
    number_label,
    tidy,
    trim,
)
from leanfit.data.table import BLANK, Ticks

FEW_VALUES = 10  # This is a judgement: up to this many distinct numbers can be levels.
MANY_LEVELS = 100  # This is a judgement: a column with more levels is free text.
_FULL_STOP = re.compile(r"(?<=[\w)])\.$")
_ZERO_DECIMALS = re.compile(r"^(-?\d+)\.0+$")
_DIAGNOSIS_CODE = re.compile(r"([A-Za-z]|0\d)\d+(\.\d+)?")
_GENOTYPE = re.compile(r"(([a-z])/?\2)+")


@dataclass(frozen=True)
class Levels:
    """A categorical column, as its labels and a code for each row."""

    labels: Sequence[str]
    codes: Ints  # Each is an index into the labels, or BLANK.
    numbers: tuple[float, ...] | None = None  # These exist when every level is a number.
    respelled: tuple[str, ...] = ()  # These levels were typed in several ways.
    dates: bool = False
    mixed: bool = False  # The column holds both numbers and text.
    # These three are as in a table's Variable.
    ordered: bool = False
    scale: int = 0
    ticks: Ticks | None = None

    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.labels) + 1)[1:]

    def sorted(self) -> "Levels":
        """Sort the levels as text, unless they are numbers or have an order of their own."""
        if self.numbers is not None or self.ordered:
            return self
        order = sorted(range(len(self.labels)), key=self.labels.__getitem__)
        labels = [self.labels[index] for index in order]
        return replace(self, labels=labels, codes=recode(self.codes, np.argsort(order)))


def recode(codes: Ints, new: Sequence[int] | Ints) -> Ints:
    """Replace each code by `new[code]`. Blanks stay blank."""
    return np.append(new, BLANK).astype(np.int32)[codes]


def number_levels(values: Floats) -> Levels:
    """Make a level of each distinct number, in ascending order."""
    blank = np.isnan(values)
    # Adding 0.0 removes a negative zero.
    distinct = np.unique(values[~blank] if blank.any() else values) + 0.0
    codes = np.searchsorted(distinct, values).astype(np.int32)
    codes[blank] = BLANK
    numbers = tuple(distinct.tolist())
    return Levels([number_label(number) for number in numbers], codes, numbers)


def text_levels(spellings: Levels, known: Sequence[str] = ()) -> Levels:
    """Make one level for all spellings that look alike, under the commonest of them.

    `known` are a model's levels, which may show that these are codes.
    """
    if len(spellings.labels) > MAX_LEVELS and _are_tidy(spellings.labels):
        return spellings
    keys = [tidy(text) for text in spellings.labels]
    keys = ["" if is_blank_level(key) else _FULL_STOP.sub("", key) for key in keys]
    # Beside V10 or 042, the diagnosis 250.0 is not 250.
    if not any(map(_DIAGNOSIS_CODE.fullmatch, [*keys, *known])):
        keys = [_ZERO_DECIMALS.sub(r"\1", key) for key in keys]
    if not _case_matters(set(keys) - {""}):
        keys = [key.casefold() for key in keys]

    texts = [trim(text) for text in spellings.labels]
    if "" not in keys and len(set(keys)) == len(keys):
        return Levels(texts, spellings.codes)

    # The spellings are taken from the commonest, so the first of each key becomes its label.
    counts = spellings.counts().tolist()
    code_of, labels, respelled = {"": BLANK}, list[str](), set[str]()
    for index in sorted(range(len(keys)), key=lambda index: (-counts[index], texts[index])):
        key = keys[index]
        if key not in code_of:
            code_of[key] = len(labels)
            labels.append(texts[index])
        elif key:
            respelled.add(labels[code_of[key]])
    codes = recode(spellings.codes, [code_of[key] for key in keys])
    return Levels(labels, codes, respelled=tuple(sorted(respelled)))


def _are_tidy(texts: Sequence[str]) -> bool:
    """Tell quickly that folding would change nothing, as in a column of a million IDs."""
    lower = pc.utf8_lower(pa.array(texts, pa.string()))
    plain = pc.all(pc.match_substring_regex(lower, r"^[!-~]+( [!-~]+)*$")).as_py()
    stopped = pc.any(pc.match_substring_regex(lower, r"\.0*$")).as_py()
    blanks = pc.any(pc.is_in(lower, pa.array(sorted(BLANKS_AMONG_NUMBERS)))).as_py()
    return plain and not stopped and not blanks and len(pc.unique(lower)) == len(lower)


def _case_matters(keys: Collection[str]) -> bool:
    """Tell whether case is all that tells the levels apart, or they are genotypes such as `Aa`."""
    if len({key.casefold() for key in keys}) == 1:
        return True
    return any(
        key[0].isupper() and key[-1].islower() and _GENOTYPE.fullmatch(key.lower()) for key in keys
    )


def match_levels(labels: Sequence[str], known: Sequence[str]) -> list[int | None]:
    """Find each label's place among the known levels, by the closest spelling that only one has."""
    places: list[int | None] = [None] * len(labels)
    for key in (tidy, level_key, _caseless, lambda text: _FULL_STOP.sub("", _caseless(text))):
        fitting = defaultdict(list)
        for place, level in enumerate(known):
            fitting[key(level)].append(place)
        for index, label in enumerate(labels):
            if places[index] is None and len(alike := fitting.get(key(label), [])) == 1:
                places[index] = alike[0]
    return places


def _caseless(text: str) -> str:
    return level_key(text).casefold()
