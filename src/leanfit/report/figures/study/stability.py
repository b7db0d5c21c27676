"""This figure shows how far the list of variables survives a change of rows."""

from __future__ import annotations

from typing import Any

import numpy as np

from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import percent_axis, row_labels
from leanfit.report.charts.data import joined
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt, bar_values, series_colours, source, tooltips
from leanfit.report.charts.theme import BLUE, PALE, RED
from leanfit.report.state import LiveText, RulesShown
from leanfit.report.text.formats import count, named_or_counted, percent, sentences
from leanfit.report.text.measurements import selection_never_varies
from leanfit.study.result import Choice, Result, Stability

_OWN_BARS, _OTHER_BARS = 100, 12  # So many are drawn of the model's variables, and of the rest.
_RELIABLE = 0.8  # The reading counts the variables that return this often. It is a judgement.


def figure(result: Result, rules: RulesShown) -> Figure | None:
    varied = {name: c for name, c in rules.models.items() if not selection_never_varies(result, c)}
    if not varied:
        return None
    stable = {name: result.stability[choice.candidate] for name, choice in varied.items()}
    table = joined([{"model": n, **_frequencies(result, c)} for n, c in varied.items()])
    place = table.groupby(["model", "in_model"]).cumcount()
    drawn = table[place < np.where(table["in_model"], _OWN_BARS, _OTHER_BARS)]
    steps = result.settings.resamples
    chosen = {
        n: _resamples(result, stable[n]) if n in varied else [""] * steps for n in rules.models
    }
    own = "all of the model's variables"
    if max(len(choice.model.names) for choice in varied.values()) > _OWN_BARS:
        own = f"up to {_OWN_BARS} of the model's variables"
    return Figure(
        name="stability",
        title="How often each variable is chosen",
        reading=rules.by_model({name: _reading(result, one) for name, one in rules.models.items()}),
        key=sentences(
            f"The same method, at the same size, was refitted on {steps} bootstrap resamples. A "
            "red dot marks what the resample above chose.",
            f"The bars are {own}, and up to {_OTHER_BARS} others; tables/stability.csv has all."
            if len(drawn) < len(table)
            else "",
        ),
        panels=[panel(_chart(), "stability", rows=drawn["variable"])],
        tables={"stability": drawn},
        whole_tables={"stability": table},
        control="resample",
        texts={
            "chosen": LiveText(("model", "resample"), chosen),
            "resample": LiveText(
                ("resample",), [f"{step + 1} of {steps}" for step in range(steps)]
            ),
        },
        models=tuple(varied),
    )


def _frequencies(result: Result, choice: Choice) -> dict[str, Any]:
    """Tabulate every variable that the model or a resample chose, the most frequent first."""
    own, stability = set(choice.model.names), result.stability[choice.candidate]
    names = list(dict.fromkeys([*stability.variables, *choice.model.names]))
    chosen = np.pad(stability.chosen, ((0, 0), (0, len(names) - len(stability.variables))))
    # Each variable gets a text with a letter for each resample, which the chart can index.
    marks = np.where(chosen.T, ord("x"), ord(".")).astype(np.uint8)
    return {
        "rank": np.arange(len(names)),
        "variable": result.dataset.labels.names(names),
        "frequency": chosen.mean(axis=0),
        "in_model": np.array([name in own for name in names]),
        "resamples": [row.tobytes().decode() for row in marks],
    }


def _resamples(result: Result, stability: Stability) -> list[str]:
    names = np.array(result.dataset.labels.names(stability.variables), dtype=object)
    return [named_or_counted(names[chosen].tolist(), "variable") for chosen in stability.chosen]


def _reading(result: Result, choice: Choice) -> str:
    """Say how often the variables return. Kept ones always do, so they are not counted."""
    if selection_never_varies(result, choice):
        uses = "every" if choice.model.names else "no"
        return f"This model uses {uses} variable, so there is no list to test."
    kept, stability = result.choices["none"].model.names, result.stability[choice.candidate]
    names = [name for name in choice.model.names if name not in kept]
    if not names:
        return "This model uses only the kept variables, so there is no list to test."
    frequency = stability.frequency
    weakest = min(names, key=lambda name: frequency.get(name, 0))
    rate, index = percent(frequency.get(weakest, 0)), ""
    weakest = result.dataset.labels.name(weakest)
    if stability.index is not None:
        kind = "index by block" if result.dataset.blocks else "index"
        index = f" (stability {kind} {stability.index:.2f}, where 1 is the same list every time)"
    if len(names) == 1:
        return f"{weakest} comes back in {rate} of resamples{index}."
    reliable = sum(frequency.get(name, 0) >= _RELIABLE for name in names)
    many = "Each" if reliable == len(names) else reliable or "None"
    verb = "come" if 1 < reliable < len(names) else "comes"
    noun = "freely chosen variable" if kept else "variable"
    return (
        f"{many} of this model's {count(len(names), noun)} {verb} "
        f"back in at least {percent(_RELIABLE)} of resamples, "
        f"and the least certain, {weakest}, in {rate}{index}."
    )


@cached_chart
def _chart() -> Layers:
    rows = source(where="datum.model == model").encode(row_labels("variable"))
    bars = rows.transform_calculate(series="datum.in_model ? 'in this model' : 'left out'")
    marked = rows.transform_filter("slice(datum.resamples, resample, resample + 1) == 'x'")
    return alt.layer(
        bars.mark_bar(height=13).encode(
            percent_axis(alt.X, "frequency", "Share of resamples"),
            series_colours({"in this model": BLUE, "left out": PALE}),
            tooltip=tooltips("frequency", names=("variable",)),
        ),
        marked.mark_circle(color=RED, size=70, opacity=1, x="width", xOffset=12),
        bar_values(rows, "frequency", ".0%", dx=22),
    ).properties(height=alt.Step(21))
