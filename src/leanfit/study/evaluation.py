"""Score a rule's model on unseen rows, by the models that stand for it in the outer folds.

A rule comes down to its *picks*: an array with one candidate for each outer fold, and last the
candidate of the final model. Each fold has already refitted every candidate that it could be asked
for, so any picks can be scored without a new fit. Many rules pick alike, and share their scores.
"""

from collections.abc import Mapping, Sequence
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

# These bound the memory of one batch. A batch may also be half as large as the design.
_PREDICTIONS_AT_ONCE = 2**23
_ROWS_AT_ONCE = 2**16


class Detail(IntEnum):
    """How much is worked out for some picks. Each level includes those before it."""

    SCORE = 0  # Only the study's metric is measured.
    PERFORMANCE = 1  # Every metric is measured, and so is the calibration.
    PREDICTIONS = 2  # The predictions are kept too, which takes memory.


@dataclass(frozen=True)
class ScoredPicks:
    """The held-out performance of some picks."""

    detail: Detail
    performance: Performance


@dataclass(frozen=True)
class PredictedPicks(ScoredPicks):
    """The performance of some picks, with all that a paired comparison of them needs."""

    predicted: Predicted  # These are held out, with a model for each repeat.
    draws: Draws  # This is the study's metric of `predicted`.
    apparent: Draws  # This is that metric of the final model, on its own training rows.
    sizes: Floats  # The folds' sizes come first, and the final model's is last.


@dataclass(frozen=True)
class RuleEvaluator:
    """An evaluator turns rules into picks, and picks into scores. It remembers both.

    Attributes
    ----------
    selections
        One for each outer split, by repeat and fold, and last the one on all rows.
    scorer
        The scorer of the rows that are tested.
    ships
        Whether models are scored as they ship, with no confounds beside them.
    """

    problem: Problem
    splits: Splits
    selections: Sequence[Selection]
    scorer: Scorer
    maker: ModelMaker
    ships: bool = False
    _picks_by_rule: dict[Rule, Ints] = field(default_factory=dict)
    _scores_by_picks: dict[bytes, ScoredPicks] = field(default_factory=dict)
    _models_by_candidate: dict[int, Model] = field(default_factory=dict)

    def prepare(self, rules: Sequence[Rule], sizes: Sequence[float], each: Each) -> None:
        """Score all that a study will ask for in one go, so that each fold is encoded once."""
        of_rules = [*self._picks([*rules, BEST, NONE]), *self._picks_of_each_fold([BEST, NONE])]
        asked = {
            Detail.SCORE: self._picks_by_size(sizes),
            Detail.PERFORMANCE: self._picks_by_method(),
            Detail.PREDICTIONS: of_rules,
        }
        self._score([(picks, detail) for detail in asked for picks in asked[detail]], each)
        if self.problem.confound_layout:
            to_ship = [(picks, Detail.PREDICTIONS) for picks in self._picks(rules)]
            self._as_shipped._score(to_ship, each)

    def choose(self, rule: Rule) -> Choice:
        """Score one more rule. This may be called after the study, so it limits BLAS itself."""
        with one_blas_thread():
            return self.choices([rule])[0]

    def choices(self, rules: Sequence[Rule]) -> list[Choice]:
        best, none, *by_rule = self._predicted(self._picks([BEST, NONE, *rules]))
        return [
            self._choice(rule, scored, best, none)
            for rule, scored in zip(rules, by_rule, strict=True)
        ]

    def picks(self, rule: Rule) -> Ints:
        return self._picks([rule])[0]

    def best_and_none_of_each_fold(self) -> list[Predicted]:
        """Return held-out predictions for which not even the size was chosen outside the fold."""
        both = self._predicted(self._picks_of_each_fold([BEST, NONE]))
        return [scored.predicted for scored in both]

    def by_size(self, sizes: Sequence[float]) -> dict[float, Estimate]:
        """Return the study's metric for the best model of at most each size."""
        by_size = self._scored(self._picks_by_size(sizes), Detail.SCORE)
        return {
            size: scored.performance.scores[self.problem.metric.name]
            for size, scored in zip(sizes, by_size, strict=True)
        }

    def by_method(self) -> dict[str, Performance]:
        """Return the performance of each method alone, tuned to its best in each fold."""
        by_method = self._scored(self._picks_by_method(), Detail.PERFORMANCE)
        names = self.selections[-1].best_of_method
        return {name: scored.performance for name, scored in zip(names, by_method, strict=True)}

    def _picks(self, rules: Sequence[Rule]) -> list[Ints]:
        if new := [rule for rule in dict.fromkeys(rules) if rule not in self._picks_by_rule]:
            fixes_size = self.problem.protocol.fixes_size
            picks = self._picks_of_one_size(new) if fixes_size else self._picks_of_each_fold(new)
            self._picks_by_rule.update(zip(new, picks, strict=True))
        return [self._picks_by_rule[rule] for rule in rules]

    def _picks_of_one_size(self, rules: Sequence[Rule]) -> list[Ints]:
        """Apply each rule to all rows, and let each fold take its own best of that size."""
        *folds, final = self.selections
        chosen = [final.pick(self.problem, rule) for rule in rules]
        in_folds = {pick: [fold.best_of_same_size(pick) for fold in folds] for pick in set(chosen)}
        return [np.array([*in_folds[pick], pick]) for pick in chosen]

    def _picks_of_each_fold(self, rules: Sequence[Rule]) -> list[Ints]:
        """Apply each rule in every fold, and to all rows."""
        curves = ValidationCurve.stack([selection.curve for selection in self.selections])
        return [rule.picks(curves) for rule in rules]

    def _picks_by_size(self, sizes: Sequence[float]) -> list[Ints]:
        return self._picks([Rule("max-size", size) for size in sizes])

    def _picks_by_method(self) -> list[Ints]:
        return [
            np.array([selection.best_of_method[name] for selection in self.selections])
            for name in self.selections[-1].best_of_method
        ]

    @cached_property
    def _as_shipped(self) -> Self:
        """Return the evaluator that scores the same picks without the confounds."""
        return replace(self, ships=True, _scores_by_picks={})

    def _choice(
        self, rule: Rule, scored: PredictedPicks, best: PredictedPicks, none: PredictedPicks
    ) -> Choice:
        metric, final = self.problem.metric, self.selections[-1]
        candidate, threshold = int(self.picks(rule)[-1]), rule.threshold(final.curve)
        score, top, floor = (each.draws.repeats.mean() for each in (scored, best, none))
        best_gains = (top - floor) * metric.sign > 0
        paired = optimism.difference(
            scored.draws - best.draws, scored.apparent - best.apparent, self.scorer.multiplier
        )
        versus_best = optimism.within_reach(
            paired, scored.performance.scores[metric.name], best.performance.scores[metric.name]
        )
        as_shipped, adjusted = scored, None
        if self.problem.confound_layout:
            (as_shipped,) = self._as_shipped._predicted([self.picks(rule)])
            effects, slopes = self.maker.adjusted(candidate)
            adjusted = Adjusted(effects, slopes, scored.predicted, scored.performance)
        return Choice(
            rule=rule,
            candidate=candidate,
            threshold=None if threshold is None else threshold * metric.sign,
            model=self._model_with_intervals(candidate, as_shipped),
            size=float(scored.sizes[-1]),
            coefficients=final.refit.coefficients_of(self.problem, candidate),
            fold_sizes=scored.sizes[:-1],
            predicted=as_shipped.predicted,
            held_out=as_shipped.performance,
            adjusted=adjusted,
            versus_best=versus_best,
            share_of_gain=(score - floor) / (top - floor) if best_gains else None,
        )

    def _model_with_intervals(self, candidate: int, scored: PredictedPicks) -> Model:
        if candidate not in self._models_by_candidate:
            self._models_by_candidate[candidate] = with_intervals(
                self.maker.model(candidate),
                self.problem.dataset,
                self.scorer.outcome,
                scored.predicted,
                scored.performance.calibration_slope,
            )
        return self._models_by_candidate[candidate]

    def _scored(self, several: Sequence[Ints], detail: Detail) -> list[ScoredPicks]:
        self._score([(picks, detail) for picks in several], in_turn)
        return [self._scores_by_picks[picks.tobytes()] for picks in several]

    def _predicted(self, several: Sequence[Ints]) -> list[PredictedPicks]:
        return cast(list[PredictedPicks], self._scored(several, Detail.PREDICTIONS))

    def _score(self, asked: Sequence[tuple[Ints, Detail]], each: Each) -> None:
        """Score, in batches, the picks that are not yet known in enough detail.

        If the same picks occur twice in `asked`, the later must ask for at least as much.
        """
        known, rows = self._scores_by_picks, len(self.splits.tested)
        wanted = {picks.tobytes(): (picks, detail) for picks, detail in asked}
        new = [key for key in wanted if key not in known or known[key].detail < wanted[key][1]]
        room = max(_PREDICTIONS_AT_ONCE, rows * self.problem.layout.terms // 2)
        predictions_each = (len(self.splits.repeats) + 1) * self.problem.plan.targets * rows
        at_once = max(1, room // predictions_each)
        for start in range(0, len(new), at_once):
            keys = new[start : start + at_once]
            picks, details = zip(*(wanted[key] for key in keys), strict=True)
            jobs = zip(picks, details, *self._predict(np.array(picks), each), strict=True)
            known.update(zip(keys, each(self._measure, list(jobs)), strict=True))

    def _predict(self, picks: Ints, each: Each) -> tuple[Floats, Floats]:
        """Return the linear predictors and the sizes of a (batch, selections) array of picks.

        The first are (batch, repeats + 1, outputs, tested rows). The final model stands as one
        more repeat, whose only fold tests every row.
        """
        problem, tested = self.problem, self.splits.tested
        test_fold = [*self.splits.test_fold, np.zeros(len(tested), int)]
        linear = np.empty((len(picks), len(test_fold), problem.plan.targets, len(tested)))
        sizes = np.empty(picks.shape)

        def fill(index: int, selection: Selection) -> None:
            repeat, fold = divmod(index, self.splits.folds)
            candidates, places = picks[:, index], np.flatnonzero(test_fold[repeat] == fold)
            refit = self._shipped_refit(index, candidates) if self.ships else selection.refit
            sizes[:, index] = refit.sizes_of(candidates)
            for start in range(0, len(places), _ROWS_AT_ONCE):
                part = places[start : start + _ROWS_AT_ONCE]
                linear[:, repeat][..., part] = refit.linear(problem, tested[part], candidates)

        # The final model has most rows, so it starts first.
        each(fill, list(enumerate(self.selections))[::-1])
        return linear, sizes

    def _shipped_refit(self, index: int, candidates: Ints) -> Refit:
        """Recalibrate a selection's models without the confounds, on its own training rows."""
        problem, rows = self.problem, self.problem.all_rows
        if index < len(self.selections) - 1:
            repeat, fold = divmod(index, self.splits.folds)
            split = self.splits.repeats[repeat][fold]
            problem, rows = problem.known_before(split.train, split.test), split.train
        return shipped(problem, self.selections[index].refit, rows, candidates)[0]

    def _measure(self, picks: Ints, detail: Detail, linear: Floats, sizes: Floats) -> ScoredPicks:
        """Score one array of picks, from its part of what `_predict` returns."""
        problem, scorer, outcome = self.problem, self.scorer, self.scorer.outcome
        in_every_model = problem.kept if self.ships else problem.plan.keep
        is_empty = bool((picks == NO_MODEL).all() and not in_every_model.any())
        predicted = problem.family.likelihood.predicted(outcome, linear, intercept_only=is_empty)
        if not self.ships:
            predicted = problem.judged(outcome, predicted, self.splits.tested)
        held_out, apparent = predicted.models(slice(-1)), predicted.models(slice(-1, None))
        held_out = problem.protocol.pooled(problem.family, held_out, self.splits.test_fold)

        if detail == Detail.SCORE:
            scores = self._estimates(scorer.draws(held_out, [problem.metric]), apparent)
            return ScoredPicks(detail, Performance(scores, None, None, {}))
        draws = scorer.draws(held_out, problem.family.scoring.shared_metrics(outcome))
        performance = scorer.with_calibration(held_out, self._estimates(draws, apparent))
        if detail == Detail.PERFORMANCE:
            return ScoredPicks(detail, performance)
        return PredictedPicks(
            detail,
            performance,
            # The copy frees the rest of the batch, which a view would keep.
            predicted=replace(held_out, linear=held_out.linear.copy()),
            draws=draws[problem.metric.name],
            apparent=replace(scorer, folds=()).draws_of(apparent, problem.metric),
            sizes=sizes,
        )

    def _estimates(self, draws: Mapping[str, Draws], apparent: Predicted) -> dict[str, Estimate]:
        """Estimate each metric that is defined, with an interval that suits the final model."""
        family, outcome, scores = self.problem.family, self.scorer.outcome, {}
        for name, held_out in draws.items():
            metric = family.scoring.metric(name)
            if estimate := self.scorer.estimate(held_out, metric):
                (on_own_rows,) = self.scorer.points(apparent, metric)
                folds = self.problem.settings.folds
                scores[name] = optimism.for_more_rows(estimate, metric, on_own_rows, folds)
        loss, strata = family.scoring.proper_loss.name, family.likelihood.strata(outcome)
        if strata is not None and loss in scores:
            classes = int(strata.max()) + 1
            scores[loss] = optimism.for_stratified_folds(scores[loss], classes, len(outcome))
        return scores
