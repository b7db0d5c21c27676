"""Default runs on the largest shapes, as whole processes on two cores."""

from benchmarks.bench import Bench, duration, factor, memory, met_or_missed
from benchmarks.measuring import release
from benchmarks.measuring.timing import leanfit_run, memory_bound
from benchmarks.tables.population import TARGET, Population

RECORDED_HEART = 3.59  # seconds, on the machine of the release's times below


def run(bench: Bench) -> None:
    shrink = 100 if bench.quick else 1
    tall, wide = Population(1_000_000 // shrink, 50), Population(200, 20_000 // shrink)
    header = ("default run", "leanfit", "peak memory", "bound", "release", "ratio", "target")
    with bench.table(*header):
        bench.measure(f"tall, {tall.shape}", _default, tall, bench, 272, 2)
        bench.measure(f"wide, {wide.shape}", _default, wide, bench, 8.94, 0.9)


def _default(
    population: Population, bench: Bench, recorded: float, target: float
) -> tuple[object, ...]:
    file = population.write(bench.scratch / "table.csv", bench.seed)
    arguments = [str(file), f"--target={TARGET}"]
    done = leanfit_run(*arguments)
    bound = memory_bound(population.rows, population.columns, jobs=2)
    ours = (
        duration(done.seconds),
        memory(done.peak),
        met_or_missed(memory(bound), done.peak <= bound),
    )
    if bench.quick:
        return *ours, "", "", ""
    before = release.seconds(bench, arguments, recorded / RECORDED_HEART)
    ratio = before / done.seconds
    return *ours, duration(before), factor(ratio), met_or_missed(f"{target}×", ratio >= target)
