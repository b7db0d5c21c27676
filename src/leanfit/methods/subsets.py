"""Stepwise selection of whole blocks, or of one list for several targets, happens here.

The search is by least squares on what no model leaves unexplained, which is the score test of any
loss. Each set that it finds is then fitted under the loss itself. The members of a block share a
normal prior, whose variance the rows choose (MacKay 1992, "Bayesian interpolation"). That is how
many weak members can add up.
"""

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.methods.shared.beam import EXACT, Regression, best_sets
from leanfit.methods.shared.limits import allowances
from leanfit.methods.shared.offer import Offer
from leanfit.methods.shared.path import Path
from leanfit.methods.shared.refit import lightest, ridges_of
from leanfit.methods.shared.training import Columns, Training, assemble
from leanfit.solver.problem import Penalties
from leanfit.solver.sequence import solve

# A single variable has this ridge in the search. It is that of the lightest refit.
LIGHT = 0.5
# A block may have any of these ridges. The heaviest all but leaves it out.
RIDGES = np.geomspace(LIGHT, 1e6, 40)
# A refit's heavier and lighter ridge move a block's own by this factor, which is a judgement.
STEP = 3.0


def fit(training: Training) -> Path:
    """Search for the best set within each size, and refit each distinct set at each ridge."""
    plan, offer = training.plan, Offer.of(training)
    balanced = training.in_balance(offer.xt)
    gram = balanced @ balanced.T
    start = _after_the_kept(training, offer, gram, balanced @ training.y_scaled.T)
    block_ridge, least_noise = _block_ridges(start, offer)
    # The noise falls as blocks are bought. The search takes the middle of its range.
    searched = start.under(np.maximum(block_ridge * np.sqrt(least_noise), LIGHT))
    sets, noise = best_sets(searched, offer.starts, offer.prices, allowances(plan))

    _, firsts, place = np.unique(noise, return_index=True, return_inverse=True)
    firsts, place = firsts[::-1], len(firsts) - 1 - place  # Small sets start the large ones.
    allowed = offer.by_column(sets[firsts], kept=True)
    coef, intercept, unconverged = _refit(
        training, offer, gram, allowed, noise[firsts], block_ridge
    )
    fits = len(place) * coef.shape[1]
    coef = (coef @ offer.loadings)[place].reshape(fits, coef.shape[2], len(offer.terms))
    penalty = np.tile(ridges_of(plan), len(place)) * training.loss.l2_unit / training.rows
    if offer.is_block.any():  # No single penalty would give these models again.
        penalty[:] = 0
    rising = np.argsort(offer.terms)
    columns = Columns(offer.terms[rising], training.xt[offer.terms[rising]])
    intercept = intercept[place].reshape(fits, len(training.loss.null_intercept))
    return assemble(training, coef[..., rising], intercept, penalty, unconverged, columns)


def _after_the_kept(training: Training, offer: Offer, gram: Floats, scores: Floats) -> Regression:
    """Return the regression from which the search starts, which has the kept terms in it."""
    squares, kept = float((training.y_scaled**2).sum()), slice(offer.starts[0])
    start = Regression(gram, scores, np.zeros(len(gram)), squares, training.rows - 1)
    start = start.under(np.full(len(gram), LIGHT))
    if not kept.stop:
        return start
    squares -= np.vdot(scores[kept], np.linalg.solve(start.products[kept, kept], scores[kept]))
    return start.adding(kept, squares, max(start.rows - kept.stop, 1))


def _block_ridges(start: Regression, offer: Offer) -> tuple[Floats, float]:
    """Return each column's ridge at the start's noise, and the share of that noise that all leave.

    A column that is in no block has a ridge of 0. A block is judged alone, and then beside all
    the others, and the lighter ridge holds. Alone, a weak block is lost in what the others would
    explain. Beside them, a block is worth nothing if another tells the same.
    """
    ridge = np.zeros(len(start.ridge))
    blocks = [slice(*offer.starts[m : m + 2]) for m in np.flatnonzero(offer.is_block)]
    if not blocks or start.squares <= 0:
        return ridge, 1.0
    for own in blocks:
        alone = start.products[own, own], start.scores[own]
        ridge[own] = _likeliest_ridge(*alone, LIGHT, start.squares, start.rows)

    whole = start.under(np.maximum(ridge, LIGHT))
    inverse = np.linalg.inv(whole.products)
    coef = inverse @ whole.scores
    left = max(start.squares - float(np.vdot(coef, whole.scores)), EXACT * start.squares)
    rows = max(start.rows - np.count_nonzero(ridge[offer.starts[0] :] == 0), 1)
    noise = min(left / rows / (start.squares / start.rows), 1.0)
    for own in blocks:
        products = np.linalg.inv(inverse[own, own])
        scores = products @ coef[own]
        without = left + float(np.vdot(scores, coef[own]))
        beside = _likeliest_ridge(products, scores, whole.ridge[own.start], without, rows)
        ridge[own] = min(ridge[own.start], beside * start.squares / without)
    return ridge, noise


def _likeliest_ridge(
    products: Floats, scores: Floats, present: float, squares: float, rows: float
) -> float:
    """Maximise the marginal likelihood of a block whose `products` hold a `present` ridge.

    A ridge is proportional to the noise. Return it for the noise of `squares`.
    """
    values, vectors = np.linalg.eigh(products)
    values = np.maximum(values - present, 0) + RIDGES[:, None]
    explained = (((vectors.T @ scores) ** 2).sum(axis=1) / values).sum(axis=1)
    left = np.maximum(1 - explained / squares, EXACT)
    deviance = rows * np.log(left) + np.log(values / RIDGES[:, None]).sum(axis=1)
    best = deviance.argmin()
    return float(RIDGES[best] / left[best])


def _refit(
    training: Training,
    offer: Offer,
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
    xt = training.in_balance(offer.xt) if loss.least_squares else offer.xt
    norm, products = np.sqrt(np.vecdot(xt, xt)), gram if loss.least_squares else None
    designs = [one.design(xt, norm, gram=products) for one in training.losses]
    of_confounds = np.flatnonzero(training.plan.is_confound(offer.terms[: offer.starts[0]]))
    for place, ridge in enumerate(ridges):
        strength = curvature * STEP ** ((len(ridges) - 1) / 2 - place)
        penalties = Penalties.of_ridge(noise * strength * block_ridge.any(), len(gram), allowed)
        plain = np.where(block_ridge > 0, min(ridge, LIGHT * strength), ridge)
        plain[of_confounds] = lightest(training)
        penalties = penalties._replace(l2_weight=block_ridge, ridge=plain)
        runs = [solve(design, penalties) for design in designs]
        coef[:, place] = np.concatenate([run.coef for run in runs], axis=1)
        intercept[:, place] = runs[0].intercept
        unconverged += sum(run.unconverged for run in runs)
    return coef, intercept, unconverged
