"""Illustrations are fitted to this design matrix, which has every number as a straight line."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design.encode import Encoder
from leanfit.methods.shared.training import Training
from leanfit.study.problem import Problem
from leanfit.study.result import Result

MOST_ROWS_DRAWN = 10_000  # More rows would not change a picture.


@dataclass(frozen=True)
class StraightDesign:
    training: Training
    name: Callable[[int], str]  # It gives a term's name.
    numbers: Ints  # These terms are numeric variables that vary.
    sampled: bool  # It has only some of the rows.

    @classmethod
    def of(cls, result: Result) -> Self:
        dataset = result.dataset
        problem = Problem.of(dataset, result.settings)
        rows = _sample(dataset.outcome.values[:, 0], result.settings.seed)
        encoder, training = problem.training(rows)
        numbers = problem.layout.starts[problem.layout.numeric]
        name = _term_names(encoder, problem)
        return cls(training, name, numbers[encoder.factor[numbers] > 0], rows is not None)

    @property
    def note(self) -> str:
        if self.sampled:
            return f"Fitted to a sample of {len(self.training.x):,} rows."
        return "Fitted to all rows."


def _term_names(encoder: Encoder, problem: Problem) -> Callable[[int], str]:
    """Name terms by the reader's labels. Each term's own name starts with its variable's."""
    table, labels, layout = problem.dataset.table, problem.dataset.labels, problem.layout
    worded = (
        replace(one, levels=tuple(labels.values(one.name, one.levels))) if one.levels else one
        for one in table.variables
    )
    table = replace(table, variables=tuple(worded))

    def name(term: int) -> str:
        column = table.variables[layout.owner[term]].name
        return labels.name(column) + encoder.term_name(layout, table, term).removeprefix(column)

    return name


def _sample(outcome: Floats, seed: int) -> Ints | None:
    """Take rows evenly over the outcome's range, so that a rare class keeps its share."""
    if len(outcome) <= MOST_ROWS_DRAWN:
        return None
    shuffled = np.random.default_rng(seed).permutation(len(outcome))
    rising = shuffled[outcome[shuffled].argsort(kind="stable")]
    return np.sort(rising[np.linspace(0, len(outcome) - 1, MOST_ROWS_DRAWN).astype(int)])
