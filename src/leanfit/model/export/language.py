"""What the languages of the exports share: operators, brackets, layout and names."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import ClassVar

from leanfit.expression.nodes import (
    Among,
    Call,
    Cases,
    Cell,
    Expression,
    Lookup,
    Output,
    Step,
    Value,
)

PRECEDENCE = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6}
PRECEDENCE |= dict.fromkeys(["<", "<=", ">", ">=", "="], 4)
_ATOM = 9  # A name, constant or call has this precedence, and never needs brackets.


class Language(ABC):
    """A writer of expressions as source text. A subclass spells each kind of node.

    Where a constant has several outputs, the attribute `output` says which one is being written.
    """

    none: ClassVar[str]  # This spells "no value".
    operators: ClassVar[Mapping[str, str]] = {}  # Any other is spelled as in an expression.
    output = 0

    def write(self, node: Expression) -> str:
        match node:
            case None:
                return self.none
            case str():
                return self.text(node)
            case tuple():
                return self.value(node)
            case Cell():
                return self.cell(node)
            case Step():
                return self.step(node, None)
            case Output():
                return self.step(node.step, node.index)
            case Cases():
                return self.cases(node)
            case Lookup():
                return self.lookup(node)
            case Among():
                return self.among(node)
            case Call() if node.function in PRECEDENCE:
                return self._operation(node)
            case Call():
                return self.function(node)
        return self.number(float(node))  # type: ignore[arg-type]

    def precedence(self, node: Expression) -> int:
        """Give the expression's precedence, which decides whether it needs brackets."""
        return PRECEDENCE.get(node.function, _ATOM) if isinstance(node, Call) else _ATOM

    def operand(self, node: Expression, precedence: int = _ATOM) -> str:
        text = self.write(node)
        return f"({text})" if self.precedence(node) < precedence else text

    def _operation(self, node: Call) -> str:
        sign, precedence = self.operators.get(node.function, node.function), self.precedence(node)
        first, *others = node.arguments
        if not others:
            return f"{sign}{' ' if sign.isalpha() else ''}{self.operand(first)}"
        operands = [
            self.operand(first, precedence),
            *(self.operand(o, precedence + 1) for o in others),
        ]
        return f" {sign} ".join(operands)

    def number(self, number: float) -> str:
        return repr(number + 0.0)

    def value(self, value: Value) -> str:
        return self.coefficient(value[self.output if len(value) > 1 else 0])

    def coefficient(self, number: float) -> str:
        """Round to 15 digits, so that 0.8999999999999999 reads 0.9."""
        return self.number(float(f"{number:.15g}"))

    @abstractmethod
    def text(self, text: str) -> str: ...
    @abstractmethod
    def cell(self, cell: Cell) -> str: ...
    @abstractmethod
    def step(self, step: Step, output: int | None) -> str: ...
    @abstractmethod
    def cases(self, node: Cases) -> str: ...
    @abstractmethod
    def lookup(self, node: Lookup) -> str: ...
    @abstractmethod
    def among(self, node: Among) -> str: ...
    @abstractmethod
    def function(self, node: Call) -> str: ...


class Identifiers:
    """A source of unique ASCII identifiers, each made from a label."""

    def __init__(self, taken: Iterable[str] = (), prefix: str = "") -> None:
        self._prefix, self._taken = prefix, set(taken)
        self._given: dict[Hashable, str] = {}
        self._last: dict[str, int] = {}  # This has the last suffix that each stem was given.

    def of(self, thing: Hashable, label: str) -> str:
        """Give the identifier of `thing`, which is the same each time that it is asked for."""
        if thing not in self._given:
            letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
            stem = self._prefix + "_".join(re.findall("[a-z0-9]+", letters.lower()))[-40:]
            name = stem = stem if stem[:1].isalpha() else f"x{stem}"
            while name in self._taken:
                self._last[stem] = self._last.get(stem, 1) + 1
                name = f"{stem}_{self._last[stem]}"
            self._taken.add(name)
            self._given[thing] = name
        return self._given[thing]


def indent(text: str, by: str = "  ") -> str:
    return by + text.replace("\n", "\n" + by)


def bracketed(opening: str, items: Sequence[str], closing: str, by: str = "  ") -> str:
    """Write a list on one line if it is short, and else with a line for each item."""
    line = ", ".join(items)
    if len(opening) + len(line) <= 72 and "\n" not in line:
        return f"{opening}{line}{closing}"
    listed = indent(",\n".join(items), by)
    return f"{opening}\n{listed}\n{closing}"
