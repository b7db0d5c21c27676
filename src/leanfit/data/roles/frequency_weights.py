"""Weights that count people, as in a table with one row for each cell of a cross-table.

The columns are checked on the table's own rows, where a row number is still an ID and no row is a
copy. The outcome is read, and the study is run, with one row for each person.
"""

from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data import limits
from leanfit.data.checking.groups import Grouping
from leanfit.data.hints import named_like_count, named_like_survey_weight
from leanfit.data.outcome import Outcome
from leanfit.data.roles.targets import Targets
from leanfit.data.table import Dataset
from leanfit.errors import InputError
from leanfit.findings import Answer
from leanfit.settings import RowOptions

# These are judgements: a cross-table has few cells or some small ones, and a survey has neither.
_FEW_CELLS = 200
_SMALL_CELL = 10
_SAMPLING = Answer(
    "Each row is one person, and its weight makes the sample like its population",
    {"weights_are": "sampling"},
)

_Options = TypeVar("_Options", bound=RowOptions)


@dataclass(frozen=True)
class FrequencyWeights:
    """How many people each row counts. Where each row is one person, the methods change nothing."""

    column: str = ""
    counts: Ints | None = None  # Each row counts at least one.

    @classmethod
    def of(cls, targets: Targets, options: RowOptions) -> Self:
        """Read the counts, or ask whether whole weights are counts."""
        if (weights := targets.beside("weights")) is None:
            if options.weights_are:
                raise InputError(
                    "No column of weights is named.",
                    Answer("Each row is one person", {"weights_are": None}),
                    kind="no-weights",
                    about=["weights_are"],
                )
            return cls()
        name = targets.side["weights"]
        if options.weights_are is None and _may_count_people(name, weights):
            raise _whole_weights_question(name, weights)
        if options.weights_are != "counts":
            return cls()
        if (fractional := weights % 1 != 0).any():
            row = int(fractional.argmax())
            raise InputError(
                f"In {targets.cells.where(row)}, {name} is {weights[row]:g}, which is no number "
                "of people.",
                _SAMPLING,
                kind="broken-counts",
                variables=[name],
            )
        limits.check_shape(int(weights.sum()), 0)
        return cls(name, weights.astype(np.int64))

    def expand_targets(self, targets: Targets) -> Targets:
        """Give the targets a row for each person, and no weights."""
        if self.counts is None:
            return targets
        side = {role: name for role, name in targets.side.items() if role != "weights"}
        cells = targets.cells.take(_row_of_each_person(self.counts))
        return replace(targets, cells=cells, side=side)

    def without_weights(self, options: _Options) -> _Options:
        """Return the options for the expanded targets, in which every row weighs the same."""
        return options if self.counts is None else replace(options, weights=None)

    def by_row(self, outcome: Outcome) -> Outcome:
        """Take an outcome that was read by person back to the table's rows."""
        return outcome if self.counts is None else outcome.take(self.counts.cumsum() - 1)

    def named_groups(self, found: Grouping) -> Grouping:
        """Drop groups that no column names, since the cells of a cross-table are all alike."""
        return found if self.counts is None or found.columns else Grouping()

    def expand(self, dataset: Dataset) -> Dataset:
        """Give the dataset a row for each person."""
        if self.counts is None:
            return dataset
        limits.check_shape(int(self.counts.sum()), len(dataset.table.variables))
        dataset = dataset.take(_row_of_each_person(self.counts))
        columns = {**dataset.outcome.columns, "counts": self.column}
        return replace(dataset, outcome=replace(dataset.outcome, columns=columns))


def _row_of_each_person(counts: Ints) -> Ints:
    return np.repeat(np.arange(len(counts)), counts)


def _may_count_people(name: str, weights: Floats) -> bool:
    if (weights % 1).any() or weights.max() == 1 or weights.sum() > limits.MAX_ROWS:
        return False
    like_cells = len(weights) <= _FEW_CELLS or bool(weights.min() <= _SMALL_CELL)
    return named_like_count(name) or (like_cells and not named_like_survey_weight(name))


def _whole_weights_question(name: str, weights: Floats) -> InputError:
    return InputError(
        f"The weights in {name} are whole numbers. Do they count people who were really seen? "
        f"The study then has {weights.sum():,.0f} people, and otherwise {len(weights):,}.",
        Answer(f"{name} counts the people who share a row's values", {"weights_are": "counts"}),
        _SAMPLING,
        kind="whole-weights",
        variables=[name],
    )
