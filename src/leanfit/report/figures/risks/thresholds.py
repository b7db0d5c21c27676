"""This figure shows what follows from flagging the rows whose risk reaches a threshold."""

from __future__ import annotations

import numpy as np

from leanfit.arrays import Floats
from leanfit.model.display.card import card
from leanfit.model.fitted import Model
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import percent_axis
from leanfit.report.charts.data import joined
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt
from leanfit.report.charts.theme import AMBER, BLUE, DASHED, GREEN, RED, SOLID
from leanfit.report.figures.ranking import THRESHOLDS, Ranking
from leanfit.report.figures.risks.curves import ThresholdLine, by_threshold
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.state import VALIDATED, LiveText
from leanfit.report.text.formats import percent, sentences
from leanfit.study.decisions import risk_cuts

_RATES = ("sensitivity", "specificity", "ppv", "npv")


def figure(scored: ScoredModels) -> Figure | None:
    if not scored.rankings:
        return None
    in_points = {name: _in_points(own.model) for name, own in scored.models.items()}
    tables = {
        name: rates(scored.rankings[name], risk_cuts(own.model, THRESHOLDS))
        for name, own in scored.models.items()
    }
    rate = scored.event_rate
    # Weighted rows stand for other people, so their own number would mean nothing.
    weighted = scored.events.score_weights is not None
    total = (1_000 if rate >= 0.02 else 10_000) if weighted else len(scored.outcome)
    cases = "people" if scored.outcome.people is None else "visits"
    population = f"every {total:,} {cases}" if weighted else f"{total:,} rows"
    stored = next(iter(scored.models.values())).model.threshold

    def in_percent(column: str) -> LiveText:
        # The first entry is for 0%, which the slider never reaches.
        return scored.live(lambda n: ["", *map(percent, tables[n][column].tolist())], "threshold")

    def reading(name: str) -> str:
        both = tables[name]["sensitivity"] + tables[name]["specificity"]
        if both.max() < 1.01:
            return "No threshold separates the events from the other rows."
        return (
            f"Sensitivity plus specificity peaks at a threshold of "
            f"{percent(THRESHOLDS[both.argmax()])}, but the right one depends on what a miss and "
            "a false alarm cost."
        )

    counted = {name: _counts(table, rate, total) for name, table in tables.items()}

    def in_numbers(column: str) -> LiveText:
        return scored.live(lambda n: ["", *(f"{c:,}" for c in counted[n][column])], "threshold")

    return Figure(
        name="thresholds",
        title=f"At a threshold{scored.horizon}",
        reading=scored.live(reading),
        key=sentences(
            "A row is flagged when its risk reaches the threshold.",
            "A card's counts are those of each fold's own card, cut at the same risk as this one."
            if VALIDATED not in in_points and any(map(any, in_points.values()))
            else "",
            "Counts are means over the repeats." if scored.repeats > 1 else "",
            scored.pooling,
        ),
        panels=[panel(_chart(), "thresholds")],
        tables={"thresholds": joined([{"model": name, **table} for name, table in tables.items()])},
        control="threshold",
        # A rare event is seldom predicted at one half.
        start=min(max(round((stored or rate) * 100), 1), 99),
        texts={
            "threshold": LiveText(("threshold",), [f"{step}%" for step in range(100)]),
            "points": scored.live(lambda name: ["", *in_points[name]], "threshold"),
            "whole": LiveText((), population),
            "events": LiveText((), f"{round(rate * total):,}"),
            **{column: in_percent(column) for column in _RATES},
            **{column: in_numbers(column) for column in ("flagged", "found", "missed", "false")},
        },
    )


def _in_points(model: Model) -> list[str]:
    """Say for each threshold which totals of a card it flags."""
    if model.per_point is None or not model.variables:
        return [""] * len(THRESHOLDS)
    totals, risks = zip(*card(model).risks, strict=True)
    said = [f"On this card, that is a total of {total} or more." for total in totals]
    said.append("No total on this card reaches that.")
    return [said[place] for place in np.searchsorted(risks, THRESHOLDS)]


def rates(ranking: Ranking, cuts: Floats = THRESHOLDS) -> dict[str, Floats]:
    """Give the share flagged and the four rates at each cut, counted over all repeats."""
    (found, false, above), rate = ranking.at(cuts), ranking.events.weight / ranking.weight
    # A predictive value needs at least one row on its side of the threshold.
    below = ranking.events.risks.shape[1] + ranking.others.risks.shape[1] - above
    flagged = found + false
    return {
        "threshold": THRESHOLDS,
        "flagged": flagged,
        "sensitivity": found / rate,
        "specificity": 1 - false / (1 - rate),
        "ppv": found / np.where(above > 1 - 1e-9, flagged, np.nan),
        "npv": (1 - rate - false) / np.where(below > 1 - 1e-9, 1 - flagged, np.nan),
    }


def _counts(table: dict[str, Floats], rate: float, total: int) -> dict[str, list[int]]:
    """Turn the rates into whole numbers that add up."""
    events = round(rate * total)
    found = np.rint(table["sensitivity"] * events)
    false = np.rint((1 - table["specificity"]) * (total - events))
    counts = {"flagged": found + false, "found": found, "missed": events - found, "false": false}
    return {name: values.astype(int).tolist() for name, values in counts.items()}


@cached_chart
def _chart() -> Layers:
    lines = {
        "sensitivity": ThresholdLine("datum.sensitivity", BLUE, SOLID),
        "specificity": ThresholdLine("datum.specificity", RED, SOLID),
        "PPV": ThresholdLine("datum.ppv", GREEN, DASHED),
        "NPV": ThresholdLine("datum.npv", AMBER, DASHED),
    }
    return by_threshold(lines, percent_axis(alt.Y, "value", None))
