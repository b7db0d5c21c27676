"""A user's choices for one table: its files, the options as typed, and the answers given."""

import re
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

from msgspec import Struct

from leanfit.declaration import Declared
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding

Kind = TypeVar("Kind", bound=Declared)
TABLE = "table"  # This is the table's key among the files. Others go by their options' names.

_LONGEST_NAME = 60  # Even at four bytes a character, this fits the usual limit of 255 bytes.
_NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$')
_DEVICE = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))")  # Windows reserves these.


class Upload(Struct, frozen=True):
    """A file that the user gave, of which a study keeps a copy."""

    name: str  # The user knows it by this name.
    digest: str  # This hash of its bytes names the folder of the copy.

    def path(self, folder: Path) -> Path:
        """Return where it is kept in a study's folder, under a name that any system allows."""
        name = _DEVICE.sub("_", _NOT_IN_A_NAME.sub("_", self.name[-_LONGEST_NAME:]))
        return folder / "files" / self.digest / name


class Answered(Struct):
    """An answer with the options before and after it, so that it can be undone."""

    question: str
    label: str
    before: dict[str, Any]
    after: dict[str, Any]


class Parsed(NamedTuple, Generic[Kind]):
    """The options that can be read, and a question about each that cannot."""

    options: Kind
    faults: list[Finding]


class Choices(Struct):
    """Files, options and answers. Options stay as typed, so a faulty one can be corrected."""

    files: dict[str, Upload] = {}
    options: dict[str, Any] = {}  # An option that takes a file holds that file's name.
    answers: list[Answered] = []

    @property
    def table(self) -> Upload | None:
        return self.files.get(TABLE)

    def give_the_same_study(self, other: Self) -> bool:
        return (self.files, self.options) == (other.files, other.options)

    def set(self, name: str, value: Any) -> None:
        """Set an option, or remove it if the value is None or an empty list."""
        if value is None or value == []:
            self.options.pop(name, None)
        else:
            self.options[name] = value

    def parse(self, kind: type[Kind], folder: Path) -> Parsed[Kind]:
        """Read the options. One that takes a file gets the path of its copy in `folder`."""
        declared = kind.declared()
        keywords = {}
        faults: list[Finding] = []
        for name, value in self.options.items():
            if name in declared and declared[name].names_a_place:
                value = str(self.files[name].path(folder)) if name in self.files else None
            try:
                kind.parse(**{name: value})
            except InputError as error:
                faults += error.questions if name in declared else [_offer_to_drop(name, error)]
            else:
                keywords[name] = value
        return Parsed(kind.parse(**keywords), faults)

    def answer(self, kind: type[Declared], question: str, answer: Answer) -> None:
        """Apply an answer. A second click on it changes nothing."""
        declared = kind.declared()
        before = {name: self.options.get(name) for name in answer.options}
        for name, value in answer.options.items():
            if value is not None and declared[name].repeats:
                old = self.options.get(name, []) if isinstance(value, list) else []
                new = value if isinstance(value, list) else [value]
                value = list(dict.fromkeys(declared[name].added(old, new)))
            self.set(name, value)
        after = {name: self.options.get(name) for name in answer.options}
        if after != before:
            self.answers.append(Answered(question, answer.label, before, after))

    def undo(self, question: str, label: str) -> None:
        """Take back one answer, and keep whatever was chosen after it."""
        for given in reversed(self.answers):
            if (given.question, given.label) == (question, label):
                self.answers.remove(given)
                for name, before in given.before.items():
                    self.set(name, _undone(before, given.after[name], self.options.get(name)))
                return

    def forget_overruled(self) -> None:
        """Forget each answer whose changes have all been overwritten since."""

        def still_holds(given: Answered) -> bool:
            for name, before in given.before.items():
                now = self.options.get(name)
                if _undone(before, given.after[name], now) != now:
                    return True
            return False

        self.answers = list(filter(still_holds, self.answers))


def _undone(before: Any, after: Any, now: Any) -> Any:
    """Return an option's value `now`, less the change that took it from `before` to `after`."""
    if now == after:
        return before
    if not isinstance(now, list):
        return now
    before, after = before or [], after or []
    added = set(after).difference(before)
    present = {*after, *now}
    removed = [entry for entry in before if entry not in present]
    return [entry for entry in now if entry not in added] + removed


def _offer_to_drop(name: str, error: InputError) -> Finding:
    """Offer to go on without an option that a study from another release holds."""
    question = error.questions[0]
    return Finding(question.kind, (), question.message, (Answer("Go on without it", {name: None}),))
