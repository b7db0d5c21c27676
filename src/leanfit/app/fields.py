"""Form fields are made from the options' one declaration, and are read back here too.

A field also sends the value that it was shown with. Only a field that differs from that is
applied, so that a page which is open in another tab undoes nothing.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.exceptions import BadRequest

from leanfit.app.choices import TABLE, Choices
from leanfit.app.store import StoredStudy
from leanfit.declaration import Declared, Option
from leanfit.findings import Answer, Finding

Posted = MultiDict[str, str]

MOST_IN_A_MENU = 200  # In a wider table, a column's name is typed, with suggestions.
# These options take a comparison, such as age>=65, where other pairs take only "=".
_COMPARISONS = {
    "test": {"=": "is", ">=": "is at least", ">": "is above", "<=": "is at most", "<": "is below"}
}
_NO_PLACES = "A browser cannot name a file, a folder or an address here."


@dataclass(frozen=True)
class OptionField:
    """One option as a form shows it, with its values as texts and whatever is wrong with them."""

    option: Option
    texts: list[str]
    faults: list[Finding]

    @property
    def was(self) -> str:
        """Return the value that the field is shown with, which the form sends back."""
        return json.dumps(self.texts)

    @property
    def is_pair(self) -> bool:
        """Tell whether a value has two parts, as in age=log, each with a control of its own."""
        return "=" in self.option.value.metavar

    @property
    def signs(self) -> Mapping[str, str]:
        return _COMPARISONS.get(self.option.name, {})

    @property
    def help(self) -> str:
        """Return the help, unless it only lists the words to type for what a menu shows."""
        value, words = self.option.value, re.findall(r"[\w-]+", self.option.help)
        is_a_list = value.kind == "choice" and len(value.choices.keys() & words) > 2
        return "" if is_a_list else self.option.help

    def parts(self, text: str) -> tuple[str, str, str]:
        """Split a pair into its name, sign and value."""
        sign = "[<>]=?|=" if self.signs else "="
        match = re.fullmatch(f"(?s)(.+?)({sign})(.*)", text)
        return (match[1], match[2], match[3]) if match else ("", "=", text)


@dataclass(frozen=True)
class OptionForm:
    """The fields of a set of options, which a template looks up by each option's name."""

    kind: type[Declared]
    choices: Choices
    columns: Sequence[str]
    faults: Sequence[Finding] = ()

    @cached_property
    def declared(self) -> dict[str, Option]:
        return self.kind.declared()

    @property
    def has_menus(self) -> bool:
        return 0 < len(self.columns) <= MOST_IN_A_MENU

    def __contains__(self, name: str) -> bool:
        """Tell whether this is an option that a browser may set."""
        option = self.declared.get(name)
        return option is not None and option.value.kind not in ("output", "address", "object")

    def __getitem__(self, name: str) -> OptionField:
        option = self.declared[name]
        faults = [fault for fault in self.faults if name in fault.about]
        return OptionField(option, _texts(option, self.choices.options.get(name)), faults)

    def menu(self, words: Mapping[str, str]) -> dict[str, str]:
        """Return the columns, and after them the words that may stand in for one."""
        return {name: name for name in self.columns} | dict(words)

    def any_fault(self, names: Collection[str]) -> bool:
        return any(name in names for fault in self.faults for name in fault.about)

    def any_given(self, names: Collection[str]) -> bool:
        return any(name in self.choices.options for name in names)

    def others(self, placed: Collection[str]) -> dict[str, list[str]]:
        """Return by panel the options that have no place of their own on a page."""
        panels: dict[str, list[str]] = {}
        for name, option in self.declared.items():
            if name not in placed and name in self:
                panels.setdefault(option.panel, []).append(name)
        return panels


class _Clicked(msgspec.Struct):
    """The answer that a button sends as its value."""

    question: str
    label: str
    options: dict[str, Any] = {}


def button_value(question: str, label: str, options: Mapping[str, Any] | None = None) -> str:
    """Return what a button sends to give an answer or, with no options, to undo it."""
    return msgspec.json.encode(_Clicked(question, label, dict(options or {}))).decode()


def apply_form(
    kind: type[Declared],
    study: StoredStudy,
    choices: Choices,
    posted: Posted,
    files: MultiDict[str, FileStorage],
) -> None:
    """Change the choices as a posted form asks: its fields, its files and its button."""
    form = OptionForm(kind, choices, ())
    _refuse_places(form, posted, files)
    _apply_fields(form, posted)
    for name, file in files.items():
        takes_a_file = name in form.declared and _is_file(form.declared[name])
        if file.filename and (name == TABLE or takes_a_file):
            choices.files[name] = study.keep(file.filename, file.stream)
            if takes_a_file:
                choices.set(name, file.filename)
    _apply_button(form, posted)


def _refuse_places(form: OptionForm, posted: Posted, files: MultiDict[str, FileStorage]) -> None:
    """Refuse an option that has no field, and a path in place of an upload."""
    for name in (*posted, *files, *posted.getlist("field")):
        option = form.declared.get(name)
        if option and (name not in form or (_is_file(option) and name in posted)):
            raise BadRequest(_NO_PLACES)


def _apply_fields(form: OptionForm, posted: Posted) -> None:
    for name in posted.getlist("field"):
        option = form.declared.get(name)
        if option and not _is_file(option):
            texts = list(dict.fromkeys(_entered(name, posted)))
            was_edited = json.dumps(texts) != posted.get(f"was.{name}")
            if was_edited and texts != form[name].texts:
                form.choices.set(name, _value(option, texts))


def _apply_button(form: OptionForm, posted: Posted) -> None:
    """Remove a file, give an answer or undo one, if such a button sent the form."""
    choices = form.choices
    if posted.get("remove") in form.declared:
        choices.files.pop(posted["remove"], None)
        choices.set(posted["remove"], None)
    if "answer" in posted:
        clicked = _clicked(posted["answer"])
        options = {
            name: _checked_value(form.declared.get(name), value)
            for name, value in clicked.options.items()
        }
        choices.answer(form.kind, clicked.question, Answer(clicked.label, options))
    if "undo" in posted:
        clicked = _clicked(posted["undo"])
        choices.undo(clicked.question, clicked.label)


def unsaved_choices(kind: type[Declared], posted: Posted) -> Choices:
    """Return the values of a form that is used once and not saved, such as an export's."""
    choices = Choices()
    for name, option in kind.declared().items():
        if not option.names_a_place:
            choices.set(name, _value(option, list(_entered(name, posted))))
    return choices


def posted_texts(posted: Posted, name: str) -> list[str]:
    """Return the texts of the controls of this name, with their line breaks as they were."""
    # A form sends each line break as two characters, also one in a column's name.
    return [text.replace("\r\n", "\n").strip() for text in posted.getlist(name)]


def _is_file(option: Option) -> bool:
    return option.value.kind == "file"


def _clicked(value: str) -> _Clicked:
    try:
        return msgspec.json.decode(value, type=_Clicked)
    except msgspec.DecodeError:
        raise BadRequest("This is not an answer.") from None


def _checked_value(option: Option | None, value: Any) -> Any:
    """Check the value that an answer's button sent, since a browser could send anything."""
    if value is None:
        return None
    if option is None or option.names_a_place or option.value.kind == "object":
        raise BadRequest(_NO_PLACES)
    parsed = option.parse(value)
    if option.repeats:
        return list(parsed) if isinstance(value, list) else parsed[0]
    return parsed


def _entered(name: str, posted: Posted) -> Iterator[str]:
    """Return a field's texts. A pair, such as `age>=65`, is put together from its controls."""
    firsts = posted_texts(posted, name)
    signs = posted_texts(posted, f"{name}.sign")
    if not signs:
        return filter(None, firsts)
    pairs = zip(firsts, signs, posted_texts(posted, f"{name}.value"), strict=False)
    return filter(None, (first + sign + value if first else value for first, sign, value in pairs))


def _value(option: Option, texts: list[str]) -> Any:
    """Turn a field's texts into the value that is stored for its option."""
    if option.repeats or not texts:
        return texts
    return texts[0] == "yes" if option.value.kind == "switch" else texts[0]


def _texts(option: Option, value: Any) -> list[str]:
    """Turn a stored value into the texts that its field shows."""
    if isinstance(value, list):
        return [text for entry in value for text in _texts(option, entry)]
    if value is None:
        return []
    if value is True:
        return ["yes"]
    if value is False:  # A switch with no default is a menu, and any other is a box to tick.
        return ["no"] if option.default is None else []
    if isinstance(value, float):
        return [f"{100 * value:.12g}%" if option.value.kind == "share" else f"{value:.12g}"]
    return [str(value)]
