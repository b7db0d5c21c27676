"""This figure shows how far the predicted values miss."""

from __future__ import annotations

import numpy as np
import pandas as pd

from leanfit.arrays import Floats
from leanfit.report.cached import cached_chart
from leanfit.report.charts.figure import Figure
from leanfit.report.charts.marks import HEIGHT, Layers, alt, single_mark, source, tooltips
from leanfit.report.charts.theme import INK, SKY
from leanfit.report.figures.bins import histogram
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.figures.values.per_target import target_panels, target_table, targets_key
from leanfit.report.state import OF_CHOSEN_MODEL
from leanfit.report.text.formats import number, point, sentences
from leanfit.study.scoring.coarse import multiples, round_step

_HISTOGRAM_SDS = 3.5  # The bars reach this many standard deviations to either side.


def figure(scored: ScoredModels) -> Figure:
    outcome = scored.outcome
    target = outcome.names[0]

    def reading(name: str) -> str:
        own = scored.models[name]
        mae = own.performance.per_target.get(target, own.performance).scores["mae"]
        bias = outcome.average(outcome.values[:, 0] - own.values[:, :, 0]).mean()
        lean = "with little overall lean to either side"
        if abs(bias) > mae.mean / 10:
            lean = f"and runs {number(abs(bias))} too {'low' if bias > 0 else 'high'} overall"
        subject = outcome.labels.with_unit(target)
        return f"A prediction of {subject} misses by {point(mae)} on average, {lean}."

    table = target_table(bars, scored)
    return Figure(
        name="residuals",
        title="Residuals",
        reading=scored.live(reading),
        key=sentences(
            "Bins widen where rows are few, and are lowered to match, so that area shows the rows. "
            "The outermost also hold all rows beyond them.",
            scored.pooling,
            targets_key(scored),
        ),
        panels=target_panels(_chart(), "residuals", table),
        tables={"residuals": table},
        half_width=len(outcome.names) == 1,
        in_answer=True,
    )


def bars(predictions: Floats, observed: Floats, weights: Floats | None) -> pd.DataFrame:
    """Make a histogram of observed less predicted values, between round edges."""
    errors = observed - predictions
    centre = errors.mean()
    reach = _HISTOGRAM_SDS * max(errors.std(), 1e-9 * abs(centre)) or 1.0
    step = round_step(2 * reach / np.clip(1.5 * np.sqrt(len(observed)), 6, 45))
    return pd.DataFrame(histogram(errors, multiples(step, centre - reach, centre + reach), weights))


@cached_chart
def _chart() -> Layers:
    scale = alt.Scale(nice=False, padding=8)
    rows = source(where=f"{OF_CHOSEN_MODEL} && $where").encode(
        alt.X("start:Q", title="Observed less predicted $name", scale=scale),
        alt.Y("height:Q", title="Share of rows", axis=alt.Axis(format="~%")),
        x2="end:Q",
        y2=alt.datum(0),
        tooltip=tooltips("start", "end", "share"),
    )
    zero = single_mark().mark_rule(color=INK).encode(x=alt.datum(0, type="quantitative"))
    return alt.layer(rows.mark_rect(color=SKY, stroke="white"), zero).properties(height=HEIGHT)
