"""This figure draws one variable of each pair at a few values of the other."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from leanfit.model.definition.fields import Categorical, Numeric, Pair, Predictor
from leanfit.model.definition.shapes import number_text
from leanfit.model.definition.transform import quartiles
from leanfit.model.display.labels import with_labels
from leanfit.model.fitted import Model
from leanfit.report.cached import cached_chart
from leanfit.report.charts.data import joined, literal
from leanfit.report.charts.figure import Figure, Panel, fill_chart
from leanfit.report.charts.marks import Layers, alt, colours_by, row_labels, source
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
from leanfit.report.text.formats import listing, sentences
from leanfit.study.result import Result

_MOST_PAIRS = 6  # No more pairs of one model are drawn.
_MOST_LEVELS, _MOST_LINES = 10, 4


def figure(result: Result, rules: RulesShown) -> Figure | None:
    models = {name: choice.model for name, choice in rules.models.items() if choice.model.pairs}
    if not models:
        return None
    scale = EffectScale.of(next(iter(models.values())))
    lines, having = [], dict[tuple[str, str, bool], list[str]]()
    extents: dict[str, ValueDistribution] = {}
    for name, model in models.items():
        for pair in model.pairs[:_MOST_PAIRS]:
            along, across = _roles(model, pair)
            if isinstance(along, Numeric) and along.name not in extents:
                extents[along.name] = ValueDistribution.of(along, result.dataset)
            names = {"model": name, "variable": along.name, "partner": across.name}
            lines += [names | line for line in _lines(model, pair, extents.get(along.name), scale)]
            having.setdefault((along.name, across.name, isinstance(along, Numeric)), []).append(
                name
            )
    table = joined(lines)
    effects = {name: part["effect"].to_numpy() for name, part in table.groupby("model")}
    words = scale.axis_words(effects)

    def panel_of(along: str, across: str, numeric: bool) -> Panel:
        own: dict[str, Any] = {"variable": literal(along), "partner": literal(across)}
        own |= {**words, "series": table["series"][table["partner"] == across]}
        drawn = _chart(scale.ratio is not None, numeric)
        if numeric:
            spec = fill_chart(drawn, "pairs", domain=extents[along].domain, **own)
        else:
            spec = fill_chart(
                drawn, "pairs", rows=table["level"][table["variable"] == along], **own
            )
        title = ", by ".join(map(result.dataset.labels.with_unit, (along, across)))
        return Panel((spec,), models=tuple(having[along, across, numeric]), title=title)

    readings = {name: _reading(model) for name, model in models.items()}
    outputs = scale.key
    if len(scale.series) > 1:
        outputs = "The odds are of {1} against {0}.".format(
            *result.dataset.outcome.classes_in_words
        )
    return Figure(
        "pairs",
        "Variables that act together",
        rules.by_model(readings),
        sentences(
            "Each colour is one value of the second variable: a quartile, or a common level. It "
            "shows the effect of both, against the average row. Without the pair, the colours "
            "would run in parallel. Some combinations may be rare.",
            outputs,
        ),
        [panel_of(*names) for names in having],
        {"pairs": table},
        models=tuple(models),
    )


def _roles(model: Model, pair: Pair) -> tuple[Predictor, Predictor]:
    """Give the variable for the axis, which is a number if either is, and then its partner."""
    both = (model.variables[model.names.index(name)] for name in sorted(pair.names))
    along, across = sorted(both, key=lambda variable: isinstance(variable, Categorical))
    return along, across


def _lines(
    model: Model, pair: Pair, extent: ValueDistribution | None, scale: EffectScale
) -> Iterator[dict[str, Any]]:
    along, across = _roles(model, pair)
    first, second = sorted(model.factors(pair), key=lambda factor: factor.name != along.name)
    cells: Any
    if isinstance(along, Categorical):
        cells = commonest_levels(along, _MOST_LEVELS)
        where = {"level": model.labels.values(along.name, cells), "value": np.nan}
    else:
        assert extent
        cells = extent.points(along, first)
        where = {"level": "", "value": cells}
    own, factor = values_at(along, cells) - mean_of(along), values_at(first, cells)
    for label, cell in _few_values(model, across).items():
        product = factor * values_at(second, [cell]) - mean_of(first) * mean_of(second)
        effect = own + values_at(across, [cell]) - mean_of(across) + product * np.array(pair.value)
        line = {"series": label, "rank": np.arange(len(cells)), **where}
        yield {**line, "effect": scale.shown(effect)[:, 0]}


def _few_values(model: Model, variable: Predictor) -> dict[str, Any]:
    if isinstance(variable, Categorical):
        levels = commonest_levels(variable, _MOST_LINES)
        return dict(zip(model.labels.values(variable.name, levels), levels, strict=True))
    values = set(quartiles(variable))
    return {number_text(one): one for one in sorted(values if len(values) > 1 else variable.range)}


def _reading(model: Model) -> str:
    model = with_labels(model, units=False)
    partners: dict[str, list[str]] = {}
    for along, across in (_roles(model, pair) for pair in model.pairs[:_MOST_PAIRS]):
        partners.setdefault(along.name, []).append(across.name)
    said = [
        f"The effect of {name} depends on {listing(own, _MOST_PAIRS)}."
        for name, own in partners.items()
    ]
    more = f"The equation has all {len(model.pairs)} pairs." if model.pairs[_MOST_PAIRS:] else ""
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
