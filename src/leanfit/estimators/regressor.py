"""The estimator for a numeric outcome."""

from typing import Any

from sklearn.base import RegressorMixin
from sklearn.utils import Tags, check_array

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.estimators.base import LeanEstimator
from leanfit.families import arrays
from leanfit.settings import Options


class LeanRegressor(RegressorMixin, LeanEstimator):
    """A small linear model of one or several numeric targets.

    X is an array, or a pandas or Polars frame that may hold text and blanks. The estimator is also
    a feature selector: `transform` keeps the chosen columns.

    Parameters
    ----------
    tolerance, max_size, rule
        Give one of these to choose the model, as in `Study.model`. The default is `tolerance=0.05`.
    family
        "count" fits a model with a log link.
    **others
        The other parameters are those of `LeanClassifier`.

    Attributes
    ----------
    model_, variables_, findings_, n_features_in_, feature_names_in_
        These are as in `LeanClassifier`.
    coef_ : ndarray of shape (columns,) or (targets, columns)
        The slopes in the units of X, if the model is a plain line.
    intercept_ : float or ndarray of shape (targets,)
        The intercept of that line.

    Examples
    --------
    >>> estimator = leanfit.LeanRegressor(tolerance=0.01).fit(X, y)
    >>> estimator.variables_, estimator.predict(X_new)
    """

    _target_shape: tuple[int, ...]  # This is the shape of one row of y, which predictions keep.

    def _outcome(self, y: Any, names: tuple[str, ...], options: Options) -> Outcome:
        y = check_array(y, dtype=float, ensure_2d=False, input_name="y", estimator=self)
        self._target_shape = y.shape[1:]
        return arrays.of_numbers(names, y.reshape(len(y), -1), options.family)

    @property
    def coef_(self) -> Floats:
        return self._line()[0].reshape(*self._target_shape, -1)

    @property
    def intercept_(self) -> Floats | float:
        intercept = self._line()[1]
        return intercept if self._target_shape else intercept.item()

    def predict(self, X: Any) -> Floats:
        """Predict the expected value of each target.

        Parameters
        ----------
        X : array or frame
            Rows with the columns that `fit` saw.

        Returns
        -------
        ndarray of shape (rows,) or (rows, targets)
            The predictions, which have columns if y had.
        """
        values = self._predictions(X)
        return values.reshape(len(values), *self._target_shape)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
