"""The baseline, called "no model", has only the intercept and any kept variables."""

import numpy as np

from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.training import Columns, Training, assemble, designs, solve_targets
from leanfit.solver.problem import Penalties


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    return (Candidate("none", plan.kept_size, plan.kept_size),)


def fit(training: Training) -> Path:
    plan = training.plan
    if plan.keep.any() and plan.constraints and plan.constraints.binding:
        # Only the additive method can give them their shapes and directions.
        from leanfit.methods import additive

        return additive.fit_kept(training)
    if plan.keep.any():
        return _fit_kept(training)
    loss = training.loss
    coef = np.empty((1, len(training.xy), 0))
    nothing = Columns(np.arange(0), training.xt[:0])
    return assemble(training, coef, loss.null_intercept[None].copy(), np.zeros(1), columns=nothing)


def _fit_kept(training: Training) -> Path:
    ridge = np.array([training.lightest_ridge])
    kept = training.plan.by_term(training.plan.keep[None])
    penalties = Penalties.of_ridge(ridge, training.terms, kept)
    coef, intercept, unconverged = solve_targets(designs(training), penalties)
    penalty = ridge * training.loss.l2_unit / training.rows
    return assemble(training, coef, intercept, penalty, unconverged)
