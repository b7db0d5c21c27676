"""The estimator for a time to an event."""

from typing import Any

import numpy as np
from sklearn.utils import Tags, check_array, check_consistent_length

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.data.write import free_name
from leanfit.errors import InputError
from leanfit.estimators.base import LeanEstimator
from leanfit.families import arrays
from leanfit.families.catalogue import family_of
from leanfit.settings import Options


class LeanSurvival(LeanEstimator):
    """A small Cox model of the time to an event.

    y is a structured array, as in scikit-survival: whether the event was seen, and then the time.
    The estimator is also a feature selector: `transform` keeps the chosen columns.

    Parameters
    ----------
    tolerance, max_size, rule
        Give one of these to choose the model, as in `Study.model`. The default is `tolerance=0.05`.
    horizon : float, optional
        The time by which `model_` and `predict_risk` predict the risk.
    **others
        The other parameters are those of `LeanClassifier`.

    Attributes
    ----------
    model_, variables_, findings_, n_features_in_, feature_names_in_
        These are as in `LeanClassifier`.
    coef_ : ndarray of shape (columns,)
        The log hazard ratios in the units of X, if the model is a plain line.

    Examples
    --------
    >>> y = np.rec.fromarrays([died, years], names=["died", "years"])
    >>> leanfit.LeanSurvival(horizon=5).fit(X, y).predict_risk(X_new)
    """

    def _outcome(self, y: Any, names: tuple[str, ...], options: Options) -> Outcome:
        return self._times(y)

    def _times(self, y: Any) -> Outcome:
        y = np.asarray(y)
        if y.dtype.names is None or len(y.dtype.names) != 2 or y.dtype[0].kind != "b":
            raise InputError(
                "y must be a structured array of two fields: a boolean for the event, then the "
                "time. scikit-survival's Surv.from_arrays makes one."
            )
        event, time = y.dtype.names
        times = check_array(y[time], dtype=float, ensure_2d=False, ensure_non_negative=True)
        status, column = (free_name(name, self._columns) for name in (event, time))
        return arrays.of_times(status, y[event], column, times)

    @property
    def coef_(self) -> Floats:
        return self._line()[0][0]

    def predict(self, X: Any) -> Floats:
        """Predict a risk score, as in scikit-survival.

        Parameters
        ----------
        X : array or frame
            Rows with the columns that `fit` saw.

        Returns
        -------
        ndarray of shape (rows,)
            The log hazard, up to a constant. A higher score means an earlier event.
        """
        return self._linear_predictor(X)[:, 0]

    def predict_risk(self, X: Any, horizon: float | None = None) -> Floats:
        """Predict the probability of the event by a given time.

        Parameters
        ----------
        X : array or frame
            Rows with the columns that `fit` saw.
        horizon : float, optional
            The time, in the units of y. The default is the model's own horizon.

        Returns
        -------
        ndarray of shape (rows,)
            The risks.
        """
        return self._predictions(X, horizon)[:, 0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Measure how well the risk scores rank these rows.

        Parameters
        ----------
        X : array or frame
            Rows with the columns that `fit` saw.
        y : structured array of shape (rows,)
            Whether each row's event was seen, and its time.
        sample_weight : array-like of shape (rows,), optional
            The weight of each row.

        Returns
        -------
        float
            Harrell's C index, which is 0.5 for chance and 1 at best.
        """
        outcome, linear = self._times(y), self.predict(X)
        check_consistent_length(outcome.values, linear, sample_weight)
        if sample_weight is not None:
            outcome = outcome.weighted(np.asarray(sample_weight, float))
        family = family_of(outcome)
        predicted = family.likelihood.predicted(outcome, linear[None, None])
        return float(family.scoring.strength.scores(outcome, predicted)[0])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
