"""What users wait for: whole processes on two cores, in turns with the last release."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

import leanfit
from benchmarks.bench import Bench, RowCells, duration, factor, met_or_missed, speedup_cells
from benchmarks.measuring import release
from benchmarks.measuring.profiler import where_a_run_goes, where_time_goes
from benchmarks.measuring.timing import (
    LEANFIT,
    Environment,
    empty_caches,
    execute,
    leanfit_run,
    median_of,
    seconds,
    time_in_turns,
)
from benchmarks.tables.population import TARGET, Population, write_csv
from benchmarks.tables.public import HEART, r_table
from leanfit.app.supervisor import Supervisor
from leanfit.app.worker import StudyOrder

CHECKED = Population(10_000, 100, levels=4, blanks=0.02)
STUDIED = Population(1000, 15, curved=True), Population(20_000, 30, curved=True)
# Each option may make a run so many times as long. The suite `measurements` times blocks and
# several targets.
MOST_SLOWDOWN = {"--confound=x1": 2, "--order=day": 2, "--alternatives": 3}


def run(bench: Bench) -> None:
    with bench.table("whole command", "leanfit", "release", "ratio", "target"):
        bench.measure("first run, heart", lambda: _first_run(bench, "heart", HEART.arguments))
        bench.measure("first run, fgl", lambda: _first_run(bench, "fgl", _glass(bench)))
        bench.measure("warm run, heart", _warm_run, bench)
        bench.measure("warm app, heart", _from_the_click, bench)
        bench.measure(f"predict, {_tall(bench).shape}", _predict, bench)
    with bench.table("what it adds", "with it", "without", "ratio", "target"):
        bench.measure("CSV with a blank line", _untidy, bench, lambda line: b"\n" + line)
        bench.measure("CSV with one <0.05", _untidy, bench, _with_a_limit)
        bench.measure("predict --interval", _interval, bench)
        for population in bench.first_if_quick(STUDIED):
            for option in MOST_SLOWDOWN:
                name = f"option {option}, {population.shape}"
                bench.measure(name, _option, bench, population, option)
    with bench.table(CHECKED.shape, "time", "target"):
        bench.measure("check, from Python", _check, bench, False)
        bench.measure("check, the whole command", _check, bench, True)


def _against_the_release(
    bench: Bench,
    turn: Callable[[Environment], float],
    least_speedup: float,
    profile: Callable[[], str],
) -> RowCells:
    """Time `turn` in the environments of this code and of the release, and explain a miss."""
    turns = {"now": partial(turn, {}), "before": partial(turn, release.environment())}
    now, before = time_in_turns(turns, bench.rounds).values()
    if before / now < least_speedup:
        bench.note(f"{profile()}.")
    return duration(now), duration(before), *speedup_cells(before / now, least_speedup)


def _glass(bench: Bench) -> list[str]:
    r_table("MASS", "fgl").to_csv(bench.scratch / "fgl.csv", index=False)
    return [str(bench.scratch / "fgl.csv"), "--target=type"]


def _first_run(bench: Bench, name: str, arguments: list[str]) -> RowCells:
    def cold() -> Environment:
        return empty_caches(Path(mkdtemp(dir=bench.scratch)))

    def turn(env: Environment) -> float:
        return leanfit_run(*arguments, env={**cold(), **env}).seconds

    def profile() -> str:
        parts = where_a_run_goes(bench.scratch, *arguments, env=cold())
        return f"A first run on {name} takes {parts}"

    return _against_the_release(bench, turn, 2, profile)


def _warm_run(bench: Bench) -> RowCells:
    def turn(env: Environment) -> float:
        return leanfit_run(*HEART.arguments, env=env).seconds

    def profile() -> str:
        return f"A warm run on heart takes {where_a_run_goes(bench.scratch, *HEART.arguments)}"

    for env in {}, release.environment():  # This fills the cache.
        turn(env)
    return _against_the_release(bench, turn, 1.5, profile)


def _from_the_click(bench: Bench) -> RowCells:
    """Time the app's warm process from its order to its result, against the release's command."""
    supervisor = Supervisor()

    def turn(env: Environment) -> float:
        if env:  # This is the release's turn.
            return leanfit_run(*HEART.arguments, env=env).seconds
        result = Path(mkdtemp(dir=bench.scratch), "result")
        started = time.perf_counter()
        supervisor.start("heart", StudyOrder(str(HEART.path), HEART.options, str(result)))
        while supervisor.is_running("heart"):
            time.sleep(0.01)
        assert result.exists(), supervisor.latest("heart")
        return time.perf_counter() - started

    def profile() -> str:
        parts = where_a_run_goes(bench.scratch, *HEART.arguments)
        return f"The app saves only the start of the command, which takes {parts}"

    try:
        for env in {}, release.environment():  # This warms both.
            turn(env)
        return _against_the_release(bench, turn, 3, profile)
    finally:
        supervisor.close()


def _tall(bench: Bench) -> Population:
    return Population(100_000 if bench.quick else 1_000_000, 50)


def _tall_file(bench: Bench) -> Path:
    file = bench.scratch / "tall.csv"
    return file if file.exists() else _tall(bench).write(file, bench.seed + 1)


def _predict_command(bench: Bench, env: Environment | None = None) -> tuple[object, ...]:
    """Fit a model with the code that `env` names, and return the arguments that apply it."""
    table = replace(_tall(bench), rows=1000).write(bench.scratch / "training.csv", bench.seed)
    folder = mkdtemp(dir=bench.scratch)
    quickly = "--method=stepwise", "--repeats=1", "--folds=2"
    execute(*LEANFIT, "run", table, f"--target={TARGET}", *quickly, f"--out={folder}", env=env)
    return "predict", folder, _tall_file(bench), "-o", bench.scratch / "predicted.csv"


def _predict(bench: Bench) -> RowCells:
    command = _predict_command(bench, release.environment())  # Both versions can read this model.

    def turn(env: Environment) -> float:
        return execute(*LEANFIT, *command, env=env).seconds

    def profile() -> str:
        return f"`predict` takes {where_time_goes(bench.scratch, *command)}"

    return _against_the_release(bench, turn, 2, profile)


def _against_a_plain_case(
    bench: Bench, own: Callable[[], float], plain: Callable[[], float], most: float
) -> RowCells:
    more, usual = time_in_turns({"own": own, "plain": plain}, bench.rounds).values()
    judged = met_or_missed(f"at most {most}×", more <= most * usual)
    return duration(more), duration(usual), factor(more / usual), judged


def _with_a_limit(line: bytes) -> bytes:
    """Replace the first cell by a laboratory's limit of detection."""
    return b"<0.05" + line[line.index(b",") :]


def _untidy(bench: Bench, change: Callable[[bytes], bytes]) -> RowCells:
    """Time the reading and checking of a large file, of which one late line is changed."""
    clean, untidy = _tall_file(bench), bench.scratch / "untidy.csv"
    lines = clean.read_bytes().splitlines(keepends=True)
    lines[-100] = change(lines[-100])
    untidy.write_bytes(b"".join(lines))
    del lines
    own, plain = (partial(seconds, leanfit.check, file, TARGET) for file in (untidy, clean))
    plain()  # This loads the code.
    return _against_a_plain_case(bench, own, plain, 1.5)


def _interval(bench: Bench) -> RowCells:
    command = _predict_command(bench)

    def turn(*options: str) -> float:
        return execute(*LEANFIT, *command, *options).seconds

    return _against_a_plain_case(bench, partial(turn, "--interval"), turn, 2)


def _option(bench: Bench, population: Population, option: str) -> RowCells:
    frame = population.frame(np.random.default_rng(bench.seed))
    if "day" in option:
        frame["day"] = frame.index
    table = write_csv(frame, bench.scratch / "table.csv"), f"--target={TARGET}"

    def turn(*options: str) -> float:
        return leanfit_run(*table, *options).seconds

    turn(option, "--repeats=1", "--folds=2")  # This compiles.
    plain = partial(turn, "--drop=day") if "day" in option else turn
    return _against_a_plain_case(bench, partial(turn, option), plain, MOST_SLOWDOWN[option])


def _check(bench: Bench, as_a_command: bool) -> RowCells:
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
