"""These figures show what a model would lose without a variable, or gain with a new marker."""

from collections.abc import Iterable

from leanfit.metrics.performance import Estimate
from leanfit.report.charts.figure import Figure
from leanfit.report.charts.forest import forest, forest_table
from leanfit.report.text import what_if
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
    return _figure(result, "alternatives", "Would other variables do?", reading, key, lines)


def added_value(result: Result) -> Figure | None:
    name = result.dataset.labels.name
    lines = [(name(marker), one) for marker, one in result.what_if.added_value.items()]
    key = "Each marker was added alone, with no penalty, to a model that had none of them."
    reading = what_if.added_value_reading(result)
    return _figure(result, "added-value", "What does a new marker add?", reading, key, lines)


def _figure(
    result: Result,
    name: str,
    title: str,
    reading: str,
    key: str,
    lines: Iterable[tuple[str, Estimate]],
) -> Figure | None:
    table, metric = forest_table((*line, False) for line in lines), result.metric
    if table.empty:
        return None
    measure = f"Change in {metric.label} ({'higher' if metric.sign > 0 else 'lower'} is better)"
    key = sentences(
        "" if result.dataset.is_fixed else "For the recommended model, wherever the slider stands.",
        key,
        "Lines are 95% intervals of the difference on the same unseen rows.",
    )
    return Figure(name, title, reading, key, [forest(name, table, measure, 0.0)], {name: table})
