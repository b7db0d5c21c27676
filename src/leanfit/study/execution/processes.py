"""A small table's folds run in worker processes, since they are mostly Python and hold the GIL.

`multiprocessing` would run the user's script again, or fork a process that has threads. Joblib's
loky does neither, but when its parent was killed, its worker and two tracking processes lived on.
Those trackers also cost 0.2 s to start. The workers here end with their pipe, and need no tracker.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import LifoQueue
from typing import IO, Any, cast

from leanfit.blas import ONE_THREAD
from leanfit.cache import cache_folder
from leanfit.study.execution.threads import one_blas_thread
from leanfit.study.problem import Problem
from leanfit.version import __version__

# The import path goes in arguments. Given PYTHONPATH, Python would run any sitecustomize.py on it.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Process:
    """A worker process, which is sent messages through a pipe.

    The first message is a value for it to keep, and is answered with leanfit's version. Each later
    one is `(function, *arguments)`, and is answered with `function(kept, *arguments)`.
    """

    def __init__(self) -> None:
        cache = str(cache_folder("kernels").parent)
        environment = {"PYTHONPATH": "", "LEANFIT_CACHE": cache, **ONE_THREAD}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *_import_path()],
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def tell(self, *message: Any) -> None:
        """Send a message, without waiting for its answer."""
        _send(message, cast(IO[bytes], self._process.stdin))

    def ask(self, *message: Any) -> Any:
        """Send a message, and return its answer."""
        self.tell(*message)
        return pickle.load(cast(IO[bytes], self._process.stdout))

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


class WorkerPool:
    """The pool gives each task to a thread of this process, or to a worker process that is ready.

    Tasks are pure, so one that fails in a worker is done again here, where its error shows.
    """

    def __init__(self, problem: Problem, threads: int) -> None:
        self._problem, self._compiled = problem, threading.Event()
        self._idle = LifoQueue[Process | None]()  # None stands for a thread of this process.
        for _ in range(threads):
            self._idle.put(None)

    def add_process(self, executor: Executor, stack: ExitStack) -> None:
        """Start a worker, which takes one of the executor's threads and ends with the stack."""
        try:
            process = Process()
        except OSError:
            self._idle.put(None)
        else:
            stack.callback(self._compiled.set)
            stack.callback(process.end)
            executor.submit(self._enlist, process)

    def compute(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return `function(problem, *arguments)`, from whichever worker is idle first."""
        process = self._idle.get()
        try:
            if process:
                with suppress(Exception):
                    return process.ask(function, *arguments)
                process = None
            return function(self._problem, *arguments)
        finally:
            self._idle.put(process)
            self._compiled.set()

    def _enlist(self, process: Process) -> None:
        """Send the problem to a new worker, and make it idle. A thread replaces one that fails."""
        ready = False
        with suppress(Exception):
            ready = process.ask(self._problem) == __version__
        # Workers wait for the first task to end, or all might compile the same kernels.
        self._compiled.wait()
        self._idle.put(process if ready else None)


def can_start_processes() -> bool:
    """Say whether `sys.executable` is Python. Where Python is embedded, it is another program."""
    return Path(sys.executable or "").name.lower().startswith("python")


def _import_path() -> list[str]:
    """List the folders to import from, but not the working one, which may hold a random.py."""
    folders = [str(folder) for folder in sys.path if Path(folder).is_absolute()]
    home = str(Path(__file__).parents[__name__.count(".")])
    return folders if home in folders else [home, *folders]


def _send(value: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def serve() -> None:
    """Answer messages until the pipe closes, as it does when the parent ends in any way."""
    gc.set_threshold(500_000)  # Imports make many objects and no garbage.
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # A stray print must not land among the answers.
    (kept,) = pickle.load(requests)
    _send(__version__, answers)
    with one_blas_thread():
        while True:
            function, *arguments = pickle.load(requests)
            _send(function(kept, *arguments), answers)
