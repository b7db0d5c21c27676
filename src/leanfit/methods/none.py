""" "No model" has only the intercept and any kept variables."""

import numpy as np

from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.refit import lightest, terms_of
from leanfit.methods.shared.training import Columns, Training, assemble, designs
from leanfit.solver.problem import Penalties
from leanfit.solver.sequence import solve


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    return (Candidate("none", plan.kept_size, plan.kept_size),)


def fit(training: Training) -> Path:
    plan = training.plan
    if plan.keep.any() and plan.constraints and plan.constraints.binding:
        from leanfit.methods import additive

        return additive.fit_kept(training)
    if plan.keep.any():
        return _fit_kept(training)
    loss = training.loss
    coef = np.empty((1, len(training.xy), 0))
    nothing = Columns(np.arange(0), training.xt[:0])
    return assemble(training, coef, loss.null_intercept[None].copy(), np.zeros(1), columns=nothing)


def _fit_kept(training: Training) -> Path:
    ridge, kept = np.array([lightest(training)]), terms_of(training.plan, training.plan.keep[None])
    penalties = Penalties.of_ridge(ridge, training.terms, kept)
    runs = [solve(design, penalties) for design in designs(training)]
    return assemble(
        training,
        np.concatenate([run.coef for run in runs], axis=1),
        runs[0].intercept,
        ridge * training.loss.l2_unit / training.rows,
        sum(run.unconverged for run in runs),
    )
