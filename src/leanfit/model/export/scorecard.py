"""A scorecard as a CSV file or a worksheet."""

import math
from typing import Any

from leanfit.data.write import table_bytes
from leanfit.model.definition.fields import ModelData
from leanfit.model.display.card import threshold_text
from leanfit.model.display.scorecard import ScoreScale, scorecard_rows


def table(model: ModelData, suffix: str, scale: ScoreScale) -> str | bytes:
    rows = [row for group in scorecard_rows(model, scale) for row in group]
    columns: dict[str, list[Any]] = {
        "variable": [row.variable for row in rows],
        "bin": [row.band.label for row in rows],
        "from": [row.band.low for row in rows],
        "below": [row.band.high for row in rows],
        "points": [row.points for row in rows],
        "share": [_rounded(row.band.share) for row in rows],
        "event_rate": [_rounded(row.band.rate) for row in rows],
        "exact_points": [round(row.exact, 6) + 0.0 for row in rows],
    }
    if model.threshold is not None:
        cut = scale.at(math.log(model.threshold / (1 - model.threshold)))
        rule = f"flag a score below this, for a risk from {threshold_text(model.threshold)}"
        decision = {"variable": "(decision)", "bin": rule, "below": round(cut, 6)}
        columns = {name: [*cells, decision.get(name)] for name, cells in columns.items()}
    if suffix == ".xlsx":
        return table_bytes(None, columns, "scorecard.xlsx")
    return table_bytes(None, columns, "scorecard.csv").decode()


def rounding_loss(model: ModelData, **given: float) -> str:
    """Say how far rounding to whole points can move a row's score, odds and probability."""
    scale = ScoreScale(**given)
    errors = [[row.points - row.exact for row in group] for group in scorecard_rows(model, scale)]
    most = max(sum(map(max, errors)), -sum(map(min, errors)))
    odds = 2 ** min(most / scale.pdo, 1000)
    risk = (math.sqrt(odds) - 1) / (math.sqrt(odds) + 1)  # A risk moves most at even odds.
    said = (
        f"Whole points move a score by at most {most:.1f}: the odds by {odds - 1:.1%}, and a "
        f"probability by {risk:.3f}. The column exact_points has no such loss."
    )
    if model.threshold is not None:
        said += " So a score that close to the cut may disagree with the decision, which is exact."
    return said


def _rounded(share: float | None) -> float | None:
    return None if share is None else round(share, 4)
