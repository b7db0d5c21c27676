"""A study's result as text for one screen, with the answer first."""

from collections.abc import Mapping

from leanfit.api import Study
from leanfit.cli import tables
from leanfit.cli.console import aligned, joined, wrapped
from leanfit.cli.validation import validation_text
from leanfit.datasets import Published
from leanfit.methods.catalogue import FIXED
from leanfit.report.figures.risks.missed_events import recommended_misses
from leanfit.report.state import is_best
from leanfit.report.text import confounds, formats, what_if
from leanfit.report.text.answer import QUALIFYING, headline
from leanfit.report.text.comparisons import headline_comparisons, how_sites_differ
from leanfit.report.text.formats import with_interval
from leanfit.report.text.names import method_name, rule_label, unseen_rows
from leanfit.report.text.tables import decisions_table
from leanfit.report.text.verdicts import calibration_verdict
from leanfit.study.decisions import held_out_decisions
from leanfit.study.result import Choice, Result
from leanfit.study.rules import NO_MODEL

# Findings of these kinds put the answer in doubt, so they stand right below it.
_UNDER_THE_ANSWER = ("leak", "batch", "confounds-reverse")


def study_text(study: Study) -> str:
    """Return all that `leanfit run` prints of a study."""
    result = study.result
    recommended = result.recommended_choice
    model, labels = recommended.model, result.dataset.labels
    urgent = [finding for finding in result.findings if finding.kind in _UNDER_THE_ANSWER]
    others = [finding for finding in result.findings if finding.kind not in _UNDER_THE_ANSWER]
    others.sort(key=lambda finding: finding.kind not in QUALIFYING)
    return joined(
        [
            f"{wrapped(headline(result, recommended))}\n{tables.findings_text(urgent)}".rstrip(),
            wrapped(
                formats.sentences(
                    *headline_comparisons(result, study.test), recommended_misses(result)
                )
            ),
            wrapped(" ".join(result.dataset.design)),
            _rules_table(result),
            wrapped(_basis(result)),
            _confounds_tables(result, recommended),
            wrapped(_about_the_model(result, recommended)),
            model.card() if model.per_point is not None else "",
            wrapped(what_if.added_value_reading(result)),
            _alternatives_table(result),
            wrapped(what_if.learning_reading(result)),
            tables.parts_text(recommended.held_out, model),
            tables.comparison_text(result.comparison, result.family, labels),
            tables.subgroups_text(result.sites, result.metric, model, labels, "held out whole"),
            tables.subgroups_text(result.subgroups, result.metric, model, labels),
            tables.table_text(decisions_table(held_out_decisions(result), model, labels)),
            validation_text(study.test) if study.test else "",
            tables.findings_text(others),
        ]
    )


def beside_published(result: Result, published: Mapping[str, Published]) -> str:
    """Set a demo's scores beside those that were published for its table."""

    def band(mean: float, *ends: float) -> str:
        return f"{mean:.3f} [{ends[0]:.3f}, {ends[1]:.3f}]" if ends else f"{mean:.3f}"

    rows = [("model", "", "C", "AUPRC [range over repeats]", "AUROC")]
    for name, theirs in published.items():
        choice = result.choices[name]
        scores = (choice.held_out.scores[metric] for metric in ("auprc", "auroc"))
        auprc, auroc = (band(score.mean, *(score.split_range or ())) for score in scores)
        rows.append(
            (choice.rule.label, "leanfit", f"{choice.model.setting['C']:.4f}", auprc, auroc)
        )
        rows.append(("", "published", f"{theirs.C:.4f}", band(*theirs.auprc), band(*theirs.auroc)))
    source = (
        'Beside Philip Sarajlic, "L1-Penalized Logistic Regression: Performance vs Complexity":'
    )
    return f"{source}\n{tables.indented(rows, '<<><<')}"


def _rules_table(result: Result) -> str:
    """Tabulate each rule's model with its size and score. A sign marks the recommended one."""
    metric, unit = result.metric, str(result.sizing.unit)
    leading = result.recommended_choice.judged.held_out.scores[metric.name]
    against = "difference" if result.dataset.is_fixed else "against best"
    rows = [("  model", "variables", unit, f"{metric.label} on {unseen_rows(result)}", against)]
    for name, choice in result.choices.items():
        if name == "best":
            difference = ""
        elif is_best(result, choice):
            difference = "the same"
        else:
            difference = with_interval(choice.versus_best, leading, signed=True)
        rows.append(
            (
                f"{'>' if name == result.recommended else ' '} {rule_label(choice)}",
                f"{len(choice.model.variables):,}",
                formats.amount(choice.size),
                with_interval(choice.judged.held_out.scores[metric.name], leading),
                difference,
            )
        )
    if unit in ("cost", "measurements"):
        return aligned(rows, "<>><<")
    # In any other unit, the column of sizes is left out.
    return aligned([(*row[:2], *row[3:]) for row in rows], "<><<")


def _confounds_tables(result: Result, choice: Choice) -> str:
    """Tabulate the scores with and without the confounds, and the adjusted effects."""
    if choice.adjusted is None or not choice.model.names:
        return ""
    scores, metric = confounds.three_scores(result, choice), result.metric
    leading = choice.held_out.scores[metric.name]
    score_rows = [("", f"{metric.label} on {unseen_rows(result)}")]
    score_rows += [(name, with_interval(score, leading)) for name, score in scores.items()]

    effects = confounds.adjusted_effects(choice)
    rows = [("", f"adjusted {confounds.effect_name(choice.model)}")]
    rows += [(effect.label, effect.shown) for effect in effects[: confounds.MOST_EFFECTS]]
    if (more := len(effects) - confounds.MOST_EFFECTS) > 0:
        rows.append((f"{more:,} more are in the report.", ""))
    return joined([tables.indented(score_rows, "<<"), tables.indented(rows, "<>")])


def _alternatives_table(result: Result) -> str:
    """Tabulate what replaces each variable that is left out, and what that costs in score."""
    if not result.what_if.alternatives:
        return wrapped(what_if.alternatives_reading(result))
    leading = result.recommended_choice.held_out.scores[result.metric.name]
    rows = [("without", "in its place", f"change in {result.metric.label}")]
    for name, alternative in result.what_if.alternatives.items():
        change = with_interval(alternative.versus_recommended, leading, signed=True)
        replacement = what_if.in_its_place(result, alternative)
        rows.append((result.dataset.labels.name(name), replacement, change))
    return f"{tables.indented(rows, '<<<')}\n{wrapped(what_if.OVERSTATED)}"


def _basis(result: Result) -> str:
    """Say what the table's scores mean, and how they were measured."""
    settings = result.settings
    if result.splits.forecast:
        source = f"{len(result.tested.table):,} later rows, in {settings.folds} periods"
    else:
        source = f"{settings.folds} folds and {formats.count(settings.repeats, 'repeat')}"
    sentences = [result.metric.meaning, "Brackets hold 95% intervals.", f"From {source}."]
    if result.dataset.confounds is not None:
        sentences.append("In this table each model has the confounds beside it.")
        sentences.append(confounds.within_groups(result))
    if result.sites and result.metric.ranks:
        column = result.dataset.labels.name(result.sites[0].column)
        site = "period" if result.site_noun == "period" else column
        sentences.append(f"Rows are ranked only against others of their {site}.")
    if result.p_value is not None:
        shuffles = formats.count(settings.permutations, "shuffle")
        sentences.append(f"Against {shuffles} of the outcome, p = {result.p_value:.2g}.")
    return formats.sentences(*sentences)


def _about_the_model(result: Result, choice: Choice) -> str:
    """Say what kind of model was chosen, and how well calibrated and how stable it is."""
    kind = result.family.words.model_of(result.dataset.outcome)
    held_out = choice.held_out
    if choice.candidate == NO_MODEL:
        return f"Each model is a {kind}."
    if choice.model.method == FIXED.name:
        sentences = [f"The model is a {kind}."]
    else:
        method = method_name(choice.model.method)
        sentences = [f"The model is a {kind}, found by {method}."]
    fewest, most = choice.fold_sizes.min(), choice.fold_sizes.max()
    if not fewest == most == choice.size:
        sizes = f"{formats.amount(fewest)} to " if fewest < most else ""
        sizes += formats.amount(most)
        had = f"cost {sizes}" if result.sizing.is_priced else f"had {sizes} {result.sizing.unit}"
        sentences.append(f"In the folds it {had}.")
    for metric in result.family.scoring.also_shown:
        if metric is not result.metric and (score := held_out.scores.get(metric.name)):
            sentences.append(f"Its {metric.label} is {score.mean:.2f}.")
    if held_out.calibration_slope:
        sentences.append(calibration_verdict(held_out, "predictions"))
    if differences := how_sites_differ(result):
        sentences.append(differences)
    stability = result.stability.get(choice.candidate)
    if stability and stability.index is not None:
        sentences.append(
            f"Its list of {'measurements' if result.dataset.blocks else 'variables'} has a "
            f"stability of {stability.index:.2f}, "
            "where 1 means that other rows would give the same."
        )
    return " ".join(sentences)
