"""This gives a fold's coefficients along one penalty, for a picture.

Every term is penalised alike.
"""

import numpy as np

from leanfit.arrays import Floats
from leanfit.methods.shared.training import Training, balanced, designs, ridge_path
from leanfit.solver.problem import Penalties
from leanfit.solver.sequence import FitSequence, lambda_max

_MOST_TERMS = 300  # The path of a wide table ends near so many, since more take long to draw.


def coefficient_path(training: Training, l1_ratio: float, steps: int) -> tuple[Floats, Floats]:
    """Return λ (steps,) and the first target's coefficients (steps, outputs, terms).

    The path runs from where the model is empty, or for a ridge nearly so, to a light penalty.
    """
    loss, design = training.loss, designs(training)[0]
    if l1_ratio:
        ones, zeros = np.ones(training.terms), np.zeros(training.terms)
        depth = 3e-3 if training.rows > training.terms else 2e-2
        summed = lambda_max(design, ones, zeros) / l1_ratio * np.geomspace(1, depth, steps)

        def along(summed: Floats) -> FitSequence:
            l1, l2 = summed * l1_ratio, summed * (1 - l1_ratio)
            return FitSequence(design, Penalties.of_path(l1, l2, ones, ones, zeros))

        most = training.terms if training.rows > training.terms else _MOST_TERMS
        found, unit = along(summed).advance(terms=most), loss.l1_unit
        if len(found.coef) < steps:
            summed = np.geomspace(summed[0], summed[len(found.coef) - 1], steps)
            found = along(summed).advance()
    else:
        # A ridge shrinks a direction of curvature d by d / (d + λ); this is about the gradient's.
        way = design.xy[0] / (np.linalg.norm(design.xy[0]) or 1.0)
        steepest = loss.at_null().curvature[0].mean() * ((way @ balanced(training)) ** 2).sum()
        summed = 15 * (steepest or 1.0) * np.geomspace(1, 1e-4, steps)
        found, unit = ridge_path(training, summed), loss.l2_unit
    coef = loss.outputs(found.coef[:, : loss.width], found.intercept, training.xt)[0]
    return summed * unit / training.rows, coef
