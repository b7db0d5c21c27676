"""See how the chosen variables change when the method is refitted on bootstrap resamples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.table import BLANK, Table
from leanfit.methods.catalogue import CATALOGUE
from leanfit.model.definition.fields import Numeric
from leanfit.model.fitted import Model
from leanfit.study.execution.runner import Runner, Task
from leanfit.study.problem import Problem
from leanfit.study.resampling.stand_ins import StandIns
from leanfit.study.result import ResampledEffect, Stability
from leanfit.study.rules import NO_MODEL

MOST_DRAWN = 30  # The contributions of so many variables of a model are followed.
RESAMPLE_EFFORT = 0.4  # A resample takes this share of the time of a fit of all methods.
_POINTS = 32  # A contribution is evaluated at so many values.
_TASKS = 20  # The resamples are split into so many tasks.


@dataclass(frozen=True)
class Grid:
    """These made-up rows run through the values of the final models' variables."""

    table: Table
    variables: Ints
    at: Mapping[str, Floats | tuple[str, ...]]  # It has the same order as `variables`.

    @classmethod
    def of(cls, table: Table, models: Sequence[Model]) -> Self:
        drawn = {one.name: one for model in models for one in model.variables[:MOST_DRAWN]}
        numbers = np.full((_POINTS, table.numbers.shape[1]), np.nan, order="F")
        codes = np.full((_POINTS, table.codes.shape[1]), BLANK, table.codes.dtype, order="F")
        indices = [index for index, one in enumerate(table.variables) if one.name in drawn]
        at: dict[str, Floats | tuple[str, ...]] = {}
        for variable in (table.variables[index] for index in indices):
            fitted = drawn[variable.name]
            if isinstance(fitted, Numeric):
                evenly = np.linspace(*fitted.range, _POINTS - len(fitted.edges))
                at[fitted.name] = points = np.union1d(evenly, fitted.edges)
                numbers[: len(points), variable.column] = points
            else:
                named = [code for code, one in enumerate(variable.levels) if one in fitted.levels]
                at[fitted.name] = tuple(variable.levels[code] for code in named[:_POINTS])
                codes[: len(named), variable.column] = named[:_POINTS]
        return cls(replace(table, numbers=numbers, codes=codes), np.array(indices, np.int64), at)


def of_models(problem: Problem, pool: Runner, models: Mapping[int, Model]) -> dict[int, Stability]:
    """Measure the stability of each candidate, given its final model."""
    total = problem.settings.resamples
    if not total:
        return {}
    selecting = [candidate for candidate in models if _selects(problem, candidate)]
    grid = Grid.of(problem.dataset.table, [models[candidate] for candidate in selecting])
    parts = min(total, _TASKS) if selecting else 0
    batches = [range(total * i // parts, total * (i + 1) // parts) for i in range(parts)]
    tasks = {
        f"resamples {batch.start}": Task(
            refit_resamples, (selecting, grid, batch), len(batch) * RESAMPLE_EFFORT
        )
        for batch in batches
    }
    refitted = [np.concatenate(each) for each in zip(*pool.start(tasks)(), strict=True)]

    stand_ins, by_candidate = StandIns.of(problem), {}
    for candidate, model in models.items():
        if candidate in selecting:
            chosen, values = (each[:, selecting.index(candidate)] for each in refitted)
            effects = {
                name: ResampledEffect(at, values[:, place, : len(at)])
                for place, (name, at) in enumerate(grid.at.items())
                if name in model.names[:MOST_DRAWN]
            }
        else:  # It takes every variable, or only the kept ones.
            chosen, effects = np.tile(problem.kept | (candidate != NO_MODEL), (total, 1)), {}
        by_candidate[candidate] = _summarised(problem, stand_ins, chosen, effects)
    return by_candidate


def _summarised(
    problem: Problem, stand_ins: StandIns, chosen: Bools, effects: Mapping[str, ResampledEffect]
) -> Stability:
    """Sum up the (resamples, variables) marks of what one candidate chose."""
    sizing, times = problem.sizing, chosen.sum(axis=0)
    order = np.argsort(-times, kind="stable")[: np.count_nonzero(times)]
    substitutes, compared = stand_ins.among(order, chosen[:, order])
    # A block counts once, by its first variable. What is kept was never a choice.
    bought, is_open = sizing.bought(chosen), sizing.is_first & ~sizing.bought(problem.kept)
    return Stability(
        variables=tuple(problem.dataset.table.variables[index].name for index in order),
        chosen=chosen[:, order],
        index=stability_index(bought[:, is_open]),
        measurements=_frequency_by_measurement(problem, bought),
        substitutes=substitutes,
        compared=compared,
        contributions=effects,
    )


def _frequency_by_measurement(problem: Problem, bought: Bools) -> dict[str, float]:
    """Where there are blocks, return how often each measurement was bought, from the commonest."""
    sizing, variables = problem.sizing, problem.dataset.table.variables
    if not sizing.blocks:
        return {}
    block_at = {members[0]: name for name, members in sizing.blocks.items()}
    share = bought.mean(axis=0) * sizing.is_first
    order = np.argsort(-share, kind="stable")[: np.count_nonzero(share)]
    return {block_at.get(first, variables[first].name): float(share[first]) for first in order}


def _selects(problem: Problem, candidate: int) -> bool:
    return CATALOGUE[problem.candidates[candidate].method].selects


def refit_resamples(
    problem: Problem, candidates: Sequence[int], grid: Grid, resamples: range
) -> tuple[Bools, Floats]:
    """Refit the candidates on each resample.

    Return the variables that they chose, as (resamples, candidates, variables), and their
    contributions on the grid, as (resamples, candidates, grid variables, points, outputs).
    """
    keys = [problem.candidates[candidate] for candidate in candidates]
    short = problem.narrowed_to(keys)
    # For each method, these list its places in `candidates` and those on its own path.
    wanted: dict[str, tuple[list[int], list[int]]] = {}
    for index, key in enumerate(keys):
        indices, positions = wanted.setdefault(key.method, ([], []))
        indices.append(index)
        positions.append(short.candidates[short.spans[key.method]].index(key))

    chosen = np.empty((len(resamples), len(keys), len(problem.kept)), bool)
    values = np.empty((*chosen.shape[:2], len(grid.variables), _POINTS, problem.plan.targets))
    for place, resample in enumerate(resamples):
        rows = _bootstrap_rows(problem, resample)
        encoder, training = short.training(rows, to_rank=True, rough=True)
        x = encoder.design(problem.layout, grid.table, np.arange(_POINTS))
        for method, (indices, positions) in wanted.items():
            path = problem.without_confounds(short.fit(method, training, np.array(positions)))
            chosen[place, indices] = problem.variables_of(path)
            # The term of a pair has two variables, and so counts for neither.
            owns = (problem.term_variables(path) == grid.variables[:, None, None]).all(axis=2)
            coef = path.coef[:, None] * owns[:, None]
            values[place, indices] = path.columns(x) @ coef.swapaxes(2, 3)
        del training  # Otherwise two designs would be held while the next is made.
    return chosen, values


def _bootstrap_rows(problem: Problem, resample: int) -> Ints:
    """Draw rows with replacement, or whole groups if there are any."""
    groups = problem.all_rows if problem.dataset.groups is None else problem.dataset.groups
    units = int(groups.max()) + 1
    drawn = np.random.default_rng([problem.settings.seed, resample]).integers(units, size=units)
    return np.repeat(problem.all_rows, np.bincount(drawn, minlength=units)[groups])


def stability_index(chosen: Bools) -> float | None:
    """Return 1 if all resamples agree, and 0 for a random choice (Nogueira, Sechidis, Brown 2018).

    Their index would call nearly equal lists unstable if these hold nearly every variable, since
    long lists agree by chance. So no more than half of the agreement is put down to chance.
    """
    if chosen.all() or not chosen.any():  # There is no choice to judge.
        return None
    share = chosen.mean()
    return float(1 - chosen.var(axis=0, ddof=1).mean() / (share * (1 - min(share, 0.5))))
