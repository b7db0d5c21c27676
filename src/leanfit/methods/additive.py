"""The additive method sums lines, logs, curves and pairs, each shrunk as the evidence asks.

One forward search (`shapes/`) gives a sequence of models, and each size gets the last that is
within it. For tables of many small effects, two more candidates have every variable.
"""

from dataclasses import replace

import numpy as np

from leanfit.arrays import Ints
from leanfit.design.blocks import Added
from leanfit.methods.shapes import long_tables
from leanfit.methods.shapes.forward import AdditiveFit, ForwardSearch
from leanfit.methods.shapes.points import CardMaker
from leanfit.methods.shapes.screening import MOST_UNSCREENED, screen
from leanfit.methods.shared.limits import allowances
from leanfit.methods.shared.path import Candidate, Path, Plan, gather
from leanfit.methods.shared.training import Columns, Training, assemble, once_per_fold

_MOST_MOVES = 40  # This is a judgement that keeps the search quick.
# A model of every variable tries these multiples of the least prior variance. They are a judgement.
_TAU_MULTIPLES = (0.5, 3.0)


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    kept = [plan.kept_size] if plan.keep.any() else []
    sizes, total = [*kept, *plan.sizes.tolist()], plan.sizing.total
    everything = (Candidate("additive", total, total, one) for one in _tau_multiples(plan))
    return (*(Candidate("additive", size, size) for size in sizes), *everything)


def _tau_multiples(plan: Plan) -> tuple[float, ...]:
    """Return the priors of the models that use every variable, if such models are allowed."""
    if plan.constraints and plan.constraints.points:
        return ()
    affordable = len(plan.sizes) and plan.sizes[-1] >= plan.sizing.total * (1 - 1e-9)
    return _TAU_MULTIPLES if affordable and plan.variables <= MOST_UNSCREENED else ()


def fit(training: Training, wanted: Ints | None = None) -> Path:
    wanted = np.arange(len(candidates(training.plan))) if wanted is None else wanted
    if training.plan.keep.any():
        return _whole_path(training).take(wanted)
    return _path(training, wanted + 1)  # With nothing kept, the first model is no candidate.


def fit_kept(training: Training) -> Path:
    """Fit the kept variables alone, with their shapes and directions."""
    return _whole_path(training).take(slice(1))


@once_per_fold
def _whole_path(training: Training) -> Path:
    """Fit every model, so that `fit` and `fit_kept` share one search."""
    return _path(training, slice(None))


def _path(training: Training, wanted: Ints | slice) -> Path:
    """Fit the `wanted` ones of the models that `_search` lists."""
    plan, sample = training.plan, long_tables.sample(training)
    search = ForwardSearch(sample, *screen(sample))
    models, listed = _search(search, on_all_rows=sample is training)
    distinct, places = np.unique(listed[wanted], return_inverse=True)
    models, blocks = [models[index] for index in distinct], dict(search.basis.added)
    if search.pairs:
        blocks |= search.pairs.products
    if plan.constraints and plan.constraints.points:
        maker = CardMaker(search, plan.constraints.points)
        models = list(map(maker.card, models))
        blocks |= maker.scores
    added = Added(blocks)
    if sample is training:
        path = _assemble(search, models)
    else:
        path = gather([long_tables.refit(training, model, added) for model in models])
    return replace(path.take(places), added=added.needed_for(path.terms))


def _search(search: ForwardSearch, on_all_rows: bool) -> tuple[list[AdditiveFit], Ints]:
    """Run the search, and return its models with a list of indices into them.

    The list has the kept variables alone, a model for each size, and the models of every variable.
    """
    plan = search.training.plan
    allowance = allowances(plan)
    models = [search.reshape()]
    while len(models) <= _MOST_MOVES and search.step(allowance.max(initial=-1.0)):
        models.append(search.reshape())
    listed = [0]
    for most in allowance:
        listed.append(max(index for index, model in enumerate(models) if model.cost <= most))
    for multiple in _tau_multiples(plan):
        if on_all_rows:  # In a long table, a variable that the search left out adds nothing.
            models.append(search.with_every_variable(multiple))
        listed.append(len(models) - 1)
    return models, np.array(listed)


def _assemble(search: ForwardSearch, models: list[AdditiveFit]) -> Path:
    training, terms = search.training, np.array(sorted(search.columns), np.int64)
    coef = np.zeros((len(models), training.loss.width, len(terms)))
    for own, model in zip(coef, models, strict=True):
        own[:, terms.searchsorted(model.terms)] = model.coef
    xt = np.array([search.columns[term] for term in terms.tolist()]).reshape(-1, training.rows)
    intercept = np.array([model.intercept for model in models] or np.empty(coef.shape[:2]))
    unconverged = sum(not model.converged for model in models)
    no_single_penalty = np.zeros(len(models))
    return assemble(training, coef, intercept, no_single_penalty, unconverged, Columns(terms, xt))
