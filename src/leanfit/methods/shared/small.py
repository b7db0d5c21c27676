"""This makes one ridge fit, under the fold's loss, of a few columns that a method has made."""

from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats
from leanfit.methods.shared.training import Training
from leanfit.solver.loss_kernels import Evaluation
from leanfit.solver.problem import Penalties
from leanfit.solver.sequence import solve

_ZERO = np.zeros(1)


@dataclass(frozen=True)
class SmallFit:
    """The fit is in the solver's units, which `assemble` takes.

    Its width is 1, or the number of classes.
    """

    training: Training
    coef: Floats  # (width, columns)
    intercept: Floats  # Each class or threshold has one. Least squares and Cox have none.
    converged: bool
    point: Evaluation

    @property
    def loss(self) -> float:
        """Return the loss summed over the rows, without the ridge."""
        return self.point.loss

    @property
    def dispersion(self) -> float:
        """Return what a score statistic, or twice a fall in the loss, must be divided by."""
        if self.training.loss.known_dispersion:
            return 1.0
        if self.training.loss.least_squares:
            return max(2 * self.loss / self.training.rows, 1e-12)
        # Rows with a tiny mean upset Pearson's estimate, but not Σ (y - μ)² / Σ μ.
        squares = (self.gradient**2 / self.training.loss.weights).sum()
        return max(float(squares / self.curvature.sum()), 1e-12)

    @property
    def gradient(self) -> Floats:
        """Return the (width, rows) gradient of the weighted loss in η."""
        if self.training.loss.least_squares:
            return self.training.in_balance(self.point.gradient)
        return self.point.gradient

    @property
    def curvature(self) -> Floats:
        """Return the (width, rows) diagonal of the Hessian in η. For Cox it is a little more."""
        if self.training.loss.least_squares:
            return self.training.loss.weights[None]
        return self.point.curvature[: len(self.coef)]


def fit_small(
    training: Training, xt: Floats, ridge: Floats, start: tuple[Floats, Floats] | None = None
) -> SmallFit:
    """Fit `xt`, with a ridge nλ > 0 on each column.

    `xt` is (columns, rows), centred by the weighted mean. `start` is a `coef` and an `intercept` to
    begin from.
    """
    loss, xt = training.loss, np.require(xt, np.float64, ["C", "W"])
    if loss.least_squares:
        xt = training.in_balance(xt)
        pull = xt @ -loss.null_gradient()[0]
        coef, intercept = (
            np.linalg.solve(xt @ xt.T + np.diag(ridge), pull)[None],
            loss.null_intercept,
        )
        return SmallFit(training, coef, intercept, True, loss.at(coef @ xt, intercept))
    if start is not None:
        start = np.array(start[0], np.float64, order="C"), np.array(start[1], np.float64)
    ridge = np.array(ridge, np.float64)
    design = loss.design(xt, np.sqrt(np.vecdot(xt, xt)))
    found = solve(design, Penalties.of_path(_ZERO, _ZERO, ridge, ridge, ridge), start=start)
    coef, intercept = found.coef[0], found.intercept[0]
    point = loss.at(coef @ xt, intercept)
    return SmallFit(training, coef, intercept, bool(found.converged[0]), point)
