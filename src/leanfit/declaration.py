"""How an option is declared. The command, the keywords and the app's form are all made from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from os import PathLike
from typing import Any, Literal, Self

from leanfit.errors import InputError, Inquiry
from leanfit.findings import Answer
from leanfit.parsers import Value

Panel = Literal["File", "Table", "Model", "Resampling", "Output"]


@dataclass(frozen=True)
class Option:
    """One option, as the command, `run`, the estimators and the app all see it."""

    name: str  # This is its keyword.
    label: str  # This is in a clinician's words.
    help: str  # This is whole sentences, with no flag or keyword in them.
    value: Value
    panel: Panel  # This is its heading in `--help` and in the app.
    default: Any
    repeats: bool  # It may be given several times, and its value is then a tuple.
    affects_result: bool  # Without this, it only says where the work runs or what is written.
    in_estimators: bool  # It is also a parameter of the scikit-learn estimators.

    @property
    def names_a_place(self) -> bool:
        """Tell whether this is a path or a cluster's address, which a browser must never give."""
        return self.value.kind in ("file", "output", "address")

    def parse(self, given: Any) -> Any:
        """Read one value or a list of them. An option that does not repeat needs them to agree."""
        if self.value.kind == "object":
            return self.value.parse(self.name, given)
        inquiry = Inquiry()
        values = []
        for entry in self._entries(given):
            with inquiry.step():
                values.append(self.value.parse(self.name, entry))
        inquiry.stop_if_asked()
        if self.repeats:
            return tuple(dict.fromkeys(values))
        return _single_value(self.name, values) if values else self.default

    def added(self, old: list[str], new: Iterable[str]) -> list[str]:
        """Add values to a list. A new word for a column takes the place of its old one."""
        new = list(new)
        if self.value.kind == "column=value" and self.value.choices:
            restated = set(map(_column, new))
            old = [text for text in old if _column(text) not in restated]
        # A value that is given again takes its new place, since the order of times matters.
        return [*(text for text in old if text not in new), *new]

    def _entries(self, given: Any) -> list[Any]:
        """List the values that were given. A mapping becomes pairs, such as "age=log"."""
        if "=" in self.value.metavar and isinstance(given, Mapping):
            return [f"{key}={value}" for key, values in given.items() for value in _listed(values)]
        if self.names_a_place and not _are_paths(given):
            return [given]  # A frame or a mapping is one table, though it can be iterated.
        return _listed(given)


def _single_value(name: str, values: list[Any]) -> Any:
    """Return the value that was given, however often. The last of several must not win unseen."""
    if len(values) == 1:
        return values[0]
    distinct = list(dict.fromkeys(map(str, values)))
    if len(distinct) > 1:
        raise InputError(
            f"This takes one value, and was given {len(distinct)}: {', '.join(distinct)}. "
            "Keep one of them.",
            kind="option-repeated",
            about=[name],
        )
    return values[0]


def _column(text: str) -> str:
    return text.rpartition("=")[0]


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _are_paths(given: Any) -> bool:
    if not isinstance(given, list | tuple):
        return False
    return all(isinstance(entry, str | PathLike) for entry in given)


def option(
    label: str,
    help: str,
    value: Value,
    panel: Panel = "Table",
    *,
    default: Any = None,
    repeats: bool = False,
    affects_result: bool = True,
    in_estimators: bool | None = None,
) -> Any:
    """Declare an option as a field. A switch whose default is None also has a negative form.

    Unless `in_estimators` says otherwise, the estimators take the options of the Model panel.
    """
    declared = Option(
        name="",  # `Declared.declared` fills in the field's name.
        label=label,
        help=help,
        value=value,
        panel=panel,
        default=() if repeats else default,
        repeats=repeats,
        affects_result=affects_result,
        in_estimators=panel == "Model" if in_estimators is None else in_estimators,
    )
    return field(default=declared.default, metadata={"option": declared})


@dataclass(frozen=True, kw_only=True)
class Declared:
    """A set of options. Each field of a subclass is declared with `option`."""

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """Return each option by its name, in the order of declaration."""
        return {
            member.name: replace(member.metadata["option"], name=member.name)
            for member in fields(cls)
            if member.metadata
        }

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """Read keywords as users give them, and raise all their faults. None means the default."""
        declared = cls.declared()
        inquiry = Inquiry()
        values = {}
        for name, value in given.items():
            with inquiry.step():
                if name not in declared:
                    raise _no_such_option(name, list(declared))
                if value is not None:
                    values[name] = declared[name].parse(value)
        inquiry.stop_if_asked()
        return cls(**values)

    def given(self) -> dict[str, Any]:
        """Return the keywords that differ from the defaults, as `parse` takes them."""
        keywords = {}
        for name, declared in self.declared().items():
            value = getattr(self, name)
            if value is not None and (declared.default is None or value != declared.default):
                keywords[name] = list(value) if declared.repeats else value
        return keywords

    def answered(self, answer: Answer) -> Self:
        """Apply an answer. A list adds to what was given, None removes it, all else replaces it."""
        keywords = self.given()
        for name, value in answer.options.items():
            adds = isinstance(value, list | tuple) and isinstance(keywords.get(name), list)
            keywords[name] = self.declared()[name].added(keywords[name], value) if adds else value
        return self.parse(**keywords)


def _no_such_option(name: str, known: list[str]) -> InputError:
    close = get_close_matches(name, known, 1)
    hint = f"Did you mean {close[0]}?" if close else f"Options: {', '.join(known)}."
    return InputError(f"There is no option {name!r}. {hint}", kind="unknown-option")
