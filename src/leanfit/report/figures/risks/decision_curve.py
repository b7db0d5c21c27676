"""This figure shows the net benefit of acting on the model (Vickers and Elkin 2006)."""

from __future__ import annotations

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import family_of
from leanfit.metrics.censoring import bin_count
from leanfit.metrics.metric import row_weights
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import fixed_scale
from leanfit.report.charts.data import joined
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt
from leanfit.report.charts.theme import AMBER, BLUE, DASHED, DOTTED, GREY, RED, SOLID
from leanfit.report.figures.ranking import THRESHOLDS
from leanfit.report.figures.risks.curves import ThresholdLine, by_threshold
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.state import EXISTING
from leanfit.report.text.formats import percent, sentences


def figure(scored: ScoredModels) -> Figure | None:
    if not scored.rankings:
        return None
    rate = scored.event_rate
    curves = {name: net_benefit(scored.risks[name], scored.outcome) for name in scored.rankings}

    def reading(name: str) -> str:
        gain = curves[name]["net_benefit"] - curves[name]["treat_all"].clip(0)
        helps = np.flatnonzero(gain > rate / 100)  # A smaller gain is taken for noise.
        if len(helps) < 3:
            return "At no threshold is the model clearly better than treating all or none."
        runs = np.split(helps, np.flatnonzero(np.diff(helps) > 1) + 1)
        first, last = THRESHOLDS[max(runs, key=len)[[0, -1]]]
        return (
            "Acting on the model beats both treating all and treating none at thresholds "
            f"from {percent(first)} to {percent(last)}."
        )

    placeholders = {"domain": [-0.15 * rate, 1.05 * rate], **scored.existing_placeholders}
    return Figure(
        name="decision-curve",
        title=f"Decision curve{scored.horizon}",
        reading=scored.live(reading),
        key=sentences(
            "Net benefit is the events found per row, less the false alarms weighted by the "
            "threshold's odds. At 20%, one event found is worth four false alarms.",
            scored.pooling,
        ),
        panels=[panel(_chart(EXISTING in curves), "decision-curve", **placeholders)],
        tables={"decision-curve": joined([{"model": name, **own} for name, own in curves.items()])},
        half_width=True,
    )


def net_benefit(risks: Floats, outcome: Outcome) -> dict[str, Floats]:
    """Give both curves of the (repeats, rows) risks, of which an existing score may lack some."""
    scored = np.flatnonzero(~np.isnan(risks[0]))
    flagged, found = _flagged_and_found(risks[:, scored], outcome.take(scored))
    odds = THRESHOLDS / (1 - THRESHOLDS)
    return {
        "threshold": THRESHOLDS,
        "net_benefit": found[1:] - (flagged[1:] - found[1:]) * odds,
        "treat_all": found[0] - (1 - found[0]) * odds,
    }


def _flagged_and_found(risks: Floats, outcome: Outcome) -> tuple[Floats, Floats]:
    """Give the shares of all rows that reach 0 and each threshold, and that also had the event.

    Events are estimated within bins of like risk and then added up, since one estimate for all
    flagged rows would be too low wherever the frail drop out sooner.
    """
    bands = THRESHOLDS.searchsorted(risks, "right")
    weights = np.tile(row_weights(outcome), len(bands))
    shares = np.bincount(bands.ravel(), weights, len(THRESHOLDS) + 1) / weights.sum()
    bins = bin_count(len(outcome))
    bin_of_band = np.minimum((shares.cumsum() - shares / 2) * bins, bins - 1).astype(int)
    # A threshold flags the rest of its own bin, and the whole of each later one.
    rest = np.triu(bin_of_band[:, None] == bin_of_band).astype(float)
    in_rest = (rest @ shares) * family_of(outcome).scoring.observed_risks(outcome, bands, rest)
    firsts = np.unique(bin_of_band, return_index=True)[1]
    in_later = (bin_of_band[:, None] < bin_of_band[firsts]) @ in_rest[firsts]
    return shares[::-1].cumsum()[::-1], in_rest + in_later


@cached_chart
def _chart(existing: bool) -> Layers:
    lines = {
        "this model": ThresholdLine("datum.net_benefit", BLUE, SOLID),
        "treat all": ThresholdLine("datum.treat_all", AMBER, SOLID),
        "treat none": ThresholdLine("0", GREY, DOTTED),
    }
    if existing:
        where = f"datum.model == '{EXISTING}'"
        lines["$existing"] = ThresholdLine(
            "datum.net_benefit", RED, DASHED, where, "$existing_literal"
        )
    return by_threshold(lines, alt.Y("value:Q", title="Net benefit", scale=fixed_scale()))
