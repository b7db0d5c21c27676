"""These metrics score a probability for each of several classes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.link import LOGIT, SOFTMAX
from leanfit.metrics import probabilities
from leanfit.metrics.metric import MeanMetric, Metric, RankMetric, resampled_means
from leanfit.metrics.predicted import Predicted

SMALLEST_PROBABILITY = 1e-16  # This keeps the log loss of a confident error finite.


def indicators(outcome: Outcome) -> Floats:
    """Return (classes, rows) indicators, with a 1 at each row's class."""
    return 1.0 * (np.arange(len(outcome.classes))[:, None] == outcome.values.T)


def against_the_rest(outcome: Outcome, predicted: Predicted) -> Iterator[tuple[Outcome, Predicted]]:
    """Yield each class as a binary outcome of its own, with its predicted log odds."""
    log_odds = LOGIT.linear(predicted.mean)
    for index, (name, y) in enumerate(zip(outcome.classes, indicators(outcome), strict=True)):
        event = replace(outcome, task="binary", values=y[:, None], positive=name, classes=())
        yield event, Predicted(log_odds[:, [index]], LOGIT, predicted.intercept_only)


def _mean_of_defined(by_class: Floats) -> Floats:
    """Average over the classes that have a score, since a fold or a resample can lack one."""
    with np.errstate(invalid="ignore"):
        return np.nansum(by_class, axis=0) / np.isfinite(by_class).sum(axis=0)


@dataclass(frozen=True, kw_only=True)
class _MeanAuroc(RankMetric):
    """The unweighted mean over the classes of each one's AUROC against the rest."""

    def scores(self, outcome: Outcome, predicted: Predicted) -> Floats:
        pairs = against_the_rest(outcome, predicted)
        by_class = [probabilities.AUROC.scores(*pair) for pair in pairs]
        return _mean_of_defined(np.array(by_class))

    def resampled(
        self, outcome: Outcome, predicted: Predicted, counts: Ints
    ) -> Mapping[str, Floats]:
        pairs = against_the_rest(outcome, predicted)
        by_class = [probabilities.AUROC.resampled(*pair, counts)[self.name] for pair in pairs]
        return {self.name: _mean_of_defined(np.array(by_class))}


@dataclass(frozen=True, kw_only=True)
class _BalancedAccuracy(Metric):
    """The unweighted mean of the classes' recalls, where each row gets its likeliest class."""

    def resampled(
        self, outcome: Outcome, predicted: Predicted, counts: Ints
    ) -> Mapping[str, Floats]:
        hits = predicted.ranking.argmax(axis=1) == outcome.values[:, 0]
        members = indicators(outcome)
        right = [resampled_means(outcome, hits * member, counts) for member in members]
        with np.errstate(invalid="ignore"):
            recalls = right / resampled_means(outcome, members, counts)[:, None]
        return {self.name: _mean_of_defined(recalls)}


def _log_losses(outcome: Outcome, predicted: Predicted) -> Floats:
    """Return minus the log of the probability that each row's true class was given."""
    classes = outcome.values[:, 0].astype(np.intp)
    rows = np.arange(len(outcome))
    if predicted.link == SOFTMAX:
        # Only the true class's probability is needed, which spares most of the inner folds' work.
        relative = predicted.linear - predicted.linear.max(axis=1, keepdims=True)
        weights = np.exp(relative, out=relative)
        probability = weights[:, classes, rows] / weights.sum(axis=1)
    else:
        probability = predicted.mean[:, classes, rows]
    return -np.log(probability.clip(SMALLEST_PROBABILITY))[:, None]


def _squared_distances(outcome: Outcome, predicted: Predicted) -> Floats:
    """Sum the squared errors over the classes, as Brier (1950) does, so that the worst is 2."""
    return ((predicted.mean - indicators(outcome)) ** 2).sum(axis=1, keepdims=True)


LOG_LOSS_OF_CLASSES = MeanMetric(
    name="log-loss",
    label="log loss",
    meaning=probabilities.LOG_LOSS.meaning,
    sign=-1,
    scale="log",
    by_row=_log_losses,
)
BRIER_OF_CLASSES = replace(probabilities.BRIER, most=2, by_row=_squared_distances)
AUROC_OF_CLASSES = _MeanAuroc(
    name="auroc",
    label="AUROC",
    meaning="AUROC is how often a row of a class outranks a row of another, as a mean over the "
    "classes: 1 is perfect, and 0.5 is chance.",
)
BALANCED_ACCURACY = _BalancedAccuracy(
    name="balanced-accuracy",
    label="balanced accuracy",
    meaning="Balanced accuracy is the share of each class that is named rightly, as a mean over "
    "the classes: 1 is perfect.",
    sign=1,
    scale="logit",
)
