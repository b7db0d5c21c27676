"""A table on which the check has something to say, and what each of its answers must lead to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Case:
    """A question or finding of one `kind`. Each file in cases/ lists its own as `CASES`.

    Attributes
    ----------
    table
        Returns a frame, or a file that it writes into the given folder.
    right
        One check for each answer, in their order. Each gets the study that ran with that answer,
        and asserts that its model is what the answer's label promises.
    stops
        Whether this is a question. If not, it is a finding.
    speed
        The options that make each answer's study quick.
    """

    name: str
    kind: str
    table: Callable[[Path], Any]
    options: Mapping[str, Any]
    right: tuple[Callable[[Any], None], ...]
    stops: bool = True
    speed: Mapping[str, Any] = field(default_factory=lambda: {"repeats": 1, "jobs": 1})


def all_cases():
    files = sorted((Path(__file__).parent / "cases").glob("*.py"))
    return [
        case for one in files for case in import_module(f"tests.checker.cases.{one.stem}").CASES
    ]


def uses(*names):
    """Return a check that the recommended model has exactly these variables."""

    def right(study):
        assert set(study.model().names) == set(names)

    return right
