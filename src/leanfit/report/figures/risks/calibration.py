"""This figure sets predicted risks against how often the event came."""

from dataclasses import replace

import numpy as np
import pandas as pd

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import family_of
from leanfit.metrics.metric import row_weights
from leanfit.report.charts.axes import axis_limits
from leanfit.report.charts.data import stacked
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.figures.bins import QuantileBins, binned_chart
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.text.formats import percent, sentences
from leanfit.report.text.verdicts import calibration_verdict
from leanfit.study.decisions import wilson


def figure(scored: ScoredModels) -> Figure:
    tables = {name: _binned(scored.risks[name], scored) for name in scored.models}

    def reading(name: str) -> str:
        predicted = scored.outcome.average(scored.risks[name]).mean()
        means = f"{percent(predicted)} predicted, {percent(scored.event_rate)} observed"
        subject = "risks within a site or period" if scored.sites else "risks"
        return calibration_verdict(scored.models[name].performance, subject, means)

    table = stacked(tables, "model")
    domain = [0, min(1, axis_limits(0, table["high"], table["predicted"])[1])]
    return Figure(
        name="calibration",
        title=f"Calibration{scored.horizon}",
        reading=scored.live(reading),
        key=sentences(
            "Each dot is a bin of rows, with a 95% interval. On the dotted line, a predicted 30% "
            "comes true 30% of the time.",
            scored.site_lines,
        ),
        panels=[panel(binned_chart(True), "calibration", domain=domain, where="true", name="risk")],
        tables={"calibration": table},
        half_width=True,
        in_answer=True,
    )


def _binned(risks: Floats, scored: ScoredModels) -> pd.DataFrame:
    def of(rows: Ints | slice, most: int) -> pd.DataFrame:
        return observed_by_bin(risks[:, rows], scored.outcome.take(rows), most)

    return scored.binned(of, 10)


def observed_by_bin(risks: Floats, outcome: Outcome, most: int) -> pd.DataFrame:
    """Estimate the risk within each bin of the (repeats, rows) risks, with its 95% interval."""
    scoring = family_of(outcome).scoring
    bins = QuantileBins.of(risks, outcome.values[:, 0], outcome.score_weights, most)
    bands, count = bins.edges.searchsorted(risks, "right"), len(bins.rows)
    # An estimate is about as exact as if only the rows whose outcome is known had been seen.
    known = np.broadcast_to(row_weights(scoring.at_horizon(outcome)) > 0, bands.shape)
    if not known.any() or not count:
        return bins.table(bins.observed, bins.observed).iloc[:0]
    share = np.bincount(bands[known], minlength=count) / np.bincount(bands.ravel())
    observed = scoring.observed_risks(outcome, bands, np.eye(count))
    interval = wilson(observed, np.maximum(bins.effective_rows * share, 1))
    return replace(bins, observed=observed).table(*interval)[share > 0]
