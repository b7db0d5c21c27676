"""This figure sets predicted values against observed ones."""

import pandas as pd

from leanfit.arrays import Floats, Ints
from leanfit.report.charts.figure import Figure
from leanfit.report.figures.bins import QuantileBins, binned_chart
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.figures.values.per_target import target_panels, target_table, targets_key
from leanfit.report.text.formats import percent, sentences

_MOST_BINS = 15


def figure(scored: ScoredModels) -> Figure:
    targets = scored.outcome.labels.names(scored.outcome.names)

    def reading(name: str) -> str:
        r2 = scored.models[name].performance.scores.get("r2")
        subject = targets[0] if len(targets) == 1 else "the targets, on average"
        part = "none" if r2 is None or r2.mean < 0.005 else percent(r2.mean)
        if scored.sites:
            subject += ", including that between sites or periods"
        elif (exposure := scored.outcome.columns.get("exposure")) and part != "none":
            exposure = scored.outcome.labels.name(exposure)
            subject += f", though some of that is simply its exposure, {exposure}"
        return f"The predictions account for {part} of the variation in {subject}."

    def binned(predictions: Floats, observed: Floats, weights: Floats | None) -> pd.DataFrame:
        def of(rows: Ints | slice, most: int) -> pd.DataFrame:
            own = None if weights is None else weights[rows]
            return means(predictions[:, rows], observed[rows], own, most)

        return scored.binned(of, _MOST_BINS)

    table = target_table(binned, scored)
    return Figure(
        name="agreement",
        title="Predicted against observed",
        reading=scored.live(reading),
        key=sentences(
            "Each dot is the mean of a bin of rows, give or take a standard deviation. "
            "On the dotted line, predictions are right on average.",
            scored.site_lines,
            targets_key(scored),
        ),
        panels=target_panels(binned_chart(False), "agreement", table),
        tables={"agreement": table},
        half_width=len(targets) == 1,
        in_answer=True,
    )


def means(
    predictions: Floats, observed: Floats, weights: Floats | None, most: int = _MOST_BINS
) -> pd.DataFrame:
    """Give each bin's means, with a standard deviation to either side of the observed one."""
    bins = QuantileBins.of(predictions, observed, weights, most)
    low = bins.observed - bins.sd
    return bins.table(low if (observed < 0).any() else low.clip(0), bins.observed + bins.sd)
