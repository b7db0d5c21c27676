"""The additive method sums lines, logs, curves and pairs, each shrunk as the evidence asks.

Variables are added one at a time, and the weakest is swapped for a better one.
"""

from dataclasses import replace

import numpy as np

from leanfit.arrays import Ints
from leanfit.design.blocks import Added
from leanfit.methods.shapes import screen, tall
from leanfit.methods.shapes.points import Cards
from leanfit.methods.shapes.walk import Fitted, Walk
from leanfit.methods.shared.limits import allowances
from leanfit.methods.shared.marginal import pulls
from leanfit.methods.shared.path import Candidate, Path, Plan, gather
from leanfit.methods.shared.training import Columns, Training, assemble, shared

# These four limits are judgements that keep the search quick. Up to MOST_VARIABLES, all variables
# are searched, and of more only the SEARCHED most promising. The strongest MOST_BENT may bend, and
# the others are offered as lines.
MOST_VARIABLES = 100
SEARCHED = 40
MOST_BENT = 24
MOST_STEPS = 40
# A model of every variable tries these multiples of the tightest prior. They are a judgement.
STRENGTHS = (0.5, 3.0)


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    kept = [plan.kept_size] if plan.keep.any() else []
    sizes = [*kept, *plan.sizes.tolist()]
    total = plan.sizing.total
    everything = (Candidate("additive", total, total, one) for one in _strengths(plan))
    return (*(Candidate("additive", size, size) for size in sizes), *everything)


def _strengths(plan: Plan) -> tuple[float, ...]:
    """Return the priors of the models that use every variable, if such models are allowed."""
    if plan.constraints and plan.constraints.points:
        return ()
    reaches = len(plan.sizes) and plan.sizes[-1] >= plan.sizing.total * (1 - 1e-9)
    return STRENGTHS if reaches and plan.variables <= MOST_VARIABLES else ()


def fit(training: Training, wanted: Ints | None = None) -> Path:
    wanted = np.arange(len(candidates(training.plan))) if wanted is None else wanted
    if training.plan.keep.any():
        return _whole_path(training).take(wanted)
    return _path(training, wanted + 1)


def fit_kept(training: Training) -> Path:
    """Fit the kept variables alone, with their shapes and directions."""
    return _whole_path(training).take(slice(1))


@shared
def _whole_path(training: Training) -> Path:
    return _path(training, slice(None))


def _path(training: Training, own: Ints | slice) -> Path:
    """Fit the models at the places `own`.

    In order, the places are the kept variables alone, a model for each size, and the models of
    every variable.
    """
    plan, allowance, searched = training.plan, allowances(training.plan), tall.sample(training)
    walk = Walk(searched, *_promising(searched))
    steps = [walk.settle()]
    while len(steps) <= MOST_STEPS and walk.step(allowance.max(initial=-1.0)):
        steps.append(walk.settle())
    wanted = [0, *(max(i for i, one in enumerate(steps) if one.cost <= most) for most in allowance)]
    for strength in _strengths(plan):
        if searched is training:  # Among very many rows, a weak variable adds nothing.
            steps.append(walk.with_every_variable(strength))
        wanted.append(len(steps) - 1)

    distinct, places = np.unique(np.array(wanted)[own], return_inverse=True)
    models, blocks = [steps[index] for index in distinct], dict(walk.pool.added)
    if walk.pairs:
        blocks |= walk.pairs.products
    if plan.constraints and plan.constraints.points:
        cards = Cards(walk, plan.constraints.points)
        models = list(map(cards.of, models))
        blocks |= cards.scores
    added = Added(blocks)
    if searched is training:
        path = _assemble(walk, models)
    else:
        path = gather([tall.refit(training, model, added) for model in models])
    return replace(path.take(places), added=added.needed_for(path.terms))


def _promising(training: Training) -> tuple[Ints, Ints]:
    """Return the variables to search among, and those of them that may bend unasked.

    The strongest come first, so that nothing depends on the order of the table's columns.
    """
    plan = training.plan
    if plan.variables <= MOST_BENT:
        order: Ints = np.argsort(-pulls(training), kind="stable")
        return order, order
    first = plan.keep.copy()
    first[
        [
            variable
            for pair in (plan.constraints.pairs if plan.constraints else ())
            for variable in pair
        ]
    ] = True
    order, asked = screen.ranked(training, first), int(first.sum())
    searched = order if len(order) <= MOST_VARIABLES else order[: asked + SEARCHED]
    return searched, order[: min(asked, MOST_BENT) + MOST_BENT]


def _assemble(walk: Walk, models: list[Fitted]) -> Path:
    training, terms = walk.training, np.array(sorted(walk.columns), np.int64)
    coef = np.zeros((len(models), training.loss.width, len(terms)))
    for own, model in zip(coef, models, strict=True):
        own[:, terms.searchsorted(model.terms)] = model.coef
    xt = np.array([walk.columns[term] for term in terms.tolist()]).reshape(-1, training.rows)
    intercept = np.array([model.intercept for model in models] or np.empty(coef.shape[:2]))
    unconverged = sum(not model.converged for model in models)
    return assemble(
        training, coef, intercept, np.zeros(len(models)), unconverged, Columns(terms, xt)
    )
