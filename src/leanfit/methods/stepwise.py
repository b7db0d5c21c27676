"""Stepwise selection adds variables one at a time by a score test, and refits them.

`solver.forward` does the selecting. With blocks or several targets, `subsets/` does instead.
"""

import numpy as np

from leanfit.arrays import Bools, Ints
from leanfit.methods.shared import lasso_path, refit
from leanfit.methods.shared.limits import allowances, budget
from leanfit.methods.shared.marginal import marginal
from leanfit.methods.shared.path import Candidate, Path, Plan, grid_rows
from leanfit.methods.shared.size_limit import size_limit
from leanfit.methods.shared.training import Columns, Training, design_of
from leanfit.methods.subsets.fitting import fit_subsets
from leanfit.solver.forward import select

# Screening leaves at least so many variables. This judgement weighs time against misses.
FEWEST_SEARCHED = 250


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    return refit.candidates("stepwise", plan)


def fit(training: Training, wanted: Ints | None = None) -> Path:
    if training.plan.sizing.blocks or len(training.losses) > 1:
        path = fit_subsets(training)
        return path if wanted is None else path.take(wanted)
    plan, allowance = training.plan, allowances(training.plan)
    sizes, _ = grid_rows(wanted, len(allowance), len(refit.ridges_of(plan)))
    order = _select(training, allowance[sizes].max(initial=-1.0))
    chosen = np.tile(plan.keep, (len(allowance), 1))
    chosen[:, order] = plan.prices[order].cumsum() <= allowance[:, None]
    return refit.refit(training, chosen, wanted)


def _select(training: Training, most_cost: float) -> Ints:
    """Return the variables in their order of entry, as far as this cost and the size limit."""
    plan, searched = training.plan, _screened(training)
    alone, limit = marginal(training), size_limit(training)
    terms = np.flatnonzero(plan.by_term(searched))
    columns = Columns(terms, training.xt if searched.all() else training.xt[terms])
    entered = select(
        design_of(training, columns),
        budget(plan, min(limit.cost, most_cost), searched),
        limit.terms,
        alone.rank[searched] * alone.outputs,
        plan.keep[searched],
        training.lightest_ridge,
    )
    return np.flatnonzero(searched)[entered]


def _screened(training: Training) -> Bools:
    """Mark the variables to search among.

    Each step tests them all. So of very many, only the first in the lasso's order are searched.
    """
    plan, searched = training.plan, np.ones(len(training.plan.keep), np.bool_)
    count = max(FEWEST_SEARCHED, int(1.5 * size_limit(training).cost / plan.typical_cost))
    if len(searched) > 2 * count:
        searched[lasso_path.order_of_entry(training)[count:]] = False
    return searched | plan.keep
