"""Every family, option and command on a small table, and on one with ten times the rows."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import leanfit
from benchmarks.bench import Bench, RowCells, duration, factor, memory, met_or_missed
from benchmarks.measuring import growth
from benchmarks.measuring.growth import (
    MOST_GROWTH,
    Files,
    Step,
    StepCost,
    estimator,
    export,
    run_command,
    use_model,
)
from benchmarks.tables.population import Population, write_csv
from benchmarks.tables.scenarios import BY_FAMILY

SMALL = Population(600, 10, true=5, curved=True)
ESTIMATORS = {
    "binary": "LeanClassifier",
    "regression": "LeanRegressor",
    "survival": "LeanSurvival",
    "multiclass": "LeanClassifier",
}
# The options that act beside the methods are timed with the quickest, so that they show.
_with_lasso = partial(run_command, "binary", method="lasso")


def _joined(files: Files) -> None:
    _with_lasso(files, "left", join=files.table("right"), on="id")


def _functions(family: str, files: Files) -> None:
    frame, model = pd.read_csv(files.table(family)), leanfit.load(files.model)
    leanfit.validate(leanfit.update(model, frame).model, frame)
    model.predict(frame)


def _of_family(family: str) -> dict[str, Step]:
    steps = {
        "`run`": partial(run_command, family),
        "`predict --reasons`": partial(use_model, "predict", family, "--reasons=3"),
        "`validate`": partial(use_model, "validate", family),
        "`update`": partial(use_model, "update", family),
        "`update()`, `validate()`, `predict()`": partial(_functions, family),
    }
    if family in ESTIMATORS:
        steps[f"`{ESTIMATORS[family]}`"] = partial(estimator, ESTIMATORS[family], family)
    return {f"{family}: {name}": step for name, step in steps.items()}


# The steps of a group run together, since the later ones use the first one's model.
GROUPS: dict[str, dict[str, Step]] = {
    **{family: _of_family(family) for family in BY_FAMILY},
    "options": {
        "`--method lasso`": _with_lasso,
        "`--compare`": partial(_with_lasso, table="extras", compare="score"),
        "`--weights`": partial(_with_lasso, table="extras", weights="weight"),
        "`--by`": partial(_with_lasso, by="x0"),
        "`--prevalence`": partial(_with_lasso, prevalence="3%"),
        "`--permutations 10`": partial(_with_lasso, permutations=10),
        "`--join`": _joined,
        "`--monotone`": partial(run_command, "binary", monotone="x2=down"),
    },
    "exports": {
        "`--points`": partial(run_command, "binary", points=5),
        "`export` scorecard": partial(export, "scorecard"),
        "`--pairs`": partial(run_command, "binary", method="additive", pairs="x0:x4"),
        **{f"`export` {k}": partial(export, k) for k in ("sql", "python", "r", "xlsx", "latex")},
        "`export` sql for MySQL, with reasons": partial(
            export, "sql", "--dialect=mysql", "--reasons=3"
        ),
    },
}


def run(bench: Bench) -> None:
    sizes = SMALL, replace(SMALL, rows=10 * SMALL.rows)
    small, large = (_files(size, bench) for size in sizes)
    header = ("one repeat", *(size.shape for size in sizes), "growth", "peak memory", "bound")
    with bench.table(*header):
        bench.note(f"Times leave out start-up. `--only` takes one of: {', '.join(GROUPS)}.")
        for group in filter(bench.wants, GROUPS):
            growth.compile_kernels(GROUPS[group], small)
            for name, cost in growth.costs(GROUPS[group], small, large, sizes[1], bench):
                bench.row(name, *_cells(cost))


def _cells(cost: StepCost) -> RowCells:
    return (
        duration(cost.small),
        duration(cost.large),
        met_or_missed(f"{factor(cost.growth)}, of {MOST_GROWTH}×", cost.growth <= MOST_GROWTH),
        memory(cost.peak),
        met_or_missed(memory(cost.bound), cost.peak <= cost.bound),
    )


def _files(population: Population, bench: Bench) -> Files:
    """Write each family's table, one with a score and weights, and two halves to be joined."""
    files = Files.of(population, tuple(BY_FAMILY), bench.scratch / population.shape, bench.seed)
    frame, rng = pd.read_csv(files.table("binary")), np.random.default_rng(bench.seed)
    extras = {"score": frame.x0 + frame.x4, "weight": rng.uniform(0.5, 2, len(frame))}
    write_csv(frame.assign(**extras), files.table("extras"))
    frame["id"], right = [f"p{row}" for row in frame.index], ["x5", "x6", "x7", "x8", "x9"]
    write_csv(frame.drop(columns=right), files.table("left"))
    write_csv(frame[["id", *right]].sample(frac=1, random_state=rng), files.table("right"))
    return files
