"""A model of the study, against which its variations are scored on the same unseen rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.metrics.intervals import Draws
from leanfit.metrics.performance import Estimate
from leanfit.metrics.predicted import Predicted
from leanfit.study.evaluation import RuleEvaluator
from leanfit.study.folds import outer
from leanfit.study.result import Choice
from leanfit.study.scoring import optimism
from leanfit.study.splits.pairs import Split, Splits


@dataclass(frozen=True)
class Baseline:
    evaluator: RuleEvaluator
    choice: Choice
    repeat_share: float = 1.0  # So many of the repeats are used, to save time.

    @property
    def splits(self) -> Splits:
        every = self.evaluator.splits
        repeats = math.ceil(self.repeat_share * len(every.repeats))
        return replace(every, repeats=every.repeats[:repeats])

    @property
    def picks(self) -> Ints:
        """Give the candidate that stands for the model in each split of the study, then its own."""
        return self.evaluator.picks(self.choice.rule)

    def fits(self) -> list[tuple[int, Split]]:
        """Give each split with its place in `picks`. The last fits all rows, and hides none."""
        rows = self.evaluator.problem.all_rows
        whole = Split.of(np.ones(len(rows), bool), np.isin(rows, self.splits.tested))
        return [*enumerate(self.splits), (-1, whole)]

    def own_sums(self) -> list[Floats]:
        """Give the model's (outputs, test rows) sums in each of `fits`."""
        problem, selections, picks = self.evaluator.problem, self.evaluator.selections, self.picks
        return [
            selections[index].refit.linear(problem, split.test, picks[[index]])[0]
            for index, split in self.fits()
        ]

    def own_draws(self) -> Draws:
        predicted = self.choice.judged.predicted.models(slice(len(self.splits.repeats)))
        return self._draws(predicted, self.splits)

    def held_out(self, sums: Sequence[Floats]) -> Draws:
        """Score each split's (outputs, test rows) sums."""
        problem, splits = self.evaluator.problem, self.splits
        predicted = outer.held_out(problem, splits, sums)
        predicted = problem.protocol.pooled(problem.family, predicted, splits.test_fold)
        return self._draws(predicted, splits)

    def difference(self, one: Sequence[Floats], other: Sequence[Floats]) -> Estimate:
        """Give the score of `one` less that of `other`, from their sums in each of `fits`."""
        held_out = self.held_out(one[:-1]) - self.held_out(other[:-1])
        apparent = self._apparent(one[-1]) - self._apparent(other[-1])
        return optimism.difference(held_out, apparent, self.evaluator.scorer.multiplier)

    def _apparent(self, sums: Floats) -> Draws:
        whole = Splits(((self.fits()[-1][1],),))
        predicted = outer.held_out(self.evaluator.problem, whole, [sums])
        return replace(self._draws(predicted, whole), folds=np.empty(0))

    def _draws(self, predicted: Predicted, splits: Splits) -> Draws:
        metric, scorer = self.evaluator.problem.metric, self.evaluator.scorer
        return scorer.of_folds(splits.test_fold).draws(predicted, [metric])[metric.name]
