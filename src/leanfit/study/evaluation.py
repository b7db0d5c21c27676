"""Score a rule's model on unseen rows, by the models that stand for it in the outer folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Self, cast

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.metrics.intervals import Draws
from leanfit.metrics.performance import Estimate, Performance
from leanfit.metrics.predicted import Predicted
from leanfit.model.fitted import Model
from leanfit.study.execution.threads import Each, in_turn, one_blas_thread
from leanfit.study.folds.fold import Refit, Selection
from leanfit.study.models.final_model import ModelMaker
from leanfit.study.models.shipping import shipped
from leanfit.study.problem import Problem
from leanfit.study.result import Adjusted, Choice
from leanfit.study.rules import BEST, NO_MODEL, NONE, Rule, ValidationCurve
from leanfit.study.scoring import optimism
from leanfit.study.scoring.scorer import Scorer
from leanfit.study.splits.pairs import Splits
from leanfit.study.uncertainty.record import with_intervals

_PREDICTIONS_AT_ONCE = 2**23  # A batch may also be half as large as the design.
_ROWS_AT_ONCE = 2**16


class Detail(IntEnum):
    """This says how much is asked about some picks. Each level includes those before it."""

    SCORE = 0  # Only the study's metric is measured.
    PERFORMANCE = 1  # Every metric is measured, and so is the calibration.
    PREDICTIONS = 2  # The predictions are kept too, which takes memory.


@dataclass(frozen=True)
class ScoredPicks:
    """This is the score of one way to pick a candidate, in each fold and on all rows."""

    detail: Detail
    performance: Performance


@dataclass(frozen=True)
class PredictedPicks(ScoredPicks):
    predicted: Predicted  # It has a model for each repeat.
    draws: Draws  # These are of the study's metric.
    apparent: Draws  # These are of the final model, on its own training rows.
    sizes: Floats  # The folds' sizes come first, and the final model's is last.


@dataclass(frozen=True)
class RuleEvaluator:
    """This scores rules by their picks: a candidate for each outer fold, and the final one last."""

    problem: Problem
    splits: Splits
    selections: Sequence[Selection]  # They run by repeat and fold, and that on all rows is last.
    scorer: Scorer  # It scores the rows that are tested.
    maker: ModelMaker
    ships: bool = False  # Models are scored as they ship, with no confounds beside them.
    _scored: dict[bytes, ScoredPicks] = field(default_factory=dict)  # Many rules pick alike.
    _picked: dict[Rule, Ints] = field(default_factory=dict)
    # Each candidate's model is kept with its intervals.
    _models: dict[int, Model] = field(default_factory=dict)

    def prepare(self, rules: Sequence[Rule], sizes: Sequence[float], each: Each) -> None:
        """Work out all that will be asked, so that each fold's rows are encoded once."""
        kept = [*self._picks([*rules, BEST, NONE]), *self._picks_of_each_fold([BEST, NONE])]
        asked = {
            Detail.SCORE: self._picks_by_size(sizes),
            Detail.PERFORMANCE: self._picks_by_method(),
            Detail.PREDICTIONS: kept,
        }
        self._score([(one, detail) for detail, picks in asked.items() for one in picks], each)
        if self.problem.confound_layout:
            self._shipping._score([(one, Detail.PREDICTIONS) for one in self._picks(rules)], each)

    @cached_property
    def _shipping(self) -> Self:
        return replace(self, ships=True, _scored={})

    def choose(self, rule: Rule) -> Choice:
        with one_blas_thread():
            return self.choices([rule])[0]

    def picks(self, rule: Rule) -> Ints:
        return self._picks([rule])[0]

    def choices(self, rules: Sequence[Rule]) -> list[Choice]:
        best, none, *own = self._kept(self._picks([BEST, NONE, *rules]))
        return [self._choice(*one, best, none) for one in zip(rules, own, strict=True)]

    def best_and_none_of_each_fold(self) -> list[Predicted]:
        """Give held-out predictions for which nothing at all was chosen outside the folds."""
        return [one.predicted for one in self._kept(self._picks_of_each_fold([BEST, NONE]))]

    def by_size(self, sizes: Sequence[float]) -> dict[float, Estimate]:
        """Give the study's metric for the best model of at most each size."""
        scored = zip(sizes, self._of(self._picks_by_size(sizes), Detail.SCORE), strict=True)
        return {size: one.performance.scores[self.problem.metric.name] for size, one in scored}

    def methods(self) -> dict[str, Performance]:
        scored = self._of(self._picks_by_method(), Detail.PERFORMANCE)
        names = self.selections[-1].best_of_method
        return {name: one.performance for name, one in zip(names, scored, strict=True)}

    def _picks(self, rules: Sequence[Rule]) -> list[Ints]:
        if new := [rule for rule in dict.fromkeys(rules) if rule not in self._picked]:
            fixes_size = self.problem.protocol.fixes_size
            picks = self._picks_of_one_size(new) if fixes_size else self._picks_of_each_fold(new)
            self._picked.update(zip(new, picks, strict=True))
        return [self._picked[rule] for rule in rules]

    def _picks_of_one_size(self, rules: Sequence[Rule]) -> list[Ints]:
        """The final model's size is held in every fold, so that one model has one score."""
        *folds, final = self.selections
        picked = [final.pick(self.problem, rule) for rule in rules]
        rivals = {pick: [fold.rival_of(pick) for fold in folds] for pick in set(picked)}
        return [np.array([*rivals[pick], pick]) for pick in picked]

    def _picks_of_each_fold(self, rules: Sequence[Rule]) -> list[Ints]:
        curves = ValidationCurve.stack([each.curve for each in self.selections])
        return [rule.picks(curves) for rule in rules]

    def _picks_by_size(self, sizes: Sequence[float]) -> list[Ints]:
        return self._picks([Rule("max-size", size) for size in sizes])

    def _picks_by_method(self) -> list[Ints]:
        names = self.selections[-1].best_of_method
        return [np.array([one.best_of_method[name] for one in self.selections]) for name in names]

    def _choice(
        self, rule: Rule, scored: PredictedPicks, best: PredictedPicks, none: PredictedPicks
    ) -> Choice:
        metric, final = self.problem.metric, self.selections[-1]
        candidate, threshold = int(self._picked[rule][-1]), rule.threshold(final.curve)
        own, top, floor = (one.draws.repeats.mean() for one in (scored, best, none))
        gains = (top - floor) * metric.sign > 0
        paired = optimism.difference(
            scored.draws - best.draws, scored.apparent - best.apparent, self.scorer.multiplier
        )
        scores = (one.performance.scores[metric.name] for one in (scored, best))
        ships, adjusted = scored, None
        if self.problem.confound_layout:
            (ships,) = self._shipping._kept(self._picks([rule]))
            effects, slopes = self.maker.adjusted(candidate)
            adjusted = Adjusted(effects, slopes, scored.predicted, scored.performance)
        return Choice(
            rule=rule,
            candidate=candidate,
            threshold=None if threshold is None else threshold * metric.sign,
            model=self._model(candidate, ships),
            size=float(scored.sizes[-1]),
            coefficients=final.refit.coefficients_of(self.problem, candidate),
            fold_sizes=scored.sizes[:-1],
            predicted=ships.predicted,
            held_out=ships.performance,
            adjusted=adjusted,
            versus_best=optimism.within_reach(paired, *scores),
            share_of_gain=(own - floor) / (top - floor) if gains else None,
        )

    def _model(self, candidate: int, scored: PredictedPicks) -> Model:
        if candidate not in self._models:
            self._models[candidate] = with_intervals(
                self.maker.model(candidate),
                self.problem.dataset,
                self.scorer.outcome,
                scored.predicted,
                scored.performance.calibration_slope,
            )
        return self._models[candidate]

    def _of(self, picks: Sequence[Ints], detail: Detail) -> list[ScoredPicks]:
        self._score([(one, detail) for one in picks], in_turn)
        return [self._scored[one.tobytes()] for one in picks]

    def _kept(self, picks: Sequence[Ints]) -> list[PredictedPicks]:
        return cast(list[PredictedPicks], self._of(picks, Detail.PREDICTIONS))

    def _score(self, asked: Sequence[tuple[Ints, Detail]], each: Each) -> None:
        """Score the picks that are new. Of equal picks in `asked`, the last must ask for most."""
        known, rows = self._scored, len(self.splits.tested)
        wanted = {picks.tobytes(): (picks, detail) for picks, detail in asked}
        new = [key for key in wanted if key not in known or known[key].detail < wanted[key][1]]
        room = max(_PREDICTIONS_AT_ONCE, rows * self.problem.layout.terms // 2)
        cells = (len(self.splits.repeats) + 1) * self.problem.plan.targets * rows
        at_once = max(1, room // cells)
        for start in range(0, len(new), at_once):
            keys = new[start : start + at_once]
            picks, details = zip(*(wanted[key] for key in keys), strict=True)
            jobs = zip(picks, details, *self._linear(np.array(picks), each), strict=True)
            known.update(zip(keys, each(self._scored_from, list(jobs)), strict=True))

    def _linear(self, picks: Ints, each: Each) -> tuple[Floats, Floats]:
        """Give each pick's sums, held out in each repeat and then of the final model, and sizes."""
        problem, sizes = self.problem, np.empty(picks.shape)
        tested = self.splits.tested
        test_fold = [*self.splits.test_fold, np.zeros(len(tested), int)]
        linear = np.empty((len(picks), len(test_fold), problem.plan.targets, len(tested)))

        def fill(index: int, selection: Selection) -> None:
            repeat, fold = divmod(index, self.splits.folds)
            places = np.flatnonzero(test_fold[repeat] == fold)
            refit = self._shipped(index, picks[:, index]) if self.ships else selection.refit
            sizes[:, index] = refit.size[refit.position(picks[:, index])]
            for start in range(0, len(places), _ROWS_AT_ONCE):
                part = places[start : start + _ROWS_AT_ONCE]
                linear[:, repeat][..., part] = refit.linear(problem, tested[part], picks[:, index])

        # The final model has most rows, so it starts first.
        each(fill, list(enumerate(self.selections))[::-1])
        return linear, sizes

    def _shipped(self, index: int, candidates: Ints) -> Refit:
        """Give a selection's models without the confounds, by its own training rows alone."""
        problem, rows = self.problem, self.problem.all_rows
        if index < len(self.selections) - 1:
            repeat, fold = divmod(index, self.splits.folds)
            split = self.splits.repeats[repeat][fold]
            problem, rows = problem.known_before(split.train, split.test), split.train
        return shipped(problem, self.selections[index].refit, rows, candidates)[0]

    def _scored_from(
        self, picks: Ints, detail: Detail, linear: Floats, sizes: Floats
    ) -> ScoredPicks:
        problem, scorer, outcome = self.problem, self.scorer, self.scorer.outcome
        in_every_model = problem.kept if self.ships else problem.plan.keep
        alone = bool((picks == NO_MODEL).all() and not in_every_model.any())
        predicted = problem.family.likelihood.predicted(outcome, linear, intercept_only=alone)
        if not self.ships:
            predicted = problem.judged(outcome, predicted, self.splits.tested)
        held_out, apparent = predicted.models(slice(-1)), predicted.models(slice(-1, None))
        held_out = problem.protocol.pooled(problem.family, held_out, self.splits.test_fold)
        own, in_full = problem.metric, detail >= Detail.PERFORMANCE
        metrics = problem.family.scoring.shared_metrics(outcome) if in_full else (own,)
        draws, scores = scorer.draws(held_out, metrics), {}
        for metric in metrics:
            if estimate := scorer.estimate(draws[metric.name], metric):
                (point,) = scorer.points(apparent, metric)
                folds = problem.settings.folds
                scores[metric.name] = optimism.for_more_rows(estimate, metric, point, folds)
        loss, strata = (
            problem.family.scoring.proper_loss.name,
            problem.family.likelihood.strata(outcome),
        )
        if strata is not None and loss in scores:
            classes = int(strata.max()) + 1
            scores[loss] = optimism.for_stratified_folds(scores[loss], classes, len(outcome))
        performance = Performance(scores, None, None, {})
        if in_full:
            performance = scorer.with_calibration(held_out, scores)
        if detail < Detail.PREDICTIONS:
            return ScoredPicks(detail, performance)
        on_all_rows = replace(scorer, folds=()).draws(apparent, [own])[own.name]
        # The copy frees the rest of the batch, which a view would keep.
        kept = replace(held_out, linear=held_out.linear.copy())
        return PredictedPicks(detail, performance, kept, draws[own.name], on_all_rows, sizes)
