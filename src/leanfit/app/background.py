"""Slow work, such as checking a table, is done once, on a thread that no click waits long for."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

Done = TypeVar("Done")

PATIENCE_SECONDS = 0.15  # After this long, a click is answered by a page that says to wait.
_MOST_KEPT = 4  # Each result may hold a whole table.


class NotReady(Exception):
    """A job has not finished yet. The argument says what it is doing, in words for the user."""


@dataclass(frozen=True)
class Job(Generic[Done]):
    """A piece of slow work. Jobs with the same key share one result."""

    key: Hashable
    work: Callable[[], Done]
    doing: str  # The page says this while the user waits.


class Background:
    """A thread that does jobs in turn, and keeps the latest results by their keys."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[Hashable, Future[Any]] = {}  # The one that was used last comes last.
        self._waiting = SimpleQueue[tuple[Future[Any], Callable[[], Any]]]()
        self._guess: Hashable = None  # This key's work was begun before anyone asked for it.
        # An executor's thread would keep the app from quitting until its work was done.
        threading.Thread(target=self._work, daemon=True).start()

    def result(self, job: Job[Done], seconds: float | None = PATIENCE_SECONDS) -> Done:
        """Return the job's result or raise its error, or after `seconds` raise `NotReady`."""
        try:
            return self._future(job).result(seconds)
        except (TimeoutError, CancelledError):
            raise NotReady(job.doing) from None

    def prepare(self, job: Job[Any]) -> None:
        """Begin a job that is likely to be asked for next, in place of the last such guess."""
        with self._lock:
            if job.key != self._guess:
                if superseded := self._kept.pop(self._guess, None):
                    superseded.cancel()
                # A job that a page has asked for is no guess, and the next must not cancel it.
                self._guess = None if job.key in self._kept else job.key
        self._future(job)

    def clear(self) -> None:
        """Forget every result, and cancel the jobs that have not begun."""
        with self._lock:
            for future in self._kept.values():
                future.cancel()
            self._kept.clear()

    def _future(self, job: Job[Done]) -> Future[Done]:
        """Return the future of this job, which is queued unless its key is known."""
        with self._lock:
            if (future := self._kept.pop(job.key, None)) is None:
                future = Future()
                self._waiting.put((future, job.work))
            self._kept[job.key] = future
            if len(self._kept) > _MOST_KEPT:
                oldest = next(iter(self._kept))
                self._kept.pop(oldest).cancel()
            return future

    def _work(self) -> None:
        while True:
            # A local name here would hold the last table in memory while the thread waits.
            _settle(*self._waiting.get())


def _settle(future: Future[Any], work: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)
