"""One measurement, or several, is predicted by least squares."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.checking.column_findings import few_values_findings
from leanfit.data.outcome import Outcome
from leanfit.data.recipe import RECIPES
from leanfit.data.roles.targets import Targets
from leanfit.errors import InputError
from leanfit.families.catalogue import COUNT, REGRESSION
from leanfit.families.parts import Calibration, Likelihood, Parts, Reader, Scoring
from leanfit.findings import Finding
from leanfit.metrics.errors import MAE, R2, RMSE, squared_errors, variance_of
from leanfit.metrics.predicted import Predicted
from leanfit.settings import Options, RowOptions

# From this skewness, the log link is tried too. It is the usual rule of thumb for a strong skew.
SKEWED = 1.0


class RegressionReader(Reader):
    def claims(self, targets: Targets, options: Options) -> bool:
        return True

    def read(self, targets: Targets, options: Options) -> tuple[Outcome, list[Finding]]:
        classes = targets.holding_classes() if len(targets.names) > 1 else []
        if classes:
            raise InputError(
                f"Several targets must all be measurements, and {classes[0]} holds "
                "classes. Study it on its own.",
                kind="several-targets",
                variables=classes,
                about=["target"],
            )
        outcome = Outcome(targets.names, REGRESSION.name, targets.measurements())
        if RECIPES[options.protocol].follows_the_values:
            outcome = self.with_floors(outcome)
        return outcome, few_values_findings(outcome)

    def with_floors(self, outcome: Outcome) -> Outcome:
        """Put a floor of 0 under the predictions of each target that is never negative."""
        floors = tuple(0.0 if least >= 0 else None for least in outcome.values.min(axis=0))
        return replace(outcome, floors=floors)

    def read_as(self, known: Outcome, targets: Targets, options: RowOptions) -> Outcome:
        return Outcome(targets.names, REGRESSION.name, targets.numbers())

    def rivals(self, outcome: Outcome) -> list[Outcome]:
        """Offer the log link for one target that is never negative and has a long upper tail."""
        if outcome.floors != (0.0,):
            return []
        y = outcome.values[:, 0]
        skewness = (((y - y.mean()) / y.std()) ** 3).mean()
        return [replace(outcome, task=COUNT.name, floors=())] if skewness >= SKEWED else []


class RegressionLikelihood(Likelihood):
    loss = "gaussian"
    link = REGRESSION.link
    riley = True

    def boosted(self, x: Floats, outcome: Outcome, new: Floats, **tuning: Any) -> Floats:
        from sklearn.ensemble import HistGradientBoostingRegressor

        linear = []
        for y in outcome.values.T:
            centre, scale = y.mean(), y.std() or 1.0  # Boosting works in float32.
            model = HistGradientBoostingRegressor(**tuning)
            model.fit(x, (y - centre) / scale, outcome.weights)
            linear.append(centre + scale * model.predict(new))
        return np.array(linear)

    def log_likelihood_gain(self, loss: float, without: float) -> float:
        return gain_at_unknown_variance(loss, without)


class RegressionScoring(Scoring):
    metrics = (RMSE, MAE, R2)
    metrics_of_parts = (R2, RMSE)
    proper_loss = strength = R2
    figures = ("agreement", "residuals")

    def losses(self, outcome: Outcome, predicted: Predicted, study: Outcome) -> Floats:
        """Return the mean squared error over the whole study's variance, averaged over targets."""
        errors = outcome.average(squared_errors(outcome, predicted))
        return (errors / np.nan_to_num(variance_of(study), nan=1)).mean(axis=1)


class RegressionCalibration(Calibration):
    def _shift(self, outcome: Outcome, linear: Floats) -> float:
        """Search for the shift, since predictions that a floor has raised do not move with it."""
        from scipy.optimize import brentq  # Only an update waits for this import.

        floor = outcome.floors[0] if outcome.floors else None
        sums = linear.ravel()
        observed = float(outcome.average(outcome.values[:, 0]))
        if floor is None or observed <= floor:
            return observed - float(outcome.average(sums))

        def excess(shift: float) -> float:
            return float(outcome.average(np.maximum(sums + shift, floor))) - observed

        room = observed - floor
        low, high = floor - sums.max(), observed - sums.min() + room
        return float(brentq(excess, low, high, xtol=1e-12 * room))


def gain_at_unknown_variance(loss: float, without: float) -> float:
    """Return the gain in log likelihood per row, where each model's loss estimates its variance."""
    return math.log(max(without, 1e-300) / max(loss, 1e-300)) / 2


_LIKELIHOOD = RegressionLikelihood()
PARTS = Parts(
    RegressionReader(), _LIKELIHOOD, RegressionScoring(), RegressionCalibration(_LIKELIHOOD)
)
