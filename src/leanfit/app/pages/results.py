"""The step Result: the report, the choice among a study's models, and the downloads."""

import io
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from flask import Blueprint, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from leanfit.app.context import the_app
from leanfit.app.fields import OptionForm, unsaved_choices
from leanfit.app.guard import REPORTS
from leanfit.app.store import StoredStudy
from leanfit.data.wording import listing
from leanfit.errors import InputError
from leanfit.model.export import formats
from leanfit.model.fitted import Model, load
from leanfit.settings import ExportOptions
from leanfit.study.rules import Rule

pages = Blueprint("results", __name__)

_EXPORTS = {
    "xlsx": ("Excel calculator", "Type one person's values, and read the prediction."),
    "scorecard": ("Scorecard", "Points for each band of each variable."),
    "sql": ("SQL", "A query that scores rows inside a database."),
    "python": ("Python", "A module that needs nothing else."),
    "r": ("R", "A script that needs nothing else."),
    "latex": ("LaTeX", "The equation, for a paper."),
}
_MOST_NAMED = 4  # A model's entry in the menu names this many of its variables.


@dataclass(frozen=True)
class _Export:
    """An export as the page of downloads offers it."""

    name: str
    label: str
    about: str
    remark: str | None
    options: tuple[str, ...]


class _ModelSummary(msgspec.Struct):
    variables: list[str]


class _StudySummary(msgspec.Struct):
    """The few fields of summary.json that the app's own pages read."""

    answer: str
    recommended: str
    models: dict[str, _ModelSummary]


@pages.get("/study/<id>/result")
def result(id: str) -> ResponseReturnValue:
    app = the_app()
    study = app.store.get(id)
    if not study.is_finished:
        return redirect(url_for("running.run", id=id), 303)
    return render_template(
        "result.html",
        step="result",
        study=study,
        report=app.guard.report_address(f"{REPORTS}{id}"),
        looks=app.store.count_looks(study),
    )


@pages.get(f"{REPORTS}<id>")
def report(id: str) -> ResponseReturnValue:
    return (_finished(id).result / "report.html").read_bytes()


@pages.get("/study/<id>/downloads")
def downloads(id: str, problem: str = "") -> str:
    study = _finished(id)
    model = load(study.model_file)
    return render_template(
        "downloads.html",
        step="result",
        study=study,
        models=models_of(study),
        has_card=model.per_point is not None,
        report=the_app().guard.report_address(f"{REPORTS}{id}"),
        exports=_exports(model),
        form=OptionForm(ExportOptions, unsaved_choices(ExportOptions, request.args), ()),
        problem=problem,
    )


@pages.get("/study/<id>/file/<any('report.html', 'model.json'):name>")
def file(id: str, name: str) -> ResponseReturnValue:
    study = _finished(id)
    path = study.model_file if name == "model.json" else study.result / name
    return download(path.read_bytes(), name)


@pages.post("/study/<id>/model")
def pick_model(id: str) -> ResponseReturnValue:
    """Keep which of the study's models is used and exported, and go back to the same page."""
    store, rule = the_app().store, request.form.get("rule", "")
    with store.lock:
        study = _finished(id)
        if rule not in models_of(study):
            raise NotFound("This study has no such model.")
        study.record.rule = rule
        store.save(study)
    if task := request.form.get("task"):
        return redirect(url_for("using.use", id=id, task=task), 303)
    return redirect(url_for(".downloads", id=id), 303)


@pages.get("/study/<id>/folder")
def folder(id: str) -> ResponseReturnValue:
    """Send the output folder as a zip file. The table lies outside it, and so is not sent."""
    study, packed = _finished(id), io.BytesIO()
    name = f"leanfit-{study.table_path.stem}"
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(study.result.rglob("*")):
            archive.write(path, Path(name, path.relative_to(study.result)))
    return download(packed.getvalue(), f"{name}.zip")


@pages.get("/study/<id>/export/<name>")
def export(id: str, name: str) -> ResponseReturnValue:
    if name not in formats.FORMATS:
        raise NotFound("There is no such export.")
    model = load(_finished(id).model_file)
    suffix = formats.FORMATS[name].suffixes[-1]
    file_name = f"{'scorecard' if name == 'scorecard' else 'model'}{suffix}"
    try:
        given = ExportOptions.parse(**unsaved_choices(ExportOptions, request.args).options)
        content = formats.render(model, name, file_name, given.given())
    except InputError as error:
        return downloads(id, error.questions[0].message), 400
    return download(content.encode() if isinstance(content, str) else content, file_name)


def download(content: bytes, name: str) -> ResponseReturnValue:
    """Send these bytes as a file for the browser to save under this name."""
    stream = io.BytesIO(content)
    return send_file(stream, "application/octet-stream", as_attachment=True, download_name=name)


def _finished(id: str) -> StoredStudy:
    study = the_app().store.get(id)
    if not study.is_finished:
        raise NotFound("This study has no result yet.")
    return study


def _exports(model: Model) -> list[_Export]:
    """Return the exports that this model has. Only a model of steps has a scorecard."""
    exports = []
    for name in dict.fromkeys([*_EXPORTS, *formats.FORMATS]):
        label, about = _EXPORTS.get(name, (name, ""))
        with suppress(InputError):
            remark = formats.remark(model, name, {})
            exports.append(_Export(name, label, about, remark, formats.FORMATS[name].options))
    return exports


def answer_of(study: StoredStudy) -> str:
    """Return the sentence that answers a finished study."""
    summary = _summary_of(study)
    return summary.answer if summary else "Finished."


def models_of(study: StoredStudy) -> dict[str, str]:
    """Describe each model that can be picked, by its rule's name or "" for the recommended one."""
    if (summary := _summary_of(study)) is None:
        return {}
    models = {}
    for name, model in summary.models.items():
        label, variables = Rule.named(name).label, listing(model.variables, _MOST_NAMED)
        if name == summary.recommended:
            models[""] = f"{label} (recommended): {variables or 'no variables'}"
        elif variables:
            models[name] = f"{label}: {variables}"
    return models


def _summary_of(study: StoredStudy) -> _StudySummary | None:
    """Read a study's summary. A saved model that was opened has none."""
    try:
        content = (study.result / "summary.json").read_bytes()
        return msgspec.json.decode(content, type=_StudySummary)
    except (OSError, msgspec.DecodeError):
        return None
