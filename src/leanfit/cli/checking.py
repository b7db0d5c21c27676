"""The subcommand `check`, which says what was understood of a table, and fits nothing."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from leanfit.cli.console import aligned, emit, finding_text, joined, say, wrapped
from leanfit.cli.options import AsJson, TablePath, with_options
from leanfit.settings import Options

if TYPE_CHECKING:
    from leanfit.checker.check import Check

_MOST_LISTED_COLUMNS = 60
_MOST_CHARACTERS = 40
_MOST_LEVELS = 3


@with_options(Options)
def check(file: TablePath, options: Options, as_json: AsJson = False) -> None:
    """Say what is understood of a table, and ask what a run would stop on. Nothing is fitted."""
    from leanfit.checker.check import check_table
    from leanfit.checker.examine import Source

    checked = check_table(Source(file, keep=True), options)
    if as_json:
        emit(checked.summary_json())
    else:
        say(_check_text(checked))


def _check_text(checked: "Check") -> str:
    """Put the check into text. The questions come last, where a terminal leaves them in sight."""
    blocks = [
        _columns_text(checked),
        wrapped(" ".join(checked.design)),
        "\n".join(finding_text(finding) for finding in checked.findings),
        *(finding_text(question, "?") for question in checked.questions),
        _next_step(checked),
    ]
    return joined(blocks)


def _next_step(checked: "Check") -> str:
    if questions := len(checked.questions):
        return f"A study cannot start until {'this is' if questions == 1 else 'these are'} settled."
    if not checked.options.target:
        return "To check a study of it, name the outcome with --target."
    return "No question is open, so the study can run with these options."


def _columns_text(checked: "Check") -> str:
    if checked.cells is None:
        return ""
    names = checked.cells.names
    rows = [("column", "type", "role", "blanks", "values")]
    for name, column in checked.describe(names[:_MOST_LISTED_COLUMNS]).items():
        values = _values_text(column.summary)
        rows.append((_shortened(name), column.type, column.role, f"{column.blanks:,}", values))
    more = len(names) - _MOST_LISTED_COLUMNS
    return aligned(rows, "<<<><") + (f"\nand {more:,} more, which --json lists" if more > 0 else "")


def _values_text(summary: Mapping[str, Any]) -> str:
    """Describe a column by its range and median, or else by its commonest values."""
    if "median" in summary:
        return "{min:.6g} to {max:.6g}, median {median:.6g}".format(**summary)
    shown = list(summary.get("commonest", ()))[:_MOST_LEVELS]
    more = summary.get("distinct", 0) - len(shown)
    return _shortened(", ".join(shown)) + (f" and {more:,} more" if more else "")


def _shortened(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else f"{text[: _MOST_CHARACTERS - 1]}…"
