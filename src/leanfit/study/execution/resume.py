"""A long run keeps its finished tasks, so that the same command goes on after an interruption."""

import pickle
import shutil
import time
import uuid
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import leanfit
from leanfit.cache import cache_folder, fingerprint, read_cached, write_cached
from leanfit.errors import InputError
from leanfit.study.problem import Problem
from leanfit.study.splits.pairs import Splits

SAVE_EVERY_SECONDS = 10.0  # A crash loses no more than this. Ctrl-C saves at once.
KEEP_SECONDS = 7 * 24 * 3600
_LIBRARIES = ("numba", "numpy", "scikit-learn", "scipy")  # A task computes with these.


class Checkpoint:
    """The results of finished tasks, by name. An interruption saves them; success deletes them.

    The files are pickles, which is why they live in a folder that only this user can write.
    """

    def __init__(self, problem: Problem, splits: Splits, folder: Path | None = None) -> None:
        self._study = problem, splits
        self._shape = f"{len(problem.dataset.table)}x{problem.layout.terms}-"
        self._runs = folder or cache_folder("runs")
        self._unsaved: dict[str, Any] = {}
        self._saved_at = time.monotonic()
        self.done: dict[str, Any] = {}
        if self._may_have_parts():
            for part in _listed(self._folder):
                if saved := read_cached(part):
                    self.done |= pickle.loads(saved)
        _delete_old_runs(self._runs)

    def add(self, name: str, result: Any) -> None:
        self.done[name] = self._unsaved[name] = result
        if time.monotonic() - self._saved_at > SAVE_EVERY_SECONDS:
            self._save()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: Any) -> None:
        if kind is None or issubclass(kind, InputError):
            if self._may_have_parts():
                shutil.rmtree(self._folder, ignore_errors=True)
        else:
            self._save()

    def _save(self) -> None:
        if self._unsaved:
            write_cached(self._folder / f"{uuid.uuid4().hex}.pickle", pickle.dumps(self._unsaved))
        self._unsaved, self._saved_at = {}, time.monotonic()

    def _may_have_parts(self) -> bool:
        """Look for a saved run of this table's shape, which spares most runs the fingerprint."""
        return any(folder.name.startswith(self._shape) for folder in _listed(self._runs))

    @cached_property
    def _folder(self) -> Path:
        """Return this run's folder, whose name depends on the whole problem and all the code."""
        key = fingerprint(self._study, leanfit, *map(version, _LIBRARIES))
        return self._runs / f"{self._shape}{key}"


def _delete_old_runs(runs: Path) -> None:
    for folder in _listed(runs):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > KEEP_SECONDS:
                shutil.rmtree(folder)


def _listed(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []
