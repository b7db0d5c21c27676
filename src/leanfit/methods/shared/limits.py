"""A path goes as far as its budget allows, and as far as its models still gain.

The solver counts a budget beyond the kept variables, which every candidate has. The gain is judged
from the fold's own rows. That only skips fits that could not win. The inner folds still choose
among those that are made.
"""

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.methods.shared.path import Plan
from leanfit.methods.shared.training import Training
from leanfit.solver.loss_kernels import Evaluation
from leanfit.solver.problem import Budget

# Up to so many terms, every model is fitted. This is a judgement.
SMALL_MODEL_TERMS = 60


def allowances(plan: Plan) -> Floats:
    """Return what each size leaves beyond the kept variables, with a margin for rounding."""
    return plan.sizes * (1 + 1e-12) - plan.kept_size


def affordable_sets(plan: Plan, order: Ints) -> Bools:
    """For each size, go down the ranking and take every variable that it can still afford.

    A block ranks as its strongest member does, and is taken whole.
    """
    firsts = np.unique(plan.sizing.measurement[order], return_index=True)[1]
    order = order[np.sort(firsts)]
    chosen = np.tile(plan.keep, (len(plan.sizes), 1))
    left = allowances(plan)
    costs = plan.prices[order]
    chosen[:, order] = taken = costs.cumsum() <= left[:, None]
    if len(order) and costs.min() < costs.max():
        # After the first variable that is too dear, a cheaper one may still be affordable.
        left -= taken @ costs
        for row, untaken in enumerate(~taken):
            while (affordable := untaken & (costs <= left[row])).any():
                place = affordable.argmax()
                chosen[row, order[place]], untaken[place] = True, False
                left[row] -= costs[place]
    return plan.sizing.bought(chosen)


def solver_limit(plan: Plan, allowed: Floats) -> float:
    """Return the cost at which the solver may stop, having reached all the `allowed` ones.

    The solver charges each variable its price, even in a block that is paid for already. So with
    blocks it gets no limit.
    """
    if plan.sizing.blocks:
        return float(plan.prices.sum()) * (1 + 1e-12)
    return float(allowed.max(initial=-1.0))


def budget(plan: Plan, limit: float, among: Bools | None = None) -> Budget:
    """Return the budget for a design of all the variables, or of those `among` them."""
    starts, prices = plan.starts, plan.prices
    if among is not None:
        starts, prices = np.append(0, np.diff(starts)[among].cumsum()), prices[among]
    return Budget(starts.astype(np.int64), prices, float(limit))


def left_out_loss(
    training: Training, linear: Floats, intercept: Floats, point: Evaluation, freedom: float
) -> float:
    """Estimate the loss if each row were left out of the fit that predicts it.

    `point` is the loss at `linear`, and `freedom` is the fit's degrees of freedom, in terms.
    Leaving a row out moves its η by τ times its gradient. With h the rows' curvatures, τ makes
    their leverages τ h / (1 + τ h) add up to the degrees of freedom.

    That is the estimate of Rad and Maleki (2020), "A scalable estimate of the out-of-sample
    prediction error via approximate leave-one-out cross-validation", JRSS B 82, with one τ for all
    rows. For least squares it is generalised cross-validation.
    """
    width = training.loss.width
    curvature, freedom = point.curvature[:width].ravel(), freedom * max(width - 1, 1)
    tau = 0.0
    for _ in range(50):  # Newton's method rises to the root, since the sum is concave.
        share = 1 / (1 + tau * curvature)
        missing = freedom - tau * (curvature @ share)
        if missing <= 1e-3 * freedom:
            return training.loss.at(linear + tau * point.gradient, intercept).loss
        tau += float(missing / (curvature @ share**2 + 1e-300))
        if tau > 1e12:
            break
    return np.inf


def nearly_separated(training: Training, best: float, first: float) -> bool:
    """Tell whether the outcome is almost perfectly predicted, from a path's `left_out_loss`.

    The estimates then rise too soon to be trusted. The sign is that the `best` is under a quarter
    of the `first`, and that share is a judgement.
    """
    return training.loss.known_dispersion and best < first / 4
