"""This figure draws each method's validation score against its own hyperparameter."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from leanfit.methods.catalogue import CATALOGUE
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import axis_limits, hyperparameter_blanks
from leanfit.report.charts.data import stacked
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt, band, hyperparameter_axis, source, tooltips
from leanfit.report.charts.theme import BLUE, RED
from leanfit.report.figures.methods.hyperparameter_curve import HyperparameterCurve
from leanfit.report.text.formats import count, equals, number, sentences
from leanfit.report.text.names import size_of
from leanfit.study.result import Result
from leanfit.study.rules import NO_MODEL


def figure(result: Result) -> Figure | None:
    tunings = {
        m: tuning
        for m in result.settings.methods
        if (tuning := HyperparameterCurve.of(result, CATALOGUE[m]))
    }
    if all(CATALOGUE[name].l1_ratio == 1 for name in tunings):
        # The figure of the lasso's sweep already shows these.
        return None
    parts = {name: tuning.curve.assign(setting=tuning.name) for name, tuning in tunings.items()}
    table = stacked(parts, "method")
    table = table[
        ["method", "setting", "hyperparameter", "score", "score_low", "score_high", "best"]
    ]
    peaks, metric = table[table["best"]], result.metric
    # A fit far worse than no model would flatten all the others.
    floor = result.inner.score[:, NO_MODEL].mean()
    reach = np.abs(peaks["score"] - floor).max()
    near = table[np.abs(table["score"] - floor) <= 2 * reach][["score_low", "score_high"]]
    shared = {"domain": axis_limits(near, peaks["score"], margin=0.08), "metric": metric.label}
    size = result.sizing.label.replace("coefficients", "variables").capitalize()
    titles, panels = {"size": size, "components": "Components"}, []
    for name, tuning in tunings.items():
        method = CATALOGUE[name]
        words = hyperparameter_blanks(
            titles.get(tuning.name, tuning.name), tuning.curve["hyperparameter"], 4
        )
        drawn = panel(_chart(), "hyperparameters", method=name, **shared, **words)
        mixed = f"Drawn at its best {method.variant}, {tuning.variant}."
        note = sentences(method.suits, mixed if method.l1_ratio and method.variant else "")
        panels.append(replace(drawn, note=note, title=method.label))
    top = peaks.iloc[(metric.sign * peaks["score"]).argmax()]
    at = equals(top["setting"], top["hyperparameter"])
    if top["setting"] == "size":
        at = size_of(result, top["hyperparameter"], size.lower().removesuffix("s"))
    elif top["setting"] == "components":
        at = count(round(top["hyperparameter"]), "component")
    return Figure(
        "hyperparameters",
        "Each method against its own hyperparameter",
        f"Of these curves, that of {CATALOGUE[top['method']].label} reaches furthest, at {at}."
        f"{_against_the_best(result, top['score'])}",
        "Models grow more complex to the right, and a red dot marks each method's best. "
        "The panels share one vertical scale. Penalties are those of the inner folds, and can "
        "differ from a final model's.",
        panels,
        {"hyperparameters": table},
    )


def _against_the_best(result: Result, peak: float) -> str:
    """Explain a peak beyond the best model's score, which comes of passing over candidates."""
    metric, best = result.metric, result.inner.score[:, result.choices["best"].candidate].mean()
    if number(peak) == number(best) or metric.sign * peak < metric.sign * best:
        return ""
    return (
        " That is beyond the best model's validation score, because the rules pass over any model "
        f"that another, no larger, beats in {result.family.scoring.proper_loss.label}."
    )


@cached_chart
def _chart() -> Layers:
    rows = source(where="datum.method == '$method'").encode(hyperparameter_axis())
    scale = alt.Scale(domain=alt.ExprRef("$domain"), nice=False, clamp=True, zero=False)
    y = alt.Y("score:Q", title="$metric", scale=scale, axis=alt.Axis(tickCount=4))
    return alt.layer(
        band(rows, y, "score"),
        rows.mark_line(color=BLUE).encode(y),
        rows.transform_filter("datum.best")
        .mark_circle(color=RED, size=60, opacity=1)
        .encode(y, tooltip=tooltips("hyperparameter", "score")),
    ).properties(height=120)
