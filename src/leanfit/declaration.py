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
    """One option, as the command, `run`, the estimators and the app all see it.

    `name` is its keyword, and `label` is in a clinician's words. `help` is whole sentences, with no
    flag or keyword in them.
    """

    name: str
    label: str
    help: str
    value: Value
    panel: Panel
    default: Any
    repeats: bool
    affects_result: bool
    in_estimators: bool  # It is also a parameter of the scikit-learn estimators.

    @property
    def names_a_place(self) -> bool:
        """Tell whether this is a path or a cluster's address, which a browser must never give."""
        return self.value.kind in ("file", "output", "address")

    def parse(self, given: Any) -> Any:
        """Read one value or a list of them. An option that does not repeat needs them to agree."""
        if self.value.kind == "object":
            return self.value.parse(self.name, given)
        inquiry, values = Inquiry(), []
        for one in self._each(given):
            with inquiry.step():
                values.append(self.value.parse(self.name, one))
        inquiry.stop_if_asked()
        if self.repeats:
            return tuple(dict.fromkeys(values))
        return the_one(self.name, values) if values else self.default

    def added(self, old: list[str], new: Iterable[str]) -> list[str]:
        """Add values to a list. A new word for a column takes the place of its old one."""
        if self.value.kind == "column=value" and self.value.choices:
            restated = set(map(_column, new))
            old = [text for text in old if _column(text) not in restated]
        # A value that is given again takes its new place, since the order of times matters.
        new = list(new)
        return [*(text for text in old if text not in new), *new]

    def _each(self, given: Any) -> list[Any]:
        if "=" in self.value.metavar and isinstance(given, Mapping):
            return [f"{name}={one}" for name, some in given.items() for one in _listed(some)]
        if self.names_a_place and not _are_texts(given):
            return [given]  # A frame or a mapping is one table, though it can be iterated.
        return _listed(given)


def the_one(name: str, values: list[Any]) -> Any:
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


def _are_texts(given: Any) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(one, str | PathLike) for one in given)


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
    in_estimators = panel == "Model" if in_estimators is None else in_estimators
    default = () if repeats else default
    declared = Option(
        "", label, help, value, panel, default, repeats, affects_result, in_estimators
    )
    return field(default=default, metadata={"option": declared})


@dataclass(frozen=True, kw_only=True)
class Declared:
    """A set of options. Each field of a subclass is declared with `option`."""

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """Return each option by its name, in the order of declaration."""
        return {
            one.name: replace(one.metadata["option"], name=one.name)
            for one in fields(cls)
            if one.metadata
        }

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """Read keywords as users give them, and raise all their faults. None means the default."""
        declared, inquiry, values = cls.declared(), Inquiry(), {}
        for name, value in given.items():
            with inquiry.step():
                if name not in declared:
                    raise _unknown(name, list(declared))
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


def _unknown(name: str, known: list[str]) -> InputError:
    close = get_close_matches(name, known, 1)
    hint = f"Did you mean {close[0]}?" if close else f"Options: {', '.join(known)}."
    return InputError(f"There is no option {name!r}. {hint}", kind="unknown-option")
