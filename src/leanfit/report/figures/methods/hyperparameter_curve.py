"""Follow a method's validation score along its hyperparameter: size, components or penalty."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from leanfit.arrays import Floats, Ints
from leanfit.methods.method import Method
from leanfit.report.charts.data import band_columns
from leanfit.study.result import Result


@dataclass(frozen=True)
class HyperparameterCurve:
    name: str  # This is "C", "alpha", "size" or "components".
    variant: float | None  # Any second hyperparameter is fixed at this, its best value.
    candidates: Ints  # The simplest comes first.
    # Its columns are `hyperparameter`, `score` and `terms` with their bands, and `best`.
    table: pd.DataFrame

    @classmethod
    def of(cls, result: Result, method: Method) -> Self | None:
        indices, validation = _candidates_along(result, method), result.inner
        name, hyperparameters = _hyperparameters(result, method, indices)
        usable = np.isfinite(hyperparameters) & (hyperparameters > 0)  # The axis is logarithmic.
        indices, hyperparameters = indices[usable], hyperparameters[usable]
        if len(indices) < 2:
            return None
        score = band_columns("score", validation.score[:, indices])
        best = np.arange(len(indices)) == (result.metric.sign * score["score"]).argmax()
        terms = band_columns("terms", validation.coefficients[:, indices])
        curve = pd.DataFrame({"hyperparameter": hyperparameters, **score, **terms, "best": best})
        return cls(name, result.candidates[indices[0]].variant, indices, curve)


def _candidates_along(result: Result, method: Method) -> Ints:
    """List the method's candidates at its best variant, or those of its sweep if it has one."""
    candidates = result.candidates
    own = [index for index, candidate in enumerate(candidates) if candidate.method == method.name]
    own = [index for index in own if not candidates[index].eligible] or own
    if not own:
        return np.array([], dtype=int)
    best = own[(result.metric.sign * result.inner.score[:, own].mean(axis=0)).argmax()]
    return np.array([i for i in own if candidates[i].variant == candidates[best].variant])


def _hyperparameters(result: Result, method: Method, indices: Ints) -> tuple[str, Floats]:
    """Give the hyperparameter's name and values. A penalty is scikit-learn's, in an inner fold."""
    settings = result.settings
    own = np.array([result.candidates[index].hyperparameter for index in indices], dtype=float)
    if method.l1_ratio is None:
        return method.hyperparameter, own
    trained = (1 - 1 / settings.folds) * (1 - 1 / settings.inner_folds)
    rows = round(trained * len(result.dataset.table))
    with np.errstate(divide="ignore"):
        name, values = method.penalty(result.family, result.inner.penalty[indices], rows)
    fixed = result.candidates[indices[0]].fixed and name == "C"
    return name, own if fixed else values
