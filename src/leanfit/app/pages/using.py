"""The step Use, which scores new rows with a model, tests it on them, or adjusts it to them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from leanfit.app.background import PATIENCE_SECONDS, Job
from leanfit.app.choices import TABLE, Choices
from leanfit.app.context import the_app
from leanfit.app.fields import OptionForm, apply_form
from leanfit.app.guard import REPORTS
from leanfit.app.pages.home import keep_model
from leanfit.app.pages.results import download, models_of
from leanfit.app.store import StoredStudy
from leanfit.data.cells import as_text
from leanfit.data.reading.read import read
from leanfit.data.write import nearest_writable
from leanfit.declaration import Declared
from leanfit.errors import InputError
from leanfit.findings import Finding
from leanfit.model import file as model_file
from leanfit.model.fitted import Model, load
from leanfit.model.prediction.predict import score_rows
from leanfit.report.render import validation_report
from leanfit.report.text import new_rows
from leanfit.report.text.tables import side_by_side
from leanfit.settings import FileOptions, PredictOptions, ValidationOptions
from leanfit.validation.update import update
from leanfit.validation.validate import validate_or_monitor

pages = Blueprint("using", __name__)

_TASK = "<any(score, test, adjust):task>"
_FIRST_ROWS, _FIRST_COLUMNS = 6, 6


@dataclass(frozen=True, kw_only=True)
class UseOptions(ValidationOptions, PredictOptions):
    """The options of all three tasks, which share one file of rows and what was said of it."""


@dataclass(frozen=True)
class UseResult:
    """What a task gives: a file to download, and the values that its page shows."""

    name: str
    content: bytes
    findings: tuple[Finding, ...]
    shown: dict[str, Any]


@dataclass(frozen=True)
class UseTask:
    """One of the three things that can be done with new rows."""

    work: Callable[[Model, Path, Any], UseResult]
    options: type[Declared]
    doing: str  # The page says this while the user waits.
    unused: tuple[str, ...] = ()  # These options of its class do not apply.

    @property
    def option_names(self) -> list[str]:
        return [name for name in self.options.declared() if name not in self.unused]


def _score(model: Model, rows: Path, options: PredictOptions) -> UseResult:
    scored = score_rows(model, rows, options)
    name = f"{rows.stem}-scored{nearest_writable(rows.name)}"
    parts, findings = scored.table_parts(name)
    cells = scored.cells
    # The preview has the first column, which often names the row, and then the model's variables.
    variables = [column for column in model.names if column in cells.columns]
    previewed = list(dict.fromkeys([cells.names[0], *variables]))[:_FIRST_COLUMNS]
    given = {
        column: as_text(cells.columns[column][:_FIRST_ROWS]).to_pylist() for column in previewed
    }
    new = {column: list(values[:_FIRST_ROWS]) for column, values in scored.new.items()}
    shown = {"rows": len(cells), "given": given, "new": new, "meaning": scored.model.meaning}
    return UseResult(name, b"".join(parts), findings, shown)


def _test(model: Model, rows: Path, options: ValidationOptions) -> UseResult:
    report = validation_report(validate_or_monitor(model, rows, options))
    return UseResult("validation.html", report.html.encode(), (), {})


def _adjust(model: Model, rows: Path, options: ValidationOptions) -> UseResult:
    updated = update(model, rows, options)
    shown = {
        "changed": new_rows.update_changes(updated),
        "basis": new_rows.update_basis(updated),
        "scores": side_by_side(new_rows.before_and_after(updated), updated.before.family),
    }
    return UseResult(
        "updated-model.json", model_file.encode(updated.model), updated.findings, shown
    )


_TASKS = {
    "score": UseTask(_score, PredictOptions, "Scoring the rows"),
    "test": UseTask(_test, ValidationOptions, "Testing the model"),
    "adjust": UseTask(_adjust, ValidationOptions, "Adjusting the model", ("by", "compare")),
}


@pages.get("/study/<id>/use", defaults={"task": "score"})
@pages.get(f"/study/<id>/use/{_TASK}")
def use(id: str, task: str) -> ResponseReturnValue:
    app = the_app()
    study = app.store.get(id)
    if not study.is_finished:
        return redirect(url_for("running.run", id=id), 303)
    choices = study.record.use
    result = None
    questions: tuple[Finding, ...] = ()
    faults = choices.parse(UseOptions, study.folder).faults
    if choices.table:
        try:
            result = _result_of(study, task, PATIENCE_SECONDS)
        except InputError as error:
            questions = error.questions
    return render_template(
        "use.html",
        step="use",
        study=study,
        model=load(study.model_file),
        models=models_of(study),
        task=task,
        result=result,
        questions=questions,
        form=OptionForm(UseOptions, choices, _columns(study), faults),
        settings=_TASKS[task].option_names,
        report=app.guard.report_address(f"{REPORTS}{id}/test"),
    )


@pages.post("/study/<id>/use", defaults={"task": "score"})
@pages.post(f"/study/<id>/use/{_TASK}")
def save(id: str, task: str) -> ResponseReturnValue:
    app = the_app()
    with app.store.lock:
        study = app.store.get(id)
        # What was said of one file does not hold for the next.
        if "forget" in request.form or request.files.get(TABLE):
            study.record.use = Choices()
            app.forget_tables()
        apply_form(UseOptions, study, study.record.use, request.form, request.files)
        study.record.use.forget_overruled()
        app.store.save(study)
    if request.form.get("go") == "nowhere":
        return "", 204
    return redirect(url_for(".use", id=id, task=task), 303)


@pages.get(f"/study/<id>/use/{_TASK}/file")
def file(id: str, task: str) -> ResponseReturnValue:
    result = _result_of(the_app().store.get(id), task)
    return download(result.content, result.name)


@pages.get(f"{REPORTS}<id>/test")
def report(id: str) -> ResponseReturnValue:
    return _result_of(the_app().store.get(id), "test").content


@pages.post("/study/<id>/use/adjusted")
def use_adjusted(id: str) -> ResponseReturnValue:
    """Open the adjusted model as a saved model of its own."""
    store = the_app().store
    old = store.get(id)
    content = _result_of(old, "adjust").content
    assert old.record.use.table is not None
    study = store.new()
    keep_model(study, f"{old.name}, adjusted to {old.record.use.table.name}", content)
    store.save(study)
    return redirect(url_for(".use", id=study.id), 303)


def _columns(study: StoredStudy) -> tuple[str, ...]:
    """Return the columns of the new rows, if it is settled how their file is read."""
    if (table := study.record.use.table) is None:
        return ()
    rows = table.path(study.folder)
    options = study.record.use.parse(UseOptions, study.folder).options
    key = "columns", rows, *(getattr(options, name) for name in FileOptions.declared())
    with suppress(InputError):
        return the_app().background.result(
            Job(key, lambda: read(rows, (), options).names, "Reading the rows")
        )
    return ()


def _result_of(study: StoredStudy, name: str, seconds: float | None = None) -> UseResult:
    """Return a task's result. With `seconds`, raise `NotReady` if it takes longer."""
    task, choices = _TASKS[name], study.record.use
    if choices.table is None:
        raise NotFound("There are no new rows here.")
    parsed, faults = choices.parse(UseOptions, study.folder)
    if faults:
        raise InputError.asking(faults)
    taken = task.option_names
    given = {option: value for option, value in parsed.given().items() if option in taken}
    rows = choices.table.path(study.folder)

    def work() -> UseResult:
        return task.work(load(study.model_file), rows, task.options.parse(**given))

    key = name, study.model_file, rows, repr(given)
    return the_app().background.result(Job(key, work, task.doing), seconds)
