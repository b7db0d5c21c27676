"""What the estimators share: their parameters, the fit, and the choice of columns."""

from dataclasses import field, make_dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, _safe_indexing, check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from leanfit.arrays import Bools, Floats
from leanfit.checker.prepare import prepare
from leanfit.data.cells import Cells
from leanfit.data.outcome import Outcome
from leanfit.data.reading.read import read
from leanfit.errors import InputError
from leanfit.estimators.inputs import as_frame, numbers_as_numbers, target_names, with_groups
from leanfit.estimators.line import line_of
from leanfit.families import arrays
from leanfit.model.prediction.inputs import typed_table
from leanfit.model.prediction.predict import linear_predictor, predict_table
from leanfit.settings import FileOptions, Options
from leanfit.study.planning import resolve
from leanfit.study.rules import RECOMMENDED
from leanfit.study.select import select

# scikit-learn reads the parameters from the signature of `__init__`, and wants them stored as they
# were given. A dataclass writes just such a method. None leaves an option at its default.
_Parameters: Any = make_dataclass(
    "_Parameters",
    [
        (name, Any, field(default=None, kw_only=name != "tolerance"))
        for name, option in Options.declared().items()
        if option.in_estimators
    ],
    repr=False,
    eq=False,
)


class Lean(_Parameters, SelectorMixin, BaseEstimator):
    """The base of the estimators. A subclass says how y is read and what is predicted."""

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Choose the variables by inner cross-validation, and fit their model to all rows.

        Parameters
        ----------
        X : array, or pandas or Polars frame, of shape (rows, columns)
            The candidate variables. They may hold text and blanks.
        y : array-like
            The outcome of each row.
        groups : array-like of shape (rows,), optional
            Rows that share a value stay together in one inner fold.
        sample_weight : array-like of shape (rows,), optional
            The weight of each row. A row of weight 0 is left out.

        Returns
        -------
        self
            The fitted estimator.
        """
        options = Options.parse(**self.get_params(deep=False))
        rule = resolve.check(options) or RECOMMENDED
        if y is None:
            name = type(self).__name__
            raise InputError(f"{name} requires y to be passed, but the target y is None.")
        cells = self._cells(X, reset=True)
        outcome = self._outcome(y, target_names(y, cells.names), options)
        check_consistent_length(cells.positions, outcome.values, groups)
        if not hasattr(self, "feature_names_in_"):
            options = numbers_as_numbers(options, cells)
        if groups is not None:
            cells, options = with_groups(cells, groups, options)
        if sample_weight is not None:
            weights = check_array(
                sample_weight, dtype=float, ensure_2d=False, ensure_non_negative=True
            )
            check_consistent_length(weights := column_or_1d(weights), outcome.values)
            if not len(rows := np.flatnonzero(weights)):
                raise InputError("sample_weight is zero in every row, so there is nothing to fit.")
            cells, outcome = cells.take(rows), outcome.take(rows).weighted(weights[rows])
        outcome = arrays.ready(outcome, options)

        dataset, _ = prepare(cells, options, outcome)
        if not options.shaping:
            # Unless asked to bend, fit unclipped lines with no special values, as `coef_` says.
            options = replace(options, shape=("line",))
            dataset = replace(dataset, recipe=replace(dataset.recipe, follows_the_values=False))
        self.model_ = select(dataset, resolve.resolve(options, dataset), rule)
        self.variables_ = np.array(self.model_.names, dtype=object)
        self.findings_ = dataset.findings
        return self

    def transform(self, X: Any) -> Any:
        """Keep only the chosen columns.

        Parameters
        ----------
        X : array or frame
            Rows with the columns that `fit` saw.

        Returns
        -------
        array or frame
            A frame stays a frame, so that text and numbers keep their types.
        """
        if not hasattr(X, "columns"):
            return super().transform(X)
        chosen = self.get_support(indices=True)
        validate_data(self, X, reset=False, skip_check_array=True)
        return _safe_indexing(X, chosen.tolist(), axis=1)

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        chosen = set(self.model_.names)
        return np.array([name in chosen for name in self._columns])

    def _line(self) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        return line_of(self.model_, self._columns)

    def _outcome(self, y: Any, names: tuple[str, ...], options: Options) -> Outcome:
        raise NotImplementedError

    def _linear_predictor(self, X: Any) -> Floats:
        check_is_fitted(self)
        return linear_predictor(self.model_, typed_table(self.model_, self._cells(X, reset=False)))

    def _predictions(self, X: Any, horizon: float | None = None) -> Floats:
        check_is_fitted(self)
        model = self.model_.at_horizon(horizon)
        return predict_table(model, typed_table(model, self._cells(X, reset=False)))

    def _cells(self, X: Any, reset: bool) -> Cells:
        """Read X under the names that it had in `fit`. An array's columns are x0, x1, ..."""
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            frame = X.reset_index(drop=True) if isinstance(X, pd.DataFrame) else X
        else:
            array = check_array(
                np.array(X, dtype=object) if isinstance(X, list) else X,
                dtype=None,
                ensure_all_finite=False,
                ensure_min_samples=2 if reset else 1,
                estimator=self,
            )
            validate_data(self, array, reset=reset, skip_check_array=True)
            frame = as_frame(array)
        cells = read(frame, (), FileOptions())
        named = hasattr(self, "feature_names_in_")
        if reset:
            self._columns = cells.names if named else [f"x{i}" for i in range(self.n_features_in_)]
        columns = dict(zip(self._columns, cells.columns.values(), strict=True))
        header = dict(zip(self._columns, cells.header.values(), strict=True))
        return replace(cells, columns=columns, header=header if named else {n: n for n in columns})

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
