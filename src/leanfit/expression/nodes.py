"""The nodes of the expression trees in which a model's arithmetic is stated.

A float is a constant, a tuple has one constant for each output, a string is a text result such as a
class, and None means "no value". A model's outputs are its linear predictors: one for each target,
class or threshold.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from leanfit.arrays import Floats

Value = tuple[float, ...]  # A value has one number for each of a model's outputs.
Expression: TypeAlias = "Node | Value | float | str | None"

# "at least", "at most" and "within" clip their first argument to the others. "length" is the
# Euclidean norm of a `Matrix` times the vector of its other arguments.
Function = Literal[
    "+", "-", "*", "/", "<", "<=", ">", ">=", "=", "and", "or", "not",
    "exp", "expm1", "log", "at least", "at most", "within", "max", "round", "sum", "sqrt", "length",
]  # fmt: skip


class Node:
    """A part of an expression. Python's arithmetic operators build larger expressions from it."""

    __slots__ = ()

    @property
    def parts(self) -> Iterable[Expression]:
        return ()

    def __neg__(self) -> "Call":
        return call("-", self)

    def __add__(self, other: Expression) -> "Call":
        return call("+", self, other)

    def __radd__(self, other: Expression) -> "Call":
        return call("+", other, self)

    def __sub__(self, other: Expression) -> "Call":
        return call("-", self, other)

    def __rsub__(self, other: Expression) -> "Call":
        return call("-", other, self)

    def __mul__(self, other: Expression) -> "Call":
        return call("*", self, other)

    def __rmul__(self, other: Expression) -> "Call":
        return call("*", other, self)

    def __truediv__(self, other: Expression) -> "Call":
        return call("/", self, other)

    def __rtruediv__(self, other: Expression) -> "Call":
        return call("/", other, self)


@dataclass(slots=True, eq=False)
class Cell(Node):
    """A reference to one reading of a row's cell.

    `number` and `level` have no value unless the cell holds one. `blank` is true or false, and so
    is `stray`, which means text where a number belongs. Only leanfit itself can give an `imputed`
    number.

    A cell of ticks lists several answers. There, `ticked` says whether it lists the model's answer
    number `place`, and `stray` whether it lists any that the model does not know.
    """

    column: str
    reading: Literal["number", "level", "blank", "stray", "imputed", "ticked"]
    place: int = 0


@dataclass(slots=True, eq=False)
class Call(Node):
    function: Function
    arguments: tuple[Expression, ...]

    @property
    def parts(self) -> Iterable[Expression]:
        return self.arguments


@dataclass(slots=True, eq=False)
class Cases(Node):
    """A choice by the first condition that holds. A comparison with "no value" never holds."""

    branches: tuple[tuple[Expression, Expression], ...]
    otherwise: Expression

    @property
    def parts(self) -> Iterable[Expression]:
        return (*(part for branch in self.branches for part in branch), self.otherwise)


@dataclass(slots=True, eq=False)
class Lookup(Node):
    """A table of values, indexed by a cell's level or number."""

    cell: Cell
    entries: Mapping[str, Value] | Mapping[float, Value]
    otherwise: Expression

    @property
    def parts(self) -> Iterable[Expression]:
        return self.cell, self.otherwise


@dataclass(slots=True, eq=False)
class Among(Node):
    """A test of whether a cell's level or number is one of the keys."""

    cell: Cell
    keys: tuple[str, ...] | tuple[float, ...]

    @property
    def parts(self) -> Iterable[Expression]:
        return (self.cell,)


@dataclass(slots=True, eq=False)
class Step(Node):
    """An intermediate result that is computed once, however often it is used.

    The exports derive the name of a variable or column from its `label`.
    """

    label: str
    expression: Expression
    outputs: int = 1  # It has this many numbers in each row.

    @property
    def parts(self) -> Iterable[Expression]:
        return (self.expression,)


@dataclass(slots=True, eq=False)
class Output(Node):
    """One number of a step that has several outputs."""

    step: Step
    index: int

    @property
    def parts(self) -> Iterable[Expression]:
        return (self.step,)


@dataclass(slots=True, eq=False)
class Matrix(Node):
    """A constant matrix, which is the first argument of the function `length`.

    Only intervals need it, so only NumPy and the report's JavaScript evaluate it.
    """

    values: Floats


def call(function: Function, *arguments: Expression) -> Call:
    return Call(function, arguments)


def cases(branches: Iterable[tuple[Expression, Expression]], otherwise: Expression) -> Expression:
    """Give one flat list of cases, or the only result if there is no condition."""
    listed = tuple(branches)
    if isinstance(otherwise, Cases):
        listed, otherwise = listed + otherwise.branches, otherwise.otherwise
    return Cases(listed, otherwise) if listed else otherwise


def clipped(number: Node, low: float | None, high: float | None) -> Node:
    if low is None:
        return number if high is None else call("at most", number, high)
    return call("at least", number, low) if high is None else call("within", number, low, high)


def offset(number: Node, constant: float) -> Node:
    """Subtract a constant, but write x for x − 0 and x + 9 for x − (−9)."""
    if constant == 0:
        return number
    return number - constant if constant > 0 else number + -constant


def sources(expression: Expression) -> Iterator[Step | Cell]:
    """Give the steps and cells that an expression uses directly."""
    if isinstance(expression, Step | Cell):
        yield expression
    elif isinstance(expression, Node):
        for part in expression.parts:
            yield from sources(part)


def steps_of(expressions: Iterable[Expression]) -> list[Step]:
    """List every step that these expressions need, each after the steps that it needs."""
    found: dict[Step, None] = {}

    def visit(expression: Expression) -> None:
        for source in sources(expression):
            if isinstance(source, Step) and source not in found:
                visit(source.expression)
                found[source] = None

    for expression in expressions:
        visit(expression)
    return list(found)
