"""The server's side of the worker: one study runs at a time, and the process stays warm."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, cast

import msgspec
import psutil

from leanfit.app import worker
from leanfit.app.worker import TO_SAVE_MEMORY, Reply, StudyOrder, failure, kill_children
from leanfit.blas import ONE_THREAD

_WAITING = Reply("Waiting for another study to finish")
_STARTING = Reply("Getting ready")
_DIED = (
    f"The study was ended from outside, most likely because the memory ran out. {TO_SAVE_MEMORY}"
)


class Supervisor:
    """The owner of the worker process, and of the queue of studies that wait for it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._queue: dict[str, StudyOrder] = {}  # The keys are studies' ids. The first runs.
        self._latest: dict[str, Reply] = {}
        self._rehearsed: set[str] = set()  # The process has compiled these kinds of study.

    def latest(self, id: str) -> Reply | None:
        """Return the worker's last reply about this study, if there was one since the app began."""
        return self._latest.get(id)

    def is_running(self, id: str) -> bool:
        return id in self._queue

    @property
    def is_busy(self) -> bool:
        return bool(self._queue)

    def warm(self) -> None:
        """Start the process, so that it loads and compiles while the user is still choosing."""
        with self._lock:
            if self._process is None:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", worker.__name__],
                    env=os.environ | ONE_THREAD,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                self._rehearsed.clear()
                threading.Thread(target=self._listen, args=(self._process,), daemon=True).start()

    def rehearse(self, kind: str, order: StudyOrder) -> None:
        """Have the code for this kind of study compiled, unless that has been asked for."""
        with self._lock:
            if not self._queue and kind not in self._rehearsed:
                self._send(order)
                self._rehearsed.add(kind)

    def start(self, id: str, order: StudyOrder) -> None:
        """Queue this study, unless it is queued already."""
        with self._lock:
            if id not in self._queue:
                self._queue[id], self._latest[id] = order, _WAITING
                if len(self._queue) == 1:
                    self._start_first()

    def cancel(self, id: str) -> None:
        """End this study if it runs or waits, and forget any news of it."""
        with self._lock:
            is_first = id == next(iter(self._queue), None)
            self._queue.pop(id, None)
            self._latest.pop(id, None)
            if is_first:
                self._kill()
                self.warm()
                self._start_first()

    def close(self) -> None:
        """Drop every study, and end the process for good."""
        with self._lock:
            self._queue.clear()
            self._kill()

    def _start_first(self) -> None:
        if id := next(iter(self._queue), None):
            self._latest[id] = _STARTING
            self._send(self._queue[id])

    def _send(self, order: StudyOrder) -> None:
        self.warm()
        assert self._process and self._process.stdin
        with suppress(OSError):  # The process has died, which the listener is about to see.
            self._process.stdin.write(msgspec.json.encode(order) + b"\n")
            self._process.stdin.flush()

    def _listen(self, process: subprocess.Popen[bytes]) -> None:
        """Record the replies of this process until it ends. One that was replaced is ignored."""
        with cast(IO[bytes], process.stdout) as replies, suppress(msgspec.DecodeError):
            for line in replies:
                reply = msgspec.json.decode(line, type=Reply)
                with self._lock:
                    if process is self._process:
                        self._record(reply)
        with self._lock:
            if process is self._process:
                self._kill()
                self._record(failure(_DIED))

    def _record(self, reply: Reply) -> None:
        if id := next(iter(self._queue), None):
            self._latest[id] = reply
            if reply.ended:
                del self._queue[id]
                self._start_first()

    def _kill(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            parent.suspend()  # It must not start another child while these are being ended.
            kill_children(parent)
        process.kill()
        process.wait()
        with suppress(OSError):
            cast(IO[bytes], process.stdin).close()
