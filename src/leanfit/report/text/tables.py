"""The terminal, the page and the app share these tables of decisions, shifts and scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from leanfit.data.labels import Labels
from leanfit.families.family import Family
from leanfit.metrics.performance import Estimate, Performance
from leanfit.model.display.card import threshold_text
from leanfit.model.fitted import Model
from leanfit.report.text.formats import (
    UNDEFINED,
    percent,
    prediction,
    score,
    with_interval,
)
from leanfit.report.text.names import mean_name, subgroup_name
from leanfit.report.text.verdicts import shift_verdict
from leanfit.study.decisions import SHARES, Decisions
from leanfit.validation.drift import Drift, SubgroupShifts

SLOPE = "calibration slope"


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    key: str


def decisions_table(
    decisions: Sequence[Decisions], model: Model, labels: Labels
) -> TextTable | None:
    """Tabulate the subgroups. A model's own labels lack the columns that it does not read."""
    if not decisions or model.threshold is None:
        return None
    rows = []
    for one in decisions:
        rows.append([subgroup_name(one, labels), *(_share(one.shares.get(n)) for n in SHARES)])
        if one.gaps:
            reference = labels.value(one.column, one.reference)
            rows.append([f"  gap to {reference}", *(_gap(one.gaps.get(n)) for n in SHARES)])
    return TextTable(
        f"At the threshold of {threshold_text(model.threshold)}",
        ["subgroup", *(name.replace("_", " ") for name in SHARES)],
        rows,
        "Missed is the share of events that were not flagged, and falsely flagged the share of "
        "the others that were. Each gap is to the largest subgroup, in percentage points. "
        "Brackets hold 95% intervals.",
    )


def _share(share: Estimate | None) -> str:
    if share is None or share.interval is None:
        return UNDEFINED
    return "{} ({} to {})".format(*map(percent, (share.mean, *share.interval)))


def _gap(gap: Estimate | None) -> str:
    if gap is None or gap.interval is None:
        return UNDEFINED
    points = (score(100 * one, scale=100, signed=True) for one in (gap.mean, *gap.interval))
    return "{} ({} to {})".format(*points)


def shifts_table(parts: Sequence[SubgroupShifts], model: Model) -> TextTable | None:
    if not parts or not model.variables:
        return None
    columns = {
        "subgroup": [subgroup_name(one, model.labels) for one in parts],
        "rows": [f"{one.shifts.rows:,}" for one in parts],
        "predicted": [prediction(one.shifts.mean_prediction, model) for one in parts],
    }
    if model.threshold is not None:
        columns["flagged"] = [percent(one.shifts.flagged or 0) for one in parts]
    if model.sum_bins:
        columns["predictions' shift"] = [_shift(one.shifts.predictions) for one in parts]
    largest = [one.shifts.variables[0] for one in parts]
    columns["largest shift"] = [
        f"{model.labels.name(one.variable)}: {_shift(one)}" for one in largest
    ]
    return TextTable(
        "Shift by subgroup",
        list(columns),
        list(zip(*columns.values(), strict=True)),
        f"Each is set against all training rows, by its PSI. Predicted is {mean_name(model)}.",
    )


def _shift(drift: Drift | None) -> str:
    return UNDEFINED if drift is None else f"{drift.index:.2f} ({shift_verdict(drift)})"


def side_by_side(columns: Mapping[str, Performance], family: Family) -> list[Sequence[str]]:
    """Return a row for each score, below a header unless the one column has no name."""
    labelled = [_labelled(each, family) for each in columns.values()]
    labels = dict.fromkeys(label for column in labelled for label in column)
    rows = [(label, *(with_interval(c.get(label)) for c in labelled)) for label in labels]
    header = [("", *columns)] if any(columns) else []
    return [*header, *rows]


def _labelled(performance: Performance, family: Family) -> Mapping[str, Estimate]:
    estimates: dict[str, Estimate | None] = {
        family.scoring.metric(name).label: score for name, score in performance.scores.items()
    }
    estimates[f"{SLOPE} (ideal: 1)"] = performance.calibration_slope
    estimates["calibration intercept (ideal: 0)"] = performance.calibration_intercept
    return {label: estimate for label, estimate in estimates.items() if estimate}
