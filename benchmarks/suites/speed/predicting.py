"""`leanfit predict` as a whole process, from one CSV to another, for every kind of model."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bench import Bench, RowCells, duration, memory, met_or_missed
from benchmarks.measuring.studies import bare_study
from benchmarks.measuring.timing import LEANFIT, Finished, execute, median_run
from benchmarks.tables.population import Population, write_csv
from benchmarks.tables.scenarios import BY_FAMILY, SimulatedTable

PLAIN = Population(1000, 10)


@dataclass(frozen=True)
class Kind:
    """A kind of model: the table and the options of its study, and the arguments of `predict`."""

    family: str = "binary"
    population: Population = PLAIN
    options: dict[str, Any] = field(default_factory=lambda: {"method": "lasso"})
    arguments: tuple[str, ...] = ()


KINDS = {
    **{family: Kind(family) for family in BY_FAMILY},
    "shapes and pairs": Kind(population=replace(PLAIN, curved=True), options={"pairs": "x0:x2"}),
    "points": Kind(options={"points": 5}),
    "imputing": Kind(
        population=replace(PLAIN, blanks=0.1), options={"method": "lasso", "impute": "iterative"}
    ),
    "three reasons": Kind(arguments=("--reasons=3",)),
    "50 columns": Kind(population=replace(PLAIN, columns=50)),
}


def run(bench: Bench) -> None:
    many = 100_000 if bench.quick else 1_000_000
    with bench.table("model", "1,000 rows", "target", f"{many:,} rows", "target", "peak memory"):
        for name, kind in KINDS.items():
            if kind.family == "binary" or not bench.quick:
                bench.measure(name, _predicting, kind, many, bench)


def _predicting(kind: Kind, many: int, bench: Bench) -> RowCells:
    table = SimulatedTable.of(kind.family, kind.population, bench.seed)
    model = bench.scratch / "model.json"
    quickly = {"repeats": 1, "folds": 2, "inner_folds": 3}
    result = bare_study(table.frame, **table.options, **kind.options, **quickly)
    result.choices["best"].model.save(model)

    def predict(rows: int, rounds: int) -> Finished:
        file = _new_rows(replace(kind.population, rows=rows, curved=False), bench)
        command = ("predict", model, file, *kind.arguments, "-o", bench.scratch / "predicted.csv")
        return median_run(execute(*LEANFIT, *command) for _ in range(rounds))

    small, large = predict(1000, 3), predict(many, 1)
    return (
        duration(small.seconds),
        met_or_missed("1 s", small.seconds < 1),
        duration(large.seconds),
        met_or_missed("5 s", large.seconds < 5),
        memory(large.peak),
    )


def _new_rows(population: Population, bench: Bench) -> Path:
    """Write rows to predict. They have the exposure that counts need, which other models ignore."""
    file = bench.scratch / f"{population.shape} {population.blanks}.csv"
    if not file.exists():
        write_csv(population.frame(np.random.default_rng(bench.seed + 1)).assign(years=2), file)
    return file
