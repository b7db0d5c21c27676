"""Which terms each variable owns. Every fold shares this, so that their models line up.

A term that a fold has no use for, such as a level that it never saw, is a column of zeros there.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.spelling import ticked
from leanfit.data.table import BLANK, FEWEST_NAMED_ROWS, Table, Variable
from leanfit.design.term_kernels import enough_rows
from leanfit.design.values import MOST_SPECIALS, Values

NO_TERM = -1
# This is a judgement: where more levels than this are numbers, they are codes and have no order.
MOST_NUMBERED_LEVELS = 10


@dataclass(frozen=True)
class Coding:
    """The terms of a scale of ordered answers, or of a column that lists several ticked answers.

    A scale enters as a number, its rank, which may bend as any number may. An answer off the scale
    takes the mean rank and an indicator, as a special value does. Each tick has an indicator.

    Attributes
    ----------
    names : (terms,)
        The name of each term.
    values : (terms, levels + 2)
        Each term's value at each level, at any other level, and at a blank. NaN takes the average.
    """

    names: tuple[str, ...]
    values: Floats

    @classmethod
    def of(cls, variable: Variable, codes: Ints) -> Self:
        name, levels, ticks = variable.name, variable.levels, variable.ticks
        blanks, *counts = np.bincount(codes + 1, minlength=len(levels) + 1).tolist()
        places = np.arange(len(levels) + 2)
        if ticks:
            names = [f"{name} has {answer}" for answer in ticks.answers]
            terms = [*np.array(ticked([*levels, "", ""], ticks.answers, ticks.separator))]
        else:
            off_the_scale = range(variable.scale, len(levels))
            flagged = [place for place in off_the_scale if counts[place] >= FEWEST_NAMED_ROWS]
            names = [name, *(f"{name} = {levels[place]}" for place in flagged)]
            rank = np.where(places < variable.scale, places + 1, np.nan)
            terms = [rank, *(places == place for place in flagged)]
        if blanks:
            names.append(f"{name} = blank")
            terms.append(places == places[-1])
        return cls(tuple(names), np.array(terms, float))


@dataclass(frozen=True)
class Layout:
    """The place of every term in the design.

    Attributes
    ----------
    dummy_coding : bool
        Whether each variable's first level has no term, indicators are not scaled, and a blank
        number has no indicator. Otherwise every level has a term, unless there are only two.
    follows_the_values : bool
        Whether numbers can be special or clipped.
    starts : (variables + 1,)
        Variable v owns the terms starts[v]:starts[v + 1].
    owner : (terms,)
        The variable of each term.
    indicators, ranks
        The terms that are 0 or 1, and those that are a scale's rank.
    codings : mapping by variable
        The terms of scales and ticks, which are fixed, where other levels' depend on the fold.
    numeric, value_term, blank_term : (columns of Table.numbers,)
        Each column's variable, the term of its value, and its indicator of blanks or NO_TERM.
    special_term, room : (columns of Table.numbers,)
        The first of the terms for a column's special values, and how many such terms it has.
    codes_only : (columns of Table.numbers,)
        Whether only what looks like a code is special, because the order of the rest matters.
    whole_table : Values
        The bounds and special values that all rows show. The outcome has no part in them.
    incomplete
        The columns of Table.numbers that have a blank.
    categorical, is_numbered : (columns of Table.codes,)
        Each column's variable, and whether its levels are a few numbers. Such levels identify
        nobody, so a rare one need not be pooled.
    first_slot : (columns of Table.codes + 1,)
        Where each column's slots start. It has a slot per level, and a last one for blanks.
    slot_number : (slots,)
        The level as a number, where a rare level is to take the effect of the nearest.
    """

    dummy_coding: bool
    follows_the_values: bool
    starts: Ints
    owner: Ints
    indicators: Ints
    codings: Mapping[int, Coding]
    ranks: Ints

    numeric: Ints
    value_term: Ints
    blank_term: Ints
    special_term: Ints
    room: Ints
    codes_only: Bools
    whole_table: Values
    incomplete: Ints

    categorical: Ints
    is_numbered: Bools
    first_slot: Ints
    slot_number: Floats

    @classmethod
    def of(
        cls,
        table: Table,
        dummy_coding: bool,
        follows_the_values: bool = False,
        monotone: Bools | None = None,
    ) -> Self:
        """Lay out a table's terms. `monotone` marks the variables that have a known direction."""
        is_numeric = np.array([variable.kind == "numeric" for variable in table.variables], bool)
        numeric, categorical = np.flatnonzero(is_numeric), np.flatnonzero(~is_numeric)
        widths = np.ones(len(table.variables), np.int64)  # These count each variable's terms.

        # A number has its value, then any indicator of blanks, and then those of special values.
        incomplete = np.isnan(table.numbers.min(axis=0))
        has_blank_term = incomplete & (not dummy_coding)
        codes_only = np.zeros(len(numeric), bool) if monotone is None else monotone[numeric]
        if follows_the_values:
            most = np.full(len(numeric), MOST_SPECIALS)
            whole_table = Values.of(table.numbers.T, np.arange(len(table)), most, codes_only)
        else:
            whole_table = Values.as_given(len(numeric), len(table))
        room = _room(table, whole_table)
        widths[numeric] += has_blank_term + room

        with_levels = [table.variables[index] for index in categorical]
        levels = np.array([len(variable.levels) for variable in with_levels], np.int64)
        distinct = levels + (table.codes.min(axis=0) == BLANK)  # A blank is one more level.
        has_reference = dummy_coding | (distinct == 2)
        widths[categorical] = np.maximum(distinct - has_reference, 1)
        codings = {
            index: Coding.of(variable, table.values(variable))
            for index, variable in zip(categorical.tolist(), with_levels, strict=True)
            if variable.scale or variable.ticks
        }
        widths[list(codings)] = [len(coding.names) for coding in codings.values()]

        starts = np.append(0, widths.cumsum())
        ranks = starts[[index for index in codings if table.variables[index].scale]]
        return cls(
            dummy_coding=dummy_coding,
            follows_the_values=follows_the_values,
            starts=starts,
            owner=np.repeat(np.arange(len(widths)), widths),
            indicators=np.delete(np.arange(starts[-1]), np.append(starts[numeric], ranks)),
            codings=codings,
            ranks=ranks,
            numeric=numeric,
            value_term=starts[numeric],
            blank_term=np.where(has_blank_term, starts[numeric] + 1, NO_TERM),
            special_term=starts[numeric] + 1 + has_blank_term,
            room=room,
            codes_only=codes_only,
            whole_table=whole_table,
            incomplete=np.flatnonzero(incomplete),
            categorical=categorical,
            is_numbered=np.array([_is_numbered(v, dummy_coding) for v in with_levels], bool),
            first_slot=np.append(0, (levels + 1).cumsum()),
            slot_number=np.concatenate(
                [[], *(_slot_numbers(v, dummy_coding) for v in with_levels)]
            ),
        )

    @property
    def terms(self) -> int:
        return len(self.owner)

    def slots(self, variable: Variable) -> slice:
        """Return the slots of a categorical variable's levels, and of its blank."""
        return slice(self.first_slot[variable.column], self.first_slot[variable.column + 1])

    def takes_nearest(self, variable: Variable) -> bool:
        """Tell whether a rare or unseen level takes the effect of the nearest number."""
        return bool(self.is_numbered[variable.column]) and not self.dummy_coding


def _is_numbered(variable: Variable, dummy_coding: bool) -> bool:
    numbers = variable.level_numbers
    if numbers is None or len(numbers) > MOST_NUMBERED_LEVELS:
        return False
    return dummy_coding or all(float(number).is_integer() for number in numbers)


def _slot_numbers(variable: Variable, dummy_coding: bool) -> Floats:
    if dummy_coding or not _is_numbered(variable, dummy_coding):
        return np.full(len(variable.levels) + 1, np.nan)
    return np.append(variable.level_numbers or (), np.nan)


def _room(table: Table, values: Values) -> Ints:
    """Count each column's special values that have rows enough for an effect of their own."""
    numbers = table.numbers.T
    room = np.zeros(len(values.low), np.int64)
    for column, special in zip(values.special_column, values.special, strict=True):
        room[column] += np.count_nonzero(numbers[column] == special) >= enough_rows(len(table))
    return room
