"""PCA regresses the outcome on the leading principal components."""

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.methods.shared import components
from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.training import Training, spectrum


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    return components.candidates("pca", plan, components.counts_to_try(plan))


def fit(training: Training, wanted: Ints | None = None) -> Path:
    counts = components.counts_to_try(training.plan)
    return components.regress(training, _directions, counts, wanted)


def describe(training: Training, count: int) -> components.Components:
    return components.describe(training, _directions(training, count))


def _directions(training: Training, count: int) -> Floats:
    """Return the principal axes themselves."""
    rank = len(spectrum(training).squares)
    return np.eye(min(count, rank), rank)
