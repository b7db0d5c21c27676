"""A model's expressions in SQL."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import ClassVar

from leanfit.expression.nodes import (
    Among,
    Call,
    Cases,
    Cell,
    Expression,
    Function,
    Lookup,
    Output,
    Step,
    call,
    cases,
)
from leanfit.model.export.language import PRECEDENCE, Language, indent
from leanfit.model.export.program import Program
from leanfit.model.export.readings import NumberReading
from leanfit.model.export.sql.cells import CellReader
from leanfit.model.export.sql.dialects import Dialect, case, number_literal
from leanfit.model.export.sql.layers import Layers

_MOST_OPERANDS = 40  # SQLite and DuckDB refuse an expression that is 1,000 deep.

Use = tuple[Step, int]  # A use names a step and one of its outputs.


class Writer(Language):
    """A writer of expressions as SQL.

    A step that is listed in `once` is written in place, and any other becomes a working column.
    """

    none = "NULL"
    operators: ClassVar[Mapping[str, str]] = {"and": "AND", "or": "OR", "not": "NOT"}

    def __init__(self, program: Program, dialect: Dialect, once: Collection[Use]) -> None:
        self._program, self._dialect, self._once = program, dialect, once
        self.layers = Layers(list(program.model.columns))
        self.cells = CellReader(program, dialect, self.layers)
        self.uses = Counter[Use]()

    def columns(self) -> dict[str, str]:
        results = {name: self.write(result) for name, result in self._program.results.items()}
        return results | {"notes": self._notes()}

    def _notes(self) -> str:
        nothing = self.text("")
        notes = [
            case([(self.write(rule.condition), self.text(f"; {rule.text}"))], nothing)
            for rule in self._program.note_rules
        ]
        if not notes:
            return nothing
        listed = indent(_in_groups(notes, self._dialect.joined))
        return self._dialect.phrase("part", f"\n{listed}\n", 3, 1_000_000)  # Drop the first "; ".

    def number(self, number: float) -> str:
        return number_literal(number)

    def text(self, text: str) -> str:
        return self.cells.string(text)

    def cell(self, cell: Cell) -> str:
        return self.cells.read(cell.column, cell.reading, cell.place)

    def precedence(self, node: Expression) -> int:
        if isinstance(node, Step | Output):
            step, output = (node, None) if isinstance(node, Step) else (node.step, node.index)
            if self._use(step, output) in self._once:
                return self.precedence(step.expression)
        if isinstance(node, Among) or (isinstance(node, Cell) and node.reading == "blank"):
            return PRECEDENCE["="]
        is_sum = isinstance(node, Call) and node.function == "sum"
        return PRECEDENCE["+"] if is_sum else super().precedence(node)

    def _use(self, step: Step, output: int | None) -> Use:
        return step, 0 if step.outputs == 1 else self.output if output is None else output

    def step(self, step: Step, output: int | None) -> str:
        use = self._use(step, output)
        self.uses[use] += 1

        def write() -> str:
            outer, self.output = self.output, use[1]
            text = self.write(step.expression)
            self.output = outer
            return text

        label = step.label if step.outputs == 1 else f"{step.label} {use[1] + 1}"
        return self.layers.use(use, label, write, inline=use in self._once)

    def cases(self, node: Cases) -> str:
        branches = [(self.write(test), self.write(result)) for test, result in node.branches]
        return case(branches, self.write(node.otherwise))

    def lookup(self, node: Lookup) -> str:
        column = node.cell.column
        entries = [(self.cells.key(column, k), self.value(v)) for k, v in node.entries.items()]
        return case(entries, self.write(node.otherwise), self.cell(node.cell))

    def among(self, node: Among) -> str:
        column, subject = node.cell.column, self.cell(node.cell)
        test = self.cells.among(subject, (self.cells.key(column, key) for key in node.keys))
        reading = self.cells.readings[column]
        if isinstance(reading, NumberReading) and not reading.strict:
            return f"({subject} IS NOT NULL AND {test})"  # Text is an unseen level.
        return test

    def function(self, node: Call) -> str:
        first, *others = node.arguments
        match node.function:
            case "sum":
                start = self.write(first)
                # The intercept makes the whole a double, whatever the literals are taken for.
                start = self._dialect.phrase("double", start) if isinstance(first, tuple) else start
                return _in_groups([start, *map(self.write, others)], "\n+ ".join)
            case "at least":
                return self.write(_clipped_by_cases(first, ("<", others[0])))
            case "at most":
                return self.write(_clipped_by_cases(first, (">", others[0])))
            case "within":
                return self.write(_clipped_by_cases(first, ("<", others[0]), (">", others[1])))
            case "max":
                return self.write(_greatest(node.arguments))
            case "exp":
                return f"EXP({self.write(first)})"
            case "expm1":
                return f"(EXP({self.write(first)}) - 1.0)"
        return self._dialect.phrase(
            {"log": "log", "round": "whole"}[node.function], self.write(first)
        )


def _clipped_by_cases(number: Expression, *limits: tuple[Function, Expression]) -> Expression:
    """Clip with a CASE. SQLite has no GREATEST or LEAST, and PostgreSQL's would skip a NULL."""
    return cases([(call(sign, number, limit), limit) for sign, limit in limits], number)


def _greatest(numbers: Sequence[Expression]) -> Expression:
    branches = []
    for i, number in enumerate(numbers[:-1]):
        tests = [call(">=", number, later) for later in numbers[i + 1 :]]
        branches.append((call("and", *tests) if len(tests) > 1 else tests[0], number))
    return cases(branches, numbers[-1])


def _in_groups(parts: Sequence[str], join: Callable[[Sequence[str]], str]) -> str:
    """Join the parts, in nested brackets if there are many, to keep the parse tree shallow."""
    if len(parts) <= _MOST_OPERANDS:
        return join(parts)
    groups = [
        f"({join(parts[i : i + _MOST_OPERANDS])})" for i in range(0, len(parts), _MOST_OPERANDS)
    ]
    return _in_groups(groups, join)
