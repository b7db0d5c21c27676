"""A model whose variables were fixed in advance is fitted as if they were all kept."""

from dataclasses import replace

import numpy as np

from leanfit.methods import none
from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.training import Training


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    return (Candidate("fixed", plan.sizing.total, plan.sizing.total),)


def fit(training: Training) -> Path:
    plan = replace(training.plan, keep=np.ones(training.plan.variables, bool), sizes=np.empty(0))
    kept = Training(training.x, training.outcome, plan, training.encoded)
    if plan.constraints is None or plan.constraints.plain:
        return none.fit(kept)
    from leanfit.methods import additive

    return additive.fit_kept(kept)
