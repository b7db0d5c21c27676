"""The first page, which begins a study, opens a saved model, or leads back to an earlier study."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from leanfit import datasets
from leanfit.app.choices import TABLE
from leanfit.app.context import the_app
from leanfit.app.pages.results import answer_of
from leanfit.app.store import StoredStudy
from leanfit.data import limits
from leanfit.errors import InputError
from leanfit.files import write_file
from leanfit.model import file as model_file
from leanfit.model.fitted import Model
from leanfit.settings import Options

pages = Blueprint("home", __name__)

# These are the demos that need no download, each with its question and its kind of outcome.
_EXAMPLES = {
    "cancer": ("Is a tumour malignant?", "a yes or no"),
    "survival": ("Who dies within five years?", "a time to an event, simulated"),
    "wine": ("Which grape is a wine from?", "three classes"),
}


@pages.get("/")
def first(problem: str = "") -> str:
    app = the_app()
    return render_template(
        "home.html",
        studies=[(study, _state(study)) for study in app.store.all()],
        unreadable=app.store.unreadable(),
        folder=app.store.folder,
        examples=_EXAMPLES,
        problem=problem,
    )


@pages.post("/new")
def new() -> ResponseReturnValue:
    def fill(study: StoredStudy) -> None:
        study.choices.files[TABLE] = study.keep(*_uploaded(TABLE))

    return _begin(fill, "choosing.table")


@pages.post("/example")
def example() -> ResponseReturnValue:
    if (name := request.form.get("name")) not in _EXAMPLES:
        raise BadRequest("There is no such example.")

    def fill(study: StoredStudy) -> None:
        demo = datasets.demo(name)
        study.choices.files[TABLE] = study.keep(f"{name}.csv", io.BytesIO(demo.as_csv()))
        study.choices.options = Options.parse(**demo.options).given()
        study.record.credit = demo.credit

    return _begin(fill, "choosing.table")


@pages.post("/model")
def open_model() -> ResponseReturnValue:
    def fill(study: StoredStudy) -> None:
        name, stream = _uploaded("model")
        limits.check_bytes(request.content_length or 0)
        keep_model(study, name, stream.read())

    return _begin(fill, "using.use")


def keep_model(study: StoredStudy, name: str, content: bytes) -> None:
    """Make a model file the result of this new study, or refuse it if it cannot be read."""
    model_file.decode(content, name, Model)
    write_file(study.model_file, content)
    study.record.model_name = name


@pages.get("/study/<id>/")
def resume(id: str) -> ResponseReturnValue:
    """Go to the step where this study was left."""
    study = the_app().store.get(id)
    if study.record.model_name:
        step = "using.use"
    elif study.record.started:
        step = "running.run"
    elif study.record.asked_what_is_known:
        step = "choosing.check"
    else:
        step = "choosing.question" if study.targets else "choosing.table"
    return redirect(url_for(step, id=id), 303)


@pages.route("/study/<id>/delete", methods=["GET", "POST"])
def delete(id: str) -> ResponseReturnValue:
    app = the_app()
    if request.method != "POST":
        name = id
        with suppress(InputError):
            name = app.store.get(id).name
        return render_template("delete.html", name=name)
    app.supervisor.cancel(id)
    app.forget_tables()
    app.store.delete(id)
    return redirect(url_for(".first"), 303)


@pages.route("/quit", methods=["GET", "POST"])
def quit() -> ResponseReturnValue:
    app = the_app()
    if request.method != "POST":
        return render_template("quit.html", busy=app.supervisor.is_busy)
    app.quitting.set()
    return "leanfit has ended. You can close this tab."


def _uploaded(field: str) -> tuple[str, IO[bytes]]:
    file = request.files.get(field)
    if file is None or not file.filename:
        raise InputError("Choose a file first.")
    return file.filename, file.stream


def _begin(fill: Callable[[StoredStudy], None], step: str) -> ResponseReturnValue:
    """Make a new study, have `fill` give it its content, and go to this step of it."""
    store = the_app().store
    study = store.new()
    try:
        fill(study)
        store.save(study)
    except Exception as error:
        store.delete(study.id)  # An upload that breaks off must leave no rows behind either.
        if isinstance(error, InputError):
            return first(error.questions[0].message), 400
        raise
    return redirect(url_for(step, id=study.id), 303)


def _state(study: StoredStudy) -> str:
    """Say in a line how far a study has come, or what it found."""
    if study.record.model_name:
        return "A saved model."
    if study.is_finished:
        return answer_of(study)
    if the_app().supervisor.is_running(study.id):
        return "Running."
    return "Stopped before its end." if study.record.started else "Not run yet."
