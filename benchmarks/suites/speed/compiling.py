"""What an empty cache adds to the first default run of each family."""

from benchmarks.bench import Bench, RowCells, duration, memory, met_or_missed
from benchmarks.measuring.timing import empty_caches, leanfit_run
from benchmarks.tables.population import Population
from benchmarks.tables.scenarios import BY_FAMILY, SimulatedTable

MOST_SECONDS = 20


def run(bench: Bench) -> None:
    with bench.table("first run", "compiling", "peak memory", "target"):
        bench.note("It includes building the report's bundle of chart libraries.")
        for family in bench.first_if_quick(list(BY_FAMILY)):
            bench.measure(family, _compiling, family, bench)


def _compiling(family: str, bench: Bench) -> RowCells:
    table = SimulatedTable.of(family, Population(300, 10, levels=4, curved=True), bench.seed)
    arguments = table.arguments(bench.scratch / "table.csv")
    env = empty_caches(bench.scratch / family)
    cold = leanfit_run(*arguments, "--repeats=1", env=env)
    warm = leanfit_run(*arguments, "--repeats=1", env=env)
    spent = cold.seconds - warm.seconds
    judged = met_or_missed(f"{MOST_SECONDS} s", spent <= MOST_SECONDS)
    return duration(spent), memory(cold.peak), judged
