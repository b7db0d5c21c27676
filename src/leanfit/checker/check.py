"""The public `check`, which describes a table and lists the questions about it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from leanfit.checker.columns import ColumnSummary, describe_columns
from leanfit.checker.examine import Source, examine
from leanfit.checker.prepare import with_unanswered
from leanfit.data.cells import Cells
from leanfit.data.limits import UNREADABLE
from leanfit.data.roles.resolve import find_roles
from leanfit.data.table import Dataset
from leanfit.data.wording import count
from leanfit.errors import InputError, Inquiry
from leanfit.findings import Finding
from leanfit.flags import with_flags
from leanfit.settings import Options


@dataclass(frozen=True, repr=False)
class Check:
    """What was understood of a table, and what must be answered before a study can run.

    Attributes
    ----------
    design : tuple of str
        Plain sentences on what a row is, what is predicted, what is held out together and what
        was left out.
    findings : tuple of Finding
        What was seen and done. These do not stop a study.
    questions : tuple of Finding
        All that would stop a study. The `options` of an answer are the keywords that apply it.
    columns : dict
        Each column's type, role and blanks, with a small summary.
    """

    design: tuple[str, ...]
    findings: tuple[Finding, ...]
    questions: tuple[Finding, ...]
    options: Options
    cells: Cells | None  # This is None until it is settled how the file is read.
    dataset: Dataset | None

    @cached_property
    def columns(self) -> dict[str, ColumnSummary]:
        """Describe every column, by its name."""
        return self.describe(() if self.cells is None else self.cells.names)

    def describe(self, names: Sequence[str]) -> dict[str, ColumnSummary]:
        """Describe only these columns, which is quicker for a very wide table."""
        if self.cells is None:
            return {}
        try:
            roles = find_roles(self.cells.names, self.options, Inquiry())
        except InputError:  # That error is already among the questions.
            roles = find_roles(self.cells.names, Options(), Inquiry())
        roles = with_unanswered(self.cells, roles, Inquiry())
        return describe_columns(self.cells, names, self.options, roles, self.dataset)

    def summary(self) -> dict[str, Any]:
        """Return what `leanfit check --json` prints."""
        return msgspec.json.decode(self.summary_json())

    def summary_json(self) -> bytes:
        """Return the bytes that `leanfit check --json` prints."""
        content = {
            "columns": self.columns,
            "design": self.design,
            "findings": [_as_json(finding) for finding in self.findings],
            "questions": [_as_json(question) for question in self.questions],
        }
        return msgspec.json.format(msgspec.json.encode(content), indent=2) + b"\n"

    def __repr__(self) -> str:
        asked = (f"? {with_flags(question)}" for question in self.questions)
        found = (f"! {with_flags(finding)}" for finding in self.findings)
        return "\n".join([" ".join(self.design), *asked, *found])


def check_table(source: Source, options: Options) -> Check:
    """Describe the table and, if a target is named, examine it.

    Only an unreadable file is an error.
    """
    reading, cells = Inquiry(), None
    with reading.step():
        cells = source.cells(options)
    if any(question.kind == UNREADABLE for question in reading.questions):
        reading.stop_if_asked()

    size: tuple[str, ...] = ()
    if cells is not None:
        rows, columns = count(len(cells), "row"), count(len(cells.names), "column")
        size = (f"The table has {rows} and {columns}.",)
    findings = () if cells is None else cells.findings
    described = Check(size, findings, tuple(reading.questions), options, cells, None)
    if not options.target:
        return described
    found = examine(source, options)
    return replace(
        described,
        design=size if found.dataset is None else found.dataset.design,
        findings=found.findings,
        questions=found.questions,
        dataset=found.dataset,
    )


def _as_json(finding: Finding) -> dict[str, Any]:
    """Include a message's private part, since only the table's owner reads the check."""
    return {
        "kind": finding.kind,
        "variables": finding.variables,
        "message": f"{finding.message} {finding.private}".rstrip(),
        "answers": [asdict(answer) for answer in finding.answers],
        "about": finding.about,
    }


def check(source: Any, target: Any = None, **options: Any) -> Check:
    """Say what is understood of a table, and ask all that a study of it would stop on.

    No model is fitted, and nothing is written.

    Parameters
    ----------
    source : path, or pandas or Polars frame
        The table.
    target : str or list of str, optional
        The column to predict. Without it, the columns are only described.
    **options
        The keywords of `leanfit.run`.

    Returns
    -------
    Check
        Its `design`, `findings`, `questions` and `columns`; `summary()` gives them as a dict.

    Raises
    ------
    InputError
        If the file cannot be read at all, or an option has no such value.

    Examples
    --------
    >>> for question in leanfit.check("trial.csv", "died").questions:
    ...     print(question.message, [answer.options for answer in question.answers])
    """
    return check_table(Source(source, keep=True), Options.parse(target=target, **options))
