"""The Flask application: the pages behind the guard, and a message for whatever goes wrong."""

import mimetypes
import shutil
import threading
from importlib.resources import files
from tempfile import gettempdir

from flask import Flask, Response, current_app, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from leanfit.app.background import NotReady
from leanfit.app.context import App, the_app
from leanfit.app.fields import button_value
from leanfit.app.guard import REPORT_RIGHTS, Guard
from leanfit.app.pages import choosing, home, results, running, using
from leanfit.app.store import Store
from leanfit.app.supervisor import Supervisor
from leanfit.app.worker import OUT_OF_MEMORY
from leanfit.data import limits
from leanfit.data.wording import count, listing
from leanfit.errors import InputError
from leanfit.report.text.formats import amount, number
from leanfit.study.progress import time_left
from leanfit.version import __version__

_MOST_FORM_BYTES = 2**25  # A form can name every column of a very wide table.
_COPIES = 2  # An upload is on the disk twice for a moment.


def build_site(store: Store, supervisor: Supervisor, quitting: threading.Event) -> Guard:
    """Return the whole app, as a WSGI application."""
    # Windows takes these from its registry, where other programs leave wrong ones.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    site = Flask("leanfit.app")
    guard = Guard(site)
    site.extensions["leanfit"] = App(store, supervisor, guard, quitting)
    site.config.update(
        MAX_CONTENT_LENGTH=limits.MAX_BYTES,
        MAX_FORM_MEMORY_SIZE=_MOST_FORM_BYTES,
        MAX_FORM_PARTS=limits.MAX_COLUMNS,
    )
    site.url_map.redirect_defaults = False
    site.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    helpers = (amount, button_value, count, listing, number, time_left, room_for_a_file)
    site.jinja_env.globals |= {helper.__name__: helper for helper in helpers}
    site.jinja_env.globals |= {"REPORT_RIGHTS": REPORT_RIGHTS, "VERSION": __version__}
    for module in (home, choosing, running, results, using):
        site.register_blueprint(module.pages)
    site.add_url_rule("/report.css", view_func=report_style)
    site.before_request(_refuse_too_much)
    site.register_error_handler(NotReady, _wait)
    site.register_error_handler(Exception, _explain)
    return guard


def report_style() -> Response:
    """Serve the report's style sheet, on which the app's own builds."""
    style = files("leanfit.report") / "static" / "report.css"
    return Response(style.read_bytes(), mimetype="text/css")


def room_for_a_file() -> int:
    """Return the most bytes that an upload may have. It passes through the temporary folder."""
    folders = the_app().store.folder, gettempdir()
    free = min(shutil.disk_usage(folder).free for folder in folders)
    return min(limits.MAX_BYTES, free // _COPIES)


def _refuse_too_much() -> None:
    """Refuse a file by the size that it announces, before any of it is read."""
    if (request.content_length or 0) > room_for_a_file():
        raise RequestEntityTooLarge(
            f"The file is over the limit of {limits.MAX_BYTES / 2**30:g} GB, or the disk has no "
            "room for it."
        )


def _wait(error: NotReady) -> ResponseReturnValue:
    """Show a page that reloads itself once the slow work is done."""
    study = the_app().store.get((request.view_args or {})["id"])
    step = str(request.endpoint).rpartition(".")[2]  # A step's view has the step's name.
    return render_template("wait.html", doing=error.args[0], study=study, step=step), 202


def _explain(error: Exception) -> ResponseReturnValue:
    """Show a page that says what went wrong, in place of a traceback."""
    if isinstance(error, InputError):
        messages = [f"{question.message} {question.private}" for question in error.questions]
        status = 400
    elif isinstance(error, HTTPException):
        messages, status = [error.description or error.name], error.code or 400
    elif isinstance(error, MemoryError):
        the_app().forget_tables()
        messages, status = [OUT_OF_MEMORY], 500
    else:
        current_app.logger.exception("A page failed.")
        messages, status = [f"This met a fault in leanfit ({type(error).__name__}: {error})."], 500
    return render_template("problem.html", messages=messages), status
