"""Time steps on a table and on one ten times its size, in a process of their own."""

import io
import multiprocessing
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

import leanfit
from benchmarks.bench import Bench
from benchmarks.measuring.timing import flags, free_memory, memory_bound, seconds, with_peak_memory
from benchmarks.tables.population import TARGET, Population, write_csv
from benchmarks.tables.scenarios import SimulatedTable
from leanfit.cli.main import app

JOBS = 2
ONE_REPEAT = {"repeats": 1, "jobs": JOBS}
MOST_GROWTH = 12  # Ten times the size should take at most so many times as long.
_CHART_ENGINE_BYTES = 0.3e9  # Saving figures loads a JavaScript engine, which then stays loaded.


@dataclass(frozen=True)
class Files:
    """A folder with one table for each family of outcome, and with what the steps write."""

    folder: Path
    options: Mapping[str, dict[str, Any]]  # These are the options that each family's table needs.

    @classmethod
    def of(cls, population: Population, families: tuple[str, ...], folder: Path, seed: int) -> Self:
        folder.mkdir()
        options = {}
        for family in families:
            table = SimulatedTable.of(family, population, seed)
            options[family] = table.options
            write_csv(table.frame, folder / f"{family}.csv")
        return cls(folder, options)

    def table(self, name: str) -> Path:
        return self.folder / f"{name}.csv"

    @property
    def out(self) -> Path:
        return self.folder / "out"

    @property
    def model(self) -> Path:
        """This is the best model of the last run."""
        return self.out / "models" / "best.json"


Step = Callable[..., object]  # A step is called with the keyword `files`.


@dataclass(frozen=True)
class StepCost:
    """A step's seconds on both tables, and its peak memory and bound on the larger one."""

    small: float
    large: float
    peak: int
    bound: float

    @property
    def growth(self) -> float:
        return self.large / self.small


def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def compile_kernels(steps: Mapping[str, Step], small: Files) -> None:
    """Run each step once in a process that then ends, since the compiler keeps its memory.

    A step that fails here will fail again in `costs`, which reports it.
    """
    with _worker() as worker:
        for step in steps.values():
            worker.submit(step, files=small).exception()


def costs(
    steps: Mapping[str, Step], small: Files, large: Files, population: Population, bench: Bench
) -> Iterator[tuple[str, StepCost]]:
    """Measure the steps in order, since some use what others wrote.

    `population` is that of the larger table.
    """
    # Blanks add an indicator to every column, and three columns are cut into levels.
    terms = population.columns * (2 if population.blanks else 1) + 3 * max(population.levels - 1, 0)
    bound = memory_bound(population.rows, terms, JOBS)
    with _worker() as worker:
        pid = worker.submit(os.getpid).result()
        for name, step in steps.items():
            with bench.attempt(f"{name} on {population.shape}"):
                # A first call that imports, or loads kernels, would flatter the growth.
                before = min(worker.submit(seconds, step, files=small).result() for _ in range(2))
                worker.submit(free_memory).result()
                job = worker.submit(seconds, step, files=large)
                after, peak = with_peak_memory(pid, job.result)
                bound += _CHART_ENGINE_BYTES if "--figures" in name else 0
                yield name, StepCost(before, after, peak, bound)


def command(*words: object) -> None:
    """Run a leanfit command in this process, so that its time leaves out start-up."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as notes:
        if app([str(word) for word in words], standalone_mode=False):
            raise RuntimeError(notes.getvalue())


def run_command(family: str, files: Files, table: str | None = None, **options: object) -> None:
    given = flags(files.options[family] | ONE_REPEAT | options)
    command("run", files.table(table or family), *given, f"--out={files.out}")


def use_model(name: str, family: str, *more: str, files: Files) -> None:
    """Run the command `predict`, `validate` or `update` with the last run's model."""
    suffix = {"predict": ".csv", "validate": "", "update": ".json"}[name]
    command(name, files.model, files.table(family), *more, "-o", files.folder / (name + suffix))


def export(kind: str, *more: str, files: Files) -> None:
    command("export", files.model, f"--format={kind}", *more, "-o", files.folder / f"model.{kind}")


def estimator(name: str, family: str, files: Files) -> None:
    frame = pd.read_csv(files.table(family))
    y = frame.pop(TARGET)
    if "time" in frame:
        y = pd.DataFrame({"event": y == 1, "time": frame.pop("time")}).to_records(index=False)
    getattr(leanfit, name)().fit(frame, y).predict(frame)
