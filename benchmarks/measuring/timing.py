"""Measure the time and the peak memory of calls and of whole processes."""

import ctypes
import gc
import json
import os
import platform
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import psutil
import pyarrow

from leanfit.blas import ONE_THREAD
from leanfit.flags import option_words

Key = TypeVar("Key")
Value = TypeVar("Value")
Environment = Mapping[str, str]  # These variables are added to those of this process.

LEANFIT = (sys.executable, "-c", "from leanfit.cli.main import main; main()")
# Some peers also run threads through OpenMP or MKL.
ONE_CORE = ONE_THREAD | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_TIMEOUT_SECONDS = 1800


def time_in_turns(contenders: Mapping[Key, Callable[[], float]], rounds: int) -> dict[Key, float]:
    """Return each contender's median time. They take turns, so that a busy spell slows all alike.

    A contender is a function that runs once and returns its own seconds.
    """
    turns = [{name: turn() for name, turn in contenders.items()} for _ in range(rounds)]
    return {name: statistics.median(times[name] for times in turns) for name in contenders}


def median_of(turn: Callable[[], float], rounds: int) -> float:
    return statistics.median(turn() for _ in range(rounds))


def seconds(call: Callable[..., object], *given: object, **keywords: object) -> float:
    """Return the wall time of one call."""
    started = time.perf_counter()
    call(*given, **keywords)
    return time.perf_counter() - started


def cpu_seconds(call: Callable[..., object], *given: object, **keywords: object) -> float:
    """Return the processor time of one call, which a busy machine changes little."""
    started = time.process_time()
    call(*given, **keywords)
    return time.process_time() - started


def with_peak_memory(pid: int, wait: Callable[[], Value]) -> tuple[Value, int]:
    """Return what `wait` returns, and the most bytes that the process and its children held."""
    done = threading.Event()

    def watch() -> int:
        peak = 0
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            peak = process.memory_info().rss
            for look in count():
                if done.wait(0.01):
                    break
                if look % 25 == 0:  # Unshared memory is slow to read.
                    children = sum(map(_unshared, process.children()))
                peak = max(peak, process.memory_info().rss + children)
        return peak

    with ThreadPoolExecutor(1) as watcher:
        peak = watcher.submit(watch)
        try:
            value = wait()
        finally:
            done.set()
    return value, peak.result()


def _unshared(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().uss
    except psutil.Error:
        return 0


def memory_bound(rows: int, terms: int, jobs: int) -> float:
    """Return the target for peak memory, which is 0.5 GB + (2 + jobs) × the design matrix."""
    return 0.5e9 + (2 + jobs) * 8 * rows * terms


@dataclass(frozen=True)
class Finished:
    """The wall time, the peak memory in bytes and the output of a process that ended well."""

    seconds: float
    peak: int
    stdout: str

    @property
    def repeats(self) -> int:
        """Read the number of repeats from the summary that `leanfit_run` printed."""
        return json.loads(self.stdout)["settings"]["repeats"]


def execute(
    *command: object, cores: int = 2, folder: Path | None = None, env: Environment | None = None
) -> Finished:
    """Run a whole process, on only so many cores where the system can restrict it."""
    started = time.perf_counter()
    with psutil.Popen(
        [str(word) for word in command],
        env=os.environ | (ONE_CORE if cores == 1 else {}) | dict(env or {}),
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        if hasattr(process, "cpu_affinity"):
            process.cpu_affinity(process.cpu_affinity()[-cores:])
        try:
            (stdout, stderr), peak = with_peak_memory(
                process.pid, lambda: process.communicate(timeout=_TIMEOUT_SECONDS)
            )
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise RuntimeError(f"{command} ended with {process.returncode}:\n{stderr[-2000:]}")
    return Finished(time.perf_counter() - started, peak, stdout)


def median_run(runs: Iterable[Finished]) -> Finished:
    ordered = sorted(runs, key=lambda run: run.seconds)
    return ordered[len(ordered) // 2]


def flags(options: Mapping[str, object]) -> list[str]:
    """Turn the keywords of `leanfit.run` into arguments of the command."""
    given = {name: value for name, value in options.items() if value is not None}
    return [word for name, value in given.items() for word in option_words(name, value)]


def leanfit_run(*arguments: object, cores: int = 2, env: Environment | None = None) -> Finished:
    """Time `leanfit run` into a folder that is thrown away. It prints its summary as JSON."""
    with TemporaryDirectory() as scratch:
        options = (f"--out={Path(scratch, 'out')}", f"--jobs={cores}", "--json")
        return execute(*LEANFIT, "run", *arguments, *options, cores=cores, env=env)


def empty_caches(folder: Path) -> Environment:
    """Return the variables under which leanfit must compile everything, into this new folder."""
    return {"LEANFIT_CACHE": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "numba")}


def free_memory() -> None:
    """Hand freed memory back to the system, so that it does not count towards the next peak."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
