"""Follow the coefficients along the L1, elastic-net and L2 penalties."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.methods.catalogue import METHODS
from leanfit.methods.method import Method
from leanfit.methods.shared.illustration import coefficient_path
from leanfit.study.illustrations.straight_design import StraightDesign

STEPS = 31
LEADING, TRAILING = 24, 6  # So many of the first terms are recorded, and so many later ones.


@dataclass(frozen=True)
class PenaltyPath:
    """The coefficients of one method, as its penalty weakens."""

    method: Method
    hyperparameter: str  # This is C or alpha.
    hyperparameters: Floats  # (steps,) The strongest penalty comes first.
    kept: Ints  # (steps,) So many of all the terms are not zero.
    coefficients: Floats  # (steps, recorded terms) They are of the first target or class.


@dataclass(frozen=True)
class PenaltyPaths:
    """The paths of several methods, over the same recorded terms."""

    paths: tuple[PenaltyPath, ...]
    names: tuple[str, ...]  # The first terms to enter lead, and a sample of the rest follows.
    terms: int  # So many terms vary.
    outputs_differ: bool  # Other targets or classes have other coefficients.


def penalty_paths(design: StraightDesign, tried: Sequence[Method]) -> PenaltyPaths | None:
    """Set pure L1 beside pure L2, if the study tried any penalty."""
    training, slopes = design.training, np.abs(design.training.xy[0])
    if all(one.l1_ratio is None for one in tried) or not slopes.max() > 1e-12 * training.rows:
        return None
    family, several = training.plan.family, len(training.outcome.names) > 1
    fits = {
        method: coefficient_path(training, method.l1_ratio, STEPS)
        for method in METHODS
        if method.l1_ratio is not None and (method in tried or method.l1_ratio in (0, 1))
        if method.several_targets or not several
    }
    first = next(iter(fits.values()))[1]
    recorded = _recorded(first[:, 0], slopes)
    paths = (
        PenaltyPath(
            method,
            *method.penalty(family, lambdas, training.rows),
            np.count_nonzero(coef.any(axis=1), axis=1),
            coef[:, 0, recorded],
        )
        for method, (lambdas, coef) in fits.items()
    )
    names, terms = tuple(map(design.name, recorded)), int(training.x.any(axis=0).sum())
    return PenaltyPaths(tuple(paths), names, terms, bool(np.ptp(first, axis=1).any()))


def _recorded(coef: Floats, slopes: Floats) -> Ints:
    """Pick the terms to record, in order of entry, and by size where they enter together."""
    order = np.lexsort((-slopes, -np.abs(coef).sum(axis=0), (coef == 0).sum(axis=0)))
    order = order[(slopes[order] != 0) | coef[:, order].any(axis=0)]
    if len(order) <= LEADING + TRAILING:
        return order
    later = np.linspace(LEADING, len(order) - 1, TRAILING).astype(int)
    return np.append(order[:LEADING], order[later])
