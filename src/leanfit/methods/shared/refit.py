"""A refit has all the terms of some variables, with a ridge that keeps separated data finite."""

from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from leanfit.arrays import Bools, Floats, Ints
from leanfit.methods.shared.path import Candidate, Path, Plan, settings_of
from leanfit.methods.shared.training import (
    Training,
    assemble,
    columns_for,
    design_of,
    designs,
    loss_of,
    shared,
)
from leanfit.solver.problem import Design, Penalties, Solutions
from leanfit.solver.sequence import solve

# From so many rows, the ridges' fits are close enough to start each other. No result depends on it.
_MANY_ROWS = 10_000
# Two judgements leave only the middle ridge. With so many rows of classes, three would be half of
# the work and gain nothing. With so many events, the heaviest shrinks a usual term by about 1%.
_MANY_ROWS_OF_CLASSES = 2_000
_MANY_EVENTS = 5_000


def ridges_of(plan: Plan) -> tuple[float, ...]:
    """Return the ridges nλ at which each model is refitted."""
    loss = loss_of(plan.family)
    many_classes = loss.grouped and plan.rows >= _MANY_ROWS_OF_CLASSES
    return loss.ridges[1:2] if many_classes or plan.scarce_rows >= _MANY_EVENTS else loss.ridges


def candidates(method: str, plan: Plan) -> tuple[Candidate, ...]:
    sizes, ridges = plan.sizes.tolist(), ridges_of(plan)
    return tuple(Candidate(method, k, k, ridge) for k in sizes for ridge in ridges)


def terms_of(plan: Plan, by_variable: NDArray[Any]) -> NDArray[Any]:
    """Give each term its variable's value, from (..., variables) to (..., terms)."""
    return by_variable.repeat(plan.starts[1:] - plan.starts[:-1], axis=-1)


def variables_of(plan: Plan, terms: Bools) -> Bools:
    """Mark the variables that own any of the terms, from (fits, terms) to (fits, variables)."""
    variables = np.zeros((len(terms), plan.variables), np.bool_)
    fits, used = np.divmod(np.flatnonzero(terms), terms.shape[1] or 1)
    variables[fits, np.searchsorted(plan.starts, used, side="right") - 1] = True
    return variables


def lightest(training: Training) -> float:
    """Return the ridge nλ that only keeps a fit finite."""
    return training.loss.ridges[-1]


def _ridges_hardly_differ(design: Design, ridges: tuple[float, ...]) -> bool:
    """Tell whether all the ridges give nearly the same fit.

    They do not for a term that rests on few rows, nor among several classes, where some are rare.
    """
    if len(design.offset) < _MANY_ROWS or len(design.xy) > 1:
        return False
    return bool((design.norm[design.norm > 0] ** 2 > 10 * max(ridges)).all())


def refit_terms(
    design: Design, allowed: Bools, ridges: tuple[float, ...], own_ridge: Floats | None = None
) -> Solutions:
    """Fit each row of `allowed` at each ridge. Nested rows share a growing Cholesky factor.

    A term whose `own_ridge` is above 0 has that one in every fit.
    """
    (supports, terms), count = allowed.shape, len(ridges)
    if _ridges_hardly_differ(design, ridges):  # Each fit is then a good start for the next.
        penalties = Penalties.of_ridge(np.array(ridges * supports), terms, allowed.repeat(count, 0))
        place = np.arange(supports * count).reshape(supports, count)
    else:
        l2 = np.array(ridges).repeat(supports)
        penalties = Penalties.of_ridge(l2, terms, np.concatenate([allowed] * count), runs=count)
        place = np.arange(supports * count).reshape(count, supports).T
    if own_ridge is not None:
        penalties = penalties._replace(l2_weight=1.0 * (own_ridge == 0), ridge=own_ridge)
    return solve(design, penalties).take(place.ravel())


def with_ridges(training: Training, ridges: Floats, free: int) -> Path:
    """Fit every term at each ridge nλ. The last `free` terms bear only the lightest."""
    is_free = np.arange(training.terms) >= training.terms - free
    penalties = Penalties.of_ridge(ridges, training.terms)._replace(
        l2_weight=1.0 * ~is_free, ridge=lightest(training) * is_free
    )
    runs = [solve(design, penalties) for design in designs(training)]
    coef = np.concatenate([run.coef for run in runs], axis=1)
    return assemble(
        training, coef, runs[0].intercept, ridges * training.loss.l2_unit / training.rows
    )


class _Refits(NamedTuple):
    """These are the fits of one set of variables, with one for each ridge."""

    terms: Ints
    coef: Floats  # (ridges, width, terms)
    intercept: Floats
    ridges: Floats


@shared
def _known(_: Training) -> dict[bytes, _Refits]:
    """Return the fold's refits so far.

    Methods that choose the same variables get the very same model, so that they tie exactly.
    """
    return {}


def refit(training: Training, chosen: Bools, crowded: float, wanted: Ints | None = None) -> Path:
    """Fit the `wanted` candidates, or all, given the variables of each size as (sizes, variables).

    With over `crowded` terms, the lighter ridges get the heaviest one's model.
    """
    plan, loss, known = training.plan, training.loss, _known(training)
    ridges = ridges_of(plan)
    needed, places = settings_of(wanted, len(chosen), len(ridges))
    chosen = chosen[needed]
    columns = columns_for(training, terms_of(plan, np.any(chosen, axis=0)))
    keys = [variables.tobytes() for variables in chosen]
    new = {key: row for row, key in enumerate(keys) if key not in known}
    allowed = terms_of(plan, chosen[list(new.values())]).take(columns.terms, axis=1)
    is_crowded, unconverged = allowed.sum(axis=1) > crowded, 0
    of_confounds = np.where(plan.is_confound(columns.terms), lightest(training), 0.0)
    for rows, fitted in (~is_crowded, ridges), (is_crowded, ridges[:1]):
        if not rows.any():
            continue
        found = refit_terms(design_of(training, columns), allowed[rows], fitted, of_confounds)
        unconverged += found.unconverged
        each = np.arange(len(ridges)) % len(fitted)
        for row, (key, own) in enumerate(zip(compress(new, rows), allowed[rows], strict=True)):
            at = row * len(fitted) + each
            coef = found.coef[at][..., own]
            known[key] = _Refits(
                columns.terms[own], coef, found.intercept[at], np.take(fitted, each)
            )
    fits = len(keys) * len(ridges)
    coef = np.zeros((fits, loss.width, len(columns.terms)))
    for own, key in zip(coef.reshape(len(keys), len(ridges), *coef.shape[1:]), keys, strict=True):
        own[..., columns.terms.searchsorted(known[key].terms)] = known[key].coef
    intercept = np.array([known[key].intercept for key in keys]).reshape(
        fits, len(loss.null_intercept)
    )
    penalty = np.ravel([known[key].ridges for key in keys]) * (loss.l2_unit / training.rows)
    return assemble(training, coef, intercept, penalty, unconverged, columns).take(places)
