"""Options, answers and findings as a terminal shows them. Only this and `cli` write flags."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from leanfit.findings import Finding

_ONLY_IN_PYTHON = ("cv",)


def flag(name: str) -> str:
    """Write an option as it is typed. One that only Python can give keeps its keyword."""
    return name if name in _ONLY_IN_PYTHON else "--" + name.replace("_", "-")


def shell_word(text: str) -> str:
    """Quote the text so that sh, cmd and PowerShell all read it as one word, where they can."""
    # PowerShell takes a bare comma for a list, and splits a word such as -9.x at its point.
    if re.fullmatch(r"--[\w-]+|-?[\d.]+|[\w.][\w.:=+/%@-]*|/[\w./-]*", text):
        return text
    if not re.search(r'["$`!]|\\(\\|$)', text):
        return f'"{text}"'
    # No quotes protect these signs in all three, so the shell of this system decides.
    if os.name == "nt":
        return '"{}"'.format(text.replace('"', r"\""))
    return "'{}'".format(text.replace("'", r"'\''"))


def option_words(name: str, value: Any) -> Iterator[str]:
    """Yield the arguments of a command that give the option this value."""
    if isinstance(value, bool):
        yield flag(name if value else f"no_{name}")
        return
    entries = value if isinstance(value, tuple | list) else [value]
    for entry in entries:
        yield flag(name)
        yield str(entry).removesuffix(".0") if isinstance(entry, float) else str(entry)


def as_flags(options: Mapping[str, Any]) -> str:
    """Say what to type, and what to leave out, to apply an answer's options."""
    words: list[str] = []
    removed = []
    for name, value in options.items():
        if value is None:
            removed.append(flag(name))
        else:
            words += map(shell_word, option_words(name, value))
    without = f"leave out {' and '.join(removed)}" if removed else ""
    return ", and ".join(filter(None, [" ".join(words), without]))


def statement(finding: Finding) -> str:
    """Return the whole message, after the flags that it is about."""
    about = f"{', '.join(map(flag, finding.about))}: " if finding.about else ""
    return f"{about}{finding.message} {finding.private}".rstrip()


def with_flags(finding: Finding) -> str:
    """Return the statement, and below it a line for each answer."""
    answers = (f"  {answer.label}: {as_flags(answer.options)}" for answer in finding.answers)
    return "\n".join([statement(finding), *answers])
