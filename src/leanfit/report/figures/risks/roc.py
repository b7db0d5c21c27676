"""This figure is the ROC curve."""

from __future__ import annotations

import numpy as np

from leanfit.arrays import Floats
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import percent_axis
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import SQUARE, Layers, alt, diagonal
from leanfit.report.figures.ranking import CURVE_GRID, SHARE_TOLERANCE, Ranking
from leanfit.report.figures.risks.curves import curve_key, curve_layers, curve_table
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.text.formats import percent, sentences


def figure(scored: ScoredModels) -> Figure | None:
    if not scored.rankings_by_site:
        return None
    pair = f"Given one row with the event{scored.horizon.removeprefix(',')} and one without"
    if scored.sites:
        pair += ", from the same site or period"

    def reading(name: str) -> str:
        auroc = scored.models[name].performance.scores.get("auroc")
        if auroc is None:
            return "The rows are too few to say how well the model ranks them."
        return f"{pair}, the model ranks them rightly {percent(auroc.mean)} of the time (AUROC)."

    drawn = _chart("within-5" in scored.models, scored.existing is not None)
    return Figure(
        name="roc",
        title=f"ROC curve{scored.horizon}",
        reading=scored.live(reading),
        key=sentences(
            "The nearer the top left corner, the better. The dotted line is chance.",
            curve_key(scored),
        ),
        panels=[panel(drawn, "roc", **scored.existing_placeholders)],
        tables={"roc": curve_table(scored, sensitivities, "false_positive_rate", "sensitivity")},
        half_width=True,
        in_answer=True,
    )


def sensitivities(ranking: Ranking) -> Floats:
    """Give the sensitivity at each false-positive rate. Across tied rows it rises in a line."""
    events, others = ranking.events, ranking.others
    # Each rate falls among the non-events that tie at one risk. Count the rows above that risk,
    # and add the part of the tied events that the rate reaches.
    cut = np.take_along_axis(others.risks, others.last_with(CURVE_GRID + SHARE_TOLERANCE), 1)
    above = np.nextafter(cut, np.inf)
    found, false = events.weight_from(above), others.weight_from(above)
    tied_events, tied_others = events.weight_from(cut) - found, others.weight_from(cut) - false
    part = (CURVE_GRID * others.weight - false) / tied_others.clip(1e-300)
    sensitivity = (found + tied_events * part.clip(0, 1)) / events.weight
    sensitivity[:, 0], sensitivity[:, -1] = 0, 1
    return sensitivity


@cached_chart
def _chart(others: bool, existing: bool) -> Layers:
    x = percent_axis(alt.X, "false_positive_rate", "False alarms (1 − specificity)")
    y = percent_axis(alt.Y, "sensitivity", "Sensitivity")
    curves = curve_layers(x, y, "sensitivity", others, existing)
    return alt.layer(diagonal(), *curves).properties(**SQUARE)
