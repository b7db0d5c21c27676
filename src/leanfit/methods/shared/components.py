"""PCA and PLS both regress the outcome on uncorrelated components.

Each gives the *directions* of its components, as coordinates on the principal axes of the fold's
`Spectrum`. Least squares then has a closed form. Any other loss is refitted at each ridge.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design.sizing import ladder
from leanfit.methods.shared.path import Candidate, Path, Plan, grid_rows
from leanfit.methods.shared.refit import refit_terms, ridges_of
from leanfit.methods.shared.training import Training, assemble, designs, loss_of, spectrum
from leanfit.solver.problem import Solutions
from leanfit.solver.spectrum import Spectrum

# A loss that must be refitted tries at most so many components. It is a judgement: with more, a
# ridge does as well in less time.
_MOST_REFITTED = 86

# Such a function returns the (count, rank) directions of the first components, or all there are.
Directions = Callable[[Training, int], Floats]


@dataclass(frozen=True)
class Components:
    """The report describes the leading components by these. Their scores are `x @ weights.T`."""

    weights: Floats  # (count, terms)
    loadings: Floats  # (count, terms) each term's regression on the score; for PCA, the weights
    explained: Floats  # (count,) share of the terms' variance
    target_explained: Floats  # (count,) share of the target's variance; of several, the mean


def _short_of_memory(plan: Plan) -> bool:
    """Tell whether the scores, which an iterative fit needs, would copy a huge design."""
    terms, iterative = int(plan.starts[-1]), not loss_of(plan.family).least_squares
    return iterative and terms < plan.rows and plan.rows * terms > 10_000_000


def counts_to_try(plan: Plan, most: float = np.inf) -> Ints:
    """Return the numbers of components to try.

    A table that is short of memory skips from half of its terms to all of them.
    """
    terms = int(plan.starts[-1])
    if not loss_of(plan.family).least_squares:
        most = min(most, _MOST_REFITTED)
    top = int(max(1, min(terms, plan.rows - 1, most)))
    if _short_of_memory(plan) and top > terms // 2:
        return np.append(ladder(terms // 2), terms)
    return ladder(top)


def candidates(method: str, plan: Plan, counts: Ints) -> tuple[Candidate, ...]:
    loss, size = loss_of(plan.family), plan.sizing.total
    ridges = (None,) if loss.least_squares else ridges_of(plan)
    return tuple(Candidate(method, size, k, ridge) for k in counts.tolist() for ridge in ridges)


def regress(
    training: Training, directions_of: Directions, counts: Ints, wanted: Ints | None
) -> Path:
    """Fit the `wanted` candidates, or all."""
    if not training.loss.least_squares:
        needed, places = grid_rows(wanted, len(counts), len(ridges_of(training.plan)))
        return _refit(training, directions_of, counts[needed]).take(places)
    counts = counts if wanted is None else counts[wanted]
    axes, directions = spectrum(training), directions_of(training, counts.max())
    # The components are uncorrelated, so each has the same slope in every model that has it.
    slopes = axes.xy @ directions.T / (directions**2 @ axes.squares)
    slopes = (np.arange(len(directions)) < counts[:, None, None]) * slopes
    coef = _in_terms(axes, slopes, directions)
    return assemble(training, coef, np.empty((len(counts), 0)), np.zeros(len(counts)))


def _in_terms(axes: Spectrum, slopes: Floats, directions: Floats) -> Floats:
    """Turn (fits, outputs, count) on the components into (fits, outputs, terms)."""
    fits, outputs, count = slopes.shape
    flat = slopes.reshape(fits * outputs, count)
    if count < len(flat):  # `in_terms` is costly for a wide design, so it gets the fewer rows.
        coef = flat @ axes.in_terms(directions)
    else:
        coef = axes.in_terms(flat @ directions)
    return coef.reshape(fits, outputs, len(axes.xt))


def _refit(training: Training, directions_of: Directions, counts: Ints) -> Path:
    """Fit each number of components at each ridge."""
    loss, axes, ridges = training.loss, spectrum(training), ridges_of(training.plan)
    penalty = np.array(ridges * len(counts)) * (loss.l2_unit / training.rows)
    # A ridge fit of all the components is that of the terms themselves, which need no copy.
    whole = _short_of_memory(training.plan) and counts[-1] == training.terms
    counts = counts[:-1] if whole else counts
    directions = directions_of(training, counts.max(initial=0))
    allowed = np.arange(len(directions)) < counts[:, None]
    fits = refit_terms(axes.design(directions, loss), allowed, ridges)
    fits = fits._replace(coef=_in_terms(axes, fits.coef, directions))
    if whole:
        every = np.ones((1, training.terms), np.bool_)
        fits = Solutions.joined(fits, refit_terms(designs(training)[0], every, ridges))
    return assemble(training, fits.coef, fits.intercept, penalty, fits.unconverged)


def describe(training: Training, directions: Floats) -> Components:
    """Describe these components, each signed so that its largest loading is positive."""
    axes = spectrum(training)
    squares = directions**2 @ axes.squares
    loadings = axes.in_terms(directions * axes.squares / squares[:, None])
    largest = np.array([row[np.abs(row).argmax()] for row in loadings])
    sign = np.sign(largest)[:, None]
    y_squares = (training.null_residual**2).sum(axis=1, keepdims=True).clip(1e-300)
    return Components(
        sign * axes.in_terms(directions),
        sign * loadings,
        squares * (loadings**2).sum(axis=1) / axes.squares.sum(),
        ((axes.xy @ directions.T) ** 2 / squares / y_squares).mean(axis=0),
    )
