"""The exact fit of a few columns under the fold's loss, where each has a ridge of its own."""

from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats
from leanfit.methods.shared.training import Training
from leanfit.solver.loss_kernels import Evaluation
from leanfit.solver.problem import Penalties
from leanfit.solver.sequence import solve

_ZERO = np.zeros(1)


@dataclass(frozen=True)
class RidgeFit:
    """A fit in the solver's units. Its width is 1, or the number of classes."""

    training: Training
    coef: Floats  # (width, columns)
    intercept: Floats  # (intercepts,) of which least squares and Cox have none
    converged: bool
    point: Evaluation  # the loss at the fit, without the ridge

    @property
    def dispersion(self) -> float:
        """Return what a score statistic, or twice a fall in the loss, must be divided by."""
        if self.training.loss.known_dispersion:
            return 1.0
        if self.training.loss.least_squares:
            return max(2 * self.point.loss / self.training.rows, 1e-12)
        # Rows with a tiny mean upset Pearson's estimate, but not Σ (y - μ)² / Σ μ.
        squares = (self.gradient**2 / self.training.loss.weights).sum()
        return max(float(squares / self.curvature.sum()), 1e-12)

    @property
    def gradient(self) -> Floats:
        """Return the (width, rows) gradient of the weighted loss in η."""
        if self.training.loss.least_squares:
            return self.training.sqrt_weighted(self.point.gradient)
        return self.point.gradient

    @property
    def curvature(self) -> Floats:
        """Return the (width, rows) diagonal of the Hessian in η. For Cox it is a little more."""
        if self.training.loss.least_squares:
            return self.training.loss.weights[None]
        return self.point.curvature[: len(self.coef)]


def fit_ridge(
    training: Training, xt: Floats, ridge: Floats, start: tuple[Floats, Floats] | None = None
) -> RidgeFit:
    """Fit `xt`, with a ridge nλ > 0 on each column.

    `xt` is (columns, rows), centred by the weighted mean. `start` is a `coef` and an `intercept` to
    begin from.
    """
    loss, xt = training.loss, np.require(xt, np.float64, ["C", "W"])
    if loss.least_squares:
        xt = training.sqrt_weighted(xt)
        xy, intercept = xt @ -loss.null_gradient()[0], loss.null_intercept
        coef = np.linalg.solve(xt @ xt.T + np.diag(ridge), xy)[None]
        return RidgeFit(training, coef, intercept, True, loss.at(coef @ xt, intercept))
    if start is not None:  # An array of another layout would make Numba compile the solver again.
        start = np.array(start[0], np.float64, order="C"), np.array(start[1], np.float64)
    ridge = np.array(ridge, np.float64)
    design = loss.design(xt, np.sqrt(np.vecdot(xt, xt)))
    fits = solve(design, Penalties.of_path(_ZERO, _ZERO, ridge, ridge, ridge), start=start)
    coef, intercept = fits.coef[0], fits.intercept[0]
    point = loss.at(coef @ xt, intercept)
    return RidgeFit(training, coef, intercept, bool(fits.converged[0]), point)
