"""This figure shows how far the model's variables have moved since training."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import row_labels
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt, bar_values, single_mark, source, tooltips
from leanfit.report.charts.theme import DOTTED, GREY, PALE, RED
from leanfit.report.text.formats import named_or_counted, sentences
from leanfit.validation.drift import LARGE, MODERATE, Shifts

_MOST_BARS = 20


def figure(shifts: Shifts, name: Callable[[str], str]) -> Figure | None:
    """Draw each variable's shift. `name` gives a column's label."""
    drift = shifts.each
    if not drift:
        return None
    shifted = [name(each.variable) for each in shifts.variables if each.shift != "none"]
    reading = "None of the model's variables shows a shift that is both notable and beyond chance."
    if shifted:
        verb = "has" if len(shifted) == 1 else "have"
        reading = f"{named_or_counted(shifted, 'variable')} {verb} shifted since training."
    if shifts.predictions and shifts.predictions.shift != "none":
        reading += " The predictions have shifted."
    table = pd.DataFrame(
        {"rank": rank, "variable": name(each.variable), "psi": each.index, "shift": each.shift}
        for rank, each in enumerate(drift)
    )
    drawn = table[:_MOST_BARS]
    return Figure(
        name="drift",
        title="Shift since training",
        reading=reading,
        key=sentences(
            "Only the model's variables are compared; the rows may differ in other ways. "
            f"By custom, a population stability index (PSI) of {MODERATE} (dotted) is a moderate "
            f"shift and {LARGE} a large one. A small file reaches those by chance, so a bar is red "
            "only if it is beyond chance too.",
            f"The largest {_MOST_BARS} are drawn, and tables/ has all."
            if len(drift) > _MOST_BARS
            else "",
        ),
        panels=[panel(_chart(), "drift", rows=drawn["variable"], limit=MODERATE)],
        tables={"drift": drawn},
        whole_tables={"drift": table},
    )


@cached_chart
def _chart() -> Layers:
    bars = source().mark_bar(height=13)
    bars = bars.encode(
        alt.X("psi:Q", title="PSI"),
        row_labels("variable"),
        color=alt.condition("datum.shift != 'none'", alt.value(RED), alt.value(PALE)),
        tooltip=tooltips("psi", names=("variable",)),
    )
    limit = single_mark().transform_calculate(psi="$limit").encode(x="psi:Q")
    values = bar_values(source().encode(row_labels("variable")), "psi", ".2f")
    layers = alt.layer(bars, values, limit.mark_rule(color=GREY, strokeDash=DOTTED))
    return layers.properties(height=alt.Step(21))
