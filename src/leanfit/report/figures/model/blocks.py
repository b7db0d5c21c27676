"""This figure shows which blocks a model needs, and how often resamples choose them too."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import percent_axis, row_labels
from leanfit.report.charts.data import stacked
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt, bar_values, series_colours, source, tooltips
from leanfit.report.charts.theme import BLUE, PALE
from leanfit.report.state import RulesShown
from leanfit.report.text.formats import amount, named_or_counted, percent, sentences
from leanfit.report.text.measurements import Measurement, measurements
from leanfit.study.result import Choice, Result

_MOST_BARS = 30


def figure(result: Result, rules: RulesShown) -> Figure | None:
    choices = {name: choice for name, choice in rules.models.items() if choice.model.variables}
    if not (result.dataset.blocks and result.stability and choices):
        return None
    tables = {name: _table(result, choice) for name, choice in choices.items()}
    table = stacked(tables, "model")
    drawn = table[table["rank"] < _MOST_BARS]
    return Figure(
        name="blocks",
        title="What must be measured",
        reading=rules.by_model({name: _reading(own) for name, own in tables.items()}),
        key=sentences(
            "A block counts once, however many of its variables are used. Each bar is the share "
            f"of {result.settings.resamples} bootstrap resamples in which the same method, at the "
            "same size, used that block or single variable.",
            "tables/blocks.csv has those that are not drawn." if len(drawn) < len(table) else "",
        ),
        panels=[panel(_chart(), "blocks", rows=drawn["label"])],
        tables={"blocks": drawn},
        whole_tables={"blocks": table},
        models=tuple(choices),
    )


def _table(result: Result, choice: Choice) -> pd.DataFrame:
    """List the model's own measurements first, and each part from the most frequent."""
    frequency = result.stability[choice.candidate].measurements
    name_of = result.dataset.labels.name
    found = [
        one
        for one in measurements(result, choice)
        if one.members or one.name in frequency or one.used
    ]
    found.sort(key=lambda one: (not one.used, -frequency.get(one.name, 0)))
    return pd.DataFrame(
        {
            "rank": rank,
            "measurement": name_of(one.name),
            "label": _label(replace(one, name=name_of(one.name)), result.sizing.is_priced),
            "is_block": bool(one.members),
            "used": one.used,
            "frequency": frequency.get(one.name, 0.0),
        }
        for rank, one in enumerate(found)
    )


def _label(one: Measurement, is_priced: bool) -> str:
    name = str(one) if one.used else one.name
    return f"{name}, cost {amount(one.price)}" if is_priced else name


def _reading(table: pd.DataFrame) -> str:
    own, spared = table[table["used"] > 0], table[table["is_block"] & (table["used"] == 0)]
    text = f"This model needs {named_or_counted(list(own['measurement']), 'measurement')}"
    if len(spared):
        text += f", and does without {named_or_counted(list(spared['measurement']), 'block')}"
    weakest = own.iloc[-1]
    if weakest["frequency"] == 1:
        return f"{text}. Every resample needs {'them' if len(own) > 1 else 'it'} too."
    subject = f"The least certain, {weakest['measurement']}," if len(own) > 1 else "It"
    return f"{text}. {subject} comes back in {percent(weakest['frequency'])} of resamples."


@cached_chart
def _chart() -> Layers:
    rows = source(where="datum.model == model").encode(row_labels("label"))
    bars = rows.transform_calculate(series="datum.used > 0 ? 'in this model' : 'left out'")
    return alt.layer(
        bars.mark_bar(height=13).encode(
            percent_axis(alt.X, "frequency", "Share of resamples"),
            series_colours({"in this model": BLUE, "left out": PALE}),
            tooltip=tooltips("frequency", names=("measurement",)),
        ),
        bar_values(rows, "frequency", ".0%"),
    ).properties(height=alt.Step(21))
