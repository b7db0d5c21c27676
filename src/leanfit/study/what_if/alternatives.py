"""Find, for each variable or block of the model, the best model of that size that lacks it."""

from dataclasses import replace

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.data.table import Dataset
from leanfit.methods.catalogue import CATALOGUE
from leanfit.study.evaluation import RuleEvaluator
from leanfit.study.execution.runner import Runner, Task
from leanfit.study.folds.fold import run_fold
from leanfit.study.problem import Problem
from leanfit.study.result import Alternative, Choice
from leanfit.study.rules import Rule
from leanfit.study.splits.pairs import Split
from leanfit.study.what_if.baseline import Baseline

# Each omission reruns the folds, so only the strongest variables are omitted.
MOST_OMITTED = 10
# All the omissions together use as many repeats as this many studies would.
_STUDIES = 2
# This method adds only what is new, so it finds a stand-in that another one may pass over.
_STAND_IN_METHOD = "stepwise"


def alternatives(
    evaluator: RuleEvaluator, pool: Runner, choice: Choice, effort: float
) -> dict[str, Alternative]:
    """Omit each variable or block in turn. `effort` is their share of the progress bar."""
    problem, dataset = evaluator.problem, evaluator.problem.dataset
    names = np.array([variable.name for variable in dataset.table.variables], object)
    in_model = _measurements(dataset, choice.model.names)
    members = {name: np.isin(names, dataset.blocks.get(name, [name])) for name in in_model}
    omitted = [name for name in in_model if not problem.kept[members[name]].any()][:MOST_OMITTED]
    if not omitted:
        return {}

    baseline = Baseline(evaluator, choice, _STUDIES / len(omitted))
    fits, picks = baseline.fits(), baseline.picks
    size = max(choice.size, evaluator.selections[-1].inner.size[choice.candidate])
    each = effort / len(omitted) / len(fits)
    waits = {
        name: pool.start(
            {
                f"without {place} {index}": Task(
                    _best_without, (split, members[name], picks[index], size), each
                )
                for index, split in fits
            }
        )
        for place, name in enumerate(omitted)
    }
    with_it, by_omitted = baseline.own_linear(), {}
    for name, wait in waits.items():
        linear, used, sizes = zip(*wait(), strict=True)
        variables = tuple(names[used[-1]])
        instead = tuple(one for one in _measurements(dataset, variables) if one not in in_model)
        difference = baseline.difference(linear, with_it)
        by_omitted[name] = Alternative(variables, instead, sizes[-1], difference)
    return by_omitted


def _measurements(dataset: Dataset, variables: tuple[str, ...]) -> list[str]:
    """Name each variable's block, or else the variable, once."""
    block_of = {member: block for block, members in dataset.blocks.items() for member in members}
    return list(dict.fromkeys(block_of.get(name, name) for name in variables))


def _best_without(
    problem: Problem, split: Split, omitted: Bools, candidate: int, size: float
) -> tuple[Floats, Bools, float]:
    """Choose on the training rows. Return the linear predictors, the variables and their size."""
    methods = {problem.candidates[candidate].method, _STAND_IN_METHOD}
    if not any(CATALOGUE[one].selects for one in methods & {*problem.settings.methods}):
        size = np.inf  # These methods take every variable, so no limit could be met.
    sizes = problem.plan.sizes[problem.plan.sizes <= size]
    # One size smaller is tried too, for when nothing is left that could take the place.
    problem = _without(problem, omitted).narrowed(methods, sizes[-2:])
    selection = run_fold(problem, split)
    pick, refit = selection.pick(problem, Rule("max-size", size)), selection.refit
    used = problem.variables_of(refit.path)[refit.position(pick)]
    linear = refit.linear(problem, split.test, np.array([pick]))[0]
    return linear, used, float(refit.sizes_of(pick))


def _without(problem: Problem, omitted: Bools) -> Problem:
    """Make these variables constant. No method can then use them, and all else keeps its place."""
    table = problem.dataset.table
    table = replace(table, numbers=table.numbers.copy("F"), codes=table.codes.copy("F"))
    for index in np.flatnonzero(omitted):
        values = table.values(table.variables[index])
        values[:] = values[0]
    return replace(problem, dataset=replace(problem.dataset, table=table))
