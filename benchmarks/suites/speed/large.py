"""Default runs on large tables, as whole processes on two cores, beside earlier releases."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.bench import Bench, RowCells, duration, memory, met_or_missed, speedup_cells
from benchmarks.measuring import release
from benchmarks.measuring.profiler import where_a_run_goes
from benchmarks.measuring.timing import leanfit_run, median_run, memory_bound
from benchmarks.tables.population import TARGET, Population
from benchmarks.tables.scenarios import ManyClasses, Scenario, SimulatedTable, Survival


@dataclass(frozen=True)
class LargeTable:
    outcome: str
    scenario: Scenario
    least_speedup: float  # This is the target, over the last release.
    most_bytes: float | None = None

    @property
    def name(self) -> str:
        return f"{self.scenario.population.shape}, {self.outcome}"


LARGE_TABLES = (
    LargeTable("yes or no", Scenario(Population(200_000, 40)), 2),
    LargeTable("time to event", Survival(Population(100_000, 30, strength=1)), 3),
    LargeTable("ten classes", ManyClasses(Population(20_000, 30, strength=1)), 3),
    LargeTable("500 small effects", Scenario(Population(2000, 5000, prevalence=None, true=500)), 3),
    LargeTable("five classes", ManyClasses(Population(800, 20_000), classes=5), 2, 1.2e9),
)
# Version 0.1.0 took these seconds, all on one machine.
RECORDED = {"heart": 3.59, "tall": 272, "wide": 8.94}


def run(bench: Bench) -> None:
    shrink = 100 if bench.quick else 1
    tall, wide = Population(1_000_000 // shrink, 50), Population(200, 20_000 // shrink)
    ours = "default run", "leanfit", "peak memory"
    with bench.table(*ours, "bound", "version 0.1.0", "ratio", "target"):
        bench.measure(f"tall, {tall.shape}", _against_the_first, tall, RECORDED["tall"], 2, bench)
        bench.measure(f"wide, {wide.shape}", _against_the_first, wide, RECORDED["wide"], 0.9, bench)
    with bench.table(*ours, "last release", "ratio", "target"):
        for table in LARGE_TABLES:
            bench.measure(table.name, _against_the_last, table, bench)


def _against_the_first(
    population: Population, recorded: float, least_speedup: float, bench: Bench
) -> RowCells:
    file = population.write(bench.scratch / "table.csv", bench.seed)
    arguments = [str(file), f"--target={TARGET}"]
    done = leanfit_run(*arguments)
    bound = memory_bound(population.rows, population.columns, jobs=2)
    judged = met_or_missed(memory(bound), done.peak <= bound)
    ours = duration(done.seconds), memory(done.peak), judged
    if bench.quick:  # The recorded times are not of these smaller tables.
        return *ours, "", "", ""
    before = release.seconds_of_first(bench, arguments, recorded / RECORDED["heart"])
    return *ours, duration(before), *speedup_cells(before / done.seconds, least_speedup)


def _against_the_last(table: LargeTable, bench: Bench) -> RowCells:
    versions = None, release.environment()
    population = replace(table.scenario.population, rows=300, columns=400, true=10)
    small = _written(replace(table.scenario, population=population), bench)
    for env in versions:  # This compiles the kernels of wide tables, and those of shapes.
        leanfit_run(*small, "--repeats=1", "--folds=2", "--inner-folds=2", "--shape=auto", env=env)

    arguments = _written(table.scenario, bench)
    turns = [[leanfit_run(*arguments, env=env) for env in versions] for _ in range(bench.rounds)]
    now, before = map(median_run, zip(*turns, strict=True))
    ratio, peak = before.seconds / now.seconds, memory(now.peak)
    if table.most_bytes:
        peak += f"; {met_or_missed(memory(table.most_bytes), now.peak <= table.most_bytes)}"
    if ratio < table.least_speedup:
        bench.note(f"{table.name}, takes {where_a_run_goes(bench.scratch, *arguments)}.")
    released = f"{duration(before.seconds)}, {memory(before.peak)}"
    return duration(now.seconds), peak, released, *speedup_cells(ratio, table.least_speedup)


def _written(scenario: Scenario, bench: Bench) -> list[str]:
    """Write a table of this scenario, and return the arguments that study it."""
    table = SimulatedTable.drawn(scenario, np.random.default_rng(bench.seed))
    return table.arguments(bench.scratch / "table.csv")
