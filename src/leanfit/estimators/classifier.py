"""The estimator for an outcome of two or more classes."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.errors import InputError
from leanfit.estimators.base import LeanEstimator
from leanfit.families import arrays
from leanfit.link import LOGIT
from leanfit.settings import Options


class LeanClassifier(ClassifierMixin, LeanEstimator):
    """A small, calibrated logistic model of two classes, or a multinomial one of more.

    X is an array, or a pandas or Polars frame that may hold text and blanks. No variable is kept
    unless a study of one repeat would find a signal. The estimator is also a feature selector:
    `transform` keeps the chosen columns.

    Parameters
    ----------
    tolerance, max_size, rule
        Give one of these to choose the model, as in `Study.model`. The default is `tolerance=0.05`.
    method, metric, protocol, keep, confound, block, costs, impute, inner_folds, seed
        These say how to fit, as in `leanfit.run`. None leaves an option at its default.
    shape, pairs, monotone, points
        These allow more than lines. With none of them, every number acts through a plain line.
    family
        "ordinal" takes numbered classes as ordered, as an ordered categorical y is by default.
    drop, only, numeric, categorical, ordered, ticks, missing
        These say how to read X, as in `leanfit.run`.

    Attributes
    ----------
    model_ : leanfit.Model
        The model, ready to save or export. With two classes, it predicts `model_.positive`.
    variables_ : ndarray of str
        The chosen columns, the strongest first. An array's are named x0, x1, ...
    coef_, intercept_ : ndarray
        These are in the units of X, for rows without blanks. A column that was not chosen has 0.
        They are absent if the model bends, or if a chosen column has levels other than two numbers.
    findings_ : tuple
        What the data check saw in X.
    classes_, n_features_in_, feature_names_in_
        These are as everywhere in scikit-learn.

    Examples
    --------
    >>> estimator = leanfit.LeanClassifier(max_size=3).fit(X, y)
    >>> estimator.variables_, estimator.predict_proba(X_new)
    """

    _codes: Ints  # Each of `classes_` has this code in the model.

    def _outcome(self, y: Any, names: tuple[str, ...], options: Options) -> Outcome:
        dtype = getattr(y, "dtype", None)
        ordered = isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
        ranked = list(y.dtype.categories) if ordered else None
        y = column_or_1d(y, warn=True)
        if (blank := pd.isna(y)).any():
            raise InputError(f"y is NaN or blank in row {blank.argmax() + 1}. Drop such rows.")
        if y.dtype == object:
            y = pd.Series(y).infer_objects().to_numpy()
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        outcome, self._codes = arrays.of_classes(names, y, ranked, options.family)
        return outcome

    @property
    def _sign(self) -> float:
        """Return −1 if the model's event is the first of two classes, unlike scikit-learn's."""
        return -1.0 if self._codes.tolist() == [1, 0] else 1.0

    @property
    def coef_(self) -> Floats:
        return self._line()[0] * self._sign

    @property
    def intercept_(self) -> Floats:
        return self._line()[1] * self._sign

    def decision_function(self, X: Any) -> Floats:
        """Return the scores from which the classes are predicted.

        Parameters
        ----------
        X : array or frame
            Rows with the columns that `fit` saw.

        Returns
        -------
        ndarray of shape (rows,) or (rows, classes)
            The log odds of `classes_[1]` or, with more than two classes, the log probabilities.
        """
        check_is_fitted(self)
        if len(self.classes_) > 2:
            return np.log(self.predict_proba(X).clip(1e-300))
        return self._linear_predictor(X)[:, 0] * self._sign

    def predict_proba(self, X: Any) -> Floats:
        """Predict the probability of each class.

        Parameters
        ----------
        X : array or frame
            Rows with the columns that `fit` saw.

        Returns
        -------
        ndarray of shape (rows, classes)
            The probabilities, in the order of `classes_`.
        """
        check_is_fitted(self)
        if len(self.classes_) > 2:
            return self._predictions(X)[:, self._codes]
        return LOGIT.mean(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> Any:
        """Predict the most probable class.

        Parameters
        ----------
        X : array or frame
            Rows with the columns that `fit` saw.

        Returns
        -------
        ndarray of shape (rows,)
            One of `classes_` for each row.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
