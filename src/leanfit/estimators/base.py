"""What the estimators share: their parameters, the fit, the chosen columns and their slopes."""

from collections.abc import Sequence
from dataclasses import field, make_dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, _safe_indexing, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from leanfit.arrays import Bools, Floats
from leanfit.checker.prepare import prepare
from leanfit.data.cells import Cells
from leanfit.data.outcome import Outcome
from leanfit.data.reading.read import read
from leanfit.errors import InputError
from leanfit.estimators import inputs
from leanfit.families import arrays
from leanfit.model.definition.fields import Categorical, Numeric
from leanfit.model.definition.shapes import Line
from leanfit.model.fitted import Model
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

_NO_LINE = "There is no coef_ or intercept_, since {}. model_.table() lists every coefficient."


class LeanEstimator(_Parameters, SelectorMixin, BaseEstimator):
    """The base of the estimators. A subclass says how y is read and what is predicted."""

    _columns: Sequence[str]  # These are the names of the columns that `fit` saw.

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
        outcome = self._outcome(y, inputs.target_names(y, cells.names), options)
        check_consistent_length(cells.positions, outcome.values, groups)
        if not hasattr(self, "feature_names_in_"):
            options = inputs.declare_numeric(options, cells)
        if groups is not None:
            cells, options = inputs.with_groups(cells, groups, options)
        if sample_weight is not None:
            cells, outcome = inputs.with_weights(cells, outcome, sample_weight)
        outcome = arrays.ready(outcome, options)

        # Unless asked to bend, fit unclipped lines with no special values, as `coef_` says.
        if plain_lines := not options.shaping:
            options = replace(options, shape=("line",))
        dataset, _ = prepare(cells, options, outcome)
        if plain_lines:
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
        return _line_of(self.model_, self._columns)

    def _outcome(self, y: Any, names: tuple[str, ...], options: Options) -> Outcome:
        """Read y, whose columns have these names, and note what `predict` must know of it."""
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
            frame = inputs.as_frame(array)
        cells = read(frame, (), FileOptions())
        named = hasattr(self, "feature_names_in_")
        if reset:
            self._columns = cells.names if named else [f"x{i}" for i in range(self.n_features_in_)]
        columns = dict(zip(self._columns, cells.columns.values(), strict=True))
        written = cells.header.values() if named else self._columns
        return replace(cells, columns=columns, header=dict(zip(columns, written, strict=True)))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _line_of(model: Model, columns: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the slopes (outputs, columns) and intercepts (outputs,), in the columns' units."""
    if model.pairs:
        raise AttributeError(_NO_LINE.format("the model has pairs"))
    slopes, intercept = np.zeros((len(model.intercept), len(columns))), np.array(model.intercept)
    position = {name: i for i, name in enumerate(columns)}
    for variable in model.variables:
        slope, at_zero = _as_line(variable)
        slopes[:, position[variable.name]] = slope
        intercept += at_zero
    return slopes, intercept


def _as_line(variable: Numeric | Categorical) -> tuple[Floats, Floats]:
    """Return the variable's slope for each output, and what it contributes at 0."""
    if isinstance(variable, Numeric):
        line = variable.shape
        if not isinstance(line, Line):
            raise AttributeError(_NO_LINE.format(f"{variable.name} is bent"))
        return np.array(line.slope), -np.multiply(line.slope, line.centre)
    if variable.numbered and len(variable.levels) == 2:
        (x0, y0), (x1, y1) = ((float(x), np.array(y)) for x, y in variable.levels.items())
        slope = (y1 - y0) / (x1 - x0)
        return slope, y0 - slope * x0
    raise AttributeError(_NO_LINE.format(f"{variable.name} has levels and so no single slope"))
