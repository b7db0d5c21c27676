"""Default runs as whole processes on two cores, beside that of heart."""

from dataclasses import replace
from functools import partial

from benchmarks.bench import Bench, RowCells, duration, factor, memory, met_or_missed
from benchmarks.measuring import release
from benchmarks.measuring.timing import (
    LEANFIT,
    Environment,
    Finished,
    execute,
    leanfit_run,
    median_of,
    median_run,
    time_in_turns,
)
from benchmarks.tables.league import LEAGUE, LeagueTable
from benchmarks.tables.population import Population
from benchmarks.tables.public import HEART, PUBLIC_TABLES, PublicTable, cancer_arguments
from benchmarks.tables.scenarios import BY_FAMILY, SimulatedTable


def run(bench: Bench) -> None:
    leanfit_run(*HEART.arguments, "--repeats=1")  # This compiles.
    heart = median_run(leanfit_run(*HEART.arguments) for _ in range(bench.rounds))
    with bench.table("two cores", "repeats", "leanfit", "peak memory", "target"):
        bench.measure("`--help`", _help)
        bench.measure("heart, beside the release", _beside_release, heart)
        for family in () if bench.quick else BY_FAMILY:
            bench.measure(f"family {family}, 1,000 × 30", _family, family, heart.seconds, bench)
        for entry in () if bench.quick else LEAGUE:
            bench.measure(f"league {entry.name}", _league, entry, heart.seconds, bench)
        bench.measure("public cancer", lambda: _within(10, cancer_arguments(bench.scratch)))
        for table in () if bench.quick else PUBLIC_TABLES:
            bench.measure(f"public {table.name}", _public, table)


def _cells(done: Finished, target: str, met: bool) -> RowCells:
    return done.repeats, duration(done.seconds), memory(done.peak), met_or_missed(target, met)


def _help() -> RowCells:
    spent = median_of(lambda: execute(*LEANFIT, "--help").seconds, 5)
    return "", duration(spent), "", met_or_missed("0.3 s", spent < 0.3)


def _beside_release(heart: Finished) -> RowCells:
    def turn(env: Environment) -> float:
        return leanfit_run(*HEART.arguments, env=env).seconds

    turns = {"now": partial(turn, {}), "before": partial(turn, release.environment())}
    turns["before"]()  # This compiles.
    now, before = time_in_turns(turns, 3).values()
    target = f"{factor(now / before)} the last release's time; at most 1.5×"
    return _cells(replace(heart, seconds=now), target, now / before <= 1.5)


def _beside_heart(heart: float, most: float, arguments: list[str]) -> RowCells:
    done = leanfit_run(*arguments)
    ratio = done.seconds / heart
    return _cells(done, f"{factor(ratio)} heart's time; at most {most}×", ratio <= most)


def _family(family: str, heart: float, bench: Bench) -> RowCells:
    def written(rows: int) -> list[str]:
        table = SimulatedTable.of(family, Population(rows, 30), bench.seed)
        return table.arguments(bench.scratch / f"{rows}.csv")

    leanfit_run(*written(100), "--repeats=1", "--folds=2", "--inner-folds=2")  # This compiles.
    return _beside_heart(heart, 2, written(1000))


def _league(entry: LeagueTable, heart: float, bench: Bench) -> RowCells:
    return _beside_heart(heart, 4, entry.arguments(bench.scratch / "table.csv"))


def _public(table: PublicTable) -> RowCells:
    return _within(10 if table.small else 60, table.arguments)


def _within(most_seconds: float, arguments: list[str]) -> RowCells:
    done = leanfit_run(*arguments)
    return _cells(done, f"{most_seconds} s", done.seconds <= most_seconds)
