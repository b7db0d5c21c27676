"""This figure is the precision-recall curve."""

from __future__ import annotations

import numpy as np

from leanfit.arrays import Floats
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import percent_axis
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import SQUARE, Layers, alt, reference_line
from leanfit.report.figures.ranking import CURVE_GRID, SHARE_TOLERANCE, Ranking
from leanfit.report.figures.risks.curves import curve_key, curve_layers, curve_table
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.text.formats import percent, sentences

_QUOTED_RECALL = 0.8  # The reading gives the precision at this recall, which is a judgement.


def figure(scored: ScoredModels) -> Figure | None:
    if not scored.rankings_by_site:
        return None
    table, rate = curve_table(scored, precisions, "recall", "precision"), scored.event_rate
    quoted = table[table["recall"] == CURVE_GRID[CURVE_GRID.searchsorted(_QUOTED_RECALL)]]
    precision = dict(zip(quoted["model"], quoted["precision"], strict=True))

    def reading(name: str) -> str:
        aim = f"To find {percent(_QUOTED_RECALL)} of the events"
        if precision[name] < min(rate * 1.05, rate + 0.005):
            return f"{aim}, the model does no better than flagging rows by chance."
        return (
            f"{aim}, the model flags rows of which {percent(precision[name])} are events, "
            f"against {percent(rate)} by chance."
        )

    drawn = _chart("within-5" in scored.models, scored.existing is not None)
    domain = [max(0, min(rate, table["precision_low"].min()) - 0.05), 1]
    return Figure(
        name="precision-recall",
        title="Precision and recall",
        reading=scored.live(reading),
        key=sentences("The nearer the top right corner, the better.", curve_key(scored)),
        panels=[
            panel(
                drawn, "precision-recall", rate=rate, domain=domain, **scored.existing_placeholders
            )
        ],
        tables={"precision-recall": table},
        half_width=True,
    )


def precisions(ranking: Ranking) -> Floats:
    """Give the highest precision that each recall, or any higher one, allows."""
    events = ranking.events
    # Tied events undercount `found`, but the running maximum carries the first one's value on.
    found = events.tail_weights[:, :-1]
    precision = found / (found + ranking.others.weight_from(events.risks))
    envelope = np.maximum.accumulate(precision, axis=1)
    return np.take_along_axis(envelope, events.last_with(CURVE_GRID - SHARE_TOLERANCE), 1)


@cached_chart
def _chart(others: bool, existing: bool) -> Layers:
    x = percent_axis(alt.X, "recall", "Recall (sensitivity)")
    y = percent_axis(alt.Y, "precision", "Precision (PPV)", "$domain")
    curves = curve_layers(x, y, "precision", others, existing)
    return alt.layer(*curves, reference_line("$rate", "chance")).properties(**SQUARE)
