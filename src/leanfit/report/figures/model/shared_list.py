"""This figure shows which of several targets each variable of their one list serves."""

from __future__ import annotations

import numpy as np

from leanfit.arrays import Floats
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import row_labels
from leanfit.report.charts.data import joined
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import alt, source, tooltips
from leanfit.report.charts.theme import BLUE
from leanfit.report.state import RulesShown
from leanfit.report.text.formats import count, sentences
from leanfit.study.models.variance import contribution_variance
from leanfit.study.result import Choice, Result

_MOST_HEATMAP_ROWS = 40


def figure(result: Result, rules: RulesShown) -> Figure | None:
    name_of = result.dataset.labels.names
    targets = np.array(name_of(result.dataset.outcome.names), object)
    choices = {name: choice for name, choice in rules.models.items() if choice.model.variables}
    if len(targets) < 2 or not choices:
        return None
    lines = []
    for name, choice in choices.items():
        weights = _contribution_sds(result, choice)
        # Variables stand together with the others that mainly serve the same target.
        order = np.lexsort((-weights.max(axis=1), weights.argmax(axis=1)))
        rank, target = np.indices(weights.shape).reshape(2, -1)
        variable = np.array(name_of(choice.model.names), object)[order][rank]
        cells = {"variable": variable, "target": targets[target], "weight": weights[order].ravel()}
        lines.append({"model": name, "rank": rank, **cells})
    table = joined(lines)
    is_cut = any(len(choice.model.names) > _MOST_HEATMAP_ROWS for choice in choices.values())
    return Figure(
        name="shared-list",
        title="One list for every target",
        reading=rules.by_model({name: _reading(choice) for name, choice in choices.items()}),
        key=sentences(
            "Colour is how far a variable typically moves the prediction of a target, up or down, "
            "in standard deviations of that target.",
            f"At most the {_MOST_HEATMAP_ROWS} strongest variables are drawn." if is_cut else "",
        ),
        panels=[panel(_chart(), "shared-list", rows=table["variable"])],
        tables={"shared-list": table},
        models=tuple(choices),
    )


def _contribution_sds(result: Result, choice: Choice) -> Floats:
    """Return the standard deviation of each contribution, as (variables, targets)."""
    variances = result.dataset.outcome.values.var(axis=0)
    # Each output is divided by its target's variance, so an infinite one takes it out of the sum.
    alone = np.where(np.eye(len(variances), dtype=bool), variances, np.inf).tolist()
    variables = choice.model.variables[:_MOST_HEATMAP_ROWS]
    return np.sqrt([[sum(contribution_variance(one, own)) for own in alone] for one in variables])


def _reading(choice: Choice) -> str:
    name_of = choice.model.labels.name
    parts = {name_of(target): own for target, own in choice.held_out.per_target.items()}
    r2 = {name: own.scores["r2"].mean for name, own in parts.items() if "r2" in own.scores}
    text = f"The {len(parts)} targets share {count(len(choice.model.names), 'variable')}."
    if not r2:
        return text
    worst, best = min(r2, key=r2.__getitem__), max(r2, key=r2.__getitem__)
    ends = f"from {r2[worst]:.2f} for {worst} to {r2[best]:.2f} for {best}".replace(" -0.", " −0.")
    return f"{text} On unseen rows, R² runs {ends}."


@cached_chart
def _chart() -> alt.Chart:
    scale = alt.Scale(range=["#f7f7f7", BLUE], interpolate="lab", domainMin=0)
    legend = alt.Legend(title=None, gradientLength=120, gradientThickness=8)
    axis = alt.Axis(
        orient="top", labelAngle=0, labelOverlap=False, labelLimit=alt.ExprRef("bandwidth('x')")
    )
    return (
        source(where="datum.model == model")
        .mark_rect(stroke="white")
        .encode(
            alt.X("target:N", title=None, sort=None, axis=axis),
            row_labels("variable"),
            alt.Color("weight:Q", scale=scale, legend=legend),
            tooltip=tooltips("weight", names=("variable", "target")),
        )
        .properties(height=alt.Step(18))
    )
