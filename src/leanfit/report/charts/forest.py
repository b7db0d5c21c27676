"""A forest plot has an estimate and its interval on each line."""

from __future__ import annotations

import json
from collections.abc import Iterable

import numpy as np
import pandas as pd

from leanfit.metrics.metric import Metric
from leanfit.metrics.performance import Estimate, Performance
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import axis_limits, fixed_scale, row_labels
from leanfit.report.charts.data import literal, stacked
from leanfit.report.charts.figure import Panel, panel
from leanfit.report.charts.marks import Layers, alt, single_mark, source, tooltips
from leanfit.report.charts.theme import BLUE, DOTTED, GREY
from leanfit.report.state import OF_CHOSEN_MODEL

_SLOPE_TITLE, _INTERCEPT_TITLE = "Calibration slope", "Calibration intercept"
_IDEALS = {_SLOPE_TITLE: 1.0, _INTERCEPT_TITLE: 0.0}


def forest_table(lines: Iterable[tuple[str, Estimate | None, bool]]) -> pd.DataFrame:
    """Tabulate each line's name, its estimate, and whether it is only there for comparison."""
    rows = []
    for rank, (name, estimate, yardstick) in enumerate(lines):
        score = estimate.mean if estimate else np.nan
        low, high = estimate.interval if estimate and estimate.interval else (np.nan, np.nan)
        rows.append((rank, name, score, low, high, yardstick))
    return pd.DataFrame(rows, columns=["rank", "name", "score", "low", "high", "yardstick"])


def forest(
    name: str, rows: pd.DataFrame, title: str, ideal: float | None = None, where: str = "true"
) -> Panel:
    """Draw the `rows` of the table `name` that pass `where`. A dotted line marks the `ideal`."""
    domain = json.dumps(_domain(rows, ideal))
    if "model" in rows:  # The lines and their scale then follow the slider.
        own = json.dumps({model: _domain(part, ideal) for model, part in rows.groupby("model")})
        domain, where = f"({own})[predictions] || {domain}", f"{OF_CHOSEN_MODEL} && {where}"
    placeholders = {"measure": title, "domain": domain, "ideal": ideal, "where": where}
    return panel(_chart(), name, rows=rows["name"], **placeholders)


def _domain(rows: pd.DataFrame, ideal: float | None) -> list[float]:
    """Choose the axis's limits, cutting short any vast interval that would crowd the others."""
    widths = (rows["high"] - rows["low"]).dropna()
    reach = 2 * widths.median() if len(widths) else 0
    near = axis_limits(rows["score"], [] if ideal is None else [ideal], margin=0)
    return axis_limits(
        rows[["low", "high"]].to_numpy().clip(near[0] - reach, near[1] + reach), near
    )


def measures_table(parts: Iterable[tuple[str, Performance, bool]], metric: Metric) -> pd.DataFrame:
    """Tabulate the discrimination and the calibration of each part."""
    names, performances, yardsticks = zip(*parts, strict=True)
    estimates = {
        metric.label: [one.scores.get(metric.name) for one in performances],
        _SLOPE_TITLE: [one.calibration_slope for one in performances],
        _INTERCEPT_TITLE: [one.calibration_intercept for one in performances],
    }
    tables = {
        measure: forest_table(zip(names, own, yardsticks, strict=True))
        for measure, own in estimates.items()
    }
    return stacked(tables, "measure")


def measure_panels(name: str, table: pd.DataFrame) -> list[Panel]:
    """Draw a panel for each measure in a table that `measures_table` made."""
    return [
        forest(name, rows, measure, _IDEALS.get(measure), f"datum.measure == {literal(measure)}")
        for measure, rows in table.groupby("measure", sort=False)
        if rows["score"].notna().any()
    ]


@cached_chart
def _chart() -> Layers:
    rows = source(where="$where").encode(
        row_labels("name", grid=True),
        color=alt.condition("datum.yardstick", alt.value(GREY), alt.value(BLUE)),
        tooltip=tooltips("score", "low", "high", names=("name",)),
    )
    x = alt.X("score:Q", title="$measure", scale=fixed_scale(), axis=alt.Axis(tickCount=4))
    ideal = (
        single_mark().transform_calculate(ideal="$ideal").transform_filter("isValid(datum.ideal)")
    )
    return alt.layer(
        rows.mark_circle(size=70, opacity=1).encode(x),
        rows.mark_rule(strokeWidth=2, opacity=0.5, clip=True).encode(x="low:Q", x2="high:Q"),
        ideal.mark_rule(color=GREY, strokeDash=DOTTED).encode(x="ideal:Q"),
    ).properties(height=alt.Step(24))
