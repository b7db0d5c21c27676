"""The pages share one `App`, which holds the studies, the supervisor and the latest checks."""

import copy
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from flask import current_app

from leanfit.app.background import Background, Job
from leanfit.app.guard import Guard
from leanfit.app.store import Store, StoredStudy
from leanfit.app.supervisor import Supervisor
from leanfit.checker.check import Check, check_table
from leanfit.checker.examine import Source
from leanfit.errors import InputError
from leanfit.settings import FileOptions, Options


@dataclass
class App:
    """The state that all requests share. A page gets it from `the_app`."""

    store: Store
    supervisor: Supervisor
    guard: Guard
    quitting: threading.Event
    background: Background = field(default_factory=Background)
    _source: Source | None = None  # The table that was checked last stays in memory.

    def is_fixed(self, study: StoredStudy) -> bool:
        """Tell whether the study runs or has run, so that its choices must stay as they are."""
        return study.is_finished or self.supervisor.is_running(study.id)

    def edit(self, id: str, change: Callable[[StoredStudy], None]) -> StoredStudy:
        """Change a study's choices and save them. A fixed study gives a new one instead."""
        with self.store.lock:
            study = self.store.get(id)
            before = copy.deepcopy(study.choices)
            change(study)
            study.choices.forget_overruled()
            if not study.choices.give_the_same_study(before):
                if self.is_fixed(study):
                    return self.store.variation(study)
                study.record.started = False
                self.supervisor.cancel(id)
            self.store.save(study)
            return study

    def table_check(self, study: StoredStudy) -> Check:
        """Return the table as it is read, whatever is to be predicted from it."""
        given = study.parse_options().options.given()
        keywords = {name: given[name] for name in FileOptions.declared() if name in given}
        if not {"join", "on"} <= keywords.keys():  # The key is picked from the first table.
            keywords |= {"join": None, "on": None}
        job = self._check_job(study, Options.parse(**keywords), "Reading the table")
        return self.background.result(job)

    def check(self, study: StoredStudy) -> Check:
        """Return the check of all the choices. An option that cannot be read is a question."""
        options, faults = study.parse_options()
        check = self.background.result(self._check_job(study, options))
        return replace(check, questions=(*faults, *check.questions))

    def check_ahead(self, study: StoredStudy) -> None:
        """Begin the check of these choices, so that its page is ready when it is asked for."""
        if study.targets:
            self.background.prepare(self._check_job(study, study.parse_options().options))

    def forget_tables(self) -> None:
        """Drop every table that is held in memory."""
        self.background.clear()
        self._source = None

    def _check_job(
        self, study: StoredStudy, options: Options, doing: str = "Checking the table"
    ) -> Job[Check]:
        path = study.table_path

        def work() -> Check:
            source = self._source
            if source is None or source.given != path:
                source = Source(path, keep=True)
                self._source = source
            try:
                return check_table(source, options)
            except InputError as error:  # The file cannot be read at all.
                return Check((), (), error.questions, options, None, None)

        return Job((path, repr(options.given())), work, doing)


def the_app() -> App:
    """Return the `App` of the request that is being served."""
    return current_app.extensions["leanfit"]


def columns_of(check: Check) -> tuple[str, ...]:
    """Return the names of the table's columns, or none if it could not be read."""
    return () if check.cells is None else check.cells.names
