"""The part of a loss that runs in Python: its data, its units and its null fit."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.solver.loss_kernels import Evaluation, Kernels, evaluate_loss, hessian_at
from leanfit.solver.problem import Design
from leanfit.solver.products import BLOCK


@dataclass(frozen=True)
class Observed:
    """The outcome of each row, as a loss takes it."""

    y: Floats  # (rows,) a number, a class's index, or a status: 0 censored, 1 event, 2 competing
    weights: Floats | None = None  # (rows,) above 0, on any scale
    offset: Floats | None = None  # (rows,)
    classes: int = 0  # the number of classes, under the multinomial and ordinal losses
    time: Floats | None = None  # (rows,) of the event or the censoring
    horizon: float | None = None  # the time at which a Cox model's intercept applies
    ties: Literal["efron", "breslow"] = "efron"

    def take(self, rows: Bools) -> Self:
        by_row = {name: getattr(self, name) for name in ("y", "weights", "offset", "time")}
        taken = {name: values[rows] for name, values in by_row.items() if values is not None}
        return replace(self, **taken)

    def relative_weights(self) -> Floats:
        """Return weights with a mean of 1, so that a summed loss is still a sum over the rows."""
        if self.weights is None:
            return np.ones(len(self.y))
        weights = self.weights / self.weights.max()
        return weights / weights.mean()


class Loss:
    """A loss on some rows. Its y is rescaled if it has units, and its null fit is finite.

    A subclass sets `kernels` and `null_intercept`, and overrides the defaults that do not hold for
    it.
    """

    name: ClassVar[str]
    # Refits try these ridges nλ, which are a judgement. The last only keeps a fit finite.
    ridges: ClassVar[tuple[float, ...]] = (24.0, 4.0, 0.5)
    penalty_name: ClassVar[str] = "C"  # scikit-learn's name for the penalty
    least_squares: ClassVar[bool] = False  # If so, its columns must be scaled by `sqrt_weights`.
    rowwise: ClassVar[bool] = False  # It has one η, at most one intercept, and independent rows.
    grouped: ClassVar[bool] = False  # A term has several coefficients, which enter together.
    known_dispersion: ClassVar[bool] = True  # It is minus a log likelihood, with no scale to fit.

    kernels: Kernels
    null_intercept: Floats  # (intercepts,) of the fit with no terms
    width = 1  # the number of linear predictors, and so of each term's coefficients
    curvature_rows = 1  # These two are as in `Design`.
    block_rows = BLOCK
    tolerance = 5e-6  # It bounds an estimated error, so it is well under the promised 1e-4.
    # A penalty on the rescaled y, times these, is the same penalty in the user's units.
    l1_unit = l2_unit = 1.0

    def __init__(self, observed: Observed) -> None:
        self.rows = len(observed.y)
        self.weights = observed.relative_weights()
        self.sqrt_weights = None if observed.weights is None else np.sqrt(self.weights)
        self.offset = np.zeros(self.rows)
        if observed.offset is not None:
            self.offset += observed.offset
        self._null_gradient: Floats | None = None

    @classmethod
    def hyperparameter(cls, penalty: Floats, rows: int, with_l1: bool) -> Floats:
        """Convert λ to the hyperparameter that scikit-learn calls `penalty_name`."""
        return 1 / (rows * penalty)

    def outputs(self, coef: Floats, intercept: Floats, xt: Floats) -> tuple[Floats, Floats]:
        """Turn solutions on the columns `xt` into coefficients and intercepts in the user's units.

        They are (fits, outputs, terms) and (fits, outputs). `coef` may be overwritten.
        """
        return coef, intercept

    def at(self, linear: Floats, intercept: Floats) -> Evaluation:
        """Evaluate the loss at `linear`, which is Xβ as (width, rows), without the offset."""
        return evaluate_loss(
            self.kernels, self.curvature_rows, self.block_rows, linear + self.offset, intercept
        )

    def at_null(self) -> Evaluation:
        """Evaluate the loss at the null fit."""
        return self.at(np.zeros((self.width, self.rows)), self.null_intercept)

    def null_gradient(self) -> Floats:
        """Return the (width, rows) gradient in η at the null fit. It is computed only once."""
        if self._null_gradient is None:
            self._null_gradient = self.at_null().gradient
        return self._null_gradient

    def design(
        self, xt: Floats, norm: Floats, xy: Floats | None = None, gram: Floats | None = None
    ) -> Design:
        """Return the solver's problem on the centred columns `xt`, which is (terms, rows)."""
        return Design(
            xt=xt,
            norm=norm,
            xy=-self.null_gradient() @ xt.T if xy is None else xy,
            gram=gram,
            loss=self.kernels,
            offset=self.offset,
            null_intercept=self.null_intercept,
            curvature_rows=self.curvature_rows,
            block_rows=self.block_rows,
            quadratic=self.least_squares,
            tolerance=self.tolerance,
        )

    def _fit_null(self) -> None:
        """Improve the null fit by Newton's method, since under an offset it has no closed form."""
        nothing = np.zeros((self.width, self.rows))
        self.null_intercept = self.null_intercept - self.offset @ self.weights / self.rows
        point = self.at_null()
        for _ in range(200):
            hessian = hessian_at(self.kernels, point, nothing[:0])
            step = np.linalg.lstsq(hessian, point.intercept_gradient)[0]
            longest = np.abs(step).max(initial=0.0)
            if longest < 1e-12:
                return
            for length in min(1, 10 / longest) * 0.5 ** np.arange(40):
                trial = self.at(nothing, self.null_intercept - length * step)
                if trial.loss <= point.loss + 1e-10 * self.rows:
                    self.null_intercept, point = self.null_intercept - length * step, trial
                    break
