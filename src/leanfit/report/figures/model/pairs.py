"""This figure draws one variable of each pair at a few values of the other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from leanfit.model.definition.fields import Categorical, Numeric, Pair, Predictor
from leanfit.model.definition.shapes import number_text
from leanfit.model.definition.transform import quartiles
from leanfit.model.display.labels import with_labels
from leanfit.model.fitted import Model
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import row_labels
from leanfit.report.charts.data import joined, literal
from leanfit.report.charts.figure import Figure, Panel, fill_chart
from leanfit.report.charts.marks import Layers, alt, colours_by, source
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
from leanfit.report.text.formats import listing, sentences
from leanfit.study.result import Result

_MOST_PAIR_PANELS = 6
_MOST_PARTNER_LEVELS = 4  # Each of these levels of the second variable is one line.


def figure(result: Result, rules: RulesShown) -> Figure | None:
    models = {name: choice.model for name, choice in rules.models.items() if choice.model.pairs}
    if not models:
        return None
    scale = EffectScale.of(next(iter(models.values())))
    drawn = [
        (name, pair) for name, model in models.items() for pair in model.pairs[:_MOST_PAIR_PANELS]
    ]
    on_axes = (_roles(models[name], pair)[0] for name, pair in drawn)
    distributions = value_distributions(on_axes, result.dataset)

    lines = []
    models_of_panel: dict[tuple[str, str, bool], list[str]] = {}
    for name, pair in drawn:
        along, across = _roles(models[name], pair)
        for line in _lines(models[name], pair, distributions, scale):
            lines.append({"model": name, "variable": along.name, "partner": across.name} | line)
        key = along.name, across.name, isinstance(along, Numeric)
        models_of_panel.setdefault(key, []).append(name)
    table = joined(lines)
    effects = {name: part["effect"].to_numpy() for name, part in table.groupby("model")}
    axis = scale.axis_placeholders(effects)

    panels = []
    for (column, partner, numeric), users in models_of_panel.items():
        placeholders = axis | {"variable": literal(column), "partner": literal(partner)}
        placeholders["series"] = table["series"][table["partner"] == partner]
        if numeric:
            placeholders["domain"] = distributions[column].domain
        else:
            placeholders["rows"] = table["level"][table["variable"] == column]
        chart = fill_chart(_chart(scale.ratio is not None, numeric), "pairs", **placeholders)
        title = ", by ".join(map(result.dataset.labels.with_unit, (column, partner)))
        panels.append(Panel((chart,), models=tuple(users), title=title))

    readings = {name: _reading(model) for name, model in models.items()}
    outputs = scale.key
    if len(scale.series) > 1:
        first, second, *_ = result.dataset.outcome.classes_in_words
        outputs = f"The odds are of {second} against {first}."
    return Figure(
        name="pairs",
        title="Variables that act together",
        reading=rules.by_model(readings),
        key=sentences(
            "Each colour is one value of the second variable: a quartile, or a common level. It "
            "shows the effect of both, against the average row. Without the pair, the colours "
            "would run in parallel. Some combinations may be rare.",
            outputs,
        ),
        panels=panels,
        tables={"pairs": table},
        models=tuple(models),
    )


def _roles(model: Model, pair: Pair) -> tuple[Predictor, Predictor]:
    """Give the variable for the axis, which is a number if either is, and then its partner."""
    both = (model.variables[model.names.index(name)] for name in sorted(pair.names))
    along, across = sorted(both, key=lambda variable: isinstance(variable, Categorical))
    return along, across


def _lines(
    model: Model, pair: Pair, distributions: Mapping[str, ValueDistribution], scale: EffectScale
) -> Iterator[dict[str, Any]]:
    """Give the joint effect of a pair along its first variable, at a few values of the second."""
    along, across = _roles(model, pair)
    first, second = sorted(model.factors(pair), key=lambda factor: factor.name != along.name)
    cells: Any
    if isinstance(along, Categorical):
        cells = commonest_levels(along, MOST_DRAWN_LEVELS)
        where = {"level": model.labels.values(along.name, cells), "value": np.nan}
    else:
        cells = distributions[along.name].points(along, first)
        where = {"level": "", "value": cells}
    own, factor = values_at(along, cells) - mean_of(along), values_at(first, cells)
    for label, cell in _few_values(model, across).items():
        product = factor * values_at(second, [cell]) - mean_of(first) * mean_of(second)
        effect = own + values_at(across, [cell]) - mean_of(across) + product * np.array(pair.value)
        line = {"series": label, "rank": np.arange(len(cells)), **where}
        yield {**line, "effect": scale.shown(effect)[:, 0]}


def _few_values(model: Model, variable: Predictor) -> dict[str, Any]:
    if isinstance(variable, Categorical):
        levels = commonest_levels(variable, _MOST_PARTNER_LEVELS)
        return dict(zip(model.labels.values(variable.name, levels), levels, strict=True))
    values = set(quartiles(variable))
    return {number_text(one): one for one in sorted(values if len(values) > 1 else variable.range)}


def _reading(model: Model) -> str:
    model = with_labels(model, units=False)
    partners: dict[str, list[str]] = {}
    for along, across in (_roles(model, pair) for pair in model.pairs[:_MOST_PAIR_PANELS]):
        partners.setdefault(along.name, []).append(across.name)
    said = [
        f"The effect of {name} depends on {listing(own, _MOST_PAIR_PANELS)}."
        for name, own in partners.items()
    ]
    more = (
        f"The equation has all {len(model.pairs)} pairs." if model.pairs[_MOST_PAIR_PANELS:] else ""
    )
    return sentences(*said, more)


@cached_chart
def _chart(ratio: bool, numeric: bool) -> Layers:
    where = "datum.model == model && datum.variable == $variable && datum.partner == $partner"
    rows = source(where=where).encode(colours_by("series"))
    if numeric:
        x, y = value_axis(), effect_axis(alt.Y, ratio)
        line = rows.mark_line(strokeWidth=2, clip=True).encode(x, y)
        return alt.layer(line).properties(height=170)
    dots = rows.mark_circle(size=70, opacity=1).encode(
        effect_axis(alt.X, ratio), row_labels("level")
    )
    return alt.layer(dots).properties(height=alt.Step(24))
