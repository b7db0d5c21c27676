"""Default runs as whole processes on two cores, beside that of heart."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from benchmarks.bench import Bench, duration, factor, memory, met_or_missed
from benchmarks.measuring import release
from benchmarks.measuring.timing import (
    LEANFIT,
    Finished,
    execute,
    leanfit_run,
    median_of,
    median_run,
    time_in_turns,
)
from benchmarks.tables.league import LEAGUE, LeagueTable
from benchmarks.tables.population import Population
from benchmarks.tables.public import HEART, TABLES, cancer_arguments
from benchmarks.tables.scenarios import BY_FAMILY, SimulatedTable


def run(bench: Bench) -> None:
    leanfit_run(*HEART.arguments, "--repeats=1")  # compiles
    heart = median_run(leanfit_run(*HEART.arguments) for _ in range(1 if bench.quick else 3))
    with bench.table("two cores", "repeats", "leanfit", "peak memory", "target"):
        bench.measure("`--help`", _help)
        bench.measure("heart, beside the release", _beside_release, heart)
        for family in () if bench.quick else BY_FAMILY:
            bench.measure(f"family {family}, 1,000 × 30", _family, family, heart.seconds, bench)
        for entry in () if bench.quick else LEAGUE:
            bench.measure(f"league {entry.name}", _league, entry, heart.seconds, bench)
        bench.measure("public cancer", _within, 10, partial(cancer_arguments, bench.scratch))
        for table in () if bench.quick else TABLES:
            arguments = partial(getattr, table, "arguments")
            bench.measure(f"public {table.name}", _within, 10 if table.small else 60, arguments)


def _cells(done: Finished, target: str, met: bool) -> tuple[object, ...]:
    return done.repeats, duration(done.seconds), memory(done.peak), met_or_missed(target, met)


def _help() -> tuple[str, ...]:
    spent = median_of(lambda: execute(*LEANFIT, "--help").seconds, 5)
    return "", duration(spent), "", met_or_missed("0.3 s", spent < 0.3)


def _beside_release(heart: Finished) -> tuple[object, ...]:
    def turn(**environment: str) -> float:
        return leanfit_run(*HEART.arguments, **environment).seconds

    turns = {"now": turn, "before": partial(turn, **release.environment())}
    turns["before"]()  # compiles
    now, before = time_in_turns(turns, 3).values()
    ratio = now / before
    return _cells(
        replace(heart, seconds=now),
        f"{factor(ratio)} the last release's time; at most 1.5×",
        ratio <= 1.5,
    )


def _beside_heart(heart: float, most: float, arguments: list[str]) -> tuple[object, ...]:
    done = leanfit_run(*arguments)
    ratio = done.seconds / heart
    return _cells(done, f"{factor(ratio)} heart's time; at most {most}×", ratio <= most)


def _family(family: str, heart: float, bench: Bench) -> tuple[object, ...]:
    small, table = (
        SimulatedTable.of(family, Population(rows, 30), bench.seed).arguments(
            bench.scratch / f"{rows}.csv"
        )
        for rows in (100, 1000)
    )
    leanfit_run(*small, "--repeats=1", "--folds=2", "--inner-folds=2")  # compiles
    return _beside_heart(heart, 2, table)


def _league(entry: LeagueTable, heart: float, bench: Bench) -> tuple[object, ...]:
    entry.frame().to_csv(file := bench.scratch / "table.csv", index=False)
    return _beside_heart(heart, 4, [str(file), f"--target={entry.target}"])


def _within(limit: float, arguments: Callable[[], list[str]]) -> tuple[object, ...]:
    done = leanfit_run(*arguments())
    return _cells(done, f"{limit} s", done.seconds <= limit)
