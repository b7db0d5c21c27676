"""The first study on a machine compiles its kernels in two processes, side by side.

About half of the work is the solver, which depends on the kind of outcome. This process compiles
that first. Meanwhile a helper runs a tiny study of a made-up number, which needs almost none of the
solver, and so fills the cache with the other kernels and with the parts of a report. Neither waits
for the other: whatever this process does not find in the cache, it compiles as usual.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numba
import numpy as np
import psutil

from leanfit.cache import fingerprint, write_cached
from leanfit.data.limits import available_memory
from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import family_of
from leanfit.methods.shared.training import loss_of, observed
from leanfit.solver.jit import kernel_folder
from leanfit.solver.sequence import Penalties, solve
from leanfit.study.execution.processes import Process, can_start_processes
from leanfit.study.execution.threads import cores_for
from leanfit.study.planning.memory import PROCESS_BYTES
from leanfit.version import __version__

_ROWS = 200


@contextmanager
def compiling_side_by_side(
    outcome: Outcome, jobs: int | None, run: Callable[..., Any]
) -> Iterator[None]:
    """Start the helper if this is the first study, and end it on leaving.

    `run` is `leanfit.run`, which this package may not import.
    """
    with ExitStack() as stack:
        if _claim_first_run() and _has_room_for_a_helper(jobs):
            with suppress(OSError):
                helper = Process()
                stack.callback(helper.end)
                helper.tell(run)
                helper.tell(end_with, os.getpid())
                helper.tell(rehearse)
            _compile_solver(outcome)
        yield


def _claim_first_run() -> bool:
    """Say whether no study has used these kernels yet, and leave a mark that one has."""
    versions = fingerprint(__version__, sys.version, numba.__version__)
    mark = kernel_folder() / f"first-run-{versions}"
    return not mark.exists() and write_cached(mark, b"")


def _has_room_for_a_helper(jobs: int | None) -> bool:
    has_memory = available_memory() >= 2 * PROCESS_BYTES
    return has_memory and can_start_processes() and cores_for(jobs) > 1


def _compile_solver(outcome: Outcome) -> None:
    """Fit a model with no terms. Least squares has a small solver of its own, which can wait."""
    loss = loss_of(family_of(outcome))(observed(outcome))
    if not loss.least_squares:
        design = loss.design(np.empty((0, loss.rows)), np.empty(0))
        solve(design, Penalties.of_ridge(np.ones(1), 0))


def end_with(_: object, parent: int) -> None:
    """End the helper if its parent is killed, since it reads no pipe while it rehearses."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def rehearse(run: Callable[..., Any]) -> None:
    """Study a table that has levels, a curve and a pair, and draw its report."""
    import pandas as pd

    a, b, c, noise = np.random.default_rng(0).normal(size=(4, _ROWS))
    y = a * a + a * b + (c > 0) + noise
    table = pd.DataFrame({"a": a, "b": np.exp(b), "c": np.where(c > 0, "high", "low"), "y": y})
    quickly = {"repeats": 1, "folds": 2, "inner_folds": 2, "jobs": 1}
    run(table, "y", method="additive", **quickly)._repr_html_()
