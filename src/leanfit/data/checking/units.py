"""Find which rows are of one person, animal or thing, where no ID says so. No outcome is read.

A unit that is missed lies on both sides of a split, and the model then scores well by recognising
it. Each search names a table whose units only that search finds. Those with a name such as
`nlme::Milk` are in Rdatasets, and the others are planted by the `check` benchmark.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise

import numpy as np

from leanfit.arrays import Ints
from leanfit.data import hints
from leanfit.data.checking.keys import GroupKey, joins_rows, repeated_ids, stems_of
from leanfit.data.checking.kinds import MIN_GROUPS, TypedColumns
from leanfit.data.checking.likeness import RankedColumns, sample_of
from leanfit.data.table import BLANK
from leanfit.data.values.columns import as_levels, codes_of, sizes_of
from leanfit.data.values.levels import MANY_LEVELS, Levels

# All these limits are judgements, which the `check` benchmark guards.
# Fewer values are species, arms or sites, unless they are numbered or named as IDs.
_FEWEST_UNITS = 10
_FEWEST_NUMBERED = 5
_MOST_UNLABELLED = 0.3  # This share of the rows may lack a label.
_FEW_JOINED = 0.1  # Labels that are too many to predict from need join only this share of rows.
# Units are of even sizes if none has over this multiple of the median, and this share repeats.
_EVEN_RATIO = 3
_EVEN_REPEATED = 0.8
_CLEARLY_ALIKE = 0.42  # Other units need this intraclass correlation.
_TOO_SPARSE_TO_TIE = 20  # Numbers that are usually so far apart would not tie by chance.
_CONSECUTIVE = 0.9  # Numbers were assigned in turn if this share of them follows another.
_FEWER_STEMS = 2 / 3  # A stem names a larger unit if it leaves at most this share of the labels.
_PANEL_KNOWN = 0.9  # In a panel, over this share of the rows have both a unit and a time.
_PANEL_FILLED = 0.5  # And over this share of all pairs of a unit and a time have a row.
_FEWEST_BESIDE_PAIR = 4  # It takes so many columns to tell units from the cells of a design.

# These two keep the check quick.
_MOST_PAIRS_TRIED = 5
_LABELS_SEEN = 20
_SERIAL = re.compile(r"[A-Z]{1,2}|[^\W\d]*[-_ #]?\d+")


def find_keys(typed: TypedColumns, rows: int, order_column: str | None) -> list[GroupKey]:
    """Return the IDs that repeat and, unless they join most rows, the best other key.

    `order_column` is the column that the user gave as the order, if any.
    """
    ids = repeated_ids(typed)
    if any(joins_rows(key.units.codes) for key in ids):
        return ids
    search = _UnitSearch(typed, rows, order_column)
    for find in search.named_as_people, search.alike, search.in_panel, search.within_sites:
        if keys := list(find()):
            best = max(keys, key=lambda key: (not key.measured, key.stem, key.likeness))
            if best.doubted:
                best = replace(best, doubted=tuple(name for key in keys for name in key.doubted))
            return [*(key for key in ids if key.name != best.name), best]
    return ids


class _UnitSearch:
    """The ways in which a column shows a unit. Each looks at a sample before all the rows.

    Attributes
    ----------
    times
        The columns that may say when a row was taken.
    codes
        The sample's codes in each other column of text or whole numbers.
    candidates
        Those of these columns that the user did not ask for as predictors.
    """

    def __init__(self, typed: TypedColumns, rows: int, order_column: str | None) -> None:
        self.typed = typed
        self.sample = sample_of(rows)
        self.times: list[str] = []
        self.codes: dict[str, Ints] = {}
        for name in typed.labels:
            column, kind = typed.columns[name], typed.kinds[name]
            if kind in ("constant", "empty"):
                continue
            if name == order_column or kind == "date" or hints.named_like_time(name):
                self.times.append(name)
            elif isinstance(column, Levels) or not np.any(column[self.sample] % 1 > 0):
                self.codes[name] = codes_of(column, self.sample)
        self.candidates = [name for name in self.codes if name not in typed.declared]

    @cached_property
    def ranked(self) -> RankedColumns:
        return RankedColumns.of(self.typed.traits, self.sample)

    def named_as_people(self) -> Iterator[GroupKey]:
        """Yield numbered columns that are named as people, but have too few values to be an ID.

        This finds the tasters of `reshape2::french_fries`. The subjects of a school are words.
        """
        for name in filter(hints.named_like_person, self.candidates):
            units = as_levels(self.typed.columns[name])
            if len(units.labels) < MIN_GROUPS and _are_numbered(units) and _may_be_units(units):
                yield GroupKey(name, units)

    def alike(self) -> Iterator[GroupKey]:
        """Yield columns whose rows are alike in most others when they share a value or a stem.

        This finds the litters of `nlme::RatPupWeight`, and the patient in a scan's name.
        """
        for name in self.candidates:
            if key := self._alike_stems(name):
                yield key
            if key := self._alike_values(name):
                yield key

    def in_panel(self) -> Iterator[GroupKey]:
        """Yield columns that form a panel: each value has one row at most times, and never two.

        This finds the cows of `nlme::Milk`, whose rows are too little alike to show them.
        """
        for time in self.times:
            sampled_times = codes_of(self.typed.columns[time], self.sample)
            if not 0 < sampled_times.max() < len(sampled_times) / 2:
                continue
            for name in self.candidates:
                once_each = _never_twice(self.codes[name], sampled_times)
                if not once_each or hints.named_like_scale(name):
                    continue
                units = as_levels(self.typed.columns[name])
                if _is_panel(units, codes_of(self.typed.columns[time])):
                    yield GroupKey(name, units)

    def within_sites(self) -> Iterator[GroupKey]:
        """Yield numbers that start anew within the column before, and whose rows are alike.

        This finds ewes that are numbered from 1 on each farm, whom neither column names alone.
        """
        if len(self.typed.traits) < 2 + _FEWEST_BESIDE_PAIR:
            return
        pairs = (pair for pair in pairwise(self.codes) if self._may_nest(*pair))
        for pair in islice(pairs, _MOST_PAIRS_TRIED):
            site, name = pair
            in_site = self.ranked.semivariances(self.codes[site], pair).within
            in_number = self.ranked.semivariances(self.codes[name], pair).within
            # Two separate effects, of the site and of the number, would leave this much variance.
            left_by_both = np.maximum(in_site + in_number - 1, 0)
            sampled = _paired(self.codes[site], self.codes[name])
            if likeness := self.ranked.likeness(sampled, pair, _FEWEST_UNITS, left_by_both):
                columns = self.typed.columns
                codes = _paired(codes_of(columns[site]), codes_of(columns[name]))
                labels = [str(code) for code in range(codes.max() + 1)]
                yield GroupKey(name, Levels(labels, codes), likeness=likeness, within=site)

    def _may_nest(self, site: str, name: str) -> bool:
        """Tell whether the column is numbered, and makes units of even sizes within each site."""
        codes, column = self.codes[name], self.typed.columns[name]
        if name not in self.candidates or codes.max() < 2:
            return False
        if isinstance(column, Levels):
            numbered = _are_numbered(column)
        else:
            numbered = np.nanmax(column[self.sample]) <= codes.max() + 1
        return numbered and _are_even(_paired(self.codes[site], codes))

    def _alike_values(self, name: str) -> GroupKey | None:
        """Return the column as a key if its rows are alike, and its values are like units'."""
        codes = self.codes[name]
        if np.mean(codes == BLANK) > _MOST_UNLABELLED:
            return None
        numeric = self.typed.kinds[name] == "numeric"
        likeness = self.ranked.likeness(codes, [name], _FEWEST_NUMBERED, ordered=numeric)
        if not likeness:
            return None

        units = as_levels(self.typed.columns[name])
        even = _are_even(units.codes)
        measured = numeric and not (_are_assigned(units, even) or hints.ends_like_id(name))
        # A study takes about as many rows of each unit; districts and makes come in all sizes.
        planned = even and not measured
        if not planned and likeness <= _CLEARLY_ALIKE:
            return None
        if len(units.labels) > MANY_LEVELS and not measured:
            joined = joins_rows(units.codes, _FEW_JOINED)
        else:
            joined = joins_rows(units.codes)
        if not joined or (measured and not even and _may_tie_by_chance(units)):
            return None
        few = len(units.labels) < _FEWEST_UNITS and not hints.named_like_id(name)
        if few and not (planned and _are_numbered(units)):
            return None

        # Words may be people or makers, and a few numbers may be dogs or stages.
        are_words = units.numbers is None and not _are_numbered(units)
        doubted = (name,) if (few or are_words) and self._may_predict(name) else ()
        return GroupKey(name, units, likeness=likeness, measured=measured, doubted=doubted)

    def _may_predict(self, name: str) -> bool:
        """Tell whether this is a predictor that neither its name nor a panel shows as a unit."""
        if name not in self.typed.variables or hints.named_like_id(name):
            return False
        return all(key.name != name for key in self.in_panel())

    def _alike_stems(self, name: str) -> GroupKey | None:
        """Find the largest unit that the start of the labels names: the patient, not the slide."""
        levels = self.typed.columns[name]
        if not isinstance(levels, Levels) or self.typed.kinds[name] == "categorical":
            return None
        if not _are_codes(levels):
            return None

        def likeness(codes: Ints) -> float:
            return self.ranked.likeness(codes, [name], _FEWEST_NUMBERED)

        present, places = np.unique_inverse(self.codes[name])
        sampled = Levels([levels.labels[code] if code >= 0 else "" for code in present], places)
        if not any(likeness(stems.codes) for stems in stems_of(sampled)):
            return None
        key, distinct = None, len(levels.labels)
        for stems in filter(_may_be_units, stems_of(levels)):
            is_larger = len(stems.labels) <= _FEWER_STEMS * distinct
            if is_larger and (alike := likeness(stems.codes[self.sample])):
                key = GroupKey(name, stems, stem=True, likeness=alike)
                distinct = len(stems.labels)
        return key


def _paired(first: Ints, second: Ints) -> Ints:
    """Return a code for each pair of codes. It is blank where either is."""
    pairs = first * (second.max() + 1.0) + second
    return codes_of(np.where((first == BLANK) | (second == BLANK), np.nan, pairs))


def _never_twice(units: Ints, times: Ints) -> bool:
    """Tell whether nearly all rows have a unit and a time, and no two have the same of both."""
    known = np.count_nonzero((units != BLANK) & (times != BLANK))
    possible = (units.max() + 1.0) * (times.max() + 1)
    if not _PANEL_KNOWN * len(units) < known <= possible:
        return False
    return bool(_paired(units, times).max() + 1 == known)


def _is_panel(units: Levels, times: Ints) -> bool:
    """Tell whether many units each have one row at most of the times."""
    filled = len(units.codes) / len(units.labels) / (times.max() + 1)
    fewest = _FEWEST_UNITS if units.numbers is None else MIN_GROUPS  # A few could be a scale.
    if filled <= _PANEL_FILLED or len(units.labels) < fewest:
        return False
    return _never_twice(units.codes, times) and joins_rows(units.codes)


def _may_be_units(units: Levels) -> bool:
    fewest = _FEWEST_NUMBERED if _are_numbered(units) else _FEWEST_UNITS
    return len(units.labels) >= fewest and joins_rows(units.codes)


def _are_even(codes: Ints) -> bool:
    """Tell whether the units have about as many rows each, and most have several."""
    sizes = sizes_of(codes)
    if not len(sizes) or sizes.max() > _EVEN_RATIO * np.median(sizes):
        return False
    return bool(np.mean(sizes > 1) > _EVEN_REPEATED)


def _are_numbered(units: Levels) -> bool:
    """Tell whether the labels are like 3, P3 or C. Kinds have names, and bands have ranges."""
    return all(map(_SERIAL.fullmatch, units.labels))


def _are_codes(levels: Levels) -> bool:
    """Tell whether most labels are codes, since phrases that start alike are not of one unit."""
    texts = levels.labels[:_LABELS_SEEN]
    codes = sum(" " not in text or any(map(str.isdigit, text)) for text in texts)
    return codes > len(texts) / 2


def _are_assigned(units: Levels, even: bool) -> bool:
    """Tell whether numbers were assigned, in turn or equally often, and not measured."""
    if np.ptp(units.counts()) == 0:
        return True
    in_turn = np.mean(np.diff(units.numbers or ()) == 1) >= _CONSECUTIVE
    return bool(in_turn and (even or len(units.labels) > MIN_GROUPS))


def _may_tie_by_chance(units: Levels) -> bool:
    """Tell whether the numbers lie so close that a measurement would repeat some of them."""
    return bool(np.median(np.diff(units.numbers or ())) < _TOO_SPARSE_TO_TIE)
