"""Ridge regression (Hoerl and Kennard 1970) runs down to a practically unpenalised fit."""

import numpy as np

from leanfit.arrays import Floats
from leanfit.methods.shared.limits import SMALL, all_but_separated, left_out_loss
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
    summed, loss = training.rows * LAMBDAS, training.loss
    costly = (
        not loss.least_squares
        and training.terms > SMALL
        and len(spectrum(training).squares) > SMALL
    )
    found = _while_it_gains(training, summed) if costly else ridge_path(training, summed)
    # A lighter penalty than the last one fitted gets that one's model.
    at = np.minimum(np.arange(len(LAMBDAS)), len(found.coef) - 1)
    penalty = LAMBDAS[at] * loss.l2_unit
    return assemble(training, found.coef[at], found.intercept[at], penalty, found.unconverged)


def _while_it_gains(training: Training, summed: Floats) -> Solutions:
    """Fit ever lighter penalties, until the estimated loss on left-out rows has turned upwards."""
    loss, axes = training.loss, spectrum(training)
    design = axes.design(np.eye(len(axes.squares)), loss) if axes.wide else designs(training)[0]
    sequence = FitSequence(design, Penalties.of_ridge(summed, len(design.norm)))
    losses: list[float] = []
    for count, ridge in enumerate(summed, 1):
        found = sequence.advance(count)
        linear, intercept = found.coef[-1] @ design.xt, found.intercept[-1]
        point = loss.at(linear, intercept)
        curvatures = point.curvature[: loss.width].mean() * axes.squares
        freedom = (curvatures / (curvatures + ridge)).sum()
        losses.append(left_out_loss(training, linear, intercept, point, freedom))
        past = count - 1 - np.argmin(losses) >= _PATIENCE
        if past and not all_but_separated(training, min(losses), losses[0]):
            break
    return found._replace(coef=axes.in_terms(found.coef)) if axes.wide else found
