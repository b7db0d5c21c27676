"""Find all that would stop a study before its first fit."""

from dataclasses import dataclass, replace
from typing import Any

from leanfit.checker.outputs import check_outputs
from leanfit.checker.prepare import try_to_prepare
from leanfit.checker.source import Source
from leanfit.data.cells import Cells
from leanfit.data.limits import UNREADABLE
from leanfit.data.table import Dataset
from leanfit.errors import Inquiry
from leanfit.findings import Finding
from leanfit.settings import Options
from leanfit.study.family_choice import before_fitting
from leanfit.study.planning import resolve
from leanfit.study.scoring.comparison import check_comparison
from leanfit.study.splits.nested import check_splits
from leanfit.validation.held_back import check_held_back

_NO_LIKELIEST = "which-encoding"  # A wrong supposition would only garble the other questions.


@dataclass(frozen=True)
class Examination:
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
    return bool(question.answers) and question.kind != _NO_LIKELIEST


def _subject(question: Finding) -> tuple[Any, ...]:
    """Return what stays the same when a question comes again, though its counts may differ."""
    return question.kind, question.variables or question.message, question.about


def _attempt(source: Source, options: Options) -> tuple[Examination, list[Finding]]:
    """Run the check once. Also return the questions that kept some step from being taken."""
    inquiry, prepared = Inquiry(), None
    with inquiry.step():
        resolve.check(options)
    check_outputs(source.given, options, inquiry)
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
