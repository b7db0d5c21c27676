"""Decide what a column is: a numeric or categorical variable, or something to set aside."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Literal, Self

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.data import hints
from leanfit.data.checking.profile import Profile, profiles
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
_NEARLY_ALL = 0.9  # This share is a judgement.
_USABLE = ("numeric", "categorical")
_FEWEST_TRAITS = 3
_MOST_TEXTS = 30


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
        profile = profiles(numbers, FEW_VALUES if recipe.few_values_are_levels else 2)

        def kind_of(name: str, column: Column) -> Kind:
            if isinstance(column, Levels):
                return _kind_of_levels(name, column, name == key)
            return _kind_of_numbers(name, column, profile[name], recipe, name == key)

        kinds = {name: given.get(name) or kind_of(name, c) for name, c in columns.items()}
        return cls(columns, kinds, predictors.keys(), declared, key)

    def as_seen_in(self, rows: Bools) -> Self:
        """Drop the levels that are constant in these rows, or a batch would set copies apart."""
        levels = {n: c.codes for n, c in self.columns.items() if isinstance(c, Levels)}
        fixed = {name for name, codes in levels.items() if not np.ptp(codes[rows])}
        return replace(self, predictors=[name for name in self.predictors if name not in fixed])

    @cached_property
    def variables(self) -> dict[str, Column]:
        return {name: self.columns[name] for name in self.predictors if self.kinds[name] in _USABLE}

    def variables_but(self, left_out: Collection[str]) -> dict[str, Column]:
        return {name: column for name, column in self.variables.items() if name not in left_out}

    @cached_property
    def labels(self) -> list[str]:
        """Return the columns that may say whose a row is, or when it was taken."""
        texts = (
            n
            for n, c in self.columns.items()
            if isinstance(c, Levels) and len(c.labels) > FEW_VALUES and not c.ticks
        )
        return list(
            dict.fromkeys([*hints.likely_labels(list(self.kinds)), *islice(texts, _MOST_TEXTS)])
        )

    @cached_property
    def traits(self) -> dict[str, Column]:
        """Return the columns in which rows are compared: the variables or, if few, all usable."""
        if len(self.variables) >= _FEWEST_TRAITS:
            return self.variables
        return {name: self.columns[name] for name, kind in self.kinds.items() if kind in _USABLE}


def _kind_of_numbers(
    name: str, values: Floats, profile: Profile, recipe: Recipe, is_key: bool
) -> Kind:
    if not profile.known:
        return "empty"
    if profile.most - profile.least <= ROUNDING * max(-profile.least, profile.most):
        ticked = _is_tick(number_label(profile.least), profile.known, len(values))
        return "categorical" if ticked else "constant"
    if is_key or (profile.whole and hints.named_like_id(name)):
        few = profile.distinct < min(MIN_GROUPS, _NEARLY_ALL * profile.known)
        return "categorical" if few else "identifier"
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


def _counts_rows(name: str, profile: Profile) -> bool:
    """Tell whether whole numbers are row numbers.

    Measurements that lie as close as 1 apart also tie, and numbers that were dealt out do not. The
    limits here are judgements.
    """
    distinct, known = profile.distinct, profile.known
    if is_unnamed(name):
        # Each stacked frame's index starts anew.
        stacked = profile.successors >= max(MIN_GROUPS - 1, _NEARLY_ALL * distinct)
        return distinct >= _NEARLY_ALL * known or (stacked and profile.least in (0, 1))
    if known <= FEW_VALUES or known - distinct > min(known / 100, profile.successors / 20):
        return False
    # Between a full run and a few neighbours, only the name can tell.
    dealt = profile.successors >= min(20 if hints.named_like_counter(name) else 100, 0.8 * known)
    return dealt and not hints.named_like_scale(name)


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
