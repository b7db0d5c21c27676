"""The cost of a default study over rows × columns, for every family."""

from benchmarks.bench import Bench, RowCells, duration, factor, met_or_missed, progress
from benchmarks.measuring.growth import MOST_GROWTH
from benchmarks.measuring.studies import EstimatedCost
from benchmarks.tables.population import Population
from benchmarks.tables.scenarios import BY_FAMILY, SimulatedTable

SHAPES = (
    *((rows, 10) for rows in (100, 1000, 10_000, 100_000, 1_000_000)),
    *((rows, 100) for rows in (100, 1000, 10_000, 100_000)),
    *((rows, 1000) for rows in (100, 1000, 10_000)),
    (100, 2000),
    (100, 20_000),
    (1000, 10_000),
)
MOST_CELLS_WHEN_QUICK = 200_000


def run(bench: Bench) -> None:
    families = [family for family in BY_FAMILY if bench.wants(family)]
    repeat: dict[str, dict[tuple[int, int], float]] = {family: {} for family in families}

    def cell(family: str, rows: int, columns: int) -> str:
        with bench.attempt(f"{family}, {rows:,} × {columns:,}"):
            table = SimulatedTable.of(family, Population(rows, columns), bench.seed)
            cost = EstimatedCost.of(table.frame, **table.options)
            repeat[family][rows, columns] = cost.one_repeat
            progress(f"{family}, {rows:,} × {columns:,}: a fit takes {duration(cost.fit)}")
            return f"{duration(cost.study)} ({cost.problem.settings.repeats})"
        return "**failed**"

    for family in families:  # This compiles.
        table = SimulatedTable.of(family, Population(200, 120), bench.seed)
        EstimatedCost.of(table.frame, **table.options)
    with bench.table("CPU time (repeats)", *families):
        bench.note("Estimated from one inner fold, without stability, reference or report.")
        for rows, columns in SHAPES:
            if rows * columns <= MOST_CELLS_WHEN_QUICK or not bench.quick:
                cells = [cell(family, rows, columns) for family in families]
                bench.row(f"{rows:,} × {columns:,}", *cells)
    with bench.table("one repeat", "steepest step", "growth", "target"):
        for family in families:
            bench.measure(family, _steepest, repeat[family])


def _steepest(seconds: dict[tuple[int, int], float]) -> RowCells:
    """Find the costliest step to ten times the rows or, from a wide table, the columns."""
    steps = [((rows, columns), (10 * rows, columns)) for rows, columns in seconds]
    steps += [((rows, wide), (rows, 10 * wide)) for rows, wide in seconds if wide > rows]
    growth, *step = max((seconds[b] / seconds[a], a, b) for a, b in steps if b in seconds)
    shown = " to ".join(f"{rows:,} × {columns:,}" for rows, columns in step)
    return shown, factor(growth), met_or_missed(f"{MOST_GROWTH}×", growth <= MOST_GROWTH)
