"""The tables and lists that both a study and a validation print. With no rows, each is empty."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from leanfit.cli.console import aligned, finding_text, wrapped
from leanfit.data.labels import Labels
from leanfit.families.family import Family
from leanfit.findings import Finding
from leanfit.metrics.metric import Metric
from leanfit.metrics.performance import Performance, Subgroup
from leanfit.model.fitted import Model
from leanfit.report.text import formats
from leanfit.report.text.formats import with_interval
from leanfit.report.text.names import subgroup_name
from leanfit.report.text.tables import SLOPE, TextTable, side_by_side
from leanfit.study.scoring.comparison import Comparison

MOST_FINDINGS = 7
MOST_SUBGROUPS = 12


def indented(rows: Iterable[Sequence[str]], align: str) -> str:
    """Lay the rows out as an indented table. `align` has "<" or ">" for each column."""
    return aligned([("", *row) for row in rows], "<" + align)


def table_text(table: TextTable | None) -> str:
    if table is None:
        return ""
    rows = indented([table.header, *table.rows], "<" * len(table.header))
    return f"{table.title}:\n{rows}\n{wrapped(table.key)}"


def findings_text(findings: Sequence[Finding]) -> str:
    """List the first findings, and count those that are left to the report."""
    lines = [finding_text(finding) for finding in findings]
    if len(lines) > MOST_FINDINGS:
        shown = MOST_FINDINGS - 1  # The count takes a line too.
        lines = [*lines[:shown], f"! {len(lines) - shown} more are in the report."]
    return "\n".join(lines)


def subgroups_text(
    subgroups: Sequence[Subgroup],
    metric: Metric,
    model: Model,
    labels: Labels,
    title: str = "subgroup",
) -> str:
    """Tabulate each subgroup's score, mean outcome, mean prediction and calibration slope."""
    if not subgroups:
        return ""
    # Of several outputs, the means are those of the first target or of the last class.
    first = subgroups[0].performance
    targets, classes = list(first.per_target)[:1], list(first.per_class)[-1:]
    observed = " ".join(
        ["observed", *labels.names(targets), *labels.values(model.targets[0], classes)]
    )
    rows: list[Sequence[str]] = [(title, "rows", metric.label, observed, "predicted", SLOPE)]
    for subgroup in subgroups[:MOST_SUBGROUPS]:
        rows.append(
            (
                subgroup_name(subgroup, labels),
                f"{subgroup.rows:,}",
                with_interval(subgroup.performance.scores.get(metric.name)),
                formats.prediction(subgroup.observed, model),
                formats.prediction(subgroup.predicted, model),
                formats.slope(subgroup.performance.calibration_slope),
            )
        )
    if (more := len(subgroups) - MOST_SUBGROUPS) > 0:
        return f"{indented(rows, '<><>>>')}\n  {more:,} more are in the report."
    return indented(rows, "<><>>>")


def performances_text(columns: Mapping[str, Performance], family: Family) -> str:
    """List the scores and the calibration in columns. A single unnamed one has no header."""
    return indented(side_by_side(columns, family), "<" * (1 + len(columns)))


def parts_text(performance: Performance, model: Model) -> str:
    """List the scores of each of several targets, or of each class against the rest."""
    if performance.per_target:
        title, parts = "target", performance.per_target
        names = model.labels.names(list(parts))
    elif performance.per_class:
        title, parts = "class against the rest", performance.per_class
        names = model.labels.values(model.targets[0], list(parts))
    else:
        return ""
    metrics = model.kind.scoring.metrics_of_parts
    rows = [(title, *(metric.label for metric in metrics), SLOPE)]
    for name, part in zip(names, parts.values(), strict=True):
        scores = (with_interval(part.scores.get(metric.name)) for metric in metrics)
        rows.append((name, *scores, formats.slope(part.calibration_slope)))
    return indented(rows, f"<{'<' * len(metrics)}>")


def comparison_text(comparison: Comparison | None, family: Family, labels: Labels) -> str:
    """Set the model's scores beside those of an existing score, with their differences."""
    if comparison is None:
        return ""
    comparison = replace(comparison, column=labels.name(comparison.column))
    where = f"on {formats.count(comparison.rows, 'row')}"
    if not comparison.contrasts:
        return f"  No score is defined {where} that have a {comparison.column}."
    rows = [(where, "this model", comparison.label, "difference")]
    for metric, contrast in comparison.contrasts.items():
        rows.append(
            (
                family.scoring.metric(metric).label,
                with_interval(contrast.model),
                with_interval(contrast.existing, contrast.model),
                with_interval(contrast.difference, contrast.model, signed=True),
            )
        )
    return indented(rows, "<<<<")
