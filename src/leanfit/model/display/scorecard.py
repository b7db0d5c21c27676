"""A binary model of steps as a credit score, in which a higher score means a lower risk."""

import math
from dataclasses import dataclass
from typing import Self

from leanfit.errors import InputError
from leanfit.expression.nodes import Expression, call, cases
from leanfit.model.definition.arithmetic import contribution
from leanfit.model.definition.fields import Categorical, ModelData, Numeric
from leanfit.model.definition.shapes import Steps
from leanfit.model.definition.transform import recentred
from leanfit.model.display.bands import Band, bands


@dataclass(frozen=True)
class ScoreScale:
    """The linear map from log odds to a score. Its defaults are a convention of credit scoring."""

    pdo: float = 20  # So many points double the odds.
    base_score: float = 600
    base_odds: float = 50  # These odds against the event get the base score.

    @classmethod
    def asked_for(cls, score: bool = False, **given: float | None) -> Self | None:
        """Return the scale if `score` or any part of the scale was given, and else None."""
        own = {name: value for name, value in given.items() if value is not None}
        return cls(**own) if score or own else None

    def __post_init__(self) -> None:
        positive = 0 < self.pdo < math.inf and 0 < self.base_odds < math.inf
        if not (positive and math.isfinite(self.base_score)):
            raise InputError(
                "The points to double the odds and the base odds must be above 0, and the base "
                "score must be a number.",
                about=["pdo", "base_odds", "base_score"],
            )

    @property
    def per_log_odds(self) -> float:
        return -self.pdo / math.log(2)

    def at(self, log_odds: float) -> float:
        return self.base_score + self.per_log_odds * (log_odds + math.log(self.base_odds))


@dataclass(frozen=True)
class ScorecardRow:
    variable: str
    band: Band
    exact: float  # These are the points before rounding.

    @property
    def points(self) -> int:
        return round(self.exact)


def scorecard_rows(model: ModelData, scale: ScoreScale) -> list[list[ScorecardRow]]:
    """Give the base, which every row gets, and then each variable's bands."""
    _require_steps(model)
    model = recentred(model)
    groups = [
        [ScorecardRow("(base)", Band("every row", 0.0, 1.0, None), scale.at(model.intercept[0]))]
    ]
    for name, own in (group for variable in model.variables for group in bands(variable)):
        groups.append([ScorecardRow(name, band, scale.per_log_odds * band.value) for band in own])
    if not all(abs(row.exact) < 1e15 for group in groups for row in group):
        raise InputError("The points would be too large.", about=["pdo", "base_score"])
    return groups


def score_column(model: ModelData, scale: ScoreScale | None) -> dict[str, Expression]:
    """Add up the scorecard's whole points, as a person would."""
    if scale is None:
        return {}
    [base], *groups = scorecard_rows(model, scale)
    parts: list[Expression] = [
        call("round", call("*", scale.per_log_odds, contribution(variable)))
        for variable in recentred(model).variables
        if not (isinstance(variable, Categorical) and variable.separator)
    ]
    # A variable of ticks has a group for each answer, and each group is rounded on its own.
    for group in groups:
        no, yes = group[0], group[-1]
        if yes.band.tick:
            parts.append(cases([(yes.band.tick, float(yes.points))], float(no.points)))
    # The sum is already whole, but rounding makes it an integer in the exports.
    return {"score": call("round", call("sum", float(base.points), *parts))}


def _require_steps(model: ModelData) -> None:
    if not model.kind.abilities.log_odds:
        raise InputError("A scorecard needs a binary outcome, and this model has another.")
    bent = [v for v in model.variables if isinstance(v, Numeric) and not isinstance(v.shape, Steps)]
    if bent or model.pairs or any(map(model.imputes, model.variables)):
        raise InputError(
            "A scorecard needs a model of steps and levels, with no pair and no iterative "
            "imputation. Fit one with steps as its shape, or with a card of points.",
            about=["shape", "points"],
        )
