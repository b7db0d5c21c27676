"""This figure draws performance against size, to show what a smaller model costs."""

from __future__ import annotations

import numpy as np
import pandas as pd

from leanfit.methods.catalogue import CATALOGUE
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import (
    axis_limits,
    axis_with_ticks,
    fixed_scale,
    log_ticks,
    metric_title,
)
from leanfit.report.charts.data import band_columns, stacked
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import (
    Interpolation,
    Layers,
    alt,
    band,
    reference_line,
    series_colours,
    source,
    tooltips,
)
from leanfit.report.charts.theme import BLUE, DASHED, INK, RED
from leanfit.report.state import LiveText, RulesShown
from leanfit.report.text.answer import baseline
from leanfit.report.text.formats import amount, listing, number, sentences
from leanfit.report.text.names import size_of
from leanfit.study.result import Choice, Result
from leanfit.study.rules import NO_MODEL
from leanfit.study.scoring.coarse import multiples, round_step

_UNSEEN_SERIES, _VALIDATION_SERIES = "unseen rows", "validation"
_LONGEST_LINEAR_AXIS = 32  # An axis that spans more steps of size than this is logarithmic.


def figure(result: Result, rules: RulesShown) -> Figure:
    curve = stacked(
        {_UNSEEN_SERIES: _unseen(result), _VALIDATION_SERIES: _validation(result)}, "series"
    )
    picks, sizes = _picks(result, rules), np.unique(curve["size"])
    log = bool(sizes[-1] > _LONGEST_LINEAR_AXIS * max(1, sizes[min(1, len(sizes) - 1)]))
    domain, floor = _score_range(curve, picks), float(result.inner.score[:, NO_MODEL].mean())
    methods = [CATALOGUE[name] for name in result.settings.methods]
    all_or_nothing = not any(method.selects for method in methods)
    # A slope would suggest models between sizes that no set of variables can have.
    steps = all_or_nothing or result.sizing.is_priced or bool(result.dataset.blocks)
    placeholders = {
        "domain": domain,
        "picks": "rules",
        "size": result.sizing.label.capitalize() + (", on a log scale" if log else ""),
        "ticks": [0, *log_ticks([1, sizes[-1]], 8)] if log else _even_ticks(sizes[-1]),
        "metric": metric_title(result.metric),
        "floor": floor,
        "floor_label": baseline(result),
    }
    key = [
        "Rules choose by validation scores (dark), which come from the training rows alone; the "
        "ring marks the choice. Blue is what the best model of at most each size then scored on "
        "unseen rows, with its 95% interval."
    ]
    if not domain[0] <= floor <= domain[1]:
        key.append(f"The score of {baseline(result)}, {number(floor)}, is off the scale.")
    if all_or_nothing:
        labels = listing([method.label for method in methods])
        key.append(f"With {labels} alone, every model needs all the variables.")
    return Figure(
        name="size",
        title="Performance against size",
        reading=LiveText(
            ("rule",), {name: _reading(result, c) for name, c in rules.choices.items()}
        ),
        key=sentences(*key),
        panels=[panel(_chart(log, steps), "size", **placeholders)],
        tables={"size": curve, "rules": picks},
    )


def _validation(result: Result) -> pd.DataFrame:
    inner = result.inner
    scores = band_columns("score", inner.score[:, inner.frontier])
    return pd.DataFrame({"size": inner.size[inner.frontier], **scores})


def _unseen(result: Result) -> pd.DataFrame:
    lines = [
        (size, estimate.mean, *(estimate.interval or (np.nan, np.nan)))
        for size, estimate in sorted(result.by_size.items())
    ]
    return pd.DataFrame(lines, columns=["size", "score", "score_low", "score_high"], dtype=float)


def _picks(result: Result, rules: RulesShown) -> pd.DataFrame:
    score = result.inner.score.mean(axis=0)
    return pd.DataFrame(
        {
            "rule": name,
            "size": result.inner.size[choice.candidate],
            "score": score[choice.candidate],
            "threshold": np.nan if choice.threshold is None else choice.threshold,
            "curves_as": rules.states[name].predictions,
            "model_as": rules.states[name].model,
        }
        for name, choice in rules.choices.items()
    )


def _score_range(curve: pd.DataFrame, picks: pd.DataFrame) -> list[float]:
    """Choose the axis's limits. The smallest size is left off if it would flatten the others."""
    scores, picked = curve.filter(like="score"), picks[picks["rule"] != "none"]
    whole = axis_limits(scores, picks["threshold"], margin=0.07)
    rest = scores[curve["size"] > curve["size"].min()]
    near = axis_limits(rest, picked[["score", "threshold"]], margin=0.15)
    return near if curve["size"].nunique() > 3 and np.ptp(near) < 0.4 * np.ptp(whole) else whole


def _even_ticks(largest: float) -> list[float]:
    step = round_step(max(largest, 1e-9) / 12)
    ticks = multiples(max(step, 1) if largest >= 1 else step, 0, largest)
    return ticks[ticks <= largest].tolist()


def _reading(result: Result, choice: Choice) -> str:
    metric, best = result.metric.label, result.choices["best"]
    reached = number(result.inner.score[:, choice.candidate].mean())
    if choice.rule.kind == "none":
        return f"The starting point is {baseline(result)}, with a validation {metric} of {reached}."
    size = size_of(result, choice.size)
    drawn = round(result.inner.size[choice.candidate], 1)
    if result.candidates[choice.candidate].fixed and drawn != choice.size:
        size += f" on all rows ({amount(drawn)} on average in the smaller folds drawn here)"
    elif drawn != round(choice.size, 1):
        size += f" (of the {amount(drawn)} that it was allowed, as drawn here)"
    if choice.rule.kind == "best":
        return f"The best validation {metric}, {reached}, takes {size}."
    against = "as does the best model"
    if best.size != choice.size:
        against = f"where the best model takes {size_of(result, best.size)}"
    if choice.threshold is None:
        return f"The best validation {metric} within the limit, {reached}, takes {size}, {against}."
    needed = f"a validation {metric} of {number(choice.threshold)}"
    return f"The smallest model to reach {needed} takes {size}, {against}."


@cached_chart
def _chart(log: bool, steps: bool) -> Layers:
    between: Interpolation = "step-after" if steps else "linear"
    scale = alt.Scale(type="symlog" if log else "linear", nice=False, padding=10, zero=False)
    x = alt.X("size:Q", scale=scale, axis=axis_with_ticks("$size"))
    y = alt.Y("score:Q", title="$metric", scale=fixed_scale())
    colour = series_colours({_UNSEEN_SERIES: BLUE, _VALIDATION_SERIES: INK})
    curve = source().encode(x, y)
    picked = source("$picks", "datum.rule == rule")
    bar = picked.transform_calculate(at="isValid(datum.threshold) ? datum.threshold : datum.score")
    bar = bar.encode(
        y="at:Q", opacity=alt.condition("isValid(datum.threshold)", alt.value(1), alt.value(0))
    )
    unseen = source(where=f"datum.series == '{_UNSEEN_SERIES}'").encode(x)
    intervals = [band(unseen, y, "score", between=between)]
    if steps:  # The last step has no width of its own.
        last = unseen.transform_joinaggregate(last="max(size)")
        last = last.transform_filter("datum.size == datum.last")
        stroke = last.mark_rule(color=BLUE, opacity=0.16, strokeWidth=10, clip=True)
        intervals.append(stroke.encode(y="score_low:Q", y2="score_high:Q"))
    return alt.layer(
        *intervals,
        reference_line("$floor", "$floor_label"),
        bar.mark_rule(color=RED, strokeDash=DASHED),
        bar.mark_text(text="qualifies", color=RED, x=0, dx=3, dy=-7, align="left"),
        curve.mark_line(strokeWidth=1.5, clip=True, interpolate=between).encode(color=colour),
        curve.mark_circle(size=26, opacity=1, clip=True).encode(
            color=colour, tooltip=tooltips("size", "score", names=("series",))
        ),
        picked.mark_rule(color=RED, opacity=0.5, y2="height", clip=True).encode(x, y),
        picked.mark_point(color=RED, size=190, strokeWidth=2.5, opacity=1, clip=True).encode(x, y),
    ).properties(height=340)
