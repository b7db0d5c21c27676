"""This figure follows the lasso's score and count of coefficients as the penalty weakens."""

from __future__ import annotations

import pandas as pd

from leanfit.methods.catalogue import CATALOGUE
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import hyperparameter_blanks
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt, band, hyperparameter_axis, source, tooltips
from leanfit.report.charts.theme import BLUE, DASHED, INK, PALE, RED
from leanfit.report.figures.methods.hyperparameter_curve import HyperparameterCurve
from leanfit.report.state import LiveText, RulesShown
from leanfit.report.text.formats import count, equals, number, sentences
from leanfit.study.result import Result
from leanfit.study.rules import NO_MODEL, ValidationCurve

_SHAPES = ["circle", "square", "triangle-up", "cross", "diamond", "triangle-down"]
_PICKS = ["name", "rule", "in_table", "hyperparameter", "score", "terms"]


def figure(result: Result, rules: RulesShown) -> Figure | None:
    methods = (CATALOGUE[name] for name in result.settings.methods)
    method = next((one for one in methods if one.l1_ratio == 1 and not one.refits), None)
    tuning = method and HyperparameterCurve.of(result, method)
    if not method or not tuning or tuning.curve["hyperparameter"].nunique() < 2:
        return None
    metric, best = result.metric.label, tuning.curve[tuning.curve["best"]].iloc[0]
    picks = picks_along(result, rules, tuning)
    lead = (
        f"The {method.label} does best at {equals(tuning.name, best['hyperparameter'])}, "
        "with about "
        f"{count(round(best['terms']), 'coefficient')}"
    )
    readings = dict.fromkeys(rules.choices, f"{lead}.")
    for pick in picks[picks["name"] != "best"].itertuples():
        takes = "the same"
        if pick.hyperparameter != best["hyperparameter"]:
            takes = (
                f"{equals(tuning.name, pick.hyperparameter)} and about {round(pick.terms)}, "
                "for a validation "
                f"{metric} of {number(pick.score)} against {number(best['score'])}"
            )
        readings[pick.name] = f"{lead}; the rule “{pick.rule}” takes {takes}."
    words = hyperparameter_blanks(tuning.name, tuning.curve["hyperparameter"], 7)
    return Figure(
        "sweep",
        "Score and coefficients against the penalty",
        LiveText(("rule",), readings),
        sentences(
            "The penalty weakens to the right. Markers show what the table's rules pick among "
            f"the {method.label}'s models alone, on the score (solid, left axis) and on the count "
            "(dashed, right axis); the dark line is the slider's rule.",
            "Bands hold 95% of the repeats." if result.settings.repeats > 1 else "",
        ),
        [panel(_chart(), "sweep", picks="sweep-picks", metric=metric, **words)],
        {"sweep": tuning.curve.drop(columns="best"), "sweep-picks": picks},
    )


def picks_along(result: Result, rules: RulesShown, tuning: HyperparameterCurve) -> pd.DataFrame:
    """Find what each rule would choose if it had this sweep alone."""
    inner, up = result.inner, result.metric.sign
    choices = [choice for choice in rules.in_order.values() if choice.rule.kind != "none"]
    if all(candidate.fixed for candidate in result.candidates[1:]):
        picks = {choice.rule: choice.candidate for choice in choices}
    else:
        floor = result.protocol.floor(up * inner.score[:, NO_MODEL].mean())
        score, terms = (tuning.curve[column].to_numpy() for column in ("score", "terms"))
        curve = ValidationCurve(
            tuning.candidates, up * score, inner.error[tuning.candidates], terms, floor
        )
        # A largest size counts variables, where the sweep counts coefficients.
        picks = {c.rule: c.rule.pick(curve) for c in choices if c.rule.kind != "max-size"}
    points = dict(zip(tuning.candidates, tuning.curve[_PICKS[3:]].to_numpy(), strict=True))
    lines = [
        (rule.name, rule.label, rule.name in result.choices, *points[pick])
        for rule, pick in picks.items()
        if pick in points
    ]
    return pd.DataFrame(lines, columns=_PICKS)


@cached_chart
def _chart() -> Layers:
    rows = source().encode(hyperparameter_axis())
    picks = source("$picks", "datum.in_table").encode(hyperparameter_axis())
    chosen = source("$picks", "datum.name == rule").encode(hyperparameter_axis())
    legend = alt.Legend(title=None, columns=3, symbolFillColor=INK, symbolStrokeWidth=0)
    shape = alt.Shape("rule:N", sort=None, legend=legend, scale=alt.Scale(range=_SHAPES))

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
