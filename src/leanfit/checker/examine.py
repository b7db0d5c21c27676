"""Find all that would stop a study before its first fit."""

import os
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from leanfit import files
from leanfit.checker.prepare import try_to_prepare
from leanfit.data.cells import Cells
from leanfit.data.limits import UNREADABLE
from leanfit.data.reading.read import read
from leanfit.data.table import Dataset
from leanfit.data.write import table_bytes
from leanfit.errors import InputError, Inquiry
from leanfit.findings import Answer, Finding
from leanfit.settings import FileOptions, Options
from leanfit.study.family_choice import before_fitting
from leanfit.study.planning import resolve
from leanfit.study.scoring.comparison import check_comparison
from leanfit.study.splits.nested import check_splits
from leanfit.validation.held_back import check_held_back

# No answer to this kind of question is supposed, since a wrong one would garble all the others.
_NEVER_SUPPOSED = "which-encoding"
_WRITTEN_IN_OUT = (*files.ALWAYS_WRITTEN, files.MANIFEST, "models", "tables", "figures")


class Source:
    """A table that is read again only when the options would read it differently.

    Unless it is told to `keep` them, `table` stores no cells, so that a study can reuse their
    memory. The cells of a pipe are always kept, since it can be read only once.
    """

    def __init__(self, given: Any, keep: bool = False) -> None:
        self.given = given
        is_pipe = isinstance(given, str | os.PathLike) and not Path(given).expanduser().is_file()
        self._keep = keep or is_pipe
        self._kept: tuple[list[Any], Cells] | None = None

    def table(self, options: Options) -> Any:
        """Return what to hand to the reader: the cells that are kept, or else the source itself."""
        return self.cells(options) if self._keep else self.given

    def cells(self, options: Options) -> Cells:
        """Return the cells as these options read them, and store them for the next call."""
        as_typed = bool(options.categorical)
        given = [getattr(options, option.name) for option in fields(FileOptions)]
        # A second table may be a frame, which cannot be compared.
        key = [options.target, as_typed, *(id(x) if hasattr(x, "columns") else x for x in given)]
        if self._kept is None or self._kept[0] != key:
            self._kept = key, read(self.given, options.target, options, as_typed=as_typed)
        return self._kept[1]


@dataclass(frozen=True)
class Examination:
    """The dataset and its held-back rows, with all that was found and must be asked."""

    dataset: Dataset | None  # This is None where a question keeps the table from being understood.
    held_back: Cells | None
    findings: tuple[Finding, ...]
    questions: tuple[Finding, ...]


def examine(source: Source, options: Options) -> Examination:
    """Check the table and the options, and gather every question that can be asked.

    Some questions hide others: nothing can be said of the outcome until its column is found. To
    see behind such a question, the check supposes its likeliest answer and starts again.
    """
    examination, blocking = _attempt(source, options)
    questions = {_subject(one): one for one in examination.questions}
    supposed: set[Any] = set()
    while ahead := [one for one in blocking if _can_suppose(one) and _subject(one) not in supposed]:
        for question in ahead:
            supposed.add(_subject(question))
            options = options.answered(question.answers[0])
        further, blocking = _attempt(source, options)
        for question in further.questions:
            if question.kind != UNREADABLE:  # A pipe can be read only once.
                questions.setdefault(_subject(question), question)
    return replace(examination, questions=tuple(questions.values()))


def _can_suppose(question: Finding) -> bool:
    return bool(question.answers) and question.kind != _NEVER_SUPPOSED


def _subject(question: Finding) -> tuple[Any, ...]:
    """Return what stays the same when a question comes again, though its counts may differ."""
    return question.kind, question.variables or question.message, question.about


def _attempt(source: Source, options: Options) -> tuple[Examination, list[Finding]]:
    """Run the check once. Also return the questions that kept some step from being taken."""
    inquiry, prepared = Inquiry(), None
    with inquiry.step():
        resolve.check(options)
    _check_outputs(source.given, options, inquiry)
    with inquiry.step(needed=True):
        prepared = try_to_prepare(source.table(options), options, inquiry)
    dataset, held_back = prepared or (None, None)
    if dataset is not None:
        with inquiry.step():
            check_splits(dataset, before_fitting(dataset, options), options.cv)
        with inquiry.step():
            check_comparison(dataset)
        with inquiry.step():
            if held_back is not None:
                check_held_back(dataset, held_back, options)
    found = Examination(dataset, held_back, tuple(inquiry.findings), tuple(inquiry.questions))
    return found, inquiry.blocking


def inputs_of(source: Any, options: Options) -> tuple[Any, ...]:
    """Return the files that a study reads, and so must never write over."""
    return source, options.costs, options.join, options.labels


def _check_outputs(source: Any, options: Options, inquiry: Inquiry) -> None:
    with inquiry.step():
        if options.out is not None:
            files.check_folder(options.out)
    with inquiry.step():
        if options.predictions is not None:
            _check_predictions(options.predictions, options.out, inputs_of(source, options))


def _check_predictions(path: Any, out: Any, inputs: tuple[Any, ...]) -> None:
    """Refuse a file for the predictions that cannot be written, or would collide with `out`."""
    files.check_file(path, inputs)
    table_bytes(None, {"row": [1]}, path)  # This refuses a format that cannot be written.
    if out is None:
        return
    file, folder = (Path(one).expanduser().resolve() for one in (path, out))
    own = (folder / name for name in _WRITTEN_IN_OUT)
    if folder.is_relative_to(file) or any(map(file.is_relative_to, own)):
        beside = str(Path(out, "predictions.csv"))
        raise InputError(
            f"{path} is where the result in {out} is written. Name another file.",
            Answer("Write them beside the result", {"predictions": beside}),
            kind="output",
            about=["predictions"],
        )
