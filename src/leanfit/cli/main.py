"""The entry point of `leanfit`. It lists the subcommands, and turns errors into exit codes."""

import atexit
import gc
import os
import sys
from functools import partial
from typing import Annotated

import typer

from leanfit.blas import ONE_THREAD
from leanfit.cli import checking, running, using
from leanfit.cli.console import note, tolerate_any_text
from leanfit.cli.options import RefusingRepeats
from leanfit.cli.streams import guarded_streams
from leanfit.errors import InputError
from leanfit.version import __version__

_INTERRUPTED = 130  # A shell gives this exit code to a command that Ctrl-C has ended.

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command("app", cls=RefusingRepeats)
def open_app(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A table to begin with.")
    ] = None,
    folder: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Where studies are kept. Default: in your local data."),
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port. 0 takes any free one.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Open leanfit in your browser. Everything stays on this computer."""
    from leanfit.app.launch import launch

    launch(file, folder, port, open_browser=not no_browser, say=partial(print, flush=True))


for command in (
    running.demo,
    checking.check,
    running.run,
    using.predict,
    using.validate,
    using.update,
    using.export,
):
    app.command(cls=RefusingRepeats)(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"leanfit {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """How few variables are enough? Start with: leanfit app, or leanfit demo"""


def main() -> None:
    """Run the command that `sys.argv` names, and exit with its code."""
    for name, value in ONE_THREAD.items():
        os.environ.setdefault(name, value)
    gc.set_threshold(500_000)  # Imports make many objects and no garbage.
    atexit.register(gc.freeze)  # There is no point in collecting garbage on the way out.
    with guarded_streams():
        tolerate_any_text()
        _run_command()


def _run_command() -> None:
    try:
        # A pattern such as lab_* stands for columns, and must not be matched against files.
        app(prog_name="leanfit", windows_expand_args=False)
    except InputError as error:
        note(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        note("Error: the memory ran out. Use fewer --jobs, or fewer rows or columns (--only).")
        sys.exit(2)
    except SystemExit as end:
        if end.code == _INTERRUPTED:  # The folds that still run are not waited for.
            sys.stderr.flush()
            os._exit(_INTERRUPTED)
        raise
