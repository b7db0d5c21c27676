"""A study's progress at the terminal, with a notice when the first run has to compile."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from numba.core import event

from leanfit.cli.console import note
from leanfit.study.progress import READING, Listener, Progress, time_left

QUIET_SECONDS = 30  # A log's first line waits this long, and each later one twice as long.
MOST_QUIET_SECONDS = 600


@dataclass(frozen=True)
class _Countdown:
    """The time left, as text that goes on counting down between reports of progress."""

    end: float

    def __str__(self) -> str:
        return time_left(self.end - time.monotonic())


class _CompileNotice(event.Listener):
    """A listener that explains the wait, the first time that Numba compiles."""

    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            note("Compiling the solver for this machine. This takes some seconds, and only once.")

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def progress_bar() -> Iterator[Listener]:
    """Yield the function that shows a study's progress. A log file gets lines, not a bar."""
    shown = _bar() if sys.stderr.isatty() else log_lines()
    with shown as show, event.install_listener("numba:compile", _CompileNotice()):
        yield show


@contextmanager
def _bar() -> Iterator[Listener]:
    # Only a terminal needs these, and they are slow to import.
    from rich import progress as rich
    from rich.console import Console

    bar = rich.Progress(
        rich.BarColumn(bar_width=24),
        rich.TaskProgressColumn(),
        rich.TextColumn("{task.description}"),
        rich.TextColumn("{task.fields[left]}"),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    task = bar.add_task(READING, total=1.0, left="")

    def show(now: Progress) -> None:
        left = _Countdown(time.monotonic() + (now.seconds_left or 0))
        bar.update(task, completed=now.done, description=now.stage, left=left)

    with bar:
        yield show


@contextmanager
def log_lines(clock: Callable[[], float] = time.monotonic) -> Iterator[Listener]:
    """Yield a function that logs progress ever more rarely, and not when the end is near."""
    last_line, quiet = clock(), QUIET_SECONDS

    def show(now: Progress) -> None:
        nonlocal last_line, quiet
        if clock() - last_line >= quiet and (now.seconds_left or 0) >= QUIET_SECONDS:
            note(f"{now.stage}: {now.done:.0%} done, {time_left(now.seconds_left)}.")
            last_line = clock()
            quiet = min(2 * quiet, MOST_QUIET_SECONDS)

    yield show
