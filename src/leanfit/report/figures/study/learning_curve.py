"""This figure draws the held-out score against the number of training rows."""

from __future__ import annotations

import numpy as np
import pandas as pd

from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import axis_limits, axis_with_ticks, fixed_scale, metric_title
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import HEIGHT, Layers, alt, band, source, tooltips
from leanfit.report.charts.theme import BLUE
from leanfit.report.text.formats import sentences
from leanfit.report.text.what_if import last_doubling, learning_reading, training_units
from leanfit.study.result import Result


def figure(result: Result) -> Figure | None:
    if (curve := result.what_if.learning_curve) is None:
        return None
    table = pd.DataFrame(
        [
            (one.share, one.rows, one.score.mean, *(one.score.interval or (np.nan, np.nan)))
            for one in curve.points
        ],
        columns=["share", "rows", "score", "score_low", "score_high"],
    )
    placeholders = {
        "measure": metric_title(result.metric),
        "domain": axis_limits(table[["score", "score_low", "score_high"]]),
        "widths": [0, 1.05 * float(table["rows"].max())],
        "ticks": table["rows"].tolist(),
    }
    units = training_units(result)
    model = "recommended" if curve.rule == result.recommended else "best"
    return Figure(
        name="learning-curve",
        title=f"Would more {units} help?",
        reading=learning_reading(result),
        key=sentences(
            ""
            if result.dataset.is_fixed
            else f"For the {model} model, wherever the slider stands.",
            f"Each fold fitted it again to {'its latest' if result.splits.forecast else 'fewer'} "
            f"{units}, and was scored on the same unseen rows. The band holds 95% intervals.",
            f"The last doubling changed {result.metric.label} by {last_doubling(result, curve)}.",
        ),
        panels=[panel(_chart(), "learning-curve", **placeholders)],
        tables={"learning-curve": table},
    )


@cached_chart
def _chart() -> Layers:
    x = alt.X(
        "rows:Q", scale=fixed_scale("$widths"), axis=axis_with_ticks("Training rows in a fold")
    )
    rows, y = source().encode(x), alt.Y("score:Q", title="$measure", scale=fixed_scale())
    return alt.layer(
        band(rows, y, "score"),
        rows.mark_line(color=BLUE).encode(y),
        rows.mark_circle(color=BLUE, size=70, opacity=1).encode(
            y, tooltip=tooltips("rows", "score")
        ),
    ).properties(height=HEIGHT * 3 // 4)
