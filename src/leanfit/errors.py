"""The one kind of error that users see, and the inquiry that gathers many of them into one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

from leanfit.findings import Answer, Finding
from leanfit.flags import with_flags


class InputError(ValueError):
    """A fault in a file, a table or an option, or a question that only the user can answer.

    Attributes
    ----------
    questions : tuple of Finding
        Everything that stops the work. Each has a `kind`, `variables`, a `message` that names
        the cause, and `answers`, whose `options` are keywords that settle it.

    Examples
    --------
    >>> try:
    ...     leanfit.run("trial.csv", "died")
    ... except leanfit.InputError as error:
    ...     for question in error.questions:
    ...         print(question.message, [answer.options for answer in question.answers])
    """

    def __init__(
        self,
        message: str,
        *answers: Answer,
        kind: str = "input",
        variables: Iterable[str] = (),
        about: Iterable[str] = (),
    ) -> None:
        super().__init__(message)
        question = Finding(kind, tuple(variables), message, answers, about=tuple(about))
        self.questions: tuple[Finding, ...] = (question,)

    @classmethod
    def asking(cls, questions: Iterable[Finding]) -> Self:
        """Return the error that asks these questions, of which there is at least one."""
        first, *others = questions
        error = cls(first.message)
        error.questions = (first, *others)
        return error

    def __str__(self) -> str:
        return "\n\n".join(map(with_flags, self.questions))


@dataclass
class Inquiry:
    """The findings and questions of many steps, gathered so that all are asked at once."""

    findings: list[Finding] = field(default_factory=list)
    questions: list[Finding] = field(default_factory=list)
    # These questions kept later steps from running, so more may lie behind them.
    blocking: list[Finding] = field(default_factory=list)

    @contextmanager
    def step(self, *, needed: bool = False) -> Iterator[None]:
        """Catch an `InputError`, note its questions, and go on after the block.

        If later steps cannot run without this one, it is `needed`, and its questions are blocking.
        """
        try:
            yield
        except InputError as error:
            new = [question for question in error.questions if question not in self.questions]
            self.questions += new
            if needed:
                self.blocking += new

    def stop_if_asked(self) -> None:
        """Raise one `InputError` with every question so far, if there is any."""
        if self.questions:
            raise InputError.asking(self.questions)
