"""This figure draws each method's validation score against its own hyperparameter."""

from __future__ import annotations

import numpy as np
import pandas as pd

from leanfit.methods.catalogue import CATALOGUE
from leanfit.methods.method import Method
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import axis_limits, hyperparameter_axis, hyperparameter_placeholders
from leanfit.report.charts.data import stacked
from leanfit.report.charts.figure import Figure, Panel, fill_chart
from leanfit.report.charts.marks import Layers, alt, band, source, tooltips
from leanfit.report.charts.theme import BLUE, RED
from leanfit.report.figures.methods.hyperparameter_curve import HyperparameterCurve
from leanfit.report.text.formats import count, equals, number, sentences
from leanfit.report.text.names import size_of
from leanfit.study.result import Result
from leanfit.study.rules import NO_MODEL

_CURVE_COLUMNS = ["method", "setting", "hyperparameter", "score", "score_low", "score_high", "best"]


def figure(result: Result) -> Figure | None:
    curves = {
        name: curve
        for name in result.settings.methods
        if (curve := HyperparameterCurve.of(result, CATALOGUE[name]))
    }
    if all(CATALOGUE[name].l1_ratio == 1 for name in curves):
        # The figure of the lasso's sweep already shows these.
        return None
    parts = {name: curve.table.assign(setting=curve.name) for name, curve in curves.items()}
    table = stacked(parts, "method")[_CURVE_COLUMNS]
    domain = _score_range(result, table)
    return Figure(
        name="hyperparameters",
        title="Each method against its own hyperparameter",
        reading=_reading(result, table[table["best"]]),
        key="Models grow more complex to the right, and a red dot marks each method's best. "
        "The panels share one vertical scale. Penalties are those of the inner folds, and can "
        "differ from a final model's.",
        panels=[_panel(result, CATALOGUE[name], curve, domain) for name, curve in curves.items()],
        tables={"hyperparameters": table},
    )


def _score_range(result: Result, table: pd.DataFrame) -> list[float]:
    """Choose the axis's limits. A fit far worse than no model would flatten all the others."""
    peaks, floor = table["score"][table["best"]], result.inner.score[:, NO_MODEL].mean()
    near = np.abs(table["score"] - floor) <= 2 * np.abs(peaks - floor).max()
    return axis_limits(table[near][["score_low", "score_high"]], peaks, margin=0.08)


def _size_label(result: Result) -> str:
    """Name the unit of a method's size, which counts variables even if the study does not."""
    return result.sizing.label.replace("coefficients", "variables")


def _panel(
    result: Result, method: Method, curve: HyperparameterCurve, domain: list[float]
) -> Panel:
    titles = {"size": _size_label(result).capitalize(), "components": "Components"}
    axis = hyperparameter_placeholders(
        titles.get(curve.name, curve.name), curve.table["hyperparameter"], 4
    )
    metric = result.metric.label
    chart = fill_chart(
        _chart(), "hyperparameters", method=method.name, domain=domain, metric=metric, **axis
    )
    variant = f"Drawn at its best {method.variant}, {curve.variant}."
    note = sentences(method.suits, variant if method.l1_ratio and method.variant else "")
    return Panel((chart,), note, title=method.label)


def _reading(result: Result, peaks: pd.DataFrame) -> str:
    top = peaks.iloc[(result.metric.sign * peaks["score"]).argmax()]
    at = equals(top["setting"], top["hyperparameter"])
    if top["setting"] == "size":
        at = size_of(result, top["hyperparameter"], _size_label(result).lower().removesuffix("s"))
    elif top["setting"] == "components":
        at = count(round(top["hyperparameter"]), "component")
    return sentences(
        f"Of these curves, that of {CATALOGUE[top['method']].label} reaches furthest, at {at}.",
        _against_the_best(result, top["score"]),
    )


def _against_the_best(result: Result, peak: float) -> str:
    """Explain a peak beyond the best model's score, which comes of passing over candidates."""
    metric, best = result.metric, result.inner.score[:, result.choices["best"].candidate].mean()
    if number(peak) == number(best) or metric.sign * peak < metric.sign * best:
        return ""
    return (
        "That is beyond the best model's validation score, because the rules pass over any model "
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
