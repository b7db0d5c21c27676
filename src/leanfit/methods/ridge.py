"""Ridge regression (Hoerl and Kennard 1970) fits every variable, at each of 28 penalties."""

import numpy as np

from leanfit.arrays import Floats
from leanfit.methods.shared.limits import SMALL_MODEL_TERMS, left_out_loss, nearly_separated
from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.training import Training, assemble, designs, ridge_path, spectrum
from leanfit.solver.problem import Penalties, Solutions
from leanfit.solver.sequence import FitSequence

# The grid is a judgement. It has three penalties to a decade, from next to no model to a full one.
LAMBDAS = np.logspace(3, -6, 28)
# A costly path stops so many penalties past its best. This is a judgement.
_PATIENCE = 2


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    size = plan.sizing.total
    return tuple(Candidate("ridge", size, penalty) for penalty in LAMBDAS.tolist())


def fit(training: Training) -> Path:
    n_lambda, loss = training.rows * LAMBDAS, training.loss
    costly = (
        not loss.least_squares
        and training.terms > SMALL_MODEL_TERMS
        and len(spectrum(training).squares) > SMALL_MODEL_TERMS
    )
    fits = _until_past_best(training, n_lambda) if costly else ridge_path(training, n_lambda)
    # A lighter penalty than the last one fitted gets that one's model.
    at = np.minimum(np.arange(len(LAMBDAS)), len(fits.coef) - 1)
    penalty = LAMBDAS[at] * loss.l2_unit
    return assemble(training, fits.coef[at], fits.intercept[at], penalty, fits.unconverged)


def _until_past_best(training: Training, n_lambda: Floats) -> Solutions:
    """Fit ever lighter penalties, until the estimated loss on left-out rows has turned upwards."""
    loss, axes = training.loss, spectrum(training)
    design = axes.design(np.eye(len(axes.squares)), loss) if axes.wide else designs(training)[0]
    sequence = FitSequence(design, Penalties.of_ridge(n_lambda, len(design.norm)))
    losses: list[float] = []
    for count, ridge in enumerate(n_lambda, 1):
        fits = sequence.advance(count)
        linear, intercept = fits.coef[-1] @ design.xt, fits.intercept[-1]
        point = loss.at(linear, intercept)
        # The degrees of freedom are those of a linear ridge, with every row at the mean curvature.
        curvatures = point.curvature[: loss.width].mean() * axes.squares
        freedom = (curvatures / (curvatures + ridge)).sum()
        losses.append(left_out_loss(training, linear, intercept, point, freedom))
        past = count - 1 - np.argmin(losses) >= _PATIENCE
        if past and not nearly_separated(training, min(losses), losses[0]):
            break
    return fits._replace(coef=axes.in_terms(fits.coef)) if axes.wide else fits
