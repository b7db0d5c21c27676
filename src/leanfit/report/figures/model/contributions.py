"""This figure shows what each variable of a final model does to its prediction."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from leanfit.arrays import Floats
from leanfit.model.definition.fields import Categorical, Numeric, Predictor
from leanfit.model.definition.shapes import number_text
from leanfit.model.fitted import Model
from leanfit.report.cached import cached_chart
from leanfit.report.charts.data import joined, literal
from leanfit.report.charts.figure import Figure, Panel, fill_chart
from leanfit.report.charts.marks import (
    Layers,
    alt,
    colours_by,
    row_labels,
    single_mark,
    source,
    tooltips,
)
from leanfit.report.charts.theme import BLUE, DOTTED, GREY, PALE
from leanfit.report.figures.model.effects import (
    EffectScale,
    ValueDistribution,
    commonest_levels,
    effect_axis,
    mean_of,
    value_axis,
    values_at,
)
from leanfit.report.state import RulesShown
from leanfit.report.text.formats import listing, number, percent, sentences
from leanfit.study.result import Choice, Result

MOST_VARIABLES = 12  # No more variables of one model are drawn.
_MOST_LEVELS = 10
_HEIGHT = 150  # This is fixed, since a panel of a picture file has no signal `height` of its own.
_SPREAD = [5, 95]  # The band lies between these percentiles of the resamples.


def figure(result: Result, rules: RulesShown) -> Figure | None:
    choices = {name: choice for name, choice in rules.models.items() if choice.model.variables}
    if not choices:
        return None
    scale = EffectScale.of(next(iter(choices.values())).model)
    lines, extents = [], dict[str, ValueDistribution]()
    # A note is looked up by its variable and whether that is a number, and then by model.
    notes: dict[tuple[str, bool], dict[str, str]] = {}
    for name, choice in choices.items():
        for variable in choice.model.variables[:MOST_VARIABLES]:
            extent = None
            if isinstance(variable, Numeric):
                extent = extents.get(variable.name) or ValueDistribution.of(
                    variable, result.dataset
                )
                extents[variable.name] = extent
            names = {"model": name, "variable": variable.name}
            lines += [names | line for line in _lines(result, choice, variable, extent, scale)]
            apart = sentences(
                _apart(choice.model, variable, scale), _paired(choice.model, variable)
            )
            notes.setdefault((variable.name, extent is not None), {})[name] = apart
    table = joined(lines)
    parts = {name: [line for line in lines if line["model"] == name] for name in choices}
    words = scale.axis_words(
        {name: np.concatenate([line["effect"] for line in own]) for name, own in parts.items()}
    )
    looks = scale.ratio is not None, len(scale.series) > 1

    def panel_of(name: str, numeric: bool) -> Panel:
        own, apart = (
            {**words, "variable": literal(name), "series": scale.series},
            notes[name, numeric],
        )
        if numeric:
            spec = fill_chart(
                _number_chart(*looks), "contributions", domain=extents[name].domain, **own
            )
        else:
            levels = table["level"][table["variable"] == name]
            spec = fill_chart(_level_chart(*looks), "contributions", rows=levels, **own)
        note = rules.by_model(apart)
        title = result.dataset.labels.with_unit(name)
        return Panel((spec,), note if any(apart.values()) else "", tuple(apart), title)

    tables = {"contributions": table}
    if extents:
        bars = [{"variable": name, **extent.bars} for name, extent in extents.items()]
        tables["contributions-rows"] = joined(bars)
    readings = {
        name: _reading(choice.model, parts[name], scale) for name, choice in choices.items()
    }
    return Figure(
        "contributions",
        "What each variable does",
        rules.by_model(readings),
        _key(scale, table, any(choice.model.pairs for choice in choices.values())),
        [panel_of(*variable) for variable in notes],
        tables,
        models=tuple(choices),
    )


def _lines(
    result: Result,
    choice: Choice,
    variable: Predictor,
    extent: ValueDistribution | None,
    scale: EffectScale,
) -> Iterator[dict[str, Any]]:
    """Give a variable's effect at some numbers or levels, as one line for each series."""
    cells: Any
    if extent:
        cells = extent.points(variable, *(own for own, _ in _partners(choice.model, variable)))
        where = {"level": "", "value": cells}
    else:
        assert isinstance(variable, Categorical)
        cells = commonest_levels(variable, _MOST_LEVELS)
        said = zip(choice.model.labels.values(variable.name, cells), cells, strict=True)
        named = [f"{words} ({percent(variable.shares[level])})" for words, level in said]
        where = {"level": named, "value": np.nan}
    effects = scale.shown(_effect(choice.model, variable, lambda own: values_at(own, cells)))
    low, high = scale.shown(_spread(result, choice, variable, cells))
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
    """Give (cells, outputs) effects against the average row. `at` evaluates a function there."""
    effect = at(variable) - mean_of(variable)
    for own, multiplier in _partners(model, variable):
        effect = effect + (at(own) - mean_of(own)) * multiplier
    return effect


def _spread(result: Result, choice: Choice, variable: Predictor, cells: Any) -> Floats:
    """Give the band's two ends as (2, cells, outputs), with NaN where no resample tells them."""
    ends = np.full((2, len(cells), len(variable.blank)), np.nan)
    stability = result.stability.get(choice.candidate)
    spread = stability.contributions.get(variable.name) if stability else None
    if spread is None or len(EffectScale.of(choice.model).series) > 1:
        return ends
    found = np.percentile(spread.values, _SPREAD, axis=0)
    if not isinstance(spread.at, tuple):
        for end, output in np.ndindex(2, ends.shape[2]):
            ends[end, :, output] = np.interp(
                cells, spread.at, found[end, :, output], np.nan, np.nan
            )
    else:
        for index, level in enumerate(cells):
            if level in spread.at:
                ends[:, index] = found[:, spread.at.index(level)]
    return ends


def _apart(model: Model, variable: Predictor, scale: EffectScale) -> str:
    """Describe the effects of the values that have no place on the variable's axis."""
    if len(scale.series) > 1:
        return ""
    cases: list[tuple[str, float, Callable[[Any], Any]]] = []
    if isinstance(variable, Numeric):
        for index, one in enumerate(variable.specials):
            value = lambda own, index=index: own.specials[index].value  # noqa: E731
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
    if isinstance(variable, Categorical) and len(variable.levels) > _MOST_LEVELS:
        said.append(f"These are the commonest of {len(variable.levels):,} levels.")
    return " ".join(said)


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
        f"These are the strongest {MOST_VARIABLES} of {len(model.variables):,} variables."
        if len(model.variables) > MOST_VARIABLES
        else "",
    )


def _key(scale: EffectScale, table: pd.DataFrame, paired: bool) -> str:
    spread = (
        f"A pale blue band holds {_SPREAD[1] - _SPREAD[0]}% of the refits on bootstrap resamples; "
        "one that left the variable out counts as no effect."
    )
    return sentences(
        "Each effect is against the average row (dotted), with the other variables unchanged. "
        "It is an association, and need not be a cause.",
        scale.key,
        spread if table["low"].notna().any() else "",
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
        y=alt.ExprRef(f"{_HEIGHT} - 30 * datum.height / datum.tallest"),
        y2="height",
    )
    return alt.layer(
        bars.encode(x="start:Q", x2="end:Q"),
        _no_effect(ratio).encode(y),
        rows.mark_area(opacity=0.16, clip=True).encode(y="low:Q", y2="high:Q"),
        rows.mark_line(strokeWidth=2, clip=True).encode(y=y),
    ).properties(height=_HEIGHT)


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
