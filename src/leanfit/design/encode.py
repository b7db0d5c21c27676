"""A table becomes a design matrix, by what was learned from the training rows alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.table import Table
from leanfit.design.blocks import Number
from leanfit.design.impute import Imputer
from leanfit.design.layout import NO_TERM, Layout
from leanfit.design.rounding import round_near, tidy
from leanfit.design.term_kernels import (
    REFERENCE,
    assign_levels,
    enough_rows,
    expand_levels,
    expand_numbers,
    fewer_rows,
    moments,
    standardise,
)
from leanfit.design.values import Values

# The origin of an equation is a round number within so many standard deviations of the mean. This
# is a judgement. It changes predictions only through pairs, which multiply distances from origins.
_ORIGIN_LEEWAY = 0.1


@dataclass(frozen=True)
class Encoder:
    """What the training rows taught about turning a table into terms.

    A term is (raw − centre) × factor, where raw is a clipped number or a 0/1 indicator.

    Attributes
    ----------
    values : Values
        The bounds and the special values of the numeric columns.
    special_term : (specials,)
        The term of each special value, or NO_TERM.
    role : (slots,)
        Each level's term within its variable, or REFERENCE or UNSEEN.
    other_role : (categorical variables,)
        The role of a rare or unseen level.
    imputer : Imputer or None
        Without one, a blank number takes the mean.
    centre, factor : (terms,)
        The standardisation. The factor of a constant term is 0.
    """

    values: Values
    special_term: Ints
    role: Ints
    other_role: Ints
    imputer: Imputer | None
    centre: Floats
    factor: Floats

    @classmethod
    def fit(
        cls, layout: Layout, table: Table, rows: Ints, impute: Ints, weights: Floats | None = None
    ) -> tuple[Self, Floats]:
        """Learn from the training `rows`, and return the encoder with their (rows, terms) design.

        `impute` lists the columns of `Table.numbers` whose blanks are predicted from the others.
        """
        if layout.follows_the_values:
            values = Values.of(table.numbers.T, rows, layout.room, layout.codes_only)
        else:
            values = Values.as_given(len(layout.numeric), len(rows))
        role, other_role = assign_levels(
            table.codes.T,
            rows,
            layout.first_slot,
            layout.is_numbered,
            layout.slot_number,
            layout.dummy_coding,
        )
        for index in layout.codings:
            role[layout.slots(table.variables[index])] = REFERENCE  # The coding fills these terms.
        special_term = _special_terms(layout, values)
        # The imputer and the standardisation are learned from the raw terms, and so come later.
        raw = cls(values, special_term, role, other_role, None, np.empty(0), np.empty(0))
        x = raw._raw_terms(layout, table, rows, values.low, values.high)
        if len(impute):
            impute = np.union1d(impute, values.special_column)
            raw = replace(raw, imputer=Imputer.fit(x[layout.value_term], impute))
            raw._impute(layout, table, rows, x)

        weights = np.ones(len(rows)) if weights is None else weights / weights.mean()
        centre, factor = moments(x, weights)
        if layout.dummy_coding:
            factor[layout.indicators] = np.sign(factor[layout.indicators])
        else:
            factor *= _sparse_term_factors(layout, values, x)
        standardise(x, centre, factor)
        return replace(raw, centre=centre, factor=factor), x.T

    def design(self, layout: Layout, table: Table, rows: Ints) -> Floats:
        """Encode rows that are to be predicted, as a column-major (rows, terms) matrix.

        They may lie past the training rows, as later years do. But a number that stands apart
        from the whole table is clipped, or one typo would decide the scores.
        """
        training, whole_table = self.values, layout.whole_table
        low = whole_table.low.clip(training.reach_low, training.low)
        high = whole_table.high.clip(training.high, training.reach_high)
        x = self._raw_terms(layout, table, rows, low, high)
        self._impute(layout, table, rows, x)
        standardise(x, self.centre, self.factor)
        return x.T

    def specials(self, column: int) -> list[tuple[float, int]]:
        """Return each special value of a numeric column, with its term."""
        in_column = self.values.special_column == column
        numbers = self.values.special[in_column].tolist()
        return list(zip(numbers, self.special_term[in_column].tolist(), strict=True))

    def term_name(self, layout: Layout, table: Table, term: int) -> str:
        """Name a term as a user would, as in "dose", "dose is blank" or "ward = east"."""
        index = layout.owner[term]
        variable = table.variables[index]
        place = term - layout.starts[index]
        if coding := layout.codings.get(index):
            return coding.names[place]
        if variable.kind == "numeric":
            if term == layout.value_term[variable.column]:
                return variable.name
            for special, special_term in self.specials(variable.column):
                if special_term == term:
                    return f"{variable.name} is {special:.15g}"
            return f"{variable.name} is blank"
        if place == self.other_role[variable.column]:
            return f"{variable.name} = rare levels"
        roles = zip((*variable.levels, "blank"), self.role[layout.slots(variable)], strict=True)
        return f"{variable.name} = {' or '.join(label for label, role in roles if role == place)}"

    def _raw_terms(
        self, layout: Layout, table: Table, rows: Ints, low: Floats, high: Floats
    ) -> Floats:
        """Return the (terms, rows) before they are standardised, with numbers clipped as given."""
        values = self.values
        x = np.zeros((layout.terms, len(rows)))
        expand_numbers(
            table.numbers.T,
            rows,
            layout.value_term,
            layout.blank_term,
            low,
            high,
            values.special_column,
            values.special,
            self.special_term,
            x,
        )
        expand_levels(
            table.codes.T, rows, layout.starts, layout.categorical, layout.first_slot, self.role, x
        )
        for index, coding in layout.codings.items():
            codes = table.values(table.variables[index]).take(rows)
            x[layout.starts[index] : layout.starts[index + 1]] = coding.values[:, codes]
        return x

    def _impute(self, layout: Layout, table: Table, rows: Ints, x: Floats) -> None:
        """Fill the blank numbers of the raw terms x, in place. A special value stays blank."""
        if not self.imputer:
            return
        values = self.values
        known = x[layout.value_term]
        # A line may follow a known number past the training rows, but never a guessed one.
        low, high = values.low[:, None], values.high[:, None]
        filled = self.imputer.fill(known.clip(low, high)).clip(low, high)
        np.copyto(filled, known, where=~np.isnan(known))
        for column, special in zip(values.special_column, values.special, strict=True):
            filled[column, table.numbers[rows, column] == special] = np.nan
        x[layout.value_term] = filled


@dataclass(frozen=True)
class Encoded:
    """Some rows of a table with their encoder, for what must be learned in the user's units."""

    layout: Layout
    table: Table
    rows: Ints
    encoder: Encoder

    def numbers(self, variable: int) -> Floats:
        """Return the rows' numbers, clipped, and blank where they are special."""
        column = self.table.variables[variable].column
        if coding := self.layout.codings.get(variable):
            return coding.values[0, self.table.codes[:, column].take(self.rows)]
        return self.encoder.values.ordinary(column, self.table.numbers[:, column].take(self.rows))

    def number(self, variable: int) -> Number:
        """Describe a numeric variable, or a scale's rank, for the blocks that bend it."""
        encoder = self.encoder
        column = self.table.variables[variable].column
        term = int(self.layout.starts[variable])
        centre, factor = float(encoder.centre[term]), float(encoder.factor[term])
        if steps := self.table.variables[variable].scale:
            return Number(variable, term, centre, factor, 1.0, float(steps), float(round(centre)))
        low, high = tidy(encoder.values.low[column]), tidy(encoder.values.high[column])
        leeway = _ORIGIN_LEEWAY / factor if factor else abs(centre) / 10
        if low > 0:  # A number that is always positive keeps a positive origin.
            leeway = min(leeway, abs(centre) / 2)
        origin = tidy(round_near(centre, leeway))
        return Number(variable, term, centre, factor, low, high, origin)


def _special_terms(layout: Layout, values: Values) -> Ints:
    """Give each column's commonest special values a term, while the layout has room for them."""
    column = values.special_column
    place = np.arange(len(column)) - column.searchsorted(column)
    return np.where(place < layout.room[column], layout.special_term[column] + place, NO_TERM)


def _sparse_term_factors(layout: Layout, values: Values, x: Floats) -> Floats:
    """Return a factor of at most 1 for each term, so that penalties shrink sparse terms more.

    A term that rests on m rows gets a sum of squares of (m / 2)², until that reaches the usual one,
    which is the number of rows. The form of this rule is a judgement.
    """
    rows = x.shape[1]
    resting_on = np.empty(len(x))
    fewer = fewer_rows(x, layout.indicators)
    resting_on[layout.indicators] = np.where(fewer >= enough_rows(rows), fewer, 0)
    resting_on[layout.value_term] = values.varied
    for term in layout.ranks:
        by_rank = np.bincount(x[term, ~np.isnan(x[term])].astype(np.intp), minlength=1)
        resting_on[term] = by_rank.sum() - by_rank.max()
    return np.minimum(resting_on / (2 * np.sqrt(rows)), 1)
