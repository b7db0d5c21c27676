"""What an empty cache adds to the first default run of each family."""

from benchmarks.bench import Bench, duration, memory, met_or_missed
from benchmarks.measuring.timing import leanfit_run
from benchmarks.tables.population import Population
from benchmarks.tables.scenarios import BY_FAMILY, SimulatedTable

MOST_SECONDS = 20


def run(bench: Bench) -> None:
    with bench.table("first run", "compiling", "peak memory", "target"):
        bench.note("It includes building the report's bundle of chart libraries.")
        for family in list(BY_FAMILY)[: 1 if bench.quick else None]:
            bench.measure(family, _compiling, family, bench)


def _compiling(family: str, bench: Bench) -> tuple[str, ...]:
    table = SimulatedTable.of(family, Population(300, 10, levels=4, curved=True), bench.seed)
    arguments, folder = table.arguments(bench.scratch / "table.csv"), bench.scratch / family
    empty = {"LEANFIT_CACHE": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "numba")}
    cold, warm = (leanfit_run(*arguments, "--repeats=1", **empty) for _ in range(2))
    spent = cold.seconds - warm.seconds
    return (
        duration(spent),
        memory(cold.peak),
        met_or_missed(f"{MOST_SECONDS} s", spent <= MOST_SECONDS),
    )
