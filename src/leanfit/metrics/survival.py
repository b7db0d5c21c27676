"""These metrics score a time to event. The C index has a module of its own."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.metrics import probabilities
from leanfit.metrics.censoring import at_horizon, risk_sets
from leanfit.metrics.cox import log_relative_risks
from leanfit.metrics.metric import MeanMetric, Metric
from leanfit.metrics.predicted import Predicted


@dataclass(frozen=True, kw_only=True)
class _AtHorizon(Metric):
    """A metric of a binary outcome, applied to whether the event had happened by the horizon.

    Rows are weighted by the inverse probability of being uncensored, from one Kaplan-Meier curve.
    That gives the Brier score of Graf et al. (1999), and the cumulative/dynamic AUROC of Uno et al.
    (2007). A row with a competing event counts as free of the event.
    """

    binary: Metric
    at_horizon: bool = True

    def scores(self, outcome: Outcome, predicted: Predicted) -> Floats:
        with np.errstate(invalid="ignore"):  # It may be that no row is known at the horizon.
            return self.binary.scores(at_horizon(outcome), predicted)

    def resampled(
        self, outcome: Outcome, predicted: Predicted, counts: Ints
    ) -> Mapping[str, Floats]:
        return {self.name: self.binary.resampled(at_horizon(outcome), predicted, counts)[self.name]}


def _partial_losses(outcome: Outcome, predicted: Predicted) -> Floats:
    """Return each row's share of minus the partial log likelihood, less its martingale residual.

    Those residuals add up to 0, but they give each row its true influence in a bootstrap.
    """
    sets = risk_sets(outcome)
    linear = log_relative_risks(predicted.ranking)
    risk = np.exp(linear)
    at_risk = sets.totals(risk)
    expected = risk * sets.accrued(sets.counts / at_risk)
    return sets.at_own_event(np.log(at_risk)) - sets.event * (linear + 1) + expected


@dataclass(frozen=True, kw_only=True)
class _PartialLoss(MeanMetric):
    """Minus Cox's partial log likelihood, per row."""

    def scores(self, outcome: Outcome, predicted: Predicted) -> Floats:
        # The mean needs no row's own share, which would take most of the work.
        sets = risk_sets(outcome)
        linear = log_relative_risks(predicted.ranking[:, 0])
        at_risk = sets.totals(np.exp(linear))
        total = np.log(at_risk) @ sets.counts - linear @ (sets.event * sets.weights)
        return total / len(outcome)


PARTIAL_LOSS = _PartialLoss(
    name="partial-likelihood",
    label="partial log loss",
    meaning="The partial log loss is Cox's measure of who had the event next: lower is better.",
    sign=-1,
    scale="log",
    by_row=_partial_losses,
)
AUROC_AT_HORIZON = _AtHorizon(
    name="auroc",
    label="AUROC",
    meaning="AUROC is how often one who had the event by the horizon outranks one who did not: "
    "1 is perfect, and 0.5 is chance.",
    sign=1,
    scale="logit",
    ranks=True,
    binary=probabilities.AUROC,
)
BRIER_AT_HORIZON = _AtHorizon(
    name="brier",
    label="Brier score",
    meaning="The Brier score is the mean squared error of the risks by the horizon: "
    "lower is better.",
    sign=-1,
    scale="log",
    most=1,
    binary=probabilities.BRIER,
)
