"""Default runs, on two cores, of the ordinary tables on which version 0.1.0 was slow."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench import Bench, RowCells, duration, memory, speedup_cells
from benchmarks.measuring import release
from benchmarks.measuring.timing import leanfit_run
from benchmarks.tables.league import LEAGUE
from benchmarks.tables.population import TARGET, Population, write_csv

RECORDED_HEART = 7.7  # Version 0.1.0 took these seconds on the machine of the times below.


def _real(name: str, file: Path, _: int) -> list[str]:
    (entry,) = (one for one in LEAGUE if one.name == name)
    return entry.arguments(file)


def _numbers(population: Population, file: Path, seed: int) -> list[str]:
    return [str(population.write(file, seed)), f"--target={TARGET}"]


def _many_levels(file: Path, seed: int) -> list[str]:
    """Five numbers matter, and ten columns of levels do not."""
    rng = np.random.default_rng(seed)
    frame = Population(1000, 5, true=5).frame(rng)
    levels = pd.DataFrame(rng.integers(100, size=(len(frame), 10))).add_prefix("c")
    write_csv(frame.join("level " + levels.astype(str)), file)
    return [str(file), f"--target={TARGET}"]


# Each has a function that writes it, the recorded seconds of version 0.1.0, and the least speedup.
SLOW_TABLES = {
    "Caravan, 5,000 × 85": (partial(_real, "Caravan"), 276, 20),
    "1,000 rows, ten columns of 100 levels": (_many_levels, 129, 8),
    "1,000 × 1,000": (partial(_numbers, Population(1000, 1000)), 65, 4),
    "5,000 × 600": (partial(_numbers, Population(5000, 600)), 132, 4),
    "lending_club, 5,000 × 22": (partial(_real, "lending_club"), 20, 2),
}


def run(bench: Bench) -> None:
    for population in Population(100, 120), Population(200, 20, levels=5):  # This compiles.
        leanfit_run(*_numbers(population, bench.scratch / "table.csv", 0), "--repeats=1")
    ours = "default run", "repeats", "leanfit", "peak memory"
    with bench.table(*ours, "version 0.1.0", "ratio", "target"):
        for name, workload in SLOW_TABLES.items():
            bench.measure(name, _against_the_first, *workload, bench)


def _against_the_first(
    write: Callable[[Path, int], list[str]], recorded: float, least_speedup: float, bench: Bench
) -> RowCells:
    arguments = write(bench.scratch / "table.csv", bench.seed)
    before = release.seconds_of_first(bench, arguments, recorded / RECORDED_HEART)
    done = leanfit_run(*arguments)
    ours = done.repeats, duration(done.seconds), memory(done.peak)
    return *ours, duration(before), *speedup_cells(before / done.seconds, least_speedup)
