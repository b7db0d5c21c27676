"""These metrics score a predicted probability of an event."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.metrics.errors import squared_errors
from leanfit.metrics.metric import MeanMetric, RankMetric, row_weights
from leanfit.metrics.predicted import Predicted

_KERNELS_ORDER = ("auprc", "auroc", "ks")  # The kernels know a metric by its place here.


@dataclass(frozen=True, kw_only=True)
class _Ranking(RankMetric):
    """One of three metrics that come from the same pass over the sorted predictions.

    The AUPRC is the average precision, with no interpolation between thresholds. The AUROC is Mann
    and Whitney's share of pairs, in which a tie counts half. KS is Kolmogorov and Smirnov's
    two-sample distance.
    """

    def scores(self, outcome: Outcome, predicted: Predicted) -> Floats:
        from leanfit.metrics import score_kernels as kernels  # `predict` does without Numba.

        metric = _KERNELS_ORDER.index(self.name)
        keys = np.ascontiguousarray(predicted.ranking[:, 0])
        events = outcome.values[:, 0].astype(np.int64)
        event_count = int(events.sum())
        if event_count in (0, len(events)):
            return np.full(len(keys), np.nan)
        weights = outcome.score_weights
        if weights is not None:
            return kernels.ordered_rank_scores(keys, keys.argsort(), events, weights, metric)
        # The class is put in each prediction's last bit, so NumPy's vectorised sort orders both.
        bits = keys.view(np.int64) & ~1
        bits |= events
        keys = bits.view(np.float64)
        keys.sort()
        return kernels.sorted_rank_scores(keys, bits, event_count, metric)

    def resampled(
        self, outcome: Outcome, predicted: Predicted, counts: Ints
    ) -> Mapping[str, Floats]:
        from leanfit.metrics.score_kernels import resampled_rank_scores

        y = np.ascontiguousarray(outcome.values[:, 0])
        weights = row_weights(outcome)
        by_model = [
            resampled_rank_scores(keys, keys.argsort(), y, weights, counts)
            for keys in np.ascontiguousarray(predicted.ranking[:, 0])
        ]
        return dict(zip(_KERNELS_ORDER, np.stack(by_model, axis=1), strict=True))


@dataclass(frozen=True, kw_only=True)
class _Gini(RankMetric):
    """The Gini coefficient of credit scoring, which is Somers' Dxy for a binary outcome."""

    def scores(self, outcome: Outcome, predicted: Predicted) -> Floats:
        return 2 * AUROC.scores(outcome, predicted) - 1

    def resampled(
        self, outcome: Outcome, predicted: Predicted, counts: Ints
    ) -> Mapping[str, Floats]:
        return {self.name: 2 * AUROC.resampled(outcome, predicted, counts)[AUROC.name] - 1}


def _log_losses(outcome: Outcome, predicted: Predicted) -> Floats:
    """Return log(1 + exp(log odds against what happened)), in a form that cannot overflow."""
    against = predicted.linear * (1 - 2 * outcome.values.T)
    return np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))


@dataclass(frozen=True, kw_only=True)
class _LogLoss(MeanMetric):
    """Minus the mean log likelihood, with a kernel for the usual case of no weights."""

    def scores(self, outcome: Outcome, predicted: Predicted) -> Floats:
        from leanfit.metrics.score_kernels import log_losses

        if outcome.score_weights is not None:
            return super().scores(outcome, predicted)
        linear, y = predicted.linear[:, 0], outcome.values[:, 0]
        return log_losses(np.ascontiguousarray(linear), np.ascontiguousarray(y))


AUPRC = _Ranking(
    name="auprc",
    label="AUPRC",
    meaning="AUPRC is how well the events gather at the top of the ranking: 1 is perfect, and "
    "chance gives the share of events.",
)
AUROC = _Ranking(
    name="auroc",
    label="AUROC",
    meaning="AUROC is how often an event outranks another row: 1 is perfect, and 0.5 is chance.",
)
GINI = _Gini(
    name="gini",
    label="Gini",
    meaning="Gini is twice the AUROC, less 1: 1 is perfect, and 0 is chance.",
    scale="logit of (1 + x) / 2",
)
KS = _Ranking(
    name="ks",
    label="KS",
    meaning="KS is the widest gap between the events' and the others' predictions: 0 is chance.",
)
LOG_LOSS = _LogLoss(
    name="log-loss",
    label="log loss",
    meaning="Log loss punishes confident errors: lower is better, and 0 is perfect.",
    sign=-1,
    scale="log",
    by_row=_log_losses,
)
BRIER = MeanMetric(
    name="brier",
    label="Brier score",
    meaning="The Brier score is the mean squared error of the probabilities: lower is better.",
    sign=-1,
    scale="log",
    most=1,
    by_row=squared_errors,
)
