"""A typed table, and the dataset that a study runs on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
from msgspec import Struct

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.labels import Labels
from leanfit.data.outcome import Outcome
from leanfit.data.recipe import Recipe
from leanfit.findings import Finding

BLANK = -1  # This is the code of a blank cell in a categorical variable.
# Nothing that is shown or stored names or describes fewer rows than this, since it could point to a
# person. Five is a judgement, and a customary limit for small cells in published tables.
FEWEST_NAMED_ROWS = 5


@dataclass(frozen=True)
class Ticks:
    """The answers of a column whose cells may list several. Its levels are the sets that occur."""

    separator: str
    answers: tuple[str, ...]  # Only those with rows enough to be named are listed.


@dataclass(frozen=True)
class Variable:
    """One column of a `Table`.

    Attributes
    ----------
    column
        Its place in `Table.numbers` or `Table.codes`.
    levels, ordered
        The levels are in their own order if `ordered`, and otherwise sorted by value or as text.
    level_numbers
        The levels as numbers, when every one is a number.
    scale
        How many of the first levels are the steps of a scale, from the lowest.
    ticks
        The single answers, if a cell may list several.
    """

    name: str
    kind: Literal["numeric", "categorical"]
    column: int
    levels: tuple[str, ...] = ()
    level_numbers: tuple[float, ...] | None = None
    ordered: bool = False
    scale: int = 0
    ticks: Ticks | None = None

    @property
    def is_ranked(self) -> bool:
        """Tell whether its values have an order, so that it can have a shape and a direction."""
        return self.kind == "numeric" or self.scale > 0

    @property
    def parameters(self) -> int:
        """Count the coefficients that it needs, before any bend or blank."""
        if self.ticks:
            return len(self.ticks.answers)
        if self.scale:  # A scale has one slope, and each answer off it has an effect of its own.
            return 1 + len(self.levels) - self.scale
        return max(len(self.levels) - 1, 1)


@dataclass(frozen=True)
class Table:
    """Typed variables, in the user's order, with their values in two column-major arrays.

    `numbers` is (rows, numeric variables), with NaN for a blank. `codes` is (rows, categorical
    variables) of int32, each an index into the levels or BLANK. Both keep the variables' order.
    """

    variables: tuple[Variable, ...]
    numbers: Floats
    codes: Ints

    def __len__(self) -> int:
        return len(self.numbers)

    def values(self, variable: Variable) -> Any:
        """Return the variable's numbers, or its codes."""
        return (self.numbers if variable.kind == "numeric" else self.codes)[:, variable.column]

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            numbers=np.asfortranarray(self.numbers[rows]),
            codes=np.asfortranarray(self.codes[rows]),
        )


class Written(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How a table was written, as far as an export must know it to read the same table."""

    decimal: str = "."  # Where this is a comma, the text 22.739 may mean thousands.
    # These are the names as typed, where more than padding sets one apart from its column's name.
    headers: dict[str, str] = {}
    dates: tuple[str, ...] = ()  # As numbers, these count days from 1970.
    durations: tuple[str, ...] = ()  # These count days.

    def restricted_to(self, columns: Collection[str]) -> "Written":
        return Written(
            decimal=self.decimal,
            headers={name: typed for name, typed in self.headers.items() if name in columns},
            dates=tuple(name for name in self.dates if name in columns),
            durations=tuple(name for name in self.durations if name in columns),
        )


@dataclass(frozen=True)
class Dataset:
    """The rows that have an outcome, after the data check.

    Attributes
    ----------
    table
        The predictors. The columns in `compared`, `confounds` and `markers` are not among them.
    source_rows : (rows,)
        Each row's position among the data rows that were given, from 0.
    recipe
        How the table's columns become terms.
    groups : (rows,)
        Each row's group, as 0, 1, ... without gaps. Identical rows share one too.
    group_column, group_labels
        The column of the groups, unless they only link identical rows. The groups have labels
        where the user named that column.
    order : (rows,)
        The rank of each row's time in `order_column`. Equal times share one.
    compared : (rows,)
        The existing score in `compared_column`, with NaN where it is blank.
    subgroups
        The columns of the option `by`, all as categories.
    confounds
        The columns that are in every model while variables are chosen.
    unused_levels
        The columns that were left out, and could name batches.
    markers
        The columns whose added value is measured.
    keep, costs : (variables,)
        Whether each variable is in every model, and what it or its block costs.
    blocks
        The variables of each block.
    given_columns
        The names of all the columns that were given, whether the study uses them or not.
    set_aside
        Why each column was set aside, as a kind of finding.
    missing_codes
        Each column's codes for "not measured".
    written
        How the file was written, for the exports.
    design
        What was understood, in plain sentences.
    """

    table: Table
    outcome: Outcome
    source_rows: Ints
    recipe: Recipe = field(default_factory=Recipe)
    groups: Ints | None = None
    group_column: str | None = None
    group_labels: tuple[str, ...] = ()
    order: Ints | None = None
    order_column: str | None = None
    compared: Floats | None = None
    compared_column: str | None = None
    subgroups: Table | None = None
    confounds: Table | None = None
    unused_levels: Table | None = None
    markers: Table | None = None
    keep: Bools | None = None
    costs: Floats | None = None
    blocks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    rows_dropped: int = 0
    given_columns: tuple[str, ...] = ()
    set_aside: Mapping[str, str] = field(default_factory=dict)
    missing_codes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    written: Written | None = None
    findings: tuple[Finding, ...] = ()
    design: tuple[str, ...] = ()

    def take(self, rows: Ints) -> Self:
        """Return the dataset of these rows, which must be in ascending order.

        A new field with a value for each row must be added here.
        """
        if len(rows) == len(self.table):
            return self
        groups, labels = self.groups, self.group_labels
        if groups is not None:
            present, groups = np.unique_inverse(groups[rows])
            labels = labels and tuple(labels[group] for group in present)
        return replace(
            self,
            table=self.table.take(rows),
            outcome=self.outcome.take(rows),
            source_rows=self.source_rows[rows],
            groups=groups,
            group_labels=labels,
            order=None if self.order is None else self.order[rows],
            compared=None if self.compared is None else self.compared[rows],
            subgroups=None if self.subgroups is None else self.subgroups.take(rows),
            markers=None if self.markers is None else self.markers.take(rows),
            confounds=None if self.confounds is None else self.confounds.take(rows),
            unused_levels=None if self.unused_levels is None else self.unused_levels.take(rows),
        )

    @property
    def confound_names(self) -> tuple[str, ...]:
        return () if self.confounds is None else tuple(v.name for v in self.confounds.variables)

    @property
    def is_judged_within_groups(self) -> bool:
        """Tell whether the groups are a confound, whose effect is unknown in a held-out group."""
        return self.group_column in self.confound_names

    @property
    def labels(self) -> Labels:
        return self.outcome.labels

    @property
    def is_fixed(self) -> bool:
        """Tell whether every variable is kept, so that the study tests one fixed model."""
        return self.keep is not None and bool(self.keep.all())
