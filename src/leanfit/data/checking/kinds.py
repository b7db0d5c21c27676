"""Decide what a column is: a numeric or categorical variable, or something to set aside."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple, Self

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.data import hints
from leanfit.data.names import is_unnamed
from leanfit.data.recipe import Recipe
from leanfit.data.spelling import is_tick, number_label
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.data.values.columns import Column
from leanfit.data.values.dates import are_date_numbers
from leanfit.data.values.levels import FEW_VALUES, MANY_LEVELS, Levels

Kind = Literal["numeric", "categorical", "identifier", "date", "text", "constant", "empty"]

# This is a judgement: fewer values of an ID are sites or batches, which can be predictors.
MIN_GROUPS = 20
ROUNDING = 1e-14  # Relative differences this small are the noise of floating point.
USABLE = ("numeric", "categorical")  # Only columns of these kinds can predict.

# These are judgements too.
_NEARLY_ALL = 0.9
_FEWEST_TRAITS = 3  # With fewer variables, rows are compared in the columns that were left out too.
# Row numbers have at most one tie in so many rows, and one in so many successors.
_ROWS_PER_TIE = 100
_SUCCESSORS_PER_TIE = 20
# They also have this share of successors, or else so many. It takes fewer if the name says so.
_FULL_RUN = 0.8
_MANY_SUCCESSORS = 100
_MANY_IF_NAMED = 20

# These keep the check quick.
_MOST_TEXTS = 30  # So many columns of text are searched for groups and times, whatever their names.
_PROFILED_ROWS = 10_000
_BLOCK_CELLS = 500_000


class _Profile(NamedTuple):
    """The facts that decide the kind of a numeric column."""

    known: int  # This counts the cells that are not blank.
    distinct: int
    least: float
    most: float
    whole: bool
    successors: int  # This counts the values that exceed another by exactly 1.


@dataclass(frozen=True)
class TypedColumns:
    """The predictors, and the other columns that can tell how the rows are related."""

    columns: Mapping[str, Column]
    kinds: Mapping[str, Kind]
    predictors: Collection[str]
    declared: Collection[str]  # These predictors were asked for by name.
    key: str | None  # Two tables were joined on this column, so it is an ID.

    @classmethod
    def of(
        cls,
        predictors: Mapping[str, Column],
        others: Mapping[str, Column],
        recipe: Recipe,
        given: Mapping[str, Kind],
        declared: Collection[str],
        key: str | None,
    ) -> Self:
        """Decide each column's kind, unless it is `given`. The outcome has no part in this."""
        columns = {**predictors, **others}
        numbers = {n: c for n, c in columns.items() if not isinstance(c, Levels) and n not in given}
        profile = _profiles(numbers, FEW_VALUES if recipe.few_values_are_levels else 2)

        def kind_of(name: str, column: Column) -> Kind:
            if isinstance(column, Levels):
                return _kind_of_levels(name, column, name == key)
            return _kind_of_numbers(name, column, profile[name], recipe, name == key)

        kinds = {name: given.get(name) or kind_of(name, c) for name, c in columns.items()}
        return cls(columns, kinds, predictors.keys(), declared, key)

    def as_seen_in(self, rows: Bools) -> Self:
        """Leave out the categorical predictors that are constant in these rows.

        A column that only names the batch would otherwise hide that a held-back row is a copy.
        """
        levels = {n: c.codes for n, c in self.columns.items() if isinstance(c, Levels)}
        fixed = {name for name, codes in levels.items() if not np.ptp(codes[rows])}
        return replace(self, predictors=[name for name in self.predictors if name not in fixed])

    @cached_property
    def variables(self) -> dict[str, Column]:
        """Return the predictors whose kind is usable."""
        return {name: self.columns[name] for name in self.predictors if self.kinds[name] in USABLE}

    def variables_but(self, left_out: Collection[str]) -> dict[str, Column]:
        return {name: column for name, column in self.variables.items() if name not in left_out}

    @cached_property
    def labels(self) -> list[str]:
        """Return the columns that may say whose a row is, or when it was taken."""
        texts = (
            name
            for name, column in self.columns.items()
            if isinstance(column, Levels) and len(column.labels) > FEW_VALUES and not column.ticks
        )
        likely = hints.likely_labels(list(self.kinds))
        return list(dict.fromkeys([*likely, *islice(texts, _MOST_TEXTS)]))

    @cached_property
    def traits(self) -> dict[str, Column]:
        """Return the columns in which rows are compared: the variables or, if few, all usable."""
        if len(self.variables) >= _FEWEST_TRAITS:
            return self.variables
        return {name: self.columns[name] for name, kind in self.kinds.items() if kind in USABLE}


def _kind_of_numbers(
    name: str, values: Floats, profile: _Profile, recipe: Recipe, is_key: bool
) -> Kind:
    if not profile.known:
        return "empty"
    if profile.most - profile.least <= ROUNDING * max(-profile.least, profile.most):
        ticked = _is_tick(number_label(profile.least), profile.known, len(values))
        return "categorical" if ticked else "constant"
    if is_key or (profile.whole and hints.named_like_id(name)):
        few = profile.distinct < min(MIN_GROUPS, _NEARLY_ALL * profile.known)
        return "categorical" if few else "identifier"
    # A date that is written as a number has at least five digits.
    if profile.least >= 1e4 and are_date_numbers(name, values, profile.least, profile.most):
        return "date"
    if hints.heads_row_names(name) and profile.distinct >= _NEARLY_ALL * profile.known:
        return "identifier"
    if profile.whole and _counts_rows(name, profile):
        return "identifier"
    if profile.whole and hints.named_like_code(name):
        return "text" if profile.distinct > MANY_LEVELS else "categorical"
    if recipe.few_values_are_levels:
        return "categorical" if profile.distinct <= FEW_VALUES else "numeric"
    return "categorical" if profile.whole and profile.distinct == 2 else "numeric"


def _counts_rows(name: str, profile: _Profile) -> bool:
    """Tell whether whole numbers are row numbers.

    Measurements that lie as close as 1 apart also tie, whereas row numbers do not.
    """
    distinct, known = profile.distinct, profile.known
    if is_unnamed(name):
        # Each stacked frame's index starts anew.
        stacked = profile.successors >= max(MIN_GROUPS - 1, _NEARLY_ALL * distinct)
        return distinct >= _NEARLY_ALL * known or (stacked and profile.least in (0, 1))
    most_ties = min(known / _ROWS_PER_TIE, profile.successors / _SUCCESSORS_PER_TIE)
    if known <= FEW_VALUES or known - distinct > most_ties:
        return False
    # Between a full run and a few neighbours, only the name can tell.
    many = _MANY_IF_NAMED if hints.named_like_counter(name) else _MANY_SUCCESSORS
    return profile.successors >= min(many, _FULL_RUN * known) and not hints.named_like_scale(name)


def _kind_of_levels(name: str, levels: Levels, is_key: bool) -> Kind:
    distinct, known = len(levels.labels), int(np.count_nonzero(levels.codes >= 0))
    if distinct > 1 and levels.ticks:
        return "categorical"
    if distinct == 1 and _is_tick(levels.labels[0], known, len(levels.codes)):
        return "categorical"
    if distinct < 2:
        return "constant" if distinct else "empty"
    if levels.dates:
        return "date"
    if distinct >= _NEARLY_ALL * known and (distinct > FEW_VALUES or known == len(levels.codes)):
        return "identifier"
    if distinct >= MIN_GROUPS and (is_key or hints.named_like_id(name)):
        return "identifier"
    return "text" if distinct > MANY_LEVELS else "categorical"


def _is_tick(value: str, filled: int, rows: int) -> bool:
    """Tell whether a column's only value marks some rows, as a survey's export does with a choice.

    Any value can, if the rows with it and those without are both enough to have an effect.
    """
    return min(filled, rows - filled) >= (1 if is_tick(value) else FEWEST_NAMED_ROWS)


def _profiles(columns: Mapping[str, Floats], few: int) -> dict[str, _Profile]:
    """Profile each column.

    A sample serves for a long column, unless it has only a `few` values or may count the rows.
    """
    samples = {
        name: values[:: len(values) // _PROFILED_ROWS]
        for name, values in columns.items()
        if len(values) > 2 * _PROFILED_ROWS
    }
    settled = {
        name: profile
        for name, profile in _exact_profiles(samples).items()
        if profile.distinct > few
        if not (profile.whole and profile.distinct >= _NEARLY_ALL * profile.known)
    }
    others = {name: values for name, values in columns.items() if name not in settled}
    return settled | _exact_profiles(others)


def _exact_profiles(columns: Mapping[str, Floats]) -> dict[str, _Profile]:
    """Profile columns of one length, many at a time, since a wide table has thousands."""
    if not columns:
        return {}
    values = list(columns.values())
    block = 1 + _BLOCK_CELLS // len(values[0])
    profiles: list[_Profile] = []
    for start in range(0, len(values), block):
        ordered = np.sort(values[start : start + block])  # Each column is a row, with blanks last.
        lower, upper = ordered[:, :-1], ordered[:, 1:]
        known = np.count_nonzero(~np.isnan(ordered), axis=1)
        least, most = ordered[:, 0], ordered[np.arange(len(ordered)), known - 1]
        distinct = np.count_nonzero(upper > lower, axis=1) + (known > 0)
        whole = ~np.any(np.floor(ordered) < ordered, axis=1)
        successors = np.count_nonzero((upper > lower) & (upper == lower + 1), axis=1)
        fields = (field.tolist() for field in (known, distinct, least, most, whole, successors))
        profiles += map(_Profile, *fields)
    return dict(zip(columns, profiles, strict=True))
