"""Each numeric target gets a panel of its own."""

from collections.abc import Callable

import pandas as pd

from leanfit.arrays import Floats
from leanfit.report.charts.axes import axis_limits
from leanfit.report.charts.data import literal, stacked
from leanfit.report.charts.figure import Panel, panel
from leanfit.report.figures.scored import ScoredModels

MOST_TARGETS = 8

# A binning takes the predictions, the observed values and the weights.
Binning = Callable[[Floats, Floats, Floats | None], pd.DataFrame]


def target_table(binning: Binning, scored: ScoredModels) -> pd.DataFrame:
    """Bin the predictions of each model for each target, in one long table."""
    outcome = scored.outcome

    def of(values: Floats) -> pd.DataFrame:
        parts = {
            name: binning(values[:, :, index], outcome.values[:, index], outcome.score_weights)
            for index, name in enumerate(map(outcome.labels.with_unit, outcome.names))
        }
        return stacked(parts, "target")

    return stacked({name: of(own.values) for name, own in scored.models.items()}, "model")


def target_panels(chart: str, name: str, table: pd.DataFrame) -> list[Panel]:
    panels = []
    for target, part in list(table.groupby("target", sort=False))[:MOST_TARGETS]:
        domain = axis_limits(part.filter(["predicted", "low", "high"]))
        where = f"datum.target == {literal(target)}"
        panels.append(panel(chart, name, domain=domain, where=where, name=target))
    return panels


def targets_key(scored: ScoredModels) -> str:
    too_many = len(scored.outcome.names) > MOST_TARGETS
    return f"The first {MOST_TARGETS} targets are drawn." if too_many else ""
