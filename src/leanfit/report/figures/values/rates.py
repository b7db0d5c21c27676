"""This figure compares rates, since counts would agree through their exposure alone."""

import numpy as np
import pandas as pd

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.metrics.metric import row_weights
from leanfit.model.prediction.intervals import NORMAL_95
from leanfit.report.charts.axes import axis_limits
from leanfit.report.charts.data import stacked
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.figures.bins import QuantileBins, binned_chart
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.text.formats import number, sentences
from leanfit.report.text.verdicts import calibration_verdict


def figure(scored: ScoredModels) -> Figure | None:
    outcome = scored.outcome
    if outcome.exposure is None:
        return None
    target, unit = outcome.labels.names([outcome.names[0], outcome.columns["exposure"]])
    exposure = outcome.average(outcome.exposure)
    observed = float(outcome.average(outcome.values[:, 0]) / exposure)

    def reading(name: str) -> str:
        own = scored.models[name]
        predicted = outcome.average(own.values[:, :, 0]).mean() / exposure
        means = f"{number(predicted)} predicted, {number(observed)} observed per unit of {unit}"
        return calibration_verdict(own.performance, "rates", means)

    def binned(expected: Floats) -> pd.DataFrame:
        return scored.binned(
            lambda rows, most: by_rate(expected[:, rows], outcome.take(rows), most), 10
        )

    parts = {name: binned(own.values[:, :, 0]) for name, own in scored.models.items()}
    table = stacked(parts, "model")
    low, high = axis_limits(table[["predicted", "low", "high"]])
    placeholders = {"domain": [max(low, 0), high], "where": "true", "name": "rate"}
    return Figure(
        name="rates",
        title=f"{target} per unit of {unit}",
        reading=scored.live(reading),
        key=sentences(
            f"Each dot is a bin of rows: their total {target} over their total {unit}, "
            "with a rough 95% interval. On the dotted line, the predicted rates are right.",
            scored.site_lines,
        ),
        panels=[panel(binned_chart(False), "rates", **placeholders)],
        tables={"rates": table},
        half_width=True,
    )


def by_rate(expected: Floats, outcome: Outcome, most: int) -> pd.DataFrame:
    """Bin the rows by predicted rate, and give the observed rate with a normal 95% interval."""
    assert outcome.exposure is not None
    # In single precision, so that one rate stays one when its exposures are divided out again.
    predicted = (expected / outcome.exposure).astype(np.float32).astype(float)
    observed = outcome.values[:, 0] / outcome.exposure
    bins = QuantileBins.of(predicted, observed, row_weights(outcome) * outcome.exposure, most)
    margin = NORMAL_95 * bins.sd / np.sqrt(bins.rows - 1)
    return bins.table((bins.observed - margin).clip(0), bins.observed + margin)
