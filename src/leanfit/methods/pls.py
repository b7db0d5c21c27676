"""Partial least squares regresses on the components that covary most with the targets."""

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.methods.shared import components
from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.training import Training, loss_of, spectrum

# This is a judgement: with so many components for each target, the fit is near plain regression.
_MOST_PER_TARGET = 20


def _counts(plan: Plan) -> Ints:
    if loss_of(plan.family).least_squares:
        return components.counts_to_try(plan, _MOST_PER_TARGET * plan.targets)
    # Classes share their components.
    return components.counts_to_try(plan, _MOST_PER_TARGET + plan.targets - 1)


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    return components.candidates("pls", plan, _counts(plan))


def fit(training: Training, wanted: Ints | None = None) -> Path:
    return components.regress(training, _directions, _counts(training.plan), wanted)


def describe(training: Training, count: int) -> components.Components:
    return components.describe(training, _directions(training, count))


def _directions(training: Training, count: int) -> Floats:
    """Return the rotations of NIPALS, on the principal axes, where X'X is diagonal.

    This is the kernel algorithm of Dayal and MacGregor (1997), "Improved PLS algorithms",
    J. Chemometrics 11.
    """
    axes = spectrum(training)
    rotations, loadings = np.zeros((2, min(count, len(axes.squares)), len(axes.squares)))
    covariance = axes.xy.copy()
    # Once the covariance is used up, further components would be made of rounding errors.
    negligible = 1e-6 * np.sqrt((covariance**2).sum()) + 1e-12 * training.rows
    for k in range(len(rotations)):
        weight = covariance[0]
        if len(covariance) > 1:
            weight = np.linalg.eigh(covariance @ covariance.T).eigenvectors[:, -1] @ covariance
        length = (weight @ weight) ** 0.5
        if length <= negligible:
            return rotations[:k]
        rotations[k] = rotation = (weight - loadings @ weight @ rotations) / length
        image = axes.squares * rotation
        loadings[k] = loading = image / (image @ rotation)
        covariance -= (covariance @ rotation)[:, None] * loading
    return rotations
