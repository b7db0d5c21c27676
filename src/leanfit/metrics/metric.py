"""A metric is a record: what it is called, which way is better, and how it is worked out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.metrics.predicted import Predicted

Scale = Literal["plain", "logit", "logit of (1 + x) / 2", "log", "log of 1 - x"]


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A measure of how well predictions match an outcome.

    A subclass defines `resampled`, and overrides `scores` where it has a quicker way. Both weigh
    the rows by the outcome's `score_weights`, and return NaN where the rows define no score.

    Attributes
    ----------
    name, label, meaning
        Its value of the `metric` option, its name in a table, and a sentence that explains it.
    sign
        1 if a higher score is better, and -1 if a lower one is.
    scale
        The scale on which its confidence interval is symmetric.
    most
        The highest possible score, where `scale` does not already bound the interval.
    ranks
        Whether it depends only on the order of the predictions.
    at_horizon
        Whether it judges risks by the horizon, which some periods of a forecast may not reach.
    has_units
        Whether it is in the target's units, so that it cannot be averaged over several targets.
    """

    name: str
    label: str
    meaning: str
    sign: int
    scale: Scale
    most: float = np.inf
    ranks: bool = False
    at_horizon: bool = False
    has_units: bool = False

    def scores(self, outcome: Outcome, predicted: Predicted) -> Floats:
        """Return the (models,) scores on all rows."""
        each_once = np.ones((len(outcome), 1), np.uint8)
        return self.resampled(outcome, predicted, each_once)[self.name][:, 0]

    def resampled(
        self, outcome: Outcome, predicted: Predicted, counts: Ints
    ) -> Mapping[str, Floats]:
        """Return the (models, resamples) scores, under the metric's name.

        `counts` (rows, resamples) says how often each row is drawn. The result may hold other
        metrics too, if the same pass over the rows gives them.
        """
        raise NotImplementedError

    def pseudo_values(self, outcome: Outcome, predicted: Predicted) -> Floats | None:
        """Return (models, rows) values whose mean in a large resample approximates its score.

        Return None if they would be no quicker than `resampled`.
        """
        return None

    def skew(self, outcome: Outcome, predicted: Predicted, unit_of_row: Ints) -> float:
        """Estimate the skewness of the first model's score, with its unfavourable side positive.

        The units are what is resampled: rows, groups or periods.
        """
        return 0.0


@dataclass(frozen=True, kw_only=True)
class RankMetric(Metric):
    """A measure of discrimination, which is 1 when the rows are ranked perfectly."""

    sign: int = 1
    scale: Scale = "logit"
    ranks: bool = True


@dataclass(frozen=True, kw_only=True)
class MeanMetric(Metric):
    """A function of a mean over the rows. The scores of several targets are then averaged."""

    by_row: Callable[[Outcome, Predicted], Floats]  # It returns (models, targets, rows).
    finish: Callable[[Floats], Floats] = np.asarray  # It turns the mean into the score.

    def scores(self, outcome: Outcome, predicted: Predicted) -> Floats:
        return self.finish(outcome.average(self.by_row(outcome, predicted))).mean(axis=1)

    def resampled(
        self, outcome: Outcome, predicted: Predicted, counts: Ints
    ) -> Mapping[str, Floats]:
        by_row = self.by_row(outcome, predicted)
        means = resampled_means(outcome, by_row.reshape(-1, len(outcome)), counts)
        return {self.name: self.finish(means).reshape(*by_row.shape[:2], -1).mean(axis=1)}


def resampled_means(outcome: Outcome, by_row: Floats, counts: Ints) -> Floats:
    """Return the (series, resamples) weighted means of the (series, rows) values."""
    from leanfit.metrics.score_kernels import weighted_means  # `predict` does without Numba.

    return weighted_means(np.ascontiguousarray(by_row), row_weights(outcome), counts)


def row_weights(outcome: Outcome) -> Floats:
    """Return the (rows,) weights that scores and calibration use, which are 1 by default."""
    return np.ones(len(outcome)) if outcome.score_weights is None else outcome.score_weights
