"""The step Run, which hands a study to the worker and shows its progress."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, jsonify, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from leanfit.app.context import the_app
from leanfit.app.fields import OptionForm
from leanfit.app.worker import StudyOrder
from leanfit.report.text.command import command
from leanfit.settings import Options
from leanfit.study.progress import time_left

pages = Blueprint("running", __name__)


def start(id: str) -> None:
    """Hand the study to the worker. A second click finds it running, and does nothing."""
    app = the_app()
    with app.store.lock:
        study = app.store.get(id)
        if app.is_fixed(study):
            return
        options, table = study.parse_options().options, study.table_path
        # The command names each file as the user knows it, and not by the path of its copy.
        file_names: dict[str, Any] = {
            name: upload.name
            for name, upload in study.choices.files.items()
            if name in options.given()
        }
        study.record.command = command(study.name, replace(options, **file_names))
        study.record.started = True
        app.store.save(study)
        order = StudyOrder(
            str(table), options.given(), result=str(study.result), command=study.record.command
        )
        app.supervisor.start(id, order)
    app.forget_tables()  # The study may need their memory.


@pages.get("/study/<id>/run")
def run(id: str) -> ResponseReturnValue:
    app = the_app()
    study, latest = app.store.get(id), app.supervisor.latest(id)
    if study.is_finished:
        return redirect(url_for("results.result", id=id), 303)
    if not study.record.started:
        return redirect(url_for("choosing.wishes", id=id), 303)
    return render_template(
        "run.html",
        step="run",
        study=study,
        latest=latest,
        is_running=latest is not None and not latest.ended,
        form=OptionForm(Options, study.choices, ()),
    )


@pages.get("/study/<id>/progress")
def progress(id: str) -> ResponseReturnValue:
    latest = the_app().supervisor.latest(id)
    if latest is None or latest.ended:
        return jsonify(ended=True)
    return jsonify(stage=latest.stage, done=latest.done, left=time_left(latest.seconds_left))


@pages.post("/study/<id>/cancel")
def cancel(id: str) -> ResponseReturnValue:
    the_app().supervisor.cancel(id)
    return redirect(url_for(".run", id=id), 303)
