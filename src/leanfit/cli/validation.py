"""The result of a validation, or of an update, as text for the terminal."""

from typing import TYPE_CHECKING

from leanfit.cli import tables
from leanfit.cli.console import joined, wrapped
from leanfit.report.text import formats, new_rows
from leanfit.report.text.names import rows_text
from leanfit.report.text.new_rows import shifts_reading
from leanfit.report.text.tables import decisions_table, shifts_table
from leanfit.report.text.verdicts import shift_verdict
from leanfit.validation import verdicts
from leanfit.validation.monitor import Monitored
from leanfit.validation.validate import Validated

if TYPE_CHECKING:
    from leanfit.validation.update import Updated

MOST_DRIFTS = 6


def validation_text(validated: Validated | Monitored) -> str:
    """Return all that `leanfit validate` prints. Verdicts come before the scores."""
    if isinstance(validated, Monitored):
        reading = wrapped(shifts_reading(validated))
        return joined([reading, _drift_table(validated), tables.findings_text(validated.findings)])
    family, performance = validated.family, validated.performance
    first = [finding for finding in validated.findings if finding.kind in verdicts.VERDICT_KINDS]
    last = [finding for finding in validated.findings if finding.kind not in verdicts.VERDICT_KINDS]
    metric = family.scoring.shared_metrics(validated.outcome)[0]
    model, labels = validated.model, validated.model.labels
    by_target = {labels.name(target): part for target, part in performance.per_target.items()}
    return joined(
        [
            tables.findings_text(first),
            wrapped(_basis(validated)),
            tables.performances_text(by_target or {"": performance}, family),
            tables.parts_text(performance, model) if performance.per_class else "",
            tables.comparison_text(validated.comparison, family, labels),
            tables.subgroups_text(validated.subgroups, metric, model, labels),
            tables.table_text(decisions_table(validated.decisions, model, labels)),
            _drift_table(validated),
            tables.findings_text(last),
        ]
    )


def update_text(updated: "Updated") -> str:
    """Return what `leanfit update` changed, with the scores before and after."""
    return joined(
        [
            tables.findings_text(updated.findings),
            wrapped(new_rows.update_changes(updated)),
            wrapped(new_rows.update_basis(updated)),
            tables.performances_text(new_rows.before_and_after(updated), updated.before.family),
        ]
    )


def _basis(validated: Validated) -> str:
    """Say on which rows the scores below were measured."""
    outcome = validated.outcome
    seen = any(finding.kind == "seen-before" for finding in validated.findings)
    text = f"On {rows_text(outcome, 'row' if seen else 'new row')}"
    if len(validated.model.outputs) == 1:
        means = validated.family.calibration.observed_and_expected(outcome, validated.predicted)
        observed, expected = (formats.prediction(mean, validated.model) for mean in means)
        text += f"; on average {observed} was observed and {expected} predicted"
    resampled = f" by {validated.group_column}" if validated.group_column else ""
    return f"{text}; 95% intervals{resampled}:"


def _drift_table(validated: Validated | Monitored) -> str:
    """Tabulate the variables that have shifted most since training, and the subgroups' shifts."""
    shown = validated.shifts.each[:MOST_DRIFTS]
    if not shown:
        return ""
    name = validated.model.labels.name
    rows = [(name(shift.variable), shift_verdict(shift), f"{shift.index:.2f}") for shift in shown]
    table = tables.indented([("variable", "shift since training", "index (PSI)"), *rows], "<<>")
    if more := len(validated.shifts.each) - len(shown):
        table += f"\n  and {more:,} more, with no larger an index"
    parts = shifts_table(validated.subgroup_shifts, validated.model)
    return joined([table, tables.table_text(parts)])
