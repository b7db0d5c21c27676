"""These forest plots show what variables add: to a model, to the confounds, or over others."""

from collections.abc import Iterable

from leanfit.metrics.performance import Estimate
from leanfit.report.charts.axes import metric_title
from leanfit.report.charts.figure import Figure
from leanfit.report.charts.forest import forest, forest_table
from leanfit.report.text import what_if
from leanfit.report.text.confounds import scores_sentence, three_scores, within_groups
from leanfit.report.text.formats import sentences
from leanfit.study.result import Result


def alternatives(result: Result) -> Figure | None:
    name = result.dataset.labels.name
    lines = [
        (f"{name(omitted)} → {what_if.in_its_place(result, one)}", one.versus_recommended)
        for omitted, one in result.what_if.alternatives.items()
    ]
    key = (
        "Each line leaves one out, and names what the best model of at most the same size then "
        f"takes in its place. Each fold chose for itself. {what_if.OVERSTATED}"
    )
    reading = what_if.alternatives_reading(result)
    return _paired_differences(
        result, "alternatives", "Would other variables do?", reading, key, lines
    )


def added_value(result: Result) -> Figure | None:
    name = result.dataset.labels.name
    lines = [(name(marker), one) for marker, one in result.what_if.added_value.items()]
    key = "Each marker was added alone, with no penalty, to a model that had none of them."
    reading = what_if.added_value_reading(result)
    return _paired_differences(
        result, "added-value", "What does a new marker add?", reading, key, lines
    )


def _paired_differences(
    result: Result,
    name: str,
    title: str,
    reading: str,
    key: str,
    lines: Iterable[tuple[str, Estimate]],
) -> Figure | None:
    """Draw changes in the metric, each with its interval, about a line at zero."""
    table, metric = forest_table((*line, False) for line in lines), result.metric
    if table.empty:
        return None
    measure = f"Change in {metric.label} ({'higher' if metric.sign > 0 else 'lower'} is better)"
    key = sentences(
        "" if result.dataset.is_fixed else "For the recommended model, wherever the slider stands.",
        key,
        "Lines are 95% intervals of the difference on the same unseen rows.",
    )
    return Figure(
        name=name,
        title=title,
        reading=reading,
        key=key,
        panels=[forest(name, table, measure, 0.0)],
        tables={name: table},
    )


def confounds(result: Result) -> Figure | None:
    choice = result.recommended_choice
    if choice.adjusted is None:
        return None
    scores = enumerate(three_scores(result, choice).items())
    table = forest_table((name, score, place == 0) for place, (name, score) in scores)
    return Figure(
        name="confounds",
        title="What the variables add to the confounds",
        reading=scores_sentence(result, choice),
        key=sentences(
            "For the recommended model, wherever the slider stands, with 95% intervals. The gain "
            "is the step from the first line to the second. The model that ships can still owe a "
            "part of its score to the confounds, as far as its variables reflect them.",
            within_groups(result),
        ),
        panels=[forest("confounds", table, metric_title(result.metric))],
        tables={"confounds": table},
    )
