"""Default runs, on two cores, of the ordinary tables on which an earlier release was slow."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench import Bench, duration, factor, memory, met_or_missed
from benchmarks.measuring import release
from benchmarks.measuring.timing import leanfit_run
from benchmarks.tables.league import LEAGUE
from benchmarks.tables.population import TARGET, Population, write_csv

RECORDED_HEART = 7.7  # seconds, on the machine of the times below


def _real(name: str, file: Path, _: int) -> list[str]:
    (entry,) = (one for one in LEAGUE if one.name == name)
    entry.frame().to_csv(file, index=False)
    return [str(file), f"--target={entry.target}"]


def _numbers(population: Population, file: Path, seed: int) -> list[str]:
    return [str(population.write(file, seed)), f"--target={TARGET}"]


def _many_levels(file: Path, seed: int) -> list[str]:
    """Five numbers that matter, and ten columns that do not."""
    rng = np.random.default_rng(seed)
    frame = Population(1000, 5, true=5).frame(rng)
    levels = pd.DataFrame(rng.integers(100, size=(len(frame), 10))).add_prefix("c")
    write_csv(frame.join("level " + levels.astype(str)), file)
    return [str(file), f"--target={TARGET}"]


# The table, the release's recorded seconds, and how much faster a run must be.
CLIFFS = {
    "Caravan, 5,000 × 85": (partial(_real, "Caravan"), 276, 20),
    "1,000 rows, ten columns of 100 levels": (_many_levels, 129, 8),
    "1,000 × 1,000": (partial(_numbers, Population(1000, 1000)), 65, 4),
    "5,000 × 600": (partial(_numbers, Population(5000, 600)), 132, 4),
    "lending_club, 5,000 × 22": (partial(_real, "lending_club"), 20, 2),
}


def run(bench: Bench) -> None:
    header = ("default run", "repeats", "leanfit", "peak memory", "release", "ratio", "target")
    for population in Population(100, 120), Population(200, 20, levels=5):  # compiles
        leanfit_run(*_numbers(population, bench.scratch / "table.csv", 0), "--repeats=1")
    with bench.table(*header):
        for name, cliff in CLIFFS.items():
            bench.measure(name, _cliff, *cliff, bench)


def _cliff(
    write: Callable[[Path, int], list[str]], recorded: float, target: float, bench: Bench
) -> tuple[object, ...]:
    arguments = write(bench.scratch / "table.csv", bench.seed)
    before = release.seconds(bench, arguments, recorded / RECORDED_HEART)
    done = leanfit_run(*arguments)
    ratio = before / done.seconds
    ours = done.repeats, duration(done.seconds), memory(done.peak)
    return *ours, duration(before), factor(ratio), met_or_missed(f"{target}×", ratio >= target)
