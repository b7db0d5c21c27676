"""Keys, which are the labels that join rows: the user's column, an ID, or the start of a label."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.arrays import Ints
from leanfit.data import hints
from leanfit.data.checking.kinds import MIN_GROUPS, TypedColumns
from leanfit.data.names import name_key
from leanfit.data.table import BLANK
from leanfit.data.values.columns import Column, as_levels, codes_of, sizes_of
from leanfit.data.values.levels import Levels, recode

# These are judgements.
_LARGEST_UNIT = 1 / 3  # A value that has a larger share of the rows is a kind, and no unit.
_MERGED_FILLED = 2 / 3  # An ID in merged cells is typed in at most this share of the rows.
_MERGED_LONGEST = 1 / 5  # No merged cell spans more than this share of the rows.

# A suffix follows a mark, as in 309_1, or is letters after a digit, as in P17V2.
_MARKS = r"-_./\\: #"
_SUFFIX = rf"([^{_MARKS}])[{_MARKS}]+[^{_MARKS}]+$|(\d)[A-Za-z]+\d{{0,2}}$"
_MOST_SUFFIXES = 8


@dataclass(frozen=True)
class GroupKey:
    """A column that says which rows are of one unit: a person, an animal or a thing.

    Attributes
    ----------
    units
        The unit of each row.
    stem
        Whether the unit is the start of the column's labels, as P17 is of P17V2.
    likeness
        The intraclass correlation that showed the units, or 0 if something else did.
    measured
        Whether the numbers may be a measurement of the unit, so that they still predict.
    within
        The column in each of whose values the numbers start anew, if any.
    doubted
        The predictors, this one among them, that may name units or kinds. Only the user can tell.
    """

    name: str
    units: Levels
    stem: bool = False
    likeness: float = 0.0
    measured: bool = False
    within: str = ""
    doubted: tuple[str, ...] = ()

    @property
    def in_words(self) -> str:
        """Return the key as a message names it."""
        if self.within:
            return f"{self.name} within {self.within}"
        return f"the start of {self.name}" if self.stem else self.name

    @property
    def options(self) -> dict[str, str]:
        """Return the options that ask for this key."""
        return {"groups": f"{self.name}:stem" if self.stem else self.name}


def repeated_ids(typed: TypedColumns) -> list[GroupKey]:
    """Return a key for each column that is named as an ID, or joined two tables, and repeats."""
    keys = []
    for name, kind in typed.kinds.items():
        if kind != "identifier" or not (name == typed.key or hints.named_like_id(name)):
            continue
        units = _units_of_id(typed.columns[name])
        # A few namesakes in a list of names are strangers.
        if units is not None and (name_key(name) != "name" or joins_rows(units.codes)):
            keys.append(_unit_counted_by(units, typed) or GroupKey(name, units))
    return keys


def _units_of_id(column: Column) -> Levels | None:
    """Return the column as units, if it has many values and some rows share one."""
    codes = codes_of(column)
    filled = codes != BLANK
    distinct = int(codes.max()) + 1
    if distinct < MIN_GROUPS:
        return None
    if distinct < filled.sum():
        return as_levels(column)
    # Merged cells leave an ID typed once, above each run of rows.
    runs = np.cumsum(filled)
    if filled.mean() > _MERGED_FILLED or np.bincount(runs).max() > _MERGED_LONGEST * len(runs):
        return None
    return Levels(as_levels(column).labels, np.append(BLANK, codes[filled])[runs])


def _unit_counted_by(ids: Levels, typed: TypedColumns) -> GroupKey | None:
    """Find the unit whose rows this ID only counts, as 1, 2, 3 may count a household's purchases.

    To group by such an ID would put each household on both sides of a split. People who are listed
    anew at each time count up too, but those lists are few or all long.
    """
    starts = ids.codes == 0
    if not np.all(starts[1:] | (np.diff(ids.codes) == 1)):
        return None
    run_of_row = np.cumsum(starts)
    runs, longest = run_of_row[-1], len(ids.labels)
    if runs <= longest or np.median(np.bincount(run_of_row)) > longest / 2:
        return None
    for name in typed.labels:
        column = typed.columns[name]
        codes = codes_of(column)
        if codes.max() + 1 == runs and np.array_equal(np.diff(codes) != 0, starts[1:]):
            return None if hints.named_like_time(name) else GroupKey(name, as_levels(column))
    return None


def joins_rows(codes: Ints, share: float = 0.5) -> bool:
    """Tell whether over this share of the rows have company, and no one unit is very large."""
    sizes = sizes_of(codes)
    in_company = sizes[sizes > 1].sum()
    return bool(in_company > share * len(codes) and sizes.max() <= _LARGEST_UNIT * len(codes))


def stems_of(levels: Levels) -> Iterator[Levels]:
    """Cut one suffix after another off the labels, and yield them each time that some join."""
    texts = pa.array(levels.labels, pa.string())
    distinct = len(levels.labels)
    for _ in range(_MOST_SUFFIXES):
        shorter = pc.replace_substring_regex(texts, _SUFFIX, r"\1\2", max_replacements=1)
        if shorter.equals(texts):
            return
        texts = shorter
        stems = pc.dictionary_encode(texts)
        if len(stems.dictionary) < distinct:
            distinct = len(stems.dictionary)
            codes = recode(levels.codes, stems.indices.to_numpy())
            yield Levels(stems.dictionary.to_pylist(), codes)
