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
from leanfit.settings import Settings
from leanfit.study.diagnostics import batches, findings
from leanfit.study.diagnostics.sample_size import few_rows, sample_size
from leanfit.study.evaluation import RuleEvaluator
from leanfit.study.execution.resume import Checkpoint
from leanfit.study.execution.runner import Task, runner
from leanfit.study.folds import outer
from leanfit.study.folds.fold import Selection
from leanfit.study.folds.inner import InnerScores
from leanfit.study.folds.nesting import effort_of_a_fold, start_folds
from leanfit.study.models import shipping
from leanfit.study.models.final_model import ModelMaker
from leanfit.study.planning.effort import inner_effort
from leanfit.study.problem import Problem
from leanfit.study.progress import OMITTING, RESAMPLING, SCORING, SHUFFLING, Listener, Tracker
from leanfit.study.resampling import stability
from leanfit.study.result import Choice, InnerResults, Result, Verdict, WhatIf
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
from leanfit.study.yardsticks import cards, reference
from leanfit.study.yardsticks.permutations import gain_when_shuffled, p_value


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
    check_comparison(dataset)
    splits = outer_splits(dataset, settings, cv)
    wanted = settings.folds_wanted if cv is None else splits.folds
    settings = replace(
        settings, repeats=len(splits.repeats), folds=splits.folds, folds_wanted=wanted
    )
    problem = Problem.of(dataset, settings)
    asked = Rule.asked_for(settings.tolerance, settings.rule, settings.max_size) or RECOMMENDED
    table = table_rules(asked)
    if dataset.is_fixed:  # Every rule gives the same model.
        asked, table = BEST, [BEST, NONE]

    inner_fit = inner_effort(dataset, settings, problem.layout.terms)
    fold_effort = 1 + settings.inner_folds * inner_fit
    boosting = {}
    if settings.reference:
        boosting = reference.tasks(problem, splits.first_repeat, inner_fit)
    shuffled = {
        f"shuffle {one}": Task(gain_when_shuffled, (one,), settings.folds * fold_effort, inner_fit)
        for one in range(settings.permutations + 1 if settings.permutations else 0)
    }
    fitting = settings.repeats * settings.folds * effort_of_a_fold(problem)
    effort = fitting + sum(task.effort for task in (boosting | shuffled).values())
    omitting = fitting if settings.alternatives else 0
    tracker = Tracker(
        progress, effort + omitting + 1 + settings.resamples * stability.RESAMPLE_EFFORT
    )

    checkpoint = Checkpoint(problem, splits, checkpoints)
    with (
        tracker.ignoring_compiles(),
        runner(problem, checkpoint, jobs, scheduler, tracker.advance) as pool,
    ):
        inner, wait_for_folds = start_folds(problem, splits, pool)
        wait_for_final = pool.start({"final": Task(_final_selection, (inner,), 1)})
        # It takes the threads that the final fit leaves idle.
        wait_for_boosting = pool.start(boosting)
        folds, (final,) = wait_for_folds(), wait_for_final()
        picks = sorted({final.pick(problem, rule) for rule in (*table, *TOLERANCES)})
        maker = ModelMaker(problem, final.refit)
        if settings.resamples:
            tracker.begin(RESAMPLING)
        models = {pick: maker.model(pick) for pick in picks}
        stable = stability.of_models(problem, pool, models)
        for pick in stable if dataset.confounds is not None else ():
            stable[pick] = shipping.stability_as_shipped(stable[pick], maker.adjusted(pick)[1])

        tracker.begin(SCORING)
        tested = tested_rows(dataset, splits)
        sites = sites_of(tested, splits.test_fold)
        scorer = held_out_scorer(tested, sites, splits.test_fold, settings.seed)
        evaluator = RuleEvaluator(problem, splits, [*folds, final], scorer, maker)
        sizes = problem.protocol.sizes_shown(problem.plan, final.inner.size[problem.eligible])
        evaluator.prepare([*table, *TOLERANCES], sizes, pool.each)
        scored = evaluator.choices([*table, *TOLERANCES])
        choices = {choice.rule.name: choice for choice in scored[: len(table)]}
        verdict = signal_verdict(evaluator, tested)
        is_empty = verdict == Verdict.NO_SIGNAL
        gated = problem.needs_signal and is_empty
        recommended = choices[(NONE if gated else asked).name]
        boosted, non_linear = _reference(evaluator, [*chain(*wait_for_boosting())], choices)
        unconverged = sum(selection.unconverged for selection in (*folds, final))
        followed = choices["best"] if gated else recommended
        curve = learning_curve(evaluator, pool, followed, verdict >= Verdict.WEAK)
        card_prices = cards.against_no_points(problem, pool, scorer, splits, scored)
        size = sample_size(problem, tested.outcome, choices["best"], not is_empty)
        in_batches = batches.within_batches(problem, tested, scorer, recommended)
        found = (
            *dataset.findings,
            *findings.about_the_table(problem, recommended, not is_empty),
            *batches.finding(in_batches),
            *few_rows(size, len(dataset.table)),
            *findings.informative_blanks(problem, recommended),
            *findings.short_periods(tested.outcome, splits),
            *non_linear,
            *shipping.reversal(dataset, recommended),
            *cards.finding(card_prices.get(recommended.candidate), problem.metric),
            *findings.unconverged(unconverged),
        )

        chance, instead = None, {}
        if settings.alternatives:
            tracker.begin(OMITTING)
            instead = alternatives(evaluator, pool, recommended, omitting)
        if shuffled:
            tracker.begin(SHUFFLING)
            chance = p_value(pool.start(shuffled)())

        def in_parts(by: Table | None, groups: Ints | None) -> tuple[Subgroup, ...]:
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
            methods=evaluator.methods(),
            reference=boosted,
            subgroups=in_parts(tested.subgroups, tested.groups),
            sites=in_parts(sites, None),
            site_of_row=None if sites is None else sites.codes[:, 0],
            site_noun="period" if is_by_period(tested, splits.test_fold) else "site",
            verdict=verdict,
            batches=in_batches,
            p_value=chance,
            comparison=compare(tested, scorer, recommended.predicted, recommended.held_out),
            sample_size=size,
            against_no_points=card_prices,
            what_if=WhatIf(curve, instead, added_value(evaluator, pool, recommended)),
            findings=found,
            unconverged=unconverged,
            choose=evaluator.choose,
            stability=stable,
            by_period=effects_by_period(dataset, models, each_variable=True),
        )


def table_rules(*own: Rule) -> list[Rule]:
    """Order the table's usual rules and these: best, rising tolerances, the others, and none."""
    kinds = ("best", "within", "one-se", "max-size", "none")
    return sorted({*TABLE, *own}, key=lambda rule: (kinds.index(rule.kind), rule.value))


def _final_selection(problem: Problem, inner: InnerScores) -> Selection:
    return Selection.of(problem, problem.all_rows, inner)


def _reference(
    evaluator: RuleEvaluator, by_fold: list[Floats], choices: dict[str, Choice]
) -> tuple[Performance | None, list[Finding]]:
    if not by_fold:
        return None, []
    problem, first = evaluator.problem, evaluator.splits.first_repeat
    scorer, metric = evaluator.scorer.of_folds(first.test_fold), problem.metric
    predicted = outer.held_out(problem, first, by_fold)
    own = choices["best"].judged.predicted.models([0])
    boosted, ours = (scorer.draws(each, [metric])[metric.name] for each in (predicted, own))
    ends = (choices[name].judged.held_out for name in ("best", "none"))
    best, none = (one.scores[metric.name].mean for one in ends)
    lead = findings.non_linear(metric, scorer.estimate(boosted - ours), best - none)
    metrics = problem.family.scoring.shared_metrics(scorer.outcome)
    return scorer.performance(predicted, metrics), list(lead)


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
