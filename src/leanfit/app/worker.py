"""The child process that runs studies. Its pipes carry one JSON message a line."""

import gc
import os
import shutil
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

import msgspec
import psutil

from leanfit.errors import InputError
from leanfit.findings import Finding

TO_SAVE_MEMORY = (
    "Close other programs, leave out some columns, or use fewer processor cores, and try again."
)
OUT_OF_MEMORY = f"The memory ran out. {TO_SAVE_MEMORY}"
_SCAN_SECONDS = 10  # A virus scanner gets this long to let go of the new files.
_REHEARSAL_ROWS = 400
_NOWHERE = Path(os.devnull)  # No folds can be saved below this, and a run goes on without them.
_AS_A_REHEARSAL = {"repeats": 1, "folds": 2, "jobs": 1, "permutations": None, "test": None}


class StudyOrder(msgspec.Struct):
    """The server's request to run one study."""

    table: str
    options: dict[str, Any]
    result: str | None = None  # Without a folder for the result, it is only a rehearsal.
    command: str = ""


class Reply(msgspec.Struct):
    """The worker's news of a study, which it sends at each step and at the end."""

    stage: str = ""
    done: float = 0.0
    seconds_left: float | None = None
    ended: bool = False
    questions: tuple[Finding, ...] = ()  # These say why it ended with no result.


def failure(message: str) -> Reply:
    """Return the last reply of a study that failed for this reason."""
    return Reply(ended=True, questions=(Finding("failed", (), message),))


def kill_children(process: psutil.Process) -> None:
    children = []
    with suppress(psutil.Error):
        children = process.children(recursive=True)
    for child in children:
        with suppress(psutil.Error):
            child.kill()


def serve() -> None:
    """Rehearse on an example, and then take orders until the server ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends this too.
    gc.set_threshold(500_000)  # Imports make many objects and no garbage.
    # The pipes are moved off the standard streams. A library may print to stdout, and on Windows
    # no library can load while a thread waits on stdin.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    orders = SimpleQueue[StudyOrder]()
    threading.Thread(target=_listen, args=(incoming, orders), daemon=True).start()

    def reply(message: Reply) -> None:
        outgoing.write(msgspec.json.encode(message) + b"\n")
        outgoing.flush()

    order = None  # The first rehearsal has no order, and uses an example.
    while True:
        if order and order.result:
            reply(run_order(order, Path(order.result), reply))
        else:
            with suppress(Exception):  # The real study reports any fault.
                rehearse(order, orders.empty)
        if orders.empty():
            gc.collect()
        order = orders.get()


def _listen(incoming: IO[bytes], orders: SimpleQueue[StudyOrder]) -> None:
    """Queue each order. However the server ends, the pipe closes, and this process ends too."""
    with suppress(OSError, msgspec.DecodeError):
        for line in incoming:
            orders.put(msgspec.json.decode(line, type=StudyOrder))
    kill_children(psutil.Process())
    os._exit(0)


def run_order(order: StudyOrder, result: Path, reply: Callable[[Reply], None]) -> Reply:
    """Run a study, and return its last reply. `result` appears only once it is whole."""
    # The server imports this module too, and must not wait for what only a study needs.
    from leanfit.api import run_with
    from leanfit.settings import Options

    # The folds hold a prediction for each row, so they are kept where a deletion takes them too.
    unfinished, folds = result.with_name("unfinished"), result.with_name("folds")
    try:
        options = Options.parse(**order.options, out=unfinished)
        run_with(
            order.table,
            options,
            progress=lambda step: reply(Reply(step.stage, step.done, step.seconds_left)),
            name=order.command,
            checkpoints=folds,
        )
        shutil.rmtree(folds, ignore_errors=True)
        _rename(unfinished, result)
    except InputError as error:
        return Reply(ended=True, questions=error.questions)
    except MemoryError:
        return failure(OUT_OF_MEMORY)
    except Exception as error:
        traceback.print_exc()
        return failure(f"The study met a fault in leanfit ({type(error).__name__}: {error}).")
    return Reply(ended=True)


def _rename(folder: Path, to: Path) -> None:
    """Rename a folder, with retries, since Windows refuses while a virus scanner reads it."""
    deadline = time.monotonic() + _SCAN_SECONDS
    while True:
        try:
            folder.rename(to)
            return
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def rehearse(order: StudyOrder | None, is_wanted: Callable[[], bool]) -> None:
    """Run a tiny study and discard it, so that the real one finds its code loaded and compiled.

    It uses a few rows of the user's table, or else of an example, and stops once it is unwanted.
    """
    import numpy as np

    from leanfit.api import run_with
    from leanfit.checker.examine import Source
    from leanfit.datasets import demo
    from leanfit.settings import Options

    def give_way(_: object = None) -> None:
        if not is_wanted():
            raise InputError("Another order is waiting.")

    give_way()
    table = order.table if order else demo("survival").source
    keywords = order.options if order else {"target": "died", "drop": "years"}
    options = Options.parse(**keywords | _AS_A_REHEARSAL)
    cells = Source(table).cells(options)
    rows = np.sort(np.random.default_rng(0).permutation(len(cells))[:_REHEARSAL_ROWS])
    study = run_with(cells.take(rows), options, give_way, checkpoints=_NOWHERE)
    give_way()
    study._repr_html_()  # This loads all that draws the report.


if __name__ == "__main__":
    serve()
