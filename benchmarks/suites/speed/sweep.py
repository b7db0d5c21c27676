"""Every method and metric on seven kinds of table, each also at ten times the size."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.bench import Bench, RowCells, duration, factor, memory, met_or_missed, progress
from benchmarks.measuring import growth
from benchmarks.measuring.growth import MOST_GROWTH, ONE_REPEAT, Files, Step, StepCost
from benchmarks.measuring.studies import bare_study
from benchmarks.tables.population import Population
from leanfit.families.catalogue import FAMILIES
from leanfit.methods.catalogue import METHODS

KINDS = {
    "small": Population(100, 10, true=4),
    "tall": Population(3000, 20),
    "wide": Population(100, 500, true=4),
    "many-level": Population(600, 10, levels=50),
    "blank-ridden": Population(600, 20, blanks=0.3),
    "correlated": Population(400, 40, correlation=0.98),
    "rare": Population(1500, 15, prevalence=0.02),
}
SWEPT = ("binary", "regression")


def _study(family: str, files: Files, **options: object) -> None:
    bare_study(files.table(family), **files.options[family], **ONE_REPEAT, **options)


# The commands that use a model take a lasso's, as a default study's best model can have three
# columns on one table, and thousands on the next.
STEPS: dict[str, Step] = {
    **{one.name: partial(_study, "binary", method=one.name, stability=True) for one in METHODS},
    **{
        metric.name: partial(_study, family, method="lasso", metric=metric.name)
        for family in SWEPT
        for metric in FAMILIES[family].scoring.metrics
    },
    "`LeanClassifier`": partial(growth.estimator, "LeanClassifier", "binary"),
    "`LeanRegressor`": partial(growth.estimator, "LeanRegressor", "regression"),
    "`run`, numeric target": partial(growth.run_command, "regression"),
    "`run`": partial(growth.run_command, "binary"),
    "`run`, classic": partial(growth.run_command, "binary", protocol="classic"),
    "`predict`": partial(growth.use_model, "predict", "binary"),
    "`validate`": partial(growth.use_model, "validate", "binary"),
    "`export` xlsx": partial(growth.export, "xlsx"),
    "`run --figures`": partial(growth.run_command, "binary", method="lasso", figures="svg"),
}


def run(bench: Bench) -> None:
    costs, first = {}, Population(100, 120, levels=5, blanks=0.1)
    growth.compile_kernels(STEPS, Files.of(first, SWEPT, bench.scratch / "first", bench.seed))
    header = ("table", "size", "and ten times", "steepest growth", "target", "peak memory", "bound")
    with bench.table(*header):
        for index, (kind, population) in enumerate(KINDS.items()):
            if bench.wants(kind):
                with bench.attempt(kind):
                    pair = _sizes(population, np.random.default_rng([bench.seed, index]), bench)
                    costs[kind] = _sweep(kind, pair, bench)
                    bench.row(kind, *(size.shape for size in pair), *_worst(costs[kind]))
    with bench.table("larger table: time, growth, peak", *costs):
        for step in STEPS if costs else ():
            bench.row(step, *(_cell(each.get(step)) for each in costs.values()))


def _sizes(
    population: Population, rng: np.random.Generator, bench: Bench
) -> tuple[Population, Population]:
    """The seed moves each dimension by up to a fifth, so that no shape can be tuned for."""
    rows, columns = (
        round(n * rng.uniform(0.8, 1.2)) for n in (population.rows, population.columns)
    )
    base = replace(population, rows=min(rows, 600) if bench.quick else rows, columns=columns)
    longer = "columns" if columns > rows else "rows"
    return base, replace(base, **{longer: 10 * getattr(base, longer)})


def _sweep(kind: str, pair: tuple[Population, Population], bench: Bench) -> dict[str, StepCost]:
    small, large = (
        Files.of(size, SWEPT, bench.scratch / f"{kind} {size.shape}", bench.seed) for size in pair
    )
    costs = {}
    for step, cost in growth.costs(STEPS, small, large, pair[1], bench):
        costs[step] = cost
        progress(f"{kind}, {step}: {_cell(cost)}")
    return costs


def _worst(costs: dict[str, StepCost]) -> RowCells:
    steepest, steep = max(costs.items(), key=lambda step: step[1].growth)
    fullest, full = max(costs.items(), key=lambda step: step[1].peak / step[1].bound)
    return (
        f"{steepest}, {factor(steep.growth)}",
        met_or_missed(f"{MOST_GROWTH}×", steep.growth <= MOST_GROWTH),
        f"{fullest}, {memory(full.peak)}",
        met_or_missed(memory(full.bound), full.peak <= full.bound),
    )


def _cell(cost: StepCost | None) -> str:
    if not cost:
        return "**failed**"
    return f"{duration(cost.large)}, {factor(cost.growth)}, {memory(cost.peak)}"
