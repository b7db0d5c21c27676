"""This figure follows observed and predicted risk over time, in groups of rising risk."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.metrics.censoring import incidence
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import axis_limits, fixed_scale
from leanfit.report.charts.data import joined
from leanfit.report.charts.figure import Figure, Panel, fill_chart
from leanfit.report.charts.marks import Layers, alt, single_mark, source, tooltips
from leanfit.report.charts.theme import AMBER, BLUE, DASHED, DOTTED, GREEN, GREY, RED
from leanfit.report.figures.scored import ModelPredictions, ScoredModels
from leanfit.report.state import OF_CHOSEN_MODEL
from leanfit.report.text.formats import percent
from leanfit.report.text.names import row_noun
from leanfit.study.scoring.coarse import multiples, round_step, round_times

_GROUP_NAMES = {
    1: ["all rows"],
    2: ["lower", "higher"],
    3: ["lowest", "middle", "highest"],
    4: ["lowest", "low", "high", "highest"],
}
_EVENTS_PER_GROUP = 15  # With fewer events than this for each, there are fewer groups: a judgement.


def figure(scored: ScoredModels) -> Figure | None:
    outcome, follow_up = scored.outcome, next(iter(scored.models.values())).model.follow_up
    assert follow_up is not None
    if outcome.events < FEWEST_NAMED_ROWS:
        return None
    time = np.asarray(outcome.time)
    # The model knows no later time, and the last few rows would give their own away.
    until = min(follow_up.times[-1], np.sort(time)[-FEWEST_NAMED_ROWS])
    if until <= 0:
        return None
    times, ticks = round_times(outcome, until, 30), multiples(round_step(until / 6), 0, until)
    ticks = ticks[ticks <= times[-1]]
    curves, at_risk, limits, readings = [], [], [], {}
    for name, own in scored.models.items():
        risks = own.values[:, :, 0].mean(axis=0)
        cuts = _cuts(risks, outcome.by_person.events)
        place = cuts.searchsorted(risks, "right")
        groups = {
            label: np.flatnonzero(place == i) for i, label in enumerate(_GROUP_NAMES[len(cuts) + 1])
        }
        for rank, (label, ends) in enumerate(zip(groups, pairwise([0, *cuts, 1]), strict=True)):
            rows, group = groups[label], {"model": name, "rank": rank, "group": label}
            group["risks"] = f"{label} ({_between(*ends)})" if len(cuts) else label
            limits.append(group | {"from": float(ends[0])})
            curves.append(group | _curves(own, outcome, rows, times))
            at_risk.append(group | {"time": ticks, "at_risk": _at_risk(time[rows], ticks)})
        readings[name] = _reading(own, outcome, groups)
    # With more digits, one of so many means could be taken for some row's own prediction.
    table = joined(curves).round({"predicted": 5})
    highest = min(1, 1.05 * np.nanmax(table[["observed", "predicted"]]))
    placeholders = {
        "domain": axis_limits(times, margin=0.06),
        "ticks": ticks.tolist(),
        "time": outcome.labels.clock(outcome.columns["time"]),
        "horizon": outcome.horizon,
        "at_risk": f"{row_noun(outcome).capitalize()}s at risk",
    }
    charts = (
        fill_chart(_chart(), "risk-groups", risks=[0, highest], **placeholders),
        fill_chart(_at_risk_chart(), "risk-groups-at-risk", **placeholders),
    )
    estimator = "Aalen and Johansen's" if outcome.competing else "Kaplan and Meier's"
    return Figure(
        name="risk-groups",
        title="Risk groups over time",
        reading=scored.live(readings.__getitem__),
        key="The groups are about equal in size, and are cut by the predicted risk at the horizon "
        "(dotted). Solid lines are the observed "
        f"risk ({estimator} estimate), and dashed lines the mean prediction. Both are drawn at "
        f"round times only, and a solid line ends when under {FEWEST_NAMED_ROWS} rows are still "
        "at risk.",
        panels=[Panel(charts)],
        tables={
            "risk-groups": table,
            "risk-groups-at-risk": joined(at_risk),
            "risk-groups-limits": joined(limits),
        },
        half_width=True,
    )


def _cuts(risks: Floats, events: int) -> Floats:
    """Give the round risks from which each group but the first starts."""
    for count in range(min(events // _EVENTS_PER_GROUP, len(_GROUP_NAMES)), 1, -1):
        quantiles = np.quantile(risks, np.arange(1, count) / count)
        cuts = np.unique([float(f"{one:.2g}") for one in quantiles])
        sizes = np.bincount(cuts.searchsorted(risks, "right"), minlength=count)
        if sizes.min() >= FEWEST_NAMED_ROWS:  # Ties can empty a group.
            return cuts
    return np.empty(0)


def _at_risk(time: Floats, ticks: Floats) -> list[str]:
    """Count the rows that are still followed at each tick, but hide a count that is too small."""
    counts = (time[:, None] >= ticks).sum(axis=0).tolist()
    return [f"{n:,}" if n >= FEWEST_NAMED_ROWS else f"<{FEWEST_NAMED_ROWS}" for n in counts]


def _between(low: float, high: float) -> str:
    start, end = (f"{100 * one:.3g}" for one in (low, high))
    return f"<{end}%" if low == 0 else f"≥{start}%" if high == 1 else f"{start}–{end}%"


def _curves(own: ModelPredictions, outcome: Outcome, rows: Ints, times: Floats) -> dict[str, Any]:
    """Give one group's observed and mean predicted risk at each time."""
    part, follow_up = outcome.take(rows), own.model.follow_up
    assert follow_up is not None and outcome.horizon is not None
    followed = times <= np.sort(np.asarray(part.time))[-FEWEST_NAMED_ROWS]
    # Under proportional hazards, the log of the chance to stay free of the event grows with the
    # cumulative baseline hazard. That carries a risk from the horizon to any other time.
    growth = np.array([*map(follow_up.baseline_at, times)]) / follow_up.baseline_at(outcome.horizon)
    log_free = np.log1p(-own.values[:, rows, 0].mean(axis=0).clip(max=1 - 1e-15))
    observed = np.where(times > 0, incidence(part, times), 0)
    return {
        "time": times,
        "observed": np.where(followed, observed, np.nan),
        "predicted": part.average(-np.expm1(growth[:, None] * log_free)),
    }


def _reading(own: ModelPredictions, outcome: Outcome, groups: Mapping[str, Ints]) -> str:
    def at_horizon(rows: Ints) -> str:
        part = outcome.take(rows)
        [observed] = incidence(part, np.array([outcome.horizon]))
        predicted = part.average(own.values[:, rows, 0]).mean()
        return f"{percent(observed)} ({percent(predicted)} predicted)"

    lead = f"Within {outcome.horizon_in_words}, the observed risk is"
    (first, low), *others = groups.items()
    if not others:
        return f"{lead} {at_horizon(low)}."
    last, high = others[-1]
    return f"{lead} {at_horizon(low)} in the {first} group and {at_horizon(high)} in the {last}."


def _colour() -> alt.Color:
    top = alt.Legend(title=None, orient="top", columns=2)
    order = alt.EncodingSortField("rank", op="min")
    scale = alt.Scale(range=[BLUE, GREEN, AMBER, RED])
    return alt.Color("risks:N", sort=order, scale=scale, legend=top)


# Both charts keep the same margins, so that the numbers stand under their times.
_AXIS_EXTENT: dict[str, Any] = {"minExtent": 52, "maxExtent": 52}


@cached_chart
def _chart() -> Layers:
    axis = alt.Axis(values=alt.ExprRef("$ticks"), tickCount=99, format=",.7~g")
    x = alt.X("time:Q", title="$time", scale=fixed_scale(), axis=axis)
    rows = source(where=OF_CHOSEN_MODEL).encode(x, _colour())
    y = alt.Y(
        "observed:Q",
        title=None,
        scale=fixed_scale("$risks"),
        axis=alt.Axis(format="~%", **_AXIS_EXTENT),
    )
    observed = rows.encode(y, tooltip=tooltips("time", "observed", "predicted", names=("group",)))
    horizon = single_mark().transform_calculate(time="$horizon").encode(x)
    return alt.layer(
        horizon.mark_rule(color=GREY, strokeDash=DOTTED, clip=True),
        horizon.mark_text(text="horizon", align="right", dx=-4, y=8, clip=True),
        rows.mark_line(strokeDash=DASHED, strokeWidth=1.5).encode(y="predicted:Q"),
        observed.mark_line(strokeWidth=2.5),
    ).properties(height=230)


@cached_chart
def _at_risk_chart() -> alt.Chart:
    axis = alt.Axis(domain=False, title=None, **_AXIS_EXTENT)
    order = alt.EncodingSortField("rank", op="min")
    numbers = source(where=OF_CHOSEN_MODEL).mark_text()
    return numbers.encode(
        alt.X("time:Q", scale=fixed_scale(), axis=None),
        alt.Y("group:N", sort=order, axis=axis),
        text="at_risk:N",
    ).properties(title=alt.Title("$at_risk", fontSize=11), height=alt.Step(16))
