"""The best set of measurements of each size is found, and then refitted.

The search is by least squares on the null fit's residuals, which amounts to a score test under any
loss. Each set that it finds is then fitted under the loss itself. The members of a block share a
normal prior, which is a ridge. Its variance maximises the marginal likelihood (MacKay 1992,
"Bayesian interpolation"), so that many weak members can add up.
"""

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.methods.shared.limits import allowances
from leanfit.methods.shared.path import Path
from leanfit.methods.shared.refit import ridges_of
from leanfit.methods.shared.training import Columns, Training, assemble, solve_targets
from leanfit.methods.subsets.beam import ROUNDING, Regression, best_sets
from leanfit.methods.subsets.columns import SearchColumns
from leanfit.solver.problem import Penalties

# A single variable has this ridge in the search. It is that of the lightest refit.
_LIGHT_RIDGE = 0.5
# A block may have any ridge of this grid. The heaviest all but leaves it out.
_BLOCK_RIDGES = np.geomspace(_LIGHT_RIDGE, 1e6, 40)
# A refit's heavier and lighter ridge move a block's own by this factor, which is a judgement.
_RIDGE_FACTOR = 3.0


def fit_subsets(training: Training) -> Path:
    """Search for the best set within each size, and refit each distinct set at each ridge."""
    plan, columns = training.plan, SearchColumns.of(training)
    weighted = training.sqrt_weighted(columns.xt)
    gram = weighted @ weighted.T
    start = _after_the_kept(training, columns, gram, weighted @ training.null_residual.T)
    block_ridge, least_noise = _block_ridges(start, columns)
    # The noise falls as blocks enter. The search takes the geometric middle of its range.
    searched = start.under(np.maximum(block_ridge * np.sqrt(least_noise), _LIGHT_RIDGE))
    sets, noise = best_sets(searched, columns.starts, columns.prices, allowances(plan))

    # Sizes with the same noise have the same set. The smallest is fitted first, to start the next.
    _, firsts, place = np.unique(noise, return_index=True, return_inverse=True)
    firsts, place = firsts[::-1], len(firsts) - 1 - place
    allowed = columns.by_column(sets[firsts], kept=True)
    coef, intercept, unconverged = _refit(
        training, columns, gram, allowed, noise[firsts], block_ridge
    )
    # Give each size its set's fits, on the terms instead of the search's columns.
    fits = len(place) * coef.shape[1]
    coef = (coef @ columns.loadings)[place].reshape(fits, coef.shape[2], len(columns.terms))
    penalty = np.tile(ridges_of(plan), len(place)) * training.loss.l2_unit / training.rows
    if columns.is_block.any():  # No single penalty would give these models again.
        penalty[:] = 0
    rising = np.argsort(columns.terms)
    used = Columns(columns.terms[rising], training.xt[columns.terms[rising]])
    intercept = intercept[place].reshape(fits, len(training.loss.null_intercept))
    return assemble(training, coef[..., rising], intercept, penalty, unconverged, used)


def _after_the_kept(
    training: Training, columns: SearchColumns, gram: Floats, scores: Floats
) -> Regression:
    """Return the regression from which the search starts, which has the kept terms in it."""
    squares, kept = float((training.null_residual**2).sum()), slice(columns.starts[0])
    start = Regression(gram, scores, np.zeros(len(gram)), squares, training.rows - 1)
    start = start.under(np.full(len(gram), _LIGHT_RIDGE))
    if not kept.stop:
        return start
    squares -= np.vdot(scores[kept], np.linalg.solve(start.products[kept, kept], scores[kept]))
    return start.adding(kept, squares, max(start.freedom - kept.stop, 1))


def _block_ridges(start: Regression, columns: SearchColumns) -> tuple[Floats, float]:
    """Return each column's ridge, and the share of the noise that is left with every column in.

    The ridges are for the noise at the start, and are 0 outside the blocks. A block's ridge is
    estimated alone and then beside all other columns, and the lighter is taken. Alone, a weak block
    is lost in what the others would explain. Beside them, it adds nothing if another says the same.
    """
    ridge = np.zeros(len(start.ridge))
    blocks = [slice(*columns.starts[m : m + 2]) for m in np.flatnonzero(columns.is_block)]
    if not blocks or start.squares <= 0:
        return ridge, 1.0
    for own in blocks:
        alone = start.products[own, own], start.scores[own]
        ridge[own] = _likeliest_ridge(*alone, _LIGHT_RIDGE, start.squares, start.freedom)

    whole = start.under(np.maximum(ridge, _LIGHT_RIDGE))
    inverse = np.linalg.inv(whole.products)
    coef = inverse @ whole.scores
    left = max(start.squares - float(np.vdot(coef, whole.scores)), ROUNDING * start.squares)
    freedom = max(start.freedom - np.count_nonzero(ridge[columns.starts[0] :] == 0), 1)
    noise = min(left / freedom / (start.squares / start.freedom), 1.0)
    for own in blocks:
        products = np.linalg.inv(inverse[own, own])
        scores = products @ coef[own]
        without = left + float(np.vdot(scores, coef[own]))
        beside = _likeliest_ridge(products, scores, whole.ridge[own.start], without, freedom)
        ridge[own] = min(ridge[own.start], beside * start.squares / without)
    return ridge, noise


def _likeliest_ridge(
    products: Floats, scores: Floats, present: float, squares: float, freedom: float
) -> float:
    """Return the ridge that maximises a block's marginal likelihood.

    `products` already include the `present` ridge. For a given prior, a ridge is proportional to
    the noise, so it is returned for the noise that `squares` implies.
    """
    values, vectors = np.linalg.eigh(products)
    values = np.maximum(values - present, 0) + _BLOCK_RIDGES[:, None]
    explained = (((vectors.T @ scores) ** 2).sum(axis=1) / values).sum(axis=1)
    left = np.maximum(1 - explained / squares, ROUNDING)
    deviance = freedom * np.log(left) + np.log(values / _BLOCK_RIDGES[:, None]).sum(axis=1)
    best = deviance.argmin()
    return float(_BLOCK_RIDGES[best] / left[best])


def _refit(
    training: Training,
    columns: SearchColumns,
    gram: Floats,
    allowed: Bools,
    noise: Floats,
    block_ridge: Floats,
) -> tuple[Floats, Floats, int]:
    """Return coefficients and intercepts by set and ridge, and how many fits did not converge."""
    loss, ridges = training.loss, ridges_of(training.plan)
    coef = np.zeros((len(allowed), len(ridges), len(training.xy), len(gram)))
    intercept, unconverged = np.tile(loss.null_intercept, (*coef.shape[:2], 1)), 0
    if not allowed.any():
        return coef, intercept, unconverged
    curvature = loss.at_null().curvature[: loss.width].mean()
    xt = training.sqrt_weighted(columns.xt) if loss.least_squares else columns.xt
    norm, products = np.sqrt(np.vecdot(xt, xt)), gram if loss.least_squares else None
    designs = [one.design(xt, norm, gram=products) for one in training.losses]
    of_confounds = np.flatnonzero(training.plan.is_confound(columns.terms[: columns.starts[0]]))
    for place, ridge in enumerate(ridges):
        strength = curvature * _RIDGE_FACTOR ** ((len(ridges) - 1) / 2 - place)
        # A block's ridge scales with each set's noise. Every column also has a `plain` ridge.
        penalties = Penalties.of_ridge(noise * strength * block_ridge.any(), len(gram), allowed)
        plain = np.where(block_ridge > 0, min(ridge, _LIGHT_RIDGE * strength), ridge)
        plain[of_confounds] = training.lightest_ridge
        penalties = penalties._replace(l2_weight=block_ridge, ridge=plain)
        coef[:, place], intercept[:, place], failed = solve_targets(designs, penalties)
        unconverged += failed
    return coef, intercept, unconverged
