"""BLAS is limited to one thread, since folds run side by side and digits must not vary."""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import scipy.linalg.cython_blas  # noqa: F401  (BLAS must be loaded before it can be limited.)
from threadpoolctl import ThreadpoolController

# This calls a function on each tuple of arguments, perhaps side by side, and lists the results.
Each = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], list[Any]]

_ACCELERATE = "/System/Library/Frameworks/Accelerate.framework/Accelerate"
_SINGLE_THREADED = 1

_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


def cores_for(jobs: int | None) -> int:
    """Return the number of jobs that was asked for, or else of the cores that may be used."""
    if jobs:
        return jobs
    from joblib import cpu_count  # It knows of affinity and of a container's quota.

    return cpu_count()


def in_turn(function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Call the function on each tuple of arguments, one after another."""
    return [function(*given) for given in arguments]


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _accelerate() -> ctypes.CDLL | None:
    """Find Apple's BLAS, if it can be told how many threads to use, as it can from macOS 15."""
    library = ctypes.CDLL(_ACCELERATE) if sys.platform == "darwin" else None
    return library if hasattr(library, "BLASSetThreading") else None


def limit_this_thread() -> Callable[[], None]:
    """Limit Apple's BLAS, which has a setting for each thread, and return a way to undo that."""
    if (library := _accelerate()) is None:
        return lambda: None
    before = library.BLASGetThreading()
    library.BLASSetThreading(_SINGLE_THREADED)
    return lambda: library.BLASSetThreading(before)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS in the whole process, until the last thread that asked for this has left."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    lift = limit_this_thread()
    try:
        yield
    finally:
        lift()
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
