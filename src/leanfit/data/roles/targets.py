"""The columns that make an outcome: the targets, and the weights, exposure or time beside them."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.cells import Cells, is_number
from leanfit.data.checking.column_findings import level_findings
from leanfit.data.checking.kinds import ROUNDING
from leanfit.data.spelling import truth
from leanfit.data.values.columns import (
    Column,
    MissingCodes,
    as_levels,
    is_blank,
    limit_findings,
    read_columns,
    read_levels,
)
from leanfit.data.values.levels import Levels, match_levels, recode
from leanfit.data.wording import count, listing, quoted
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding

# These two are judgements. They let each of five folds test one row of each class, or two rows.
MIN_CLASS_ROWS = 5
MIN_ROWS = 10
MOST_OFFERED = 8  # So many classes are named in a message, or offered as answers.
# Errors are squared and summed, so a target's range must lie between this and its inverse.
_WIDEST_RANGE = 1e140
_WHY_UNUSABLE = {
    "weights": "a weight of 0 in {}",
    "exposure": "no exposure in {} and no count",
    "time": "no time in {}",
}


@dataclass(frozen=True)
class Targets:
    """The cells that an outcome is read from, with what the user declared about them."""

    cells: Cells
    names: tuple[str, ...]
    side: Mapping[str, str]  # These are the columns of "weights", "exposure" and "time".
    missing: MissingCodes
    numeric: Collection[str] = ()  # These targets were declared to be numbers.
    categorical: Collection[str] = ()

    @property
    def all_names(self) -> list[str]:
        """Return every column that the outcome is read from."""
        return [*self.names, *self.side.values()]

    def take(self, rows: Ints) -> Self:
        return replace(self, cells=self.cells.select(self.all_names).take(rows))

    def blank(self, name: str) -> Bools:
        """Mark the cells that are blank, or hold a code for "not measured"."""
        return is_blank(self.as_read(name))

    def empty(self, name: str) -> Bools:
        """Mark the cells that are blank as typed, and not by a code for "not measured"."""
        return replace(self, missing={}).blank(name)

    def as_read(self, name: str) -> Column:
        """Read one column, whatever it holds."""
        return read_columns(self.cells.select([name]), self.missing, categorical=[name])[name]

    def blanks_as(self, value: str | None) -> Self:
        """Write this value into the targets' empty cells."""
        if value is None:
            return self
        columns, other_forms = dict(self.cells.columns), dict(self.cells.other_forms)
        for name in self.names:
            blank = self.empty(name)
            for forms in columns, other_forms:
                if name in forms and blank.any():
                    forms[name] = _filled(forms[name], blank, value)
        cells = replace(self.cells, columns=columns, other_forms=other_forms, storage=None)
        return replace(self, cells=cells)

    def usable_rows(self) -> tuple[Ints, list[Finding]]:
        """Return the rows that have an outcome and a usable weight, exposure or time."""
        if not len(self.cells):
            raise InputError("The table has a header and no rows.", kind="few-rows")
        dropped = np.any([self.blank(name) for name in self.names], axis=0)
        named = " or ".join(self.names)
        if dropped.all():
            coded = self.missing.keys() & self.names
            once = " once its codes for 'not measured' are blanked" if coded else ""
            raise InputError(
                f"Every row lacks {named}{once}, so there is no outcome.",
                kind="blank-target",
                variables=self.names,
                about=["target", "missing"] if coded else ["target"],
            )
        findings = _dropped_findings("missing-target", self.names, dropped, f"no value for {named}")
        for role, name in self.side.items():
            unusable = self._unusable(role, ~dropped)
            findings += _dropped_findings(
                f"no-{role}", [name], unusable, _WHY_UNUSABLE[role].format(name)
            )
            dropped = dropped | unusable
        return np.flatnonzero(~dropped), findings

    def _unusable(self, role: str, among: Bools) -> Bools:
        """Mark the rows `among` these whose weight, exposure or time makes them useless."""
        values = self._amounts(role)
        unusable = among & ~(values > 0)
        self._refuse(role, unusable & (values < 0), "it is never negative")
        if role == "weights":
            self._refuse(role, unusable & np.isnan(values), "each row needs one; 0 leaves it out")
        if role == "exposure":
            counted = np.nan_to_num(self.numbers()[:, 0]) != 0
            self._refuse(role, unusable & counted, f"its {self.names[0]} is not 0, so it needs one")
        if role == "time":
            unusable &= np.isnan(values)
        if (unusable == among).all():
            raise InputError(
                f"{self.side[role]} is 0 or blank in every row that has an "
                "outcome. Name another column.",
                kind="no-amount",
                variables=[self.side[role]],
                about=[role],
            )
        return unusable

    def _refuse(self, role: str, wrong: Bools, rule: str) -> None:
        """Raise an error that names the first `wrong` row and the `rule` that it breaks."""
        if wrong.any():
            row, name = int(wrong.argmax()), self.side[role]
            value = self._numbers(name)[row]
            raise InputError(
                f"In {self.cells.where(row)}, {name} is "
                f"{'blank' if np.isnan(value) else f'{value:g}'}, but {rule}. Correct or remove "
                f"the {count(int(wrong.sum()), 'row')} of that kind.",
                kind="wrong-amount",
                variables=[name],
                about=[role],
            )

    def beside(self, role: str) -> Floats | None:
        """Read the "weights", "exposure" or "time", or return None if no column has that role."""
        return self._amounts(role) if role in self.side else None

    def _amounts(self, role: str) -> Floats:
        name = self.side[role]
        if isinstance(column := self.as_read(name), Levels) and column.dates:
            raise InputError(
                f"{name} holds dates, and must be an amount.",
                kind="dates-as-amount",
                variables=[name],
                about=[role],
            )
        return self._numbers(name)

    def _numbers(self, name: str) -> Floats:
        return np.array(read_columns(self.cells.select([name]), self.missing, [name])[name])

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Read each target as numbers or as levels, by its values unless it was declared."""
        cells = self.cells.select(self.names)
        columns = read_columns(cells, self.missing, self.numeric, self.categorical)
        columns |= {name: as_levels(columns[name]) for name in self.categorical}
        return {n: _yes_or_no(c) if isinstance(c, Levels) else c for n, c in columns.items()}

    def findings(self) -> list[Finding]:
        """Report joined spellings, mixed levels and values at a limit of detection."""
        at_limit: dict[str, int] = {}
        cells = self.cells.select(self.all_names)
        read_columns(cells, self.missing, self.numeric, self.categorical, at_limit=at_limit)
        return [*level_findings(self.columns), *limit_findings(at_limit)]

    def holding_classes(self) -> list[str]:
        """Return the targets that hold words, or just two numbers that were not declared so."""
        return [
            name
            for name, column in self.columns.items()
            if isinstance(column, Levels) or (not self.numeric and len(np.unique(column)) == 2)
        ]

    def levels(self) -> Levels:
        """Read the only target as sorted levels."""
        return _yes_or_no(read_levels(self.cells, self.names[0], self.missing)).sorted()

    def places(self, classes: Sequence[str], hint: str, *about: str) -> Ints:
        """Return each row's index among a model's classes, and refuse a value that is no class."""
        levels = self.levels()
        places = match_classes(levels.labels, classes)
        if None in places:
            unknown = places.index(None)
            row = int(np.argmax(levels.codes == unknown))
            raise InputError(
                f"In {self.cells.where(row)}, the target {self.names[0]} is "
                f"{quoted(levels.labels[unknown])}, and the model knows "
                f"{listing([quoted(label) for label in classes], MOST_OFFERED)}. Correct it, or "
                f"{hint}.",
                kind="unknown-class",
                variables=self.names,
                about=about,
            )
        return np.array(places)[levels.codes]

    def numbers(self) -> Floats:
        """Read the targets as an array of (rows, targets)."""
        return np.array([self._numbers(name) for name in self.names]).T

    def measurements(self) -> Floats:
        """Return the targets' numbers, and refuse them if they are constant, vast or too few."""
        values = self.numbers()
        for name, target in zip(self.names, values.T, strict=True):
            span = float(target.max()) - float(target.min())
            if span <= ROUNDING * np.abs(target).max():
                raise constant_target(name, f"{target[0]:g}")
            if not 1 / _WIDEST_RANGE <= span <= _WIDEST_RANGE:
                raise InputError(
                    f"The values of {name} span {span:.3g}, whose square is beyond a "
                    "computer's numbers. Give them in other units.",
                    kind="target-range",
                    variables=[name],
                )
        if len(values) < MIN_ROWS:
            raise InputError(
                f"The table has {count(len(values), 'row')} with an outcome, and cross-validation "
                f"needs at least {MIN_ROWS}.",
                kind="few-rows",
            )
        return values


def _yes_or_no(levels: Levels) -> Levels:
    """Merge spellings of yes and no into two classes, so that Y, yes, N and no are not four."""
    labels = levels.labels
    letters = all(len(label) == 1 for label in labels)  # T, N and F may well be three classes.
    if len(labels) < 3 or letters or any(truth(label) is None for label in labels):
        return levels
    # The commonest spelling comes last, and so names its class.
    usual = {truth(labels[place]): labels[place] for place in levels.counts().argsort()}
    codes = recode(levels.codes, [list(usual).index(truth(label)) for label in labels])
    return Levels(list(usual.values()), codes, respelled=(usual[truth(labels[0])],))


def _filled(column: pa.ChunkedArray, blank: Bools, value: str) -> pa.ChunkedArray:
    """Write the value into the blanks. A column of numbers turns to text if the value is text."""
    if is_number(column):
        with suppress(ValueError):
            return pc.if_else(blank, float(value), column.cast(pa.float64(), safe=False))
    return pc.if_else(blank, value, column.cast(pa.string()))


def _dropped_findings(kind: str, names: Sequence[str], rows: Bools, why: str) -> list[Finding]:
    message = f"Dropped {count(int(rows.sum()), 'row')} with {why}."
    return [Finding(kind, tuple(names), message)] if rows.any() else []


def constant_target(name: str, value: str) -> InputError:
    return InputError(
        f"The target {name} has only one value, {value}, so there is nothing to predict. It needs "
        "two classes or varying numbers. Is it the right column, and were rows left out?",
        kind="constant-target",
        variables=[name],
        about=["target"],
    )


def match_classes(labels: Sequence[str], classes: Sequence[str]) -> list[int | None]:
    """Return each label's place among the classes. `Yes`, `TRUE` and `1` are the same outcome."""
    meanings = [truth(label) for label in classes]
    places = match_levels(labels, classes)
    if len(classes) != 2 or set(meanings) != {False, True}:
        return places
    if any(truth(label) is None for label in labels):
        return places  # A 1 beside a 2 is a code, and need not mean yes.
    return [meanings.index(truth(label)) for label in labels]


def find_class(name: str, labels: Sequence[str], given: str, option: str = "positive") -> int:
    """Find the class that an option names."""
    (place,) = match_classes([given], labels)
    if place is None:
        raise InputError(
            f"The target {name} is never {quoted(given)}. "
            f"Its values are {listing([quoted(label) for label in labels], MOST_OFFERED)}.",
            kind="no-class",
            variables=[name],
            about=[option],
        )
    return place


def is_the_event(name: str, label: str, **options: object) -> Answer:
    return Answer(f"{name} = {label} is the event", {"positive": label, **options})
