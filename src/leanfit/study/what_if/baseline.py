"""Score variations of a model against that model, on the same unseen rows."""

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
    """A choice of the study, with the splits on which it is compared with its variations."""

    evaluator: RuleEvaluator
    choice: Choice
    repeat_share: float = 1.0  # This share of the repeats is used, to save time.

    @property
    def splits(self) -> Splits:
        every = self.evaluator.splits
        repeats = math.ceil(self.repeat_share * len(every.repeats))
        return replace(every, repeats=every.repeats[:repeats])

    @property
    def picks(self) -> Ints:
        """Return the candidate that stands for the model in each split, and then its own."""
        return self.evaluator.picks(self.choice.rule)

    def fits(self) -> list[tuple[int, Split]]:
        """Return each split with its place in `picks`. The last fits all rows, and hides none."""
        rows = self.evaluator.problem.all_rows
        whole = Split.of(np.ones(len(rows), bool), np.isin(rows, self.splits.tested))
        return [*enumerate(self.splits), (-1, whole)]

    def own_linear(self) -> list[Floats]:
        """Return the model's (outputs, test rows) linear predictors in each of `fits`."""
        problem, selections, picks = self.evaluator.problem, self.evaluator.selections, self.picks
        return [
            selections[index].refit.linear(problem, split.test, picks[[index]])[0]
            for index, split in self.fits()
        ]

    def own_draws(self) -> Draws:
        """Score the model itself, on the repeats that are used."""
        predicted = self.choice.judged.predicted.models(slice(len(self.splits.repeats)))
        return self._draws(predicted, self.splits)

    def held_out(self, by_split: Sequence[Floats]) -> Draws:
        """Score each split's (outputs, test rows) linear predictors."""
        problem, splits = self.evaluator.problem, self.splits
        predicted = outer.held_out(problem, splits, by_split)
        predicted = problem.protocol.pooled(problem.family, predicted, splits.test_fold)
        return self._draws(predicted, splits)

    def difference(self, one: Sequence[Floats], other: Sequence[Floats]) -> Estimate:
        """Return the score of `one` less that of `other`, from linear predictors in all `fits`."""
        held_out = self.held_out(one[:-1]) - self.held_out(other[:-1])
        apparent = self._apparent(one[-1]) - self._apparent(other[-1])
        return optimism.difference(held_out, apparent, self.evaluator.scorer.multiplier)

    def _apparent(self, linear: Floats) -> Draws:
        """Score the fit to all rows on those same rows."""
        whole = Splits(((self.fits()[-1][1],),))
        predicted = outer.held_out(self.evaluator.problem, whole, [linear])
        return replace(self._draws(predicted, whole), folds=np.empty(0))

    def _draws(self, predicted: Predicted, splits: Splits) -> Draws:
        metric, scorer = self.evaluator.problem.metric, self.evaluator.scorer
        return scorer.of_folds(splits.test_fold).draws_of(predicted, metric)
