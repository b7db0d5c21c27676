"""This figure follows the shift, and any scores, month by month or year by year."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from leanfit.metrics.performance import Subgroup
from leanfit.model.fitted import Model
from leanfit.report.cached import cached_chart
from leanfit.report.charts.data import literal
from leanfit.report.charts.figure import Figure, Panel, panel
from leanfit.report.charts.marks import Layers, alt, colours_by, source, tooltips
from leanfit.report.text.formats import count, named_or_counted, sentences
from leanfit.report.text.names import mean_name
from leanfit.study.scoring.coarse import shareable
from leanfit.study.scoring.subgroups import is_period
from leanfit.validation.drift import SubgroupShifts

_MOST_SHIFT_LINES = 5
_SHIFT_TITLE, _MEANS_TITLE = "Shift since training (PSI)", "Mean"
_TABLE_COLUMNS = ["measure", "series", "period", "value", "low", "high"]


def figure(
    model: Model, shifts: Sequence[SubgroupShifts], scores: Sequence[Subgroup] = ()
) -> Figure | None:
    """Draw the first column of subgroups that holds periods."""
    dated = [one for one in shifts if is_period(one.level)]
    parts = [one for one in dated if one.column == dated[0].column]
    if len(parts) < 2:
        return None
    column, periods = parts[0].column, [one.level for one in parts]
    scored = [one for one in shareable(scores) if one.column == column and one.level in periods]
    whole = pd.DataFrame([*_shifts(parts), *_means(parts, scored), *_scores(model, scored)])
    whole = whole.reindex(columns=_TABLE_COLUMNS)
    whole["series"] = model.labels.names(whole["series"].tolist())
    of_shift = whole["measure"] == _SHIFT_TITLE
    peaks = whole[of_shift].groupby("series", sort=False)["value"].max()
    # The first series, which is the predictions if the model records them, is always drawn.
    # The others are those that shift most.
    lines = [*peaks.index[:1], *peaks[1:].nlargest(_MOST_SHIFT_LINES - 1).index]
    drawn = whole[~of_shift | whole["series"].isin(lines)]
    return Figure(
        name="periods",
        title=f"{'Month by month' if '-' in periods[0] else 'Year by year'} ({column})",
        reading=_reading(parts, model),
        key=sentences(
            "Each period is set against all training rows. A period of few rows reaches a high "
            "PSI by chance, which the sentence above allows for.",
            f"Predicted is {mean_name(model)}." if not scored else "Bars are 95% intervals.",
            "Only the largest shifts are drawn, and tables/ has all."
            if len(lines) < len(peaks)
            else "",
        ),
        panels=[
            _panel(str(name), rows, periods) for name, rows in drawn.groupby("measure", sort=False)
        ],
        tables={"periods": drawn},
        whole_tables={"periods": whole},
    )


def _point(*values: object) -> dict[str, object]:
    return dict(zip(_TABLE_COLUMNS, values, strict=False))


def _shifts(parts: Sequence[SubgroupShifts]) -> list[dict[str, object]]:
    return [
        _point(_SHIFT_TITLE, drift.variable, one.level, drift.index)
        for one in parts
        for drift in one.shifts.each
    ]


def _means(parts: Sequence[SubgroupShifts], scored: Sequence[Subgroup]) -> list[dict[str, object]]:
    """Give each period's mean prediction. With outcomes, only the rows that have one count."""
    if not scored:
        return [
            _point(_MEANS_TITLE, "predicted", one.level, one.shifts.mean_prediction)
            for one in parts
        ]
    names = ("predicted", "observed")
    return [_point(_MEANS_TITLE, n, one.level, getattr(one, n)) for n in names for one in scored]


def _scores(model: Model, scored: Sequence[Subgroup]) -> list[dict[str, object]]:
    metric, points = model.kind.scoring.strength, []
    for one in scored:
        slope, score = one.performance.calibration_slope, one.performance.scores.get(metric.name)
        for name, found in ((metric.label, score), ("Calibration slope", slope)):
            if found:
                ends = found.interval or (np.nan, np.nan)
                points.append(_point(name, name, one.level, found.mean, *ends))
    return points


def _reading(parts: Sequence[SubgroupShifts], model: Model) -> str:
    moved = {one.level: model.labels.names(one.shifts.shifted) for one in parts}
    shifted = [period for period, names in moved.items() if names]
    if not shifted:
        return "No period shows a shift that is both notable and beyond chance."
    return (
        f"There is a shift in {len(shifted)} of {count(len(parts), 'period')}. The first is in "
        f"{shifted[0]}, of {named_or_counted(moved[shifted[0]], 'variable')}."
    )


def _panel(measure: str, rows: pd.DataFrame, periods: Sequence[str]) -> Panel:
    where = f"datum.measure == {literal(measure)}"
    return panel(
        _chart(), "periods", measure=measure, where=where, periods=periods, series=rows["series"]
    )


@cached_chart
def _chart() -> Layers:
    axis = alt.Axis(labelOverlap=True, labelAngle=-45, grid=False)
    rows = source(where="$where").encode(
        alt.X("period:O", title=None, axis=axis, scale=alt.Scale(domain=alt.ExprRef("$periods"))),
        color=colours_by("series"),
        tooltip=tooltips("value", names=("period", "series")),
    )
    y = alt.Y("value:Q", title="$measure", scale=alt.Scale(zero=False))
    return alt.layer(
        rows.mark_line().encode(y),
        rows.mark_circle(size=30, opacity=1).encode(y),
        # Vega warns of a field that holds no number, so each point gets a bar, if only of length 0.
        rows.transform_calculate(
            start="isValid(datum.low) ? datum.low : datum.value",
            end="isValid(datum.high) ? datum.high : datum.value",
        )
        .mark_rule(opacity=0.4)
        .encode(y="start:Q", y2="end:Q"),
    ).properties(width=300, height=200)
