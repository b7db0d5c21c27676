"""This figure shows what each variable of a final model does to its prediction."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from leanfit.arrays import Floats
from leanfit.model.definition.fields import Categorical, Numeric, Predictor
from leanfit.model.definition.shapes import number_text
from leanfit.model.fitted import Model
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import row_labels
from leanfit.report.charts.data import joined, literal
from leanfit.report.charts.figure import Figure, Panel, fill_chart
from leanfit.report.charts.marks import Layers, alt, colours_by, single_mark, source, tooltips
from leanfit.report.charts.theme import BLUE, DOTTED, GREY, PALE
from leanfit.report.figures.model.effects import (
    MOST_DRAWN_LEVELS,
    EffectScale,
    ValueDistribution,
    commonest_levels,
    effect_axis,
    mean_of,
    value_axis,
    value_distributions,
    values_at,
)
from leanfit.report.state import RulesShown
from leanfit.report.text.formats import listing, number, percent, sentences
from leanfit.study.result import Choice, Result

_MOST_VARIABLE_PANELS = 12
_PANEL_HEIGHT = 150  # This is fixed, since a picture file's panel has no signal `height`.
_BAND_PERCENTILES = [5, 95]  # The band lies between these percentiles of the resamples.


def figure(result: Result, rules: RulesShown) -> Figure | None:
    choices = {name: choice for name, choice in rules.models.items() if choice.model.variables}
    if not choices:
        return None
    models = {name: choice.model for name, choice in choices.items()}
    scale = EffectScale.of(next(iter(models.values())))
    drawn = [
        (name, variable)
        for name, model in models.items()
        for variable in model.variables[:_MOST_VARIABLE_PANELS]
    ]
    distributions = value_distributions((variable for _, variable in drawn), result.dataset)

    lines: dict[str, list[dict[str, Any]]] = {name: [] for name in models}
    # Models share a variable's panel, unless one takes it as a number and another as levels. Each
    # panel has a note for each model that uses it.
    notes: dict[tuple[str, bool], dict[str, str]] = {}
    for name, variable in drawn:
        for line in _lines(result, choices[name], variable, distributions, scale):
            lines[name].append({"model": name, "variable": variable.name} | line)
        note = sentences(_off_axis(models[name], variable, scale), _paired(models[name], variable))
        notes.setdefault((variable.name, isinstance(variable, Numeric)), {})[name] = note
    table = joined([line for own in lines.values() for line in own])
    axis = scale.axis_placeholders(
        {name: np.concatenate([line["effect"] for line in own]) for name, own in lines.items()}
    )

    panels = []
    for (column, numeric), by_model in notes.items():
        placeholders = {**axis, "variable": literal(column), "series": scale.series}
        if numeric:
            placeholders["domain"] = distributions[column].domain
        else:
            placeholders["rows"] = table["level"][table["variable"] == column]
        make_chart = _number_chart if numeric else _level_chart
        chart = make_chart(scale.ratio is not None, len(scale.series) > 1)
        panels.append(
            Panel(
                charts=(fill_chart(chart, "contributions", **placeholders),),
                note=rules.by_model(by_model) if any(by_model.values()) else "",
                models=tuple(by_model),
                title=result.dataset.labels.with_unit(column),
            )
        )

    tables = {"contributions": table}
    if distributions:
        bars = [{"variable": column, **one.bars} for column, one in distributions.items()]
        tables["contributions-rows"] = joined(bars)
    readings = {name: _reading(model, lines[name], scale) for name, model in models.items()}
    return Figure(
        name="contributions",
        title="What each variable does",
        reading=rules.by_model(readings),
        key=_key(scale, table, any(model.pairs for model in models.values())),
        panels=panels,
        tables=tables,
        models=tuple(models),
    )


def _lines(
    result: Result,
    choice: Choice,
    variable: Predictor,
    distributions: Mapping[str, ValueDistribution],
    scale: EffectScale,
) -> Iterator[dict[str, Any]]:
    """Give a variable's effect at some numbers or levels, as one line for each series."""
    cells: Any
    if isinstance(variable, Numeric):
        factors = (own for own, _ in _partners(choice.model, variable))
        cells = distributions[variable.name].points(variable, *factors)
        where = {"level": "", "value": cells}
    else:
        cells = commonest_levels(variable, MOST_DRAWN_LEVELS)
        said = zip(choice.model.labels.values(variable.name, cells), cells, strict=True)
        named = [f"{words} ({percent(variable.shares[level])})" for words, level in said]
        where = {"level": named, "value": np.nan}
    effects = scale.shown(_effect(choice.model, variable, lambda own: values_at(own, cells)))
    low, high = scale.shown(_bootstrap_band(result, choice, variable, cells))
    if isinstance(variable, Categorical) and variable.separator:
        # A ticked answer is set against not ticking it.
        effects = scale.shown(values_at(variable, cells))
        low = high = np.full(effects.shape, np.nan)
    for index, series in enumerate(scale.series):
        ends = {"low": low[:, index], "high": high[:, index]}
        line = {"series": series, "rank": np.arange(len(cells)), **where}
        yield {**line, "effect": effects[:, index], **ends}


def _partners(model: Model, variable: Predictor) -> Iterator[tuple[Predictor, Floats]]:
    """Give the variable's factor in each of its pairs, and what multiplies that on average."""
    for pair in model.pairs:
        if variable.name in pair.names:
            own, other = sorted(model.factors(pair), key=lambda one: one.name != variable.name)
            yield own, np.array(pair.value) * mean_of(other)


def _effect(model: Model, variable: Predictor, at: Callable[[Any], Floats]) -> Floats:
    """Give (cells, outputs) effects against the average row.

    The cells are numbers or levels of the variable, and `at` evaluates a function at them.
    """
    effect = at(variable) - mean_of(variable)
    for own, multiplier in _partners(model, variable):
        effect = effect + (at(own) - mean_of(own)) * multiplier
    return effect


def _bootstrap_band(result: Result, choice: Choice, variable: Predictor, cells: Any) -> Floats:
    """Give the band's two ends as (2, cells, outputs), with NaN where no resample tells them."""
    ends = np.full((2, len(cells), len(variable.blank)), np.nan)
    stability = result.stability.get(choice.candidate)
    refits = stability.contributions.get(variable.name) if stability else None
    if refits is None or len(EffectScale.of(choice.model).series) > 1:
        return ends
    found = np.percentile(refits.values, _BAND_PERCENTILES, axis=0)
    if not isinstance(refits.at, tuple):
        for end, output in np.ndindex(2, ends.shape[2]):
            ends[end, :, output] = np.interp(
                cells, refits.at, found[end, :, output], np.nan, np.nan
            )
    else:
        for index, level in enumerate(cells):
            if level in refits.at:
                ends[:, index] = found[:, refits.at.index(level)]
    return ends


def _off_axis(model: Model, variable: Predictor, scale: EffectScale) -> str:
    """Describe the effects of the values that have no place on the variable's axis."""
    if len(scale.series) > 1:
        return ""
    # Each case has a label, a share of the rows, and a way to evaluate a function there.
    cases: list[tuple[str, float, Callable[[Any], Any]]] = []
    if isinstance(variable, Numeric):
        for index, one in enumerate(variable.specials):
            value = partial(_special_value, index)
            cases.append((f"Exactly {number_text(one.number)}", one.share, value))
    elif not variable.separator:
        cases.append(("Rare levels", variable.pooled_share, lambda own: own.default))
    if not model.imputes(variable):
        cases.append(("Blank", variable.blank_share, lambda own: own.blank))
    said = [
        f"{label} ({percent(share)}): {scale.said(scale.shown(_effect(model, variable, at))[0])}."
        for label, share, at in cases
        if share
    ]
    if isinstance(variable, Categorical) and variable.separator:
        said.insert(0, "Each answer is set against not giving it, and a row may give several.")
    if isinstance(variable, Categorical) and len(variable.levels) > MOST_DRAWN_LEVELS:
        said.append(f"These are the commonest of {len(variable.levels):,} levels.")
    return " ".join(said)


def _special_value(index: int, function: Numeric) -> tuple[float, ...]:
    return function.specials[index].value


def _paired(model: Model, variable: Predictor) -> str:
    """Name a variable's partners, since its own line can be flat though it matters greatly."""
    pairs = (pair.names for pair in model.pairs if variable.name in pair.names)
    others = [name for names in pairs for name in names if name != variable.name]
    return (
        f"Its effect depends on {listing(model.labels.names(others))}: see below." if others else ""
    )


def _reading(model: Model, lines: list[dict[str, Any]], scale: EffectScale) -> str:
    def reach(line: dict[str, Any]) -> float:
        low, high = line["effect"].min(), line["effect"].max()
        return high / low if scale.ratio else high - low

    widest = max(lines, key=reach)
    name, most = model.labels.name(widest["variable"]), number(reach(widest), 2)
    target = model.labels.label(model.targets[0])
    moves = f"{model.labels.name(model.targets[0])} by {most} {target.unit}".rstrip()
    if scale.ratio:
        most = most if reach(widest) < 1_000 else "over 1,000"
        moves = f"the {scale.title.removesuffix(' ratio')} {most}-fold"
    lead = f"From end to end, {name} moves {moves}"
    if len(model.variables) > 1:
        lead += ", the most of any by itself" if model.pairs else ", the most of any"
    return sentences(
        f"{lead}.",
        f"These are the strongest {_MOST_VARIABLE_PANELS} of {len(model.variables):,} variables."
        if len(model.variables) > _MOST_VARIABLE_PANELS
        else "",
    )


def _key(scale: EffectScale, table: pd.DataFrame, paired: bool) -> str:
    low, high = _BAND_PERCENTILES
    band = (
        f"A pale blue band holds {high - low}% of the refits on bootstrap resamples; "
        "one that left the variable out counts as no effect."
    )
    return sentences(
        "Each effect is against the average row (dotted), with the other variables unchanged. "
        "It is an association, and need not be a cause.",
        scale.key,
        band if table["low"].notna().any() else "",
        "Grey bars show where the rows lie." if table["value"].notna().any() else "",
        "The curve of a paired variable is an average over all the values that its partner takes, "
        "so the calculator gives another at any one of them."
        if paired
        else "",
    )


def _rows(several: bool) -> alt.Chart:
    rows = source(where="datum.model == model && datum.variable == $variable")
    return rows.encode(color=colours_by("series") if several else alt.value(BLUE))


def _no_effect(ratio: bool) -> alt.Chart:
    at = single_mark().transform_calculate(effect="1" if ratio else "0")
    return at.mark_rule(color=GREY, strokeDash=DOTTED)


@cached_chart
def _number_chart(ratio: bool, several: bool) -> Layers:
    rows, y = _rows(several).encode(value_axis()), effect_axis(alt.Y, ratio)
    bars = source("contributions-rows", "datum.variable == $variable")
    bars = bars.transform_joinaggregate(tallest="max(height)").mark_rect(
        color=PALE,
        opacity=0.55,
        y=alt.ExprRef(f"{_PANEL_HEIGHT} - 30 * datum.height / datum.tallest"),
        y2="height",
    )
    return alt.layer(
        bars.encode(x="start:Q", x2="end:Q"),
        _no_effect(ratio).encode(y),
        rows.mark_area(opacity=0.16, clip=True).encode(y="low:Q", y2="high:Q"),
        rows.mark_line(strokeWidth=2, clip=True).encode(y=y),
    ).properties(height=_PANEL_HEIGHT)


@cached_chart
def _level_chart(ratio: bool, several: bool) -> Layers:
    rows, x = _rows(several).encode(row_labels("level")), effect_axis(alt.X, ratio)
    if several:  # Without an offset, one class's dot would hide another's.
        rows = rows.encode(yOffset=alt.YOffset("series:N", sort=None))
    return alt.layer(
        _no_effect(ratio).encode(x),
        rows.mark_rule(strokeWidth=9, opacity=0.16, clip=True).encode(x="low:Q", x2="high:Q"),
        rows.mark_circle(size=70, opacity=1).encode(
            x, tooltip=tooltips("effect", names=("level",))
        ),
    ).properties(height=alt.Step(10 if several else 24))
