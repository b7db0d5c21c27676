"""What users wait for: whole processes on two cores, in turns with the last release."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd

import leanfit
from benchmarks.bench import Bench, duration, factor, memory, met_or_missed
from benchmarks.measuring import release
from benchmarks.measuring.profiler import where_a_run_goes, where_time_goes
from benchmarks.measuring.timing import (
    LEANFIT,
    execute,
    leanfit_run,
    median_of,
    median_run,
    seconds,
    time_in_turns,
)
from benchmarks.tables.population import TARGET, Population, write_csv
from benchmarks.tables.public import HEART, r_table
from benchmarks.tables.scenarios import Classes, Scenario, SimulatedTable, Survival
from leanfit.app.supervisor import Supervisor
from leanfit.app.worker import StudyOrder

_COLUMNS_PER_CLASS = 3


@dataclass(frozen=True)
class ManyClasses(Classes):
    """Each class turns on three columns of its own, which are evenly spaced."""

    classes: int = 10

    def sample(self, rng: np.random.Generator) -> pd.DataFrame:
        frame, _ = self._columns(rng)
        places = np.linspace(0, frame.shape[1] - 1, self.classes * _COLUMNS_PER_CLASS).astype(int)
        own = frame.to_numpy()[:, places].reshape(len(frame), _COLUMNS_PER_CLASS, self.classes)
        appeal = self.population.strength * own.sum(axis=1) / np.sqrt(_COLUMNS_PER_CLASS)
        return frame.assign(**{TARGET: (appeal + rng.gumbel(size=appeal.shape)).argmax(axis=1)})


@dataclass(frozen=True)
class LargeTable:
    outcome: str
    scenario: Scenario
    speedup: float  # the target, over the last release
    memory: float | None = None  # the target, in bytes

    @property
    def name(self) -> str:
        return f"{self.scenario.population.shape}, {self.outcome}"


LARGE_TABLES = (
    LargeTable("yes or no", Scenario(Population(200_000, 40)), 2),
    LargeTable("time to event", Survival(Population(100_000, 30, strength=1)), 3),
    LargeTable("ten classes", ManyClasses(Population(20_000, 30, strength=1)), 3),
    LargeTable("500 small effects", Scenario(Population(2000, 5000, prevalence=None, true=500)), 3),
    LargeTable("five classes", ManyClasses(Population(800, 20_000), classes=5), 2, 1.2e9),
)


ROUNDS = 3


def run(bench: Bench) -> None:
    against_the_release(bench)
    against_a_plain_one(bench)
    with bench.table("default run", "leanfit", "peak memory", "release", "ratio", "target"):
        for table in LARGE_TABLES:
            bench.measure(table.name, _large, table, bench)


def _large(table: LargeTable, bench: Bench) -> tuple[str, ...]:
    sides = {}, release.environment()
    population = replace(table.scenario.population, rows=300, columns=400, true=10)
    small = _written(replace(table.scenario, population=population), bench)
    for side in sides:  # This compiles the kernels of wide tables, and those of shapes.
        leanfit_run(*small, "--repeats=1", "--folds=2", "--inner-folds=2", "--shape=auto", **side)

    arguments = _written(table.scenario, bench)
    rounds = range(1 if bench.quick else ROUNDS)
    turns = [[leanfit_run(*arguments, **side) for side in sides] for _ in rounds]
    now, before = map(median_run, zip(*turns, strict=True))
    ratio, peak = before.seconds / now.seconds, memory(now.peak)
    if table.memory:
        peak += f"; {met_or_missed(memory(table.memory), now.peak <= table.memory)}"
    if ratio < table.speedup:
        bench.note(f"{table.name}, takes {where_a_run_goes(bench.scratch, *arguments)}.")
    released = f"{duration(before.seconds)}, {memory(before.peak)}"
    judged = met_or_missed(f"{table.speedup}×", ratio >= table.speedup)
    return duration(now.seconds), peak, released, factor(ratio), judged


def _written(scenario: Scenario, bench: Bench) -> list[str]:
    frame = scenario.sample(np.random.default_rng(bench.seed))
    options = {"target": TARGET, **scenario.options}
    return SimulatedTable(frame, options).arguments(bench.scratch / "table.csv")


Cells = tuple[str, ...]
CHECKED = Population(10_000, 100, levels=4, blanks=0.02)
STUDIED = Population(1000, 15, curved=True), Population(20_000, 30, curved=True)
# Each option may make a run so many times as long. The suite `measurements` times blocks and
# several targets.
OPTIONS = {"--confound=x1": 2, "--order=day": 2, "--alternatives": 3}


def against_the_release(bench: Bench) -> None:
    with bench.table("whole command", "leanfit", "release", "ratio", "target"):
        bench.measure("first run, heart", lambda: _first_run(bench, "heart", HEART.arguments))
        bench.measure("first run, fgl", lambda: _first_run(bench, "fgl", _glass(bench)))
        bench.measure("warm run, heart", _warm_run, bench)
        bench.measure("warm app, heart", _from_the_click, bench)
        bench.measure(f"predict, {_tall(bench).shape}", _predict, bench)


def against_a_plain_one(bench: Bench) -> None:
    with bench.table("what it adds", "with it", "without", "ratio", "target"):
        bench.measure("CSV with a blank line", _untidy, bench, lambda line: b"\n" + line)
        bench.measure("CSV with one <0.05", _untidy, bench, _with_a_limit)
        bench.measure("predict --interval", _interval, bench)
        for population in STUDIED[: 1 if bench.quick else None]:
            for option in OPTIONS:
                bench.measure(
                    f"option {option}, {population.shape}", _option, bench, population, option
                )
    with bench.table(CHECKED.shape, "time", "target"):
        bench.measure("check, from Python", _check, bench, False)
        bench.measure("check, the whole command", _check, bench, True)


def _rounds(bench: Bench) -> int:
    return 1 if bench.quick else 3


def _race(
    bench: Bench, turn: Callable[..., float], target: float, profile: Callable[[], str]
) -> Cells:
    """Time `turn(**environment)` for this code and for the release, and explain a miss."""
    turns = {"now": turn, "before": partial(turn, **release.environment())}
    now, before = time_in_turns(turns, _rounds(bench)).values()
    met = before >= target * now
    if not met:
        bench.note(f"{profile()}.")
    return duration(now), duration(before), factor(before / now), met_or_missed(f"{target}×", met)


def _glass(bench: Bench) -> list[str]:
    r_table("MASS", "fgl").to_csv(bench.scratch / "fgl.csv", index=False)
    return [str(bench.scratch / "fgl.csv"), "--target=type"]


def _first_run(bench: Bench, name: str, arguments: list[str]) -> Cells:
    def empty() -> dict[str, str]:
        return dict.fromkeys(("LEANFIT_CACHE", "NUMBA_CACHE_DIR"), mkdtemp(dir=bench.scratch))

    def turn(**side: str) -> float:
        return leanfit_run(*arguments, **empty(), **side).seconds

    def profile() -> str:
        return (
            f"A first run on {name} takes {where_a_run_goes(bench.scratch, *arguments, **empty())}"
        )

    return _race(bench, turn, 2, profile)


def _warm_run(bench: Bench) -> Cells:
    def turn(**side: str) -> float:
        return leanfit_run(*HEART.arguments, **side).seconds

    def profile() -> str:
        return f"A warm run on heart takes {where_a_run_goes(bench.scratch, *HEART.arguments)}"

    for side in {}, release.environment():  # This fills the cache.
        turn(**side)
    return _race(bench, turn, 1.5, profile)


def _from_the_click(bench: Bench) -> Cells:
    """Time the app's warm process from its order to its result, against the release's command."""
    supervisor, table = Supervisor(), HEART.arguments[0]

    def turn(**side: str) -> float:
        if side:
            return leanfit_run(*HEART.arguments, **side).seconds
        result = Path(mkdtemp(dir=bench.scratch), "result")
        started = time.perf_counter()
        supervisor.start("heart", StudyOrder(table, {"target": "HeartDisease"}, str(result)))
        while supervisor.is_running("heart"):
            time.sleep(0.01)
        assert result.exists(), supervisor.latest("heart")
        return time.perf_counter() - started

    def profile() -> str:
        parts = where_a_run_goes(bench.scratch, *HEART.arguments)
        return f"The app saves only the start of the command, which takes {parts}"

    try:
        for side in {}, release.environment():  # This warms both.
            turn(**side)
        return _race(bench, turn, 3, profile)
    finally:
        supervisor.close()


def _tall(bench: Bench) -> Population:
    return Population(100_000 if bench.quick else 1_000_000, 50)


def _tall_file(bench: Bench) -> Path:
    file = bench.scratch / "tall.csv"
    return file if file.exists() else _tall(bench).write(file, bench.seed + 1)


def _predict_command(bench: Bench, **side: str) -> tuple[object, ...]:
    """Fit a model with the code that `side` names, and return the arguments that apply it."""
    table = replace(_tall(bench), rows=1000).write(bench.scratch / "training.csv", bench.seed)
    folder = mkdtemp(dir=bench.scratch)
    quickly = "--method=stepwise", "--repeats=1", "--folds=2"
    execute(*LEANFIT, "run", table, f"--target={TARGET}", *quickly, f"--out={folder}", **side)
    return "predict", folder, _tall_file(bench), "-o", bench.scratch / "predicted.csv"


def _predict(bench: Bench) -> Cells:
    command = _predict_command(bench, **release.environment())  # Both sides can read this model.

    def turn(**side: str) -> float:
        return execute(*LEANFIT, *command, **side).seconds

    return _race(
        bench, turn, 2, lambda: f"`predict` takes {where_time_goes(bench.scratch, *command)}"
    )


def _added(
    bench: Bench, own: Callable[[], float], plain: Callable[[], float], most: float
) -> Cells:
    more, usual = time_in_turns({"own": own, "plain": plain}, _rounds(bench)).values()
    judged = met_or_missed(f"at most {most}×", more <= most * usual)
    return duration(more), duration(usual), factor(more / usual), judged


def _with_a_limit(line: bytes) -> bytes:
    return b"<0.05" + line[line.index(b",") :]


def _untidy(bench: Bench, change: Callable[[bytes], bytes]) -> Cells:
    """Time the reading and checking of a large file, of which one late line is changed."""
    clean, untidy = _tall_file(bench), bench.scratch / "untidy.csv"
    lines = clean.read_bytes().splitlines(keepends=True)
    lines[-100] = change(lines[-100])
    untidy.write_bytes(b"".join(lines))
    del lines
    own, plain = (partial(seconds, leanfit.check, file, TARGET) for file in (untidy, clean))
    plain()  # This loads the code.
    return _added(bench, own, plain, 1.5)


def _interval(bench: Bench) -> Cells:
    command = _predict_command(bench)

    def turn(*options: str) -> float:
        return execute(*LEANFIT, *command, *options).seconds

    return _added(bench, partial(turn, "--interval"), turn, 2)


def _option(bench: Bench, population: Population, option: str) -> Cells:
    frame = population.frame(np.random.default_rng(bench.seed))
    if "day" in option:
        frame["day"] = frame.index
    table = write_csv(frame, bench.scratch / "table.csv"), f"--target={TARGET}"

    def turn(*options: str) -> float:
        return leanfit_run(*table, *options).seconds

    turn(option, "--repeats=1", "--folds=2")  # This compiles.
    plain = partial(turn, "--drop=day") if "day" in option else turn
    return _added(bench, partial(turn, option), plain, OPTIONS[option])


def _check(bench: Bench, as_a_command: bool) -> Cells:
    file = CHECKED.write(bench.scratch / "checked.csv", bench.seed)
    command = "check", file, f"--target={TARGET}"

    def turn() -> float:
        if as_a_command:
            return execute(*LEANFIT, *command).seconds
        return seconds(leanfit.check, file, TARGET)

    turn()  # This loads the code.
    spent = median_of(turn, 3)
    if spent >= 1:
        bench.note(f"`check` takes {where_time_goes(bench.scratch, *command)}.")
    return duration(spent), met_or_missed("1 s", spent < 1)
