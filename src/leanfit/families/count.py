"""A count, or any amount that is never negative, is predicted by Poisson regression.

It serves as a quasi-likelihood, so only the mean must be right, and the variance may exceed it.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.data.roles.targets import MOST_OFFERED, Targets
from leanfit.data.values.unanswered import means_blank
from leanfit.errors import InputError
from leanfit.families.catalogue import COUNT
from leanfit.families.parts import Calibration, Likelihood, Parts, Reader, Scoring
from leanfit.families.regression import gain_at_unknown_variance
from leanfit.findings import Answer, Finding
from leanfit.metrics.errors import DEVIANCE, MAE, R2, RMSE
from leanfit.metrics.metric import Metric
from leanfit.metrics.predicted import Predicted
from leanfit.settings import Options, RowOptions


class CountReader(Reader):
    options = ("exposure",)

    def claims(self, targets: Targets, options: Options) -> bool:
        return options.exposure is not None

    def read(self, targets: Targets, options: Options) -> tuple[Outcome, list[Finding]]:
        values = targets.measurements()
        return self._outcome(targets, values, _negative_answers(targets, values)), []

    def read_as(self, known: Outcome, targets: Targets, options: RowOptions) -> Outcome:
        return self._outcome(targets, targets.numbers())

    def _outcome(self, targets: Targets, values: Floats, answers: Iterable[Answer] = ()) -> Outcome:
        name, y = targets.names[0], values[:, 0]
        if (y < 0).any():
            row = int((y < 0).argmax())
            raise InputError(
                f"In {targets.cells.where(row)}, the target {name} is {y[row]:g}, and a count is "
                "never negative. If that is a mistake, correct it.",
                *answers,
                kind="negative-count",
                variables=[name],
            )
        return Outcome(targets.names, COUNT.name, values, exposure=targets.beside("exposure"))


def _negative_answers(targets: Targets, values: Floats) -> Iterator[Answer]:
    """Yield what negative values may mean: codes for a blank, or a target that is no count."""
    name = targets.names[0]
    codes = [f"{value:.15g}" for value in np.unique(values[values < 0])]
    if len(codes) <= MOST_OFFERED:
        yield means_blank(name, codes)
    if "exposure" not in targets.side:
        yield Answer(f"{name} is a number that can be negative", {"family": None})


class CountLikelihood(Likelihood):
    loss = "poisson"
    link = COUNT.link

    def errors(self, outcome: Outcome, predicted: Predicted) -> Floats:
        """Return a negative binomial's score residuals, or large exposures would drown the rest."""
        errors = super().errors(outcome, predicted)
        means = predicted.mean
        # This is the moment estimate of α, where the variance is μ + αμ².
        overdispersion = max((errors**2 / means - 1).sum() / means.sum(), 0.0)
        return errors / (1 + overdispersion * means)

    def boosted(self, x: Floats, outcome: Outcome, new: Floats, **tuning: Any) -> Floats:
        from sklearn.ensemble import HistGradientBoostingRegressor

        # A rate, weighted by its exposure, has the likelihood of a count with that offset.
        exposure = np.ones(len(x)) if outcome.exposure is None else outcome.exposure
        weights = exposure if outcome.weights is None else exposure * outcome.weights
        rates = outcome.values[:, 0] / exposure
        typical = np.average(rates, weights=weights)
        if not typical:
            return self.link.linear(np.zeros((1, len(new))))
        model = HistGradientBoostingRegressor(loss="poisson", **tuning)
        # Even weights of 1 would take scikit-learn's slower way of binning.
        model.fit(x, rates / typical, weights / weights.mean() if np.ptp(weights) else None)
        return self.link.linear(typical * model.predict(new))[None]

    def boosts_with_weights(self, outcome: Outcome) -> bool:
        return outcome.weights is not None or outcome.exposure is not None

    def log_likelihood_gain(self, loss: float, without: float) -> float:
        # Amounts vary more than Poisson's counts do.
        return gain_at_unknown_variance(loss, without)


class CountScoring(Scoring):
    metrics = (RMSE, DEVIANCE, MAE, R2)
    proper_loss = DEVIANCE
    strength = R2
    figures = ("agreement", "residuals", "rates")

    def default_metric(self, outcome: Outcome) -> Metric:
        # The RMSE of counts over unequal exposures is that of the few largest.
        return RMSE if outcome.exposure is None else DEVIANCE


_LIKELIHOOD = CountLikelihood()
PARTS = Parts(CountReader(), _LIKELIHOOD, CountScoring(), Calibration(_LIKELIHOOD))
