"""Clocks: for calls, for whole processes, and for contenders that take turns."""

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

from leanfit.flags import flag

Key = TypeVar("Key")
Value = TypeVar("Value")

LEANFIT = (sys.executable, "-c", "from leanfit.cli.main import main; main()")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
PATIENCE = 1800  # seconds, after which a process counts as hung


def time_in_turns(contenders: Mapping[Key, Callable[[], float]], rounds: int) -> dict[Key, float]:
    """Each contender's median time. They take turns, so that a noisy spell slows all alike."""
    turns = [{name: turn() for name, turn in contenders.items()} for _ in range(rounds)]
    return {name: statistics.median(times[name] for times in turns) for name in contenders}


def median_of(turn: Callable[[], float], rounds: int) -> float:
    return statistics.median(turn() for _ in range(rounds))


def seconds(call: Callable[..., object], *given: object, **keywords: object) -> float:
    started = time.perf_counter()
    call(*given, **keywords)
    return time.perf_counter() - started


def with_peak_memory(pid: int, wait: Callable[[], Value]) -> tuple[Value, int]:
    """What `wait` returns, and the most bytes that the process and its own took meanwhile."""
    done = threading.Event()

    def watch() -> int:
        peak = 0
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            peak = process.memory_info().rss
            for look in count():
                if done.wait(0.01):
                    break
                if look % 25 == 0:  # this takes much longer
                    beside = sum(map(_unshared, process.children()))
                peak = max(peak, process.memory_info().rss + beside)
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
    """The target for peak memory: 0.5 GB + (2 + jobs) × the design matrix."""
    return 0.5e9 + (2 + jobs) * 8 * rows * terms


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak: int
    stdout: str

    @property
    def repeats(self) -> int:
        return json.loads(self.stdout)["settings"]["repeats"]


def execute(
    *command: object, cores: int = 2, folder: Path | None = None, **environment: str
) -> Finished:
    """Run a whole process, held to `cores` where the system allows."""
    started = time.perf_counter()
    with psutil.Popen(
        [str(word) for word in command],
        env=os.environ | (ONE_THREAD if cores == 1 else {}) | environment,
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
                process.pid, lambda: process.communicate(timeout=PATIENCE)
            )
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise RuntimeError(f"{command} ended with {process.returncode}:\n{stderr[-2000:]}")
    return Finished(time.perf_counter() - started, peak, stdout)


def median_run(runs: Iterable[Finished]) -> Finished:
    """The run of median time."""
    ordered = sorted(runs, key=lambda run: run.seconds)
    return ordered[len(ordered) // 2]


def flags(options: Mapping[str, object]) -> list[str]:
    """Keywords as the command line takes them."""
    return [
        f"{flag(name)}={value}"
        for name, given in options.items()
        for value in (given if isinstance(given, tuple) else [given])
        if value is not None
    ]


def leanfit_run(*arguments: object, cores: int = 2, **environment: str) -> Finished:
    """`leanfit run` into a folder that is thrown away. Its output is the summary."""
    with TemporaryDirectory() as scratch:
        options = (f"--out={Path(scratch, 'out')}", f"--jobs={cores}", "--json")
        return execute(*LEANFIT, "run", *arguments, *options, cores=cores, **environment)


def free_memory() -> None:
    """Hand freed memory back to the system, so that it does not count towards the next peak."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
