"""Run a study, from its dataset to its result."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.table import Dataset, Table
from leanfit.findings import Finding
from leanfit.metrics.performance import Performance, Subgroup
from leanfit.model.fitted import Model
from leanfit.settings import Settings
from leanfit.study.diagnostics import batches, findings
from leanfit.study.diagnostics.sample_size import few_rows, sample_size
from leanfit.study.evaluation import RuleEvaluator
from leanfit.study.execution.resume import Checkpoint
from leanfit.study.execution.runner import Runner, Task, runner
from leanfit.study.folds import outer
from leanfit.study.folds.fold import Selection
from leanfit.study.folds.inner import InnerScores
from leanfit.study.folds.nesting import effort_of_a_fold, start_folds
from leanfit.study.models import shipping
from leanfit.study.models.final_model import ModelMaker
from leanfit.study.problem import Problem
from leanfit.study.progress import OMITTING, RESAMPLING, SCORING, SHUFFLING, Listener, Tracker
from leanfit.study.resampling import stability
from leanfit.study.result import Choice, InnerResults, Result, Stability, Verdict, WhatIf
from leanfit.study.rules import BEST, NONE, RECOMMENDED, TABLE, TOLERANCES, Rule
from leanfit.study.scoring.comparison import check_comparison, compare
from leanfit.study.scoring.proportional_hazards import effects_by_period
from leanfit.study.scoring.scorer import score_subgroups
from leanfit.study.scoring.sites import held_out_scorer, is_by_period, sites_of
from leanfit.study.splits.hindsight import tested_rows
from leanfit.study.splits.nested import is_stratified, outer_splits
from leanfit.study.verdict import signal_verdict
from leanfit.study.what_if.added_value import added_value
from leanfit.study.what_if.alternatives import alternatives
from leanfit.study.what_if.learning import learning_curve
from leanfit.study.yardsticks import cards, permutations, reference


def run_study(
    dataset: Dataset,
    settings: Settings,
    *,
    cv: Any = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Listener | None = None,
    checkpoints: Path | None = None,
) -> Result:
    """Run the nested cross-validation, and all that is reported beside it.

    Parameters
    ----------
    dataset, settings
        The checked table and the resolved options, as `family_choice.settle` returns them.
    cv : splitter or list of (train, test), optional
        The user's own outer splits.
    jobs, scheduler
        The number of cores to use, or the address of a Dask scheduler. Neither changes the result.
    progress : callable, optional
        It is called with a `Progress` at each step.
    checkpoints : Path, optional
        The folder in which an interrupted run keeps its finished tasks, if not the user's cache.
    """
    check_comparison(dataset)
    splits = outer_splits(dataset, settings, cv)
    wanted = settings.folds_wanted if cv is None else splits.folds
    settings = replace(
        settings, repeats=len(splits.repeats), folds=splits.folds, folds_wanted=wanted
    )
    problem = Problem.of(dataset, settings)
    asked, table = _rules(problem)
    rules = [*table, *TOLERANCES]

    boosting, shuffles = reference.tasks(problem, splits), permutations.tasks(problem)
    fitting = settings.repeats * settings.folds * effort_of_a_fold(problem)
    omitting = fitting if settings.alternatives else 0
    effort = fitting + sum(task.effort for task in (boosting | shuffles).values()) + omitting
    tracker = Tracker(progress, effort + 1 + settings.resamples * stability.RESAMPLE_EFFORT)

    checkpoint = Checkpoint(problem, splits, checkpoints)
    with (
        tracker.ignoring_compiles(),
        runner(problem, checkpoint, jobs, scheduler, tracker.advance) as pool,
    ):
        inner, wait_for_folds = start_folds(problem, splits, pool)
        wait_for_final = pool.start({"final": Task(_final_selection, (inner,), 1)})
        # Boosting takes the threads that the final fit leaves idle.
        wait_for_boosting = pool.start(boosting)
        folds, (final,) = wait_for_folds(), wait_for_final()

        if settings.resamples:
            tracker.begin(RESAMPLING)
        maker = ModelMaker(problem, final.refit)
        picks = sorted({final.pick(problem, rule) for rule in rules})
        models = {pick: maker.model(pick) for pick in picks}
        stable = _stability(pool, maker, models)

        tracker.begin(SCORING)
        tested = tested_rows(dataset, splits)
        sites = sites_of(tested, splits.test_fold)
        scorer = held_out_scorer(tested, sites, splits.test_fold, settings.seed)
        evaluator = RuleEvaluator(problem, splits, [*folds, final], scorer, maker)
        sizes = problem.protocol.sizes_shown(problem.plan, final.inner.size[problem.eligible])
        evaluator.prepare(rules, sizes, pool.each)
        scored = evaluator.choices(rules)
        choices = {choice.rule.name: choice for choice in scored[: len(table)]}

        verdict = signal_verdict(evaluator, tested)
        may_have_signal = verdict != Verdict.NO_SIGNAL
        is_withheld = problem.needs_signal and not may_have_signal
        recommended = choices[(NONE if is_withheld else asked).name]

        boosted, non_linear = _reference(evaluator, [*chain(*wait_for_boosting())], choices)
        on_the_curve = choices[BEST.name] if is_withheld else recommended
        curve = learning_curve(evaluator, pool, on_the_curve, verdict >= Verdict.WEAK)
        card_prices = cards.against_no_points(problem, pool, scorer, splits, scored)
        needed = sample_size(problem, tested.outcome, choices[BEST.name], may_have_signal)
        in_batches = batches.within_batches(problem, tested, scorer, recommended)
        unconverged = sum(selection.unconverged for selection in (*folds, final))
        all_findings = (
            *dataset.findings,
            *findings.about_the_table(problem, recommended, may_have_signal),
            *findings.few_folds(problem),
            *batches.finding(in_batches),
            *few_rows(needed, len(dataset.table)),
            *findings.informative_blanks(problem, recommended),
            *findings.short_periods(tested.outcome, splits),
            *non_linear,
            *shipping.reversal(dataset, recommended),
            *cards.finding(card_prices.get(recommended.candidate), problem.metric),
            *findings.unconverged(unconverged),
        )

        p_value, without_each = None, {}
        if settings.alternatives:
            tracker.begin(OMITTING)
            without_each = alternatives(evaluator, pool, recommended, omitting)
        if shuffles:
            tracker.begin(SHUFFLING)
            p_value = permutations.p_value(pool.start(shuffles)())

        def scored_by(by: Table | None, groups: Ints | None) -> tuple[Subgroup, ...]:
            outcome, predicted = tested.outcome, recommended.predicted
            metrics = problem.family.scoring.shared_metrics(outcome)
            return score_subgroups(outcome, predicted, metrics, by, groups, settings.seed)

        return Result(
            dataset=dataset,
            settings=settings,
            constraints=problem.constraints,
            candidates=problem.candidates,
            inner=_inner_results(problem, folds, final),
            splits=splits,
            tested=tested,
            stratified=is_stratified(tested, splits),
            choices=choices,
            recommended=recommended.rule.name,
            tolerances=tuple(scored[len(table) :]),
            by_size=evaluator.by_size(sizes),
            methods=evaluator.by_method(),
            reference=boosted,
            subgroups=scored_by(tested.subgroups, tested.groups),
            sites=scored_by(sites, None),
            site_of_row=None if sites is None else sites.codes[:, 0],
            site_noun="period" if is_by_period(tested, splits.test_fold) else "site",
            verdict=verdict,
            batches=in_batches,
            p_value=p_value,
            comparison=compare(tested, scorer, recommended.predicted, recommended.held_out),
            sample_size=needed,
            against_no_points=card_prices,
            what_if=WhatIf(curve, without_each, added_value(evaluator, pool, recommended)),
            findings=all_findings,
            unconverged=unconverged,
            choose=evaluator.choose,
            stability=stable,
            by_period=effects_by_period(dataset, models, each_variable=True),
        )


def _rules(problem: Problem) -> tuple[Rule, list[Rule]]:
    """Return the rule to recommend by, and those of the table of results."""
    if problem.dataset.is_fixed:  # Every rule gives the same model.
        return BEST, [BEST, NONE]
    settings = problem.settings
    asked = Rule.asked_for(settings.tolerance, settings.rule, settings.max_size) or RECOMMENDED
    return asked, table_rules(asked)


def table_rules(*own: Rule) -> list[Rule]:
    """Order the table's usual rules and these: best, rising tolerances, the others, and none."""
    kinds = ("best", "within", "one-se", "max-size", "none")
    return sorted({*TABLE, *own}, key=lambda rule: (kinds.index(rule.kind), rule.value))


def _final_selection(problem: Problem, inner: InnerScores) -> Selection:
    """Refit on all rows, choosing by the outer folds' mean inner scores."""
    return Selection.of(problem, problem.all_rows, inner)


def _stability(pool: Runner, maker: ModelMaker, models: dict[int, Model]) -> dict[int, Stability]:
    by_candidate = stability.of_models(maker.problem, pool, models)
    if maker.problem.dataset.confounds is None:
        return by_candidate
    return {
        candidate: shipping.stability_as_shipped(adjusted, slopes=maker.adjusted(candidate)[1])
        for candidate, adjusted in by_candidate.items()
    }


def _reference(
    evaluator: RuleEvaluator, by_fold: list[Floats], choices: dict[str, Choice]
) -> tuple[Performance | None, list[Finding]]:
    """Score gradient boosting from its linear predictors, and report it if it clearly leads."""
    if not by_fold:
        return None, []
    problem, splits = evaluator.problem, evaluator.splits.first_repeat
    scorer, metric = evaluator.scorer.of_folds(splits.test_fold), problem.metric
    boosted = outer.held_out(problem, splits, by_fold)
    best, none = choices[BEST.name].judged, choices[NONE.name].judged
    lead = scorer.draws_of(boosted, metric) - scorer.draws_of(best.predicted.models([0]), metric)
    gain = best.held_out.scores[metric.name].mean - none.held_out.scores[metric.name].mean
    performance = scorer.performance(boosted, problem.family.scoring.shared_metrics(scorer.outcome))
    return performance, list(findings.non_linear(metric, scorer.estimate(lead), gain))


def _inner_results(problem: Problem, folds: list[Selection], final: Selection) -> InnerResults:
    settings = problem.settings

    def by_repeat(values: list[Floats]) -> Floats:
        return np.reshape(values, (settings.repeats, settings.folds, -1)).mean(axis=1)

    curve = final.curve
    return InnerResults(
        score=by_repeat([fold.inner.score for fold in folds]) * problem.metric.sign,
        error=final.inner.error,
        coefficients=by_repeat([fold.inner.coefficients for fold in folds]),
        penalty=final.inner.penalty,
        size=final.inner.size,
        frontier=curve.candidates[np.argsort(curve.size, kind="stable")],
    )
