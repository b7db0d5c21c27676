"""A study needs four parts of a family: to read, to fit, to score and to calibrate.

These are their base classes. The defaults suit one row's number or event, so a family overrides
only what differs. A model's *outputs* are its linear predictors: one for each target, class or
threshold.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.roles.targets import MIN_CLASS_ROWS, Targets
from leanfit.errors import InputError
from leanfit.families import sample_size
from leanfit.families.words.base import SavedModel
from leanfit.findings import Finding
from leanfit.link import Link
from leanfit.metrics.calibration import Linearised, LinkRegression
from leanfit.metrics.metric import Metric, row_weights
from leanfit.metrics.predicted import Predicted
from leanfit.settings import Options, RowOptions

ROWS_TO_UPDATE = 20  # This is a judgement. It leaves 4 rows to test on in each of 5 folds.


class Reader(ABC):
    """A reader turns the target columns into an outcome, or asks what they mean."""

    # Of the options that only some families take, this family takes these. It refuses the others.
    options: tuple[str, ...] = ()

    @abstractmethod
    def claims(self, targets: Targets, options: Options) -> bool:
        """Tell whether the targets are of this family, given that no earlier one claimed them."""

    @abstractmethod
    def read(self, targets: Targets, options: Options) -> tuple[Outcome, list[Finding]]:
        """Read the outcome to study, with findings on whatever had to be assumed."""

    @abstractmethod
    def read_as(self, known: Outcome, targets: Targets, options: RowOptions) -> Outcome:
        """Read the outcome of new rows, coded as the `known` outcome of a saved model is."""

    def known(self, model: SavedModel) -> Outcome:
        """Return the outcome that a saved model predicts, with no rows."""
        return Outcome(
            model.targets,
            model.family,
            np.empty((0, len(model.targets))),
            model.positive,
            model.negatives,
            classes=model.classes,
        )

    def rivals(self, outcome: Outcome) -> list[Outcome]:
        """Return the same values under other families, to be taken if they predict better."""
        return []


class Likelihood(ABC):
    """A likelihood holds what a fit needs, and what the rows can support."""

    loss: str  # This is a name in the solver's catalogue of losses.
    link: Link
    riley: bool = False  # The papers of Riley et al. on sample size cover this kind of outcome.

    def outputs(self, outcome: Outcome) -> int:
        """Count the linear predictors of a model."""
        return len(outcome.names)

    def strata(self, outcome: Outcome) -> Ints | None:
        """Return each row's class (0, 1, ...), if every fold should hold them in proportion."""
        return None

    def scarce_rows(self, outcome: Outcome) -> int | None:
        """Count the rows of the rarest class, or return None if there are no classes."""
        strata = self.strata(outcome)
        if strata is None:
            return None
        return int(np.bincount(strata, minlength=max(2, len(outcome.classes))).min())

    def responses(self, outcome: Outcome) -> Floats:
        """Return the (rows, columns) numbers that record what happened to each row.

        A time comes after its status, so that a caller who needs one number takes the last column.
        """
        return outcome.values

    def residuals(self, outcome: Outcome) -> Floats:
        """Return the (series, rows) residuals of a model with no variables, with a variance of 1.

        There is a series for each target or class.
        """
        y = outcome.values.T
        exposure = np.ones(len(outcome)) if outcome.exposure is None else outcome.exposure
        residuals = y - exposure * (y.sum(axis=1, keepdims=True) / exposure.sum())
        spread = residuals.std(axis=1, keepdims=True)
        return residuals / np.where(spread > 0, spread, 1)

    def errors(self, outcome: Outcome, predicted: Predicted) -> Floats:
        """Return the (models, series, rows) amounts by which the outcome exceeds predictions."""
        return outcome.values.T - predicted.mean

    def predicted(
        self, outcome: Outcome, linear: Floats, intercept_only: bool = False
    ) -> Predicted:
        """Apply any offset and floors to (models, outputs, rows) linear predictors, in place."""
        offset = outcome.offset
        if offset is not None:
            linear += offset
        for target, floor in enumerate(outcome.floors):
            if floor is not None:
                np.maximum(linear[:, target], floor, out=linear[:, target])
        return Predicted(linear, self.link, intercept_only)

    def for_ranking(self, outcome: Outcome) -> Outcome:
        """Return an outcome that is cheaper to fit, for models that need only rank the rows."""
        return outcome

    @abstractmethod
    def boosted(self, x: Floats, outcome: Outcome, new: Floats, **tuning: Any) -> Floats:
        """Fit scikit-learn's gradient boosting to `x`, as a non-linear reference.

        Return its (outputs, rows) linear predictors for the `new` rows, on the scale of the
        family's own models. `tuning` holds keywords of the estimator.
        """

    def boosts_with_weights(self, outcome: Outcome) -> bool:
        """Tell whether `boosted` gives scikit-learn weights, with which it bins slowly."""
        return outcome.weights is not None

    def baseline(self, outcome: Outcome, linear: Floats) -> tuple[tuple[float, ...], ...]:
        """Return round times, and the baseline cumulative hazard at each over that at the horizon.

        Only a family that is `timed` has one. `linear` is a model's (rows,) linear predictor.
        """
        raise NotImplementedError

    def log_likelihood_gain(self, loss: float, without: float) -> float:
        """Return the log likelihood gained per row over no model, from `Scoring.losses`."""
        return without - loss

    def rows_needed(self, outcome: Outcome, parameters: int, explained: float | None) -> int:
        """Count the rows that avoid overfitting, if a model explains this R² of Cox and Snell."""
        return sample_size.for_numbers(parameters, explained)


class Scoring:
    """A scoring names the metrics and figures by which predictions are judged.

    Attributes
    ----------
    metrics
        Those that a study reports and can choose by. The first is the usual default.
    further_metrics
        Those that a validation adds.
    also_shown
        Those that the terminal shows beside the study's own.
    metrics_of_parts
        Those that the terminal shows for each target or class.
    proper_loss
        A proper score, which rewards calibration as well as ranking.
    strength
        A score that is 1 for a perfect model, whatever the target's units.
    figures
        Names in the report's catalogue of figures.
    """

    metrics: tuple[Metric, ...]
    further_metrics: tuple[Metric, ...] = ()
    also_shown: tuple[Metric, ...] = ()
    metrics_of_parts: tuple[Metric, ...] = ()
    proper_loss: Metric
    strength: Metric
    figures: tuple[str, ...]

    def metric(self, name: str) -> Metric:
        metrics = (*self.metrics, *self.further_metrics, self.proper_loss)
        return next(metric for metric in metrics if metric.name == name)

    def default_metric(self, outcome: Outcome) -> Metric:
        return self.metrics[0]

    def shared_metrics(self, outcome: Outcome) -> tuple[Metric, ...]:
        """Return the metrics of the whole outcome. Several targets have no units in common."""
        if len(outcome.names) == 1:
            return self.metrics
        return tuple(metric for metric in self.metrics if not metric.has_units)

    def losses(self, outcome: Outcome, predicted: Predicted, study: Outcome) -> Floats:
        """Return each model's loss, which is never negative, on some of the rows of `study`."""
        return self.proper_loss.scores(outcome, predicted)

    def across_folds(self, predicted: Predicted, test_fold: Ints) -> Predicted:
        """Prepare the predictions of (repeats, rows) test folds to be ranked as one sample."""
        return predicted

    def per_class(
        self, outcome: Outcome, predicted: Predicted
    ) -> Sequence[tuple[Outcome, Predicted]]:
        """Return each class as a binary outcome of its own, where there are more than two."""
        return ()

    def at_horizon(self, outcome: Outcome, risks: Floats | None = None) -> Outcome:
        """Return the binary outcome whose risk is predicted, with any weights for censoring.

        Given (repeats, rows) `risks`, the weights allow for dropout that depends on them.
        """
        return outcome

    def observed_risks(self, outcome: Outcome, bands: Ints, groups: Floats) -> Floats:
        """Return the share of each group that had that event.

        Each row is in one band of predicted risk in each repeat, and a group is a set of bands.
        `bands` is (repeats, rows), and `groups` is (groups, bands), with a 1 for each of its bands.
        """

        def by_group(by_row: Floats) -> Floats:
            return groups @ np.bincount(bands.ravel(), np.tile(by_row, len(bands)), groups.shape[1])

        weights = row_weights(outcome)
        return by_group(weights * outcome.values[:, 0]) / by_group(weights).clip(1e-300)


class Calibration:
    """A calibration measures how far predictions are off in level and slope, and mends them."""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood = likelihood

    def slope_and_intercept(
        self, outcome: Outcome, predicted: Predicted
    ) -> tuple[Linearised, Linearised]:
        """Fit the calibration slope and the calibration intercept, for one target."""
        regression = link_regression(outcome, predicted.link)
        linear = predicted.linear[:, 0]
        return regression.slope(linear), regression.intercept(linear)

    def observed_and_expected(self, outcome: Outcome, predicted: Predicted) -> tuple[float, float]:
        """Return the mean outcome and the mean prediction, of the first target."""
        expected = outcome.average(predicted.mean[:, 0]).mean()
        return float(outcome.average(outcome.values[:, 0])), float(expected)

    def shifts(self, outcome: Outcome, predicted: Predicted) -> Floats:
        """Return the (models, outputs) shifts that make predictions right on average, or NaN."""
        targets = [(outcome.target(i), predicted.target(i)) for i in range(len(outcome.names))]
        return np.array([self.intercept(*target).estimate for target in targets]).T

    def intercept(self, outcome: Outcome, predicted: Predicted) -> Linearised:
        """Fit the intercept alone, for one target."""
        return link_regression(outcome, predicted.link).intercept(predicted.linear[:, 0])

    def recalibration(
        self, outcome: Outcome, linear: Floats, with_slope: bool
    ) -> tuple[Floats, Floats]:
        """Refit one target's (outputs, rows) linear predictors as slope × linear + shift.

        Return the (outputs,) slopes and shifts, which are NaN where the rows do not define them.
        """
        linear = linear[None]
        slope = np.ones(1)
        if with_slope:
            predicted = self.likelihood.predicted(outcome, linear.copy())
            slope = self.slope_and_intercept(outcome, predicted)[0].estimate
        shift = self._shift(outcome, linear * np.nan_to_num(slope, nan=1.0))
        return slope, np.array([shift])

    def _shift(self, outcome: Outcome, linear: Floats) -> float:
        """Find the shift that makes one target's (1, 1, rows) predictors right on average."""
        return self.shifts(outcome, self.likelihood.predicted(outcome, linear)).item()

    def check_update(self, outcome: Outcome) -> None:
        """Refuse rows that are too few to recalibrate a model on."""
        scarce = self.likelihood.scarce_rows(outcome)
        if len(outcome) < ROWS_TO_UPDATE or (scarce is not None and scarce < MIN_CLASS_ROWS):
            raise InputError(
                f"An update needs at least {ROWS_TO_UPDATE} rows with an outcome, and "
                f"{MIN_CLASS_ROWS} events or rows of each class. Collect more; validate still "
                "scores these.",
                kind="few-rows",
            )
        if not self.likelihood.residuals(outcome).any(axis=1).all():
            raise InputError(
                "An update needs an outcome that varies, and this one does not.",
                kind="constant-target",
                variables=outcome.names,
            )


class Parts(NamedTuple):
    """Each family's module has one of these, named `PARTS`."""

    reader: Reader
    likelihood: Likelihood
    scoring: Scoring
    calibration: Calibration


def link_regression(outcome: Outcome, link: Link) -> LinkRegression:
    """Return the regression that calibrates the first target, weighted as scores are."""
    offset = 0.0 if outcome.offset is None else outcome.offset
    return LinkRegression(outcome.values[:, 0], row_weights(outcome), offset, link)
