"""A fold's coefficients along one penalty, for the report to draw.

No candidate comes from these paths, so every term is penalised alike, whatever it costs. The ranges
of λ were chosen to make a readable picture.
"""

import numpy as np

from leanfit.arrays import Floats
from leanfit.methods.shared.training import Training, designs, ridge_path, sqrt_weighted_xt
from leanfit.solver.problem import Penalties, Solutions
from leanfit.solver.sequence import FitSequence, lambda_max

_MOST_TERMS = 300  # The path of a wide table ends near so many, since more take long to draw.


def coefficient_path(training: Training, l1_ratio: float, steps: int) -> tuple[Floats, Floats]:
    """Return λ as (steps,), and the first target's coefficients as (steps, outputs, terms).

    The path runs from where the model is empty, or for a ridge nearly so, to a light penalty.
    """
    loss = training.loss
    if l1_ratio:
        (n_lambda, fits), unit = _l1_path(training, l1_ratio, steps), loss.l1_unit
    else:
        n_lambda, unit = _ridges(training, steps), loss.l2_unit
        fits = ridge_path(training, n_lambda)
    coef = loss.outputs(fits.coef[:, : loss.width], fits.intercept, training.xt)[0]
    return n_lambda * unit / training.rows, coef


def _l1_path(training: Training, l1_ratio: float, steps: int) -> tuple[Floats, Solutions]:
    """Return the penalties nλ and their fits. A path that ends early is fitted on a finer grid."""
    design, is_tall = designs(training)[0], training.rows > training.terms
    ones, zeros = np.ones(training.terms), np.zeros(training.terms)

    def along(n_lambda: Floats) -> FitSequence:
        l1, l2 = n_lambda * l1_ratio, n_lambda * (1 - l1_ratio)
        return FitSequence(design, Penalties.of_path(l1, l2, ones, ones, zeros))

    fractions = np.geomspace(1, 3e-3 if is_tall else 2e-2, steps)
    n_lambda = lambda_max(design, ones, zeros) / l1_ratio * fractions
    fits = along(n_lambda).advance(terms=training.terms if is_tall else _MOST_TERMS)
    if len(fits.coef) < steps:
        n_lambda = np.geomspace(n_lambda[0], n_lambda[len(fits.coef) - 1], steps)
        fits = along(n_lambda).advance()
    return n_lambda, fits


def _ridges(training: Training, steps: int) -> Floats:
    """Return falling ridges nλ, of which the first leaves about a sixteenth of the fit.

    A ridge shrinks a direction of curvature d by d / (d + nλ). The curvature that is used here is
    that along the gradient at the null fit.
    """
    gradient = designs(training)[0].xy[0]
    direction = gradient / (np.linalg.norm(gradient) or 1.0)
    squares = ((direction @ sqrt_weighted_xt(training)) ** 2).sum()
    curvature = training.loss.at_null().curvature[0].mean() * squares
    return 15 * (curvature or 1.0) * np.geomspace(1, 1e-4, steps)
