"""This figure checks that effects hold through the follow-up, as proportional hazards assume."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from leanfit.arrays import Floats
from leanfit.model.definition.shapes import range_text
from leanfit.model.prediction.intervals import NORMAL_95
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import row_labels
from leanfit.report.charts.data import joined
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt, colours_by, single_mark, source, tooltips
from leanfit.report.charts.theme import DOTTED, GREY
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.state import OF_CHOSEN_MODEL, VALIDATED
from leanfit.report.text.formats import listing, sentences

_WHOLE_MODEL = "(the whole model)"
_MOST_NAMED_EFFECTS = 12
_SIGNIFICANCE = 0.05  # This conventional level is shared among a model's tests, after Bonferroni.


def figure(scored: ScoredModels) -> Figure | None:
    checked = {name: own.by_period for name, own in scored.models.items() if own.by_period}
    if not checked:
        return None
    labels, cuts = scored.outcome.labels, next(iter(checked.values())).cuts
    time = labels.time_unit or labels.name(scored.outcome.columns["time"])
    periods = [f"{range_text(*ends)} ({time})" for ends in pairwise([-np.inf, *cuts, np.inf])]
    lines, readings = [], {}
    for name, effects in checked.items():
        names, p_values = [_WHOLE_MODEL, *labels.names(effects.variables)], effects.p_values
        for period, factor, error in zip(periods, effects.factors, effects.errors, strict=True):
            margin = NORMAL_95 * error
            lines.append(
                {"model": name, "rank": np.arange(len(names)), "name": names, "period": period}
                | {"factor": factor, "low": factor - margin, "high": factor + margin}
                | {"p_value": p_values}
            )
        readings[name] = _reading(names, p_values)
    drawn = joined(lines)
    return Figure(
        name="proportional-hazards",
        title="Do the effects hold over time?",
        reading=scored.live(lambda name: readings.get(name, "")),
        key=sentences(
            "The model takes each effect to be the same throughout the follow-up. A dot is how "
            "strong it is in one period, with a 95% interval: 1 is as in the model, and 0 is no "
            "effect. Dots that drift apart mean that its hazard ratio is only an average.",
            ""
            if VALIDATED in checked
            else "This checks the final model, on the rows that it was fitted to.",
        ),
        panels=[panel(_chart(), "proportional-hazards", rows=drawn["name"], series=periods)],
        tables={"proportional-hazards": drawn},
        models=None if VALIDATED in checked else tuple(checked),
        follows="predictions",
    )


def _reading(names: list[str], p_values: Floats) -> str:
    changing = [n for n, p in zip(names, p_values, strict=True) if p < _SIGNIFICANCE / len(names)]
    if not changing:
        return "No effect changes over the follow-up by clearly more than chance."
    named = listing([name for name in changing if name != _WHOLE_MODEL], _MOST_NAMED_EFFECTS)
    subject = f"The effect of {named}" if named else "How well the model ranks the rows"
    return f"{subject} changes over the follow-up, so trust risks less at other horizons."


@cached_chart
def _chart() -> Layers:
    scale = alt.Scale(domain=[-1, 3], clamp=True)
    rows = source(where=OF_CHOSEN_MODEL).encode(
        row_labels("name"),
        colours_by("period"),
        alt.YOffset("period:N", sort=None, scale=alt.Scale(paddingOuter=0.5)),
        tooltip=tooltips("factor", "low", "high", "p_value", names=("name", "period")),
    )
    x = alt.X("factor:Q", title="Strength of effect", scale=scale)
    one = single_mark().transform_calculate(factor="1").mark_rule(color=GREY, strokeDash=DOTTED)
    return alt.layer(
        rows.mark_circle(size=45, opacity=1).encode(x),
        rows.mark_rule(strokeWidth=2, opacity=0.5).encode(x="low:Q", x2="high:Q"),
        one.encode(x="factor:Q"),
    ).properties(height=alt.Step(34, **{"for": "position"}))
