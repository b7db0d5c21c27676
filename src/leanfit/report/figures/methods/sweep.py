"""This figure follows the lasso's score and count of coefficients as the penalty weakens."""

from __future__ import annotations

import pandas as pd

from leanfit.methods.catalogue import CATALOGUE
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import hyperparameter_axis, hyperparameter_placeholders
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt, band, source, tooltips
from leanfit.report.charts.theme import BLUE, DASHED, INK, PALE, RED
from leanfit.report.figures.methods.hyperparameter_curve import HyperparameterCurve
from leanfit.report.state import LiveText, RulesShown
from leanfit.report.text.formats import count, equals, number, sentences
from leanfit.study.result import Result
from leanfit.study.rules import NO_MODEL, ValidationCurve

_MARKER_SHAPES = ["circle", "square", "triangle-up", "cross", "diamond", "triangle-down"]
_POINT_COLUMNS = ["hyperparameter", "score", "terms"]


def figure(result: Result, rules: RulesShown) -> Figure | None:
    methods = (CATALOGUE[name] for name in result.settings.methods)
    method = next((one for one in methods if one.l1_ratio == 1 and not one.refits), None)
    sweep = method and HyperparameterCurve.of(result, method)
    if not method or not sweep or sweep.table["hyperparameter"].nunique() < 2:
        return None
    metric, best = result.metric.label, sweep.table[sweep.table["best"]].iloc[0]
    picks = _picks(result, rules, sweep)
    lead = (
        f"The {method.label} does best at {equals(sweep.name, best['hyperparameter'])}, "
        "with about "
        f"{count(round(best['terms']), 'coefficient')}"
    )
    readings = dict.fromkeys(rules.choices, f"{lead}.")
    for pick in picks[picks["name"] != "best"].itertuples():
        takes = "the same"
        if pick.hyperparameter != best["hyperparameter"]:
            takes = (
                f"{equals(sweep.name, pick.hyperparameter)} and about {round(pick.terms)}, "
                "for a validation "
                f"{metric} of {number(pick.score)} against {number(best['score'])}"
            )
        readings[pick.name] = f"{lead}; the rule “{pick.rule}” takes {takes}."
    placeholders = hyperparameter_placeholders(sweep.name, sweep.table["hyperparameter"], 7)
    return Figure(
        name="sweep",
        title="Score and coefficients against the penalty",
        reading=LiveText(("rule",), readings),
        key=sentences(
            "The penalty weakens to the right. Markers show what the table's rules pick among "
            f"the {method.label}'s models alone, on the score (solid, left axis) and on the count "
            "(dashed, right axis); the dark line is the slider's rule.",
            "Bands hold 95% of the repeats." if result.settings.repeats > 1 else "",
        ),
        panels=[panel(_chart(), "sweep", picks="sweep-picks", metric=metric, **placeholders)],
        tables={"sweep": sweep.table.drop(columns="best"), "sweep-picks": picks},
    )


def _picks(result: Result, rules: RulesShown, sweep: HyperparameterCurve) -> pd.DataFrame:
    """Find what each rule would choose if it had this sweep alone."""
    inner, sign = result.inner, result.metric.sign
    choices = [choice for choice in rules.in_order.values() if choice.rule.kind != "none"]
    if all(candidate.fixed for candidate in result.candidates[1:]):
        picks = {choice.rule: choice.candidate for choice in choices}
    else:
        floor = result.protocol.floor(sign * inner.score[:, NO_MODEL].mean())
        score, terms = (sweep.table[column].to_numpy() for column in ("score", "terms"))
        curve = ValidationCurve(
            sweep.candidates, sign * score, inner.error[sweep.candidates], terms, floor
        )
        # A largest size counts variables, where the sweep counts coefficients.
        picks = {c.rule: c.rule.pick(curve) for c in choices if c.rule.kind != "max-size"}
    points = dict(zip(sweep.candidates, sweep.table[_POINT_COLUMNS].to_numpy(), strict=True))
    lines = [
        (rule.name, rule.label, rule.name in result.choices, *points[pick])
        for rule, pick in picks.items()
        if pick in points
    ]
    return pd.DataFrame(lines, columns=["name", "rule", "in_table", *_POINT_COLUMNS])


@cached_chart
def _chart() -> Layers:
    rows = source().encode(hyperparameter_axis())
    picks = source("$picks", "datum.in_table").encode(hyperparameter_axis())
    chosen = source("$picks", "datum.name == rule").encode(hyperparameter_axis())
    legend = alt.Legend(title=None, columns=3, symbolFillColor=INK, symbolStrokeWidth=0)
    shape = alt.Shape("rule:N", sort=None, legend=legend, scale=alt.Scale(range=_MARKER_SHAPES))

    def side(name: str, colour: str, y: alt.Y, **line: object) -> Layers:
        tooltip = tooltips("hyperparameter", "score", "terms", names=("rule",))
        return alt.layer(
            band(rows, y, name, colour),
            rows.mark_line(color=colour, **line).encode(y),  # type: ignore[arg-type]
            picks.mark_point(
                color=colour, filled=True, size=150, stroke="white", strokeWidth=1, opacity=1
            ).encode(y, shape, tooltip=tooltip),
        )

    score = alt.Axis(title="Validation $metric", titleColor=BLUE, labelColor=BLUE)
    terms = alt.Axis(
        title="Non-zero coefficients", titleColor=RED, labelColor=RED, grid=False, tickMinStep=1
    )
    sides = (
        side("score", BLUE, alt.Y("score:Q", axis=score, scale=alt.Scale(zero=False))),
        side("terms", RED, alt.Y("terms:Q", axis=terms), strokeDash=DASHED),
    )
    layers = alt.layer(picks.mark_rule(color=PALE), chosen.mark_rule(color=INK), *sides)
    return layers.resolve_scale(y="independent").properties(height=320)
