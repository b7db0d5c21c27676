"""Several figures draw a curve over all cut-offs, for one model or among the others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leanfit.arrays import Floats
from leanfit.report.charts.axes import percent_axis
from leanfit.report.charts.data import band_columns, joined
from leanfit.report.charts.marks import HEIGHT, Layers, alt, band, legend, series_colours, source
from leanfit.report.charts.theme import BLUE, DASHED, INK, PALE, RED
from leanfit.report.figures.ranking import CURVE_GRID, Ranking
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.state import EXISTING, OF_CHOSEN_MODEL


def curve_table(
    scored: ScoredModels, curve: Callable[[Ranking], Floats], x: str, y: str
) -> pd.DataFrame:
    """Tabulate each model's curve. Those of sites are averaged, as the sites' scores are."""
    parts = []
    for name, sites in scored.rankings_by_site.items():
        mean = np.average([curve(site) for site in sites], 0, [site.weight for site in sites])
        parts.append({"model": name, x: CURVE_GRID, **band_columns(y, mean)})
    return joined(parts)


def curve_key(scored: ScoredModels) -> str:
    """Give the sentences of a curve's key that follow its first."""
    key = []
    if scored.sites:
        key.append("Rows are ranked within their own site or period, whose curves are averaged.")
    if scored.repeats > 1:
        key.append("The band holds 95% of the repeats: the luck of the split, not an interval.")
    if scored.existing and np.isnan(scored.existing.values).any():
        key.append(f"The curve of {scored.existing.column} leaves out the rows where it is blank.")
    return " ".join(key)


def curve_layers(x: alt.X, y: alt.Y, name: str, others: bool, existing: bool) -> list[alt.Chart]:
    """Draw the chosen model in bold over the rest. `$existing` names an existing score."""
    colours, layers = {"this model": BLUE}, []
    if others:
        colours |= {"the best model": INK, "other rules": PALE}
    if existing:
        colours["$existing"] = RED

    def line(label: str, where: str, **look: object) -> alt.Chart:
        rows = source(where=where).transform_calculate(series=label)
        drawn = rows.mark_line(clip=True, **look)  # type: ignore[arg-type]
        return drawn.encode(x, y, series_colours(colours), detail="model:N")

    if others:
        table = "indexof(['within-1', 'within-5', 'within-10'], datum.model) >= 0"
        layers.append(line("'other rules'", table, strokeWidth=1))
        layers.append(line("'the best model'", "datum.model == 'best'", strokeWidth=1))
    if existing:
        where = f"datum.model == '{EXISTING}'"
        layers.append(line("$existing_literal", where, strokeWidth=2, strokeDash=DASHED))
    own = band(source(where=OF_CHOSEN_MODEL).encode(x), y, name)
    return [*layers, own, line("'this model'", OF_CHOSEN_MODEL, strokeWidth=3)]


@dataclass(frozen=True)
class ThresholdLine:
    value: str  # This is a Vega expression.
    colour: str
    dash: list[int]
    where: str = OF_CHOSEN_MODEL
    label: str = ""  # This expression replaces the line's name, where that comes from the table.


def by_threshold(lines: dict[str, ThresholdLine], y: alt.Y) -> Layers:
    """Draw lines against the threshold, with a cursor at the slider's position."""
    x = percent_axis(alt.X, "threshold", "Threshold")
    colour = series_colours({name: line.colour for name, line in lines.items()})
    dashes = alt.Scale(domain=list(lines), range=[line.dash for line in lines.values()])
    drawn = [
        source(where=line.where)
        .transform_calculate(value=line.value, series=line.label or repr(name))
        .mark_line(clip=True)
        .encode(x, y, colour, alt.StrokeDash("series:N", scale=dashes, legend=legend()))
        for name, line in lines.items()
    ]
    cursor = source(where=f"{OF_CHOSEN_MODEL} && round(datum.threshold * 100) == threshold")
    layers = alt.layer(*drawn, cursor.mark_rule(color=INK, clip=True).encode(x))
    return layers.properties(height=HEIGHT - 30)
