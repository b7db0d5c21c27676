"""The outer loop: run a function on every split, and put its held-out predictions together.

Whatever is compared with the study's models goes through here, on the study's own splits, so that
the comparison is paired. To vary the variables or the settings, the function makes its own
`Problem` of the same rows. To vary the training rows, it calls `Units.thinned`.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from leanfit.arrays import Floats
from leanfit.metrics.predicted import Predicted
from leanfit.study.execution.runner import Task
from leanfit.study.folds.fold import Refit
from leanfit.study.problem import Problem
from leanfit.study.splits.pairs import Split, Splits


def tasks(
    name: str,
    function: Callable[..., Any],
    splits: Splits,
    *arguments: Any,
    effort: float = 0.0,
    inner_fit: float = 0.0,
) -> dict[str, Task]:
    """Make a task of `function(problem, split, *arguments)` for each split, for `Runner.start`.

    No other tasks may have this `name`, since an interrupted run finds its results by it.
    """
    return {
        f"{name} {index}": Task(function, (split, *arguments), effort, inner_fit)
        for index, split in enumerate(splits)
    }


def in_turn(problem: Problem, function: Callable[..., Any], splits: Splits) -> list[Any]:
    """Call the function on each split in turn, for a loop that is itself inside one task."""
    return [function(problem, split) for split in splits]


def refit_and_predict(problem: Problem, split: Split, candidates: Sequence[int]) -> Floats:
    """Refit candidates, and return their (candidates, outputs, test rows) linear predictors."""
    problem, wanted = problem.known_before(split.train, split.test), np.array(candidates)
    return Refit.of(problem, split.train, wanted).linear(problem, split.test, wanted)


def held_out(problem: Problem, splits: Splits, by_split: Sequence[Floats]) -> Predicted:
    """Join each split's (outputs, test rows) linear predictors into one prediction a repeat."""
    outcome = problem.dataset.outcome.take(splits.tested)
    predicted = problem.family.likelihood.predicted(outcome, splits.gather(by_split))
    return problem.judged(outcome, predicted, splits.tested)
