"""The four steps before a run: Table, Question, Check and Wishes."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from flask import Blueprint, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest
from werkzeug.wrappers import Response

from leanfit.app import column_search, steps
from leanfit.app.background import NotReady
from leanfit.app.choices import TABLE
from leanfit.app.context import columns_of, the_app
from leanfit.app.fields import OptionForm
from leanfit.app.pages import running
from leanfit.app.store import StoredStudy
from leanfit.app.worker import StudyOrder
from leanfit.checker.check import Check
from leanfit.data.cells import as_text
from leanfit.data.names import Names
from leanfit.families.catalogue import family_of
from leanfit.settings import Options

pages = Blueprint("choosing", __name__, url_prefix="/study/<id>")

_STEPS = ("table", "question", "check", "wishes")
_FIRST_ROWS = 4
# The step Table, the step Question and a list of suggestions show this many columns at a time.
_DESCRIBED, _TICKED, _SUGGESTED = 30, 120, 30
_MOST_REHEARSED_BYTES = 2**25  # Beside a study of a larger file, compiling takes little time.
_REHEARSED_COLUMNS = 20


@pages.get("/table")
def table(id: str) -> ResponseReturnValue:
    study = the_app().store.get(id)
    check = the_app().table_check(study)
    shown = _column_page(columns_of(check), _DESCRIBED)
    first_rows = {}
    if check.cells is not None:
        first_rows = {
            name: as_text(check.cells.columns[name][:_FIRST_ROWS]).to_pylist()
            for name in shown.names
        }
    about_the_file = [
        answer for answer in study.choices.answers if set(answer.after) <= set(steps.OF_THE_FILE)
    ]
    return _page(
        "table",
        study,
        check,
        shown=shown,
        described=check.describe(shown.names),
        first_rows=first_rows,
        answers=about_the_file,
        reading=[name for name in steps.OF_THE_FILE if name not in ("join", "on")],
    )


@pages.get("/question")
def question(id: str) -> ResponseReturnValue:
    app = the_app()
    study = app.store.get(id)
    check = app.table_check(study)
    if check.cells is None:
        return _go("table", study)
    options = study.parse_options().options
    columns = columns_of(check)
    names = Names(columns)
    targets = [name for name in map(names.get, options.target) if name]
    outcome = check.describe(targets[:1]).get(targets[0]) if targets else None
    candidates = steps.candidates_among(columns, study.choices)
    page = _page(
        "question",
        study,
        check,
        outcome=outcome,
        hint=names.hint(options.target[0]) if options.target and not targets else "",
        values=steps.values_of(outcome),
        needed=steps.needed_options(options, outcome),
        candidates=candidates,
        shown=_column_page(candidates, _TICKED),
        dropped=column_search.covered(columns, options.drop).intersection(candidates),
    )
    app.check_ahead(study)
    return page


@pages.get("/check")
def check(id: str) -> ResponseReturnValue:
    study = the_app().store.get(id)
    return _page("check", study, _check_and_rehearse(study))


@pages.get("/wishes")
def wishes(id: str) -> ResponseReturnValue:
    study = the_app().store.get(id)
    checked = _check_and_rehearse(study)
    dataset = checked.dataset
    return _page(
        "wishes",
        study,
        checked,
        abilities=dataset and family_of(dataset.outcome).abilities,
        size="most" if "max_size" in study.choices.options else "tolerance",
        layout=steps.layout_of(study.choices),
        usual_points=steps.USUAL_POINTS,
        placed=steps.PLACED,
    )


@pages.get("/columns")
def suggest(id: str) -> ResponseReturnValue:
    """List the columns that fit what is being typed, where a table is too wide for a menu."""
    columns = columns_of(the_app().table_check(the_app().store.get(id)))
    return jsonify(column_search.find(columns, request.args.get("find", ""))[:_SUGGESTED])


@pages.post(f"/<any{_STEPS}:step>")
def save(id: str, step: str) -> ResponseReturnValue:
    """Apply a step's form, and go where its button says.

    The script saves what is being entered with `go=nowhere`, which is answered by no page.
    """
    app = the_app()
    go = request.form.get("go", step)
    if go not in (*_STEPS, "run", "nowhere"):
        raise BadRequest("There is no such step.")
    if go == "nowhere" and app.is_fixed(app.store.get(id)):
        return "", 204  # It was run from another tab. Only a button begins a variation.
    columns = _columns_for_ticks(id) if "listed" in request.form or "all" in request.form else ()
    study = app.edit(
        id, lambda study: steps.apply_step(step, study, columns, request.form, request.files)
    )
    if step == "question" and go == "check" and study.targets:
        study = app.edit(study.id, _note_what_is_known)
    if go == "run":
        return _start(study)
    if go == "nowhere":
        if not request.form.get("typing"):
            app.check_ahead(study)
        return "", 204
    if go == step and ("page" in request.form or "all" in request.form):
        where: dict[str, Any] = {key: request.form.get(key) or None for key in ("find", "page")}
        return _go(go, study, **where, _anchor="columns")
    # After an upload, the page opens where that file was given.
    given = (name for name, file in request.files.items() if file and name != TABLE)
    return _go(go, study, _anchor=next(given, None))


def _start(study: StoredStudy) -> ResponseReturnValue:
    """Run the study, or go to the step where something is still open."""
    app = the_app()
    if not app.is_fixed(study):
        if not study.has_a_question:
            return _go("question", study)
        if study.parse_options().faults:
            return _go("wishes", study)
        with suppress(NotReady):  # The study itself begins with the same check.
            if app.check(study).questions:
                return _go("check", study)
        running.start(study.id)
    return redirect(url_for("running.run", id=study.id), 303)


def _page(step: str, study: StoredStudy, checked: Check, **more: Any) -> str:
    app = the_app()
    return render_template(
        f"{step}.html",
        step=step,
        study=study,
        check=checked,
        form=OptionForm(Options, study.choices, columns_of(checked), study.parse_options().faults),
        is_fixed=app.is_fixed(study),
        looks=app.store.count_looks(study),
        **more,
    )


def _go(step: str, study: StoredStudy, **query: Any) -> Response:
    return redirect(url_for(f"choosing.{step}", id=study.id, **query), 303)


def _note_what_is_known(study: StoredStudy) -> None:
    study.record.asked_what_is_known = True


def _column_page(columns: Sequence[str], size: int) -> column_search.ColumnPage:
    search = request.args.get("find", "").strip()
    return column_search.ColumnPage.of(columns, search, request.args.get("page", 1, type=int), size)


def _columns_for_ticks(id: str) -> tuple[str, ...]:
    """Wait for the table's columns, since a form must not be lost while the table is read."""
    while True:
        with suppress(NotReady):
            return columns_of(the_app().table_check(the_app().store.get(id)))


def _check_and_rehearse(study: StoredStudy) -> Check:
    """Return the check of all the choices. Until there is a question, go back to that step."""
    if not study.has_a_question:
        abort(_go("question", study))
    checked = the_app().check(study)
    _rehearse(study, checked)
    return checked


def _rehearse(study: StoredStudy, checked: Check) -> None:
    """Have the worker compile what this kind of study needs, on a small part of its table."""
    dataset, path = checked.dataset, study.table_path
    if dataset is None or checked.questions or the_app().is_fixed(study):
        return
    if path.stat().st_size <= _MOST_REHEARSED_BYTES:
        options, variables = checked.options.given(), dataset.table.variables
        if len(variables) > _REHEARSED_COLUMNS:
            options["only"] = [variable.name for variable in variables[:_REHEARSED_COLUMNS]]
        kind = f"{family_of(dataset.outcome).name} {steps.layout_of(study.choices)}"
        the_app().supervisor.rehearse(kind, StudyOrder(str(path), options))
