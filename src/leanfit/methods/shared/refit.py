"""A refit has all the terms of some chosen variables, under a ridge that keeps it finite.

K-best, stepwise and the relaxed lasso differ only in how they choose. Each has a candidate for
every size at every ridge, which makes a grid with a row for each size.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.methods.shared.path import Candidate, Path, Plan, grid_rows
from leanfit.methods.shared.size_limit import overfitting_terms
from leanfit.methods.shared.training import (
    Columns,
    Training,
    assemble,
    columns_for,
    design_of,
    designs,
    loss_of,
    once_per_fold,
    solve_targets,
)
from leanfit.solver.problem import Design, Penalties, Solutions
from leanfit.solver.sequence import solve

# From so many rows, the ridges' fits are close enough to start each other. No result depends on it.
_WARM_START_ROWS = 10_000
# Two judgements leave only the middle ridge. With so many rows of classes, three would be half of
# the work and gain nothing. With so many events, the heaviest shrinks a usual term by about 1%.
_MANY_ROWS_OF_CLASSES = 2_000
_MANY_EVENTS = 5_000


class _Refits(NamedTuple):
    """The fits of one set of variables, with one for each ridge."""

    terms: Ints
    coef: Floats  # (ridges, width, terms)
    intercept: Floats  # (ridges, intercepts)
    ridges: Floats  # (ridges,) the nλ that each was in fact fitted with


def ridges_of(plan: Plan) -> tuple[float, ...]:
    """Return the ridges nλ at which each model is refitted, heaviest first."""
    loss = loss_of(plan.family)
    many_classes = loss.grouped and plan.rows >= _MANY_ROWS_OF_CLASSES
    return loss.ridges[1:2] if many_classes or plan.scarce_rows >= _MANY_EVENTS else loss.ridges


def candidates(method: str, plan: Plan) -> tuple[Candidate, ...]:
    sizes, ridges = plan.sizes.tolist(), ridges_of(plan)
    return tuple(Candidate(method, size, size, ridge) for size in sizes for ridge in ridges)


def refit(training: Training, chosen: Bools, wanted: Ints | None = None) -> Path:
    """Fit the `wanted` candidates, or all, given each size's variables as (sizes, variables)."""
    plan, loss, count = training.plan, training.loss, len(ridges_of(training.plan))
    needed, places = grid_rows(wanted, len(chosen), count)
    chosen = chosen[needed]
    columns = columns_for(training, plan.by_term(np.any(chosen, axis=0)))
    unconverged = _fit_new_sets(training, chosen, columns)

    by_size = [_refits_so_far(training)[variables.tobytes()] for variables in chosen]
    coef = np.zeros((len(chosen) * count, loss.width, len(columns.terms)))
    intercept = np.empty((len(coef), len(loss.null_intercept)))
    for row, refits in enumerate(by_size):
        own = slice(row * count, (row + 1) * count)
        coef[own, :, columns.terms.searchsorted(refits.terms)] = refits.coef
        intercept[own] = refits.intercept
    penalty = np.ravel([refits.ridges for refits in by_size]) * (loss.l2_unit / training.rows)
    return assemble(training, coef, intercept, penalty, unconverged, columns).take(places)


@once_per_fold
def _refits_so_far(_: Training) -> dict[bytes, _Refits]:
    """Return the fold's refits, by their set of variables.

    Methods that choose the same variables get the very same model, so that they tie exactly.
    """
    return {}


def _fit_new_sets(training: Training, chosen: Bools, columns: Columns) -> int:
    """Add the sets that `_refits_so_far` lacks, and return how many fits did not converge.

    A set that would overfit gets the heaviest ridge's model in place of the lighter ones.
    """
    plan, known, ridges = training.plan, _refits_so_far(training), ridges_of(training.plan)
    keys = [variables.tobytes() for variables in chosen]
    new = {key: row for row, key in enumerate(keys) if key not in known}
    allowed = plan.by_term(chosen[list(new.values())]).take(columns.terms, axis=1)
    overfits, unconverged = allowed.sum(axis=1) > overfitting_terms(training), 0
    confound_ridge = np.where(plan.is_confound(columns.terms), training.lightest_ridge, 0.0)
    for sets, fitted in (~overfits, ridges), (overfits, ridges[:1]):
        if not sets.any():
            continue
        fits = refit_terms(design_of(training, columns), allowed[sets], fitted, confound_ridge)
        unconverged += fits.unconverged
        stands_for = np.arange(len(ridges)) % len(fitted)
        for row, (key, used) in enumerate(zip(compress(new, sets), allowed[sets], strict=True)):
            at = row * len(fitted) + stands_for
            known[key] = _Refits(
                terms=columns.terms[used],
                coef=fits.coef[at][..., used],
                intercept=fits.intercept[at],
                ridges=np.take(fitted, stands_for),
            )
    return unconverged


def refit_terms(
    design: Design, allowed: Bools, ridges: tuple[float, ...], own_ridge: Floats | None = None
) -> Solutions:
    """Fit each set of terms, which is a row of `allowed`, at each ridge in turn.

    A term whose `own_ridge` is above 0 has that one in every fit.
    """
    (sets, terms), count = allowed.shape, len(ridges)
    if _ridges_hardly_differ(design, ridges):  # Each ridge's fit is a good start for the next.
        penalties = Penalties.of_ridge(np.array(ridges * sets), terms, allowed.repeat(count, 0))
        place = np.arange(sets * count).reshape(sets, count)
    else:  # Under one ridge, nested sets share a growing Cholesky factor.
        l2 = np.array(ridges).repeat(sets)
        penalties = Penalties.of_ridge(l2, terms, np.concatenate([allowed] * count), runs=count)
        place = np.arange(sets * count).reshape(count, sets).T
    if own_ridge is not None:
        penalties = penalties._replace(l2_weight=1.0 * (own_ridge == 0), ridge=own_ridge)
    return solve(design, penalties).take(place.ravel())


def _ridges_hardly_differ(design: Design, ridges: tuple[float, ...]) -> bool:
    """Tell whether all the ridges give nearly the same fit.

    They do not for a term that rests on few rows, nor among several classes, where some are rare.
    """
    if len(design.offset) < _WARM_START_ROWS or len(design.xy) > 1:
        return False
    return bool((design.norm[design.norm > 0] ** 2 > 10 * max(ridges)).all())


def with_ridges(training: Training, ridges: Floats, free: int) -> Path:
    """Fit every term at each ridge nλ. The last `free` terms always have the lightest ridge."""
    is_free = np.arange(training.terms) >= training.terms - free
    penalties = Penalties.of_ridge(ridges, training.terms)._replace(
        l2_weight=1.0 * ~is_free, ridge=training.lightest_ridge * is_free
    )
    coef, intercept, _ = solve_targets(designs(training), penalties)
    return assemble(training, coef, intercept, ridges * training.loss.l2_unit / training.rows)
