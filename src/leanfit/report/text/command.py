"""Name options as the reader gave them: in a command, a Python call, or the app's fields."""

import ast
import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from leanfit.data.wording import listing
from leanfit.declaration import Option
from leanfit.flags import flag, option_words, shell_word
from leanfit.settings import Options, ValidationOptions
from leanfit.study.rules import Rule

_CHOOSE_THE_MODEL = ("tolerance", "rule")


def command(source: Any, options: Options) -> str:
    """Give the command or call. Files go by name alone, since a folder can reveal too much."""
    declared = Options.declared()
    given = {name: one for name, one in options.given().items() if declared[name].affects_result}
    files = [name for name in given if declared[name].value.kind in ("file", "object")]
    if all(map(_is_path, [source, *map(given.get, files)])):
        given |= {name: Path(given[name]).name for name in files}
        words = (word for option in given.items() for word in option_words(*option))
        return " ".join(map(shell_word, ["leanfit", "run", Path(source).name, *words]))
    arguments = [_file(source, "data")]
    for name, value in given.items():
        if isinstance(value, list) and name not in files:
            value = value[0] if len(value) == 1 else tuple(value)
        arguments.append(f"{name}={_file(value, name) if name in files else repr(value)}")
    return f"leanfit.run({', '.join(arguments)})"


def with_rule(command: str, rule: Rule) -> str | None:
    """Rewrite a command to recommend by another rule, or give None if no option would do that."""
    name, value = "rule", str(rule.kind)
    if rule.kind == "within":
        name, value = "tolerance", f"{rule.value * 100:.10g}%"
    elif rule.kind not in ("best", "one-se"):
        return None
    if command.startswith("leanfit.run("):
        call = ast.parse(command, mode="eval").body
        assert isinstance(call, ast.Call)
        if any(one.arg == "max_size" for one in call.keywords):
            # That option adds a size to the study.
            return None
        kept = [one for one in call.keywords if one.arg not in _CHOOSE_THE_MODEL]
        call.keywords = [*kept, ast.keyword(name, ast.Constant(value))]
        return ast.unparse(call)
    words = shlex.split(command)
    if words[:2] != ["leanfit", "run"] or flag("max_size") in words:
        return None
    for given in set(map(flag, _CHOOSE_THE_MODEL)).intersection(words):
        del words[words.index(given) : words.index(given) + 2]
    return " ".join(map(shell_word, [*words, flag(name), value]))


def option_label(name: str) -> str:
    """Name an option as the app's form does."""
    return f"“{_option(name).label}”"


def as_fields(options: Mapping[str, Any]) -> str:
    """Say what to change in the app's form, to apply an answer's options."""
    return ", and ".join(_change_of_field(name, value) for name, value in options.items())


def _change_of_field(name: str, value: Any) -> str:
    label = option_label(name)
    if value is None:
        return f"clear {label}"
    if isinstance(value, bool):
        return f"say {'yes' if value else 'no'} to {label}"
    words = _option(name).value.choices
    each = value if isinstance(value, list | tuple) else [value]
    values = listing([words.get(one, str(one)) for one in each], len(each))
    if name == "drop":  # The app has a box to tick for each column, and no field of this name.
        return f"untick {values} in the step Question"
    return f"add {values} to {label}" if isinstance(value, list) else f"set {label} to {values}"


def _option(name: str) -> Option:
    return (Options.declared() | ValidationOptions.declared())[name]


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _file(value: Any, placeholder: str) -> str:
    return repr(Path(value).name) if _is_path(value) else placeholder
