"""The subcommands `run` and `demo`. At a terminal, `run` asks the check's questions."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leanfit.cli.console import emit, note, say, wrapped
from leanfit.cli.options import TablePath, with_options
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding
from leanfit.flags import as_flags, shell_word, statement
from leanfit.settings import Options

if TYPE_CHECKING:
    from leanfit.api import Study

AsSummary = Annotated[bool, typer.Option("--json", help="Print summary.json, and nothing else.")]
_DEMO_OPTIONS = ("out", "repeats", "jobs", "figures")


@with_options(Options)
def run(file: TablePath, options: Options, as_json: AsSummary = False) -> None:
    """Find how few variables are enough to predict --target."""
    stem = "stdin" if file == "-" else Path(file.removesuffix(".gz")).stem
    answered = options
    while True:
        try:
            _run_and_print(file, replace(answered, out=answered.out or f"leanfit-{stem}"), as_json)
            break
        except InputError as error:
            if file == "-" or not _can_ask(error.questions):
                raise
            answered = answered.answered(_ask_first(error.questions))
    if answered is not options:
        command = f"leanfit run {shell_word(file)} {as_flags(answered.given())}"
        note(f"To repeat this study with no questions:\n  {command}")


@with_options(Options, only=_DEMO_OPTIONS)
def demo(
    options: Options,
    name: Annotated[str, typer.Argument(metavar="[cancer|survival|wine|heart|ixi]")] = "cancer",
    save: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the table as CSV, and run nothing.")
    ] = None,
    as_json: AsSummary = False,
) -> None:
    """Run the main job on an example table. The first three need no download."""
    from leanfit import datasets
    from leanfit.cli.result import beside_published
    from leanfit.files import write_file

    example = datasets.demo(name)
    note(f"Data: {example.credit}")
    if save is not None:
        write_file(save, example.as_csv())
        return
    given = {key: value for key, value in asdict(options).items() if key in _DEMO_OPTIONS}
    given["out"] = options.out or f"leanfit-{name}"
    command = f"leanfit demo {name}" + (f" --repeats {options.repeats}" if options.repeats else "")
    options = Options.parse(**example.options, **given)
    study = _run_and_print(example.source, options, as_json, command)
    if example.published and not as_json:
        say(f"\n{beside_published(study.result, example.published)}")


def _run_and_print(source: Any, options: Options, as_json: bool, command: str = "") -> "Study":
    """Run a study and print its result. A `command` replaces the one that the report records."""
    from leanfit.api import run_with
    from leanfit.cli.progress import progress_bar
    from leanfit.cli.result import study_text

    try:
        with progress_bar() as progress:
            study = run_with(source, options, progress, command)
    except KeyboardInterrupt:
        note("Stopped. The same command goes on from the folds that were finished.")
        raise
    report = f"Report: {Path(options.out, 'report.html')}"
    if as_json:
        emit(study.summary_json())
        note(report)
    else:
        say(f"{study_text(study)}\n\n{report}")
    return study


def _can_ask(questions: Sequence[Finding]) -> bool:
    """Tell whether someone is at the terminal, and every question has answers to pick from."""
    at_a_terminal = sys.stdin.isatty() and sys.stderr.isatty()
    return at_a_terminal and all(question.answers for question in questions)


def _ask_first(questions: Sequence[Finding]) -> Answer:
    """Ask only the first question, since its answer may settle or change the others."""
    question = questions[0]
    note(wrapped(f"? {statement(question)}", "  "))
    by_number = {str(number): answer for number, answer in enumerate(question.answers, 1)}
    for number, answer in by_number.items():
        note(f"  {number}. {answer.label} ({as_flags(answer.options)})")
    to_come = f" ({len(questions) - 1} more to come)" if len(questions) > 1 else ""
    while True:
        print(f"Type a number, or q to stop{to_come}: ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not line or line.strip().lower() == "q":
            note("")
            raise InputError.asking(questions)
        if line.strip() in by_number:
            note("")
            return by_number[line.strip()]
