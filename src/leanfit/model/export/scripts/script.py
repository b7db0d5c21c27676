"""What the Python and R exports share: a template around one function with the arithmetic."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from importlib.resources import files
from string import Template
from typing import Any, ClassVar

from leanfit.expression.nodes import Call, Cell, Step, Value
from leanfit.model.export.language import Identifiers, Language, bracketed, indent
from leanfit.model.export.program import Program
from leanfit.model.export.readings import BLANKS, KINDS, Reading
from leanfit.model.prediction.notes import MORE_NOTES, MOST_NOTES


class _Placeholders(Template):
    delimiter = "@"


class Script(Language):
    """A language whose export fills in a template.

    A step with several outputs becomes a list, which is computed in a loop over k.
    """

    template: ClassVar[str]
    indentation: ClassVar[str]
    assign: ClassVar[str]
    member: ClassVar[str]  # This sign stands between a cell and one of its readings.
    first_index: ClassVar[int]
    functions: ClassVar[Mapping[str, str]]

    def __init__(self, program: Program) -> None:
        self.program = program
        self._text = files(__package__).joinpath(self.template).read_text(encoding="utf-8")
        # A variable whose name has no ASCII letters would otherwise get one of these bare words.
        self._names = Identifiers(["cell", "adds", "clipped", "rank", "raises", "with"])

    def source(self, opening: str, **more: str) -> str:
        """Fill in the template. `opening` is the first comment, and `more` has further fields."""
        program, lines = self.program, []
        for reading in program.readings:
            lines.append(f"{self._cell_name(reading.column)} {self.assign} {self._read(reading)}")
        lines.append("")
        for step in program.steps:
            body = self.write(step.expression)
            body = body if step.outputs == 1 else self.for_each_output(body, step.outputs)
            lines.append(f"{self._names.of(step, step.label)} {self.assign} {body}")
        results = {name: self.write(result) for name, result in program.results.items()}
        flags = {rule.text: self.write(rule.condition) for rule in program.note_rules}
        lines += ["", f"columns {self.assign} {self.table(results)}"]
        lines.append(f"flags {self.assign} {self.table(flags)}")
        body = indent("\n".join(lines), self.indentation).replace(f"\n{self.indentation}\n", "\n\n")
        return _Placeholders(self._text).substitute(
            comments=program.comments("#", opening),
            body=body,
            blanks=self.vector(map(self.text, BLANKS)),
            most_notes=MOST_NOTES,
            more=self.text(MORE_NOTES),
            **more,
        )

    def _cell_name(self, column: str) -> str:
        return self._names.of(column, f"{column} cell")

    def _read(self, reading: Reading) -> str:
        """Write the call of the template's function that reads this column."""
        given = {f.name: getattr(reading, f.name) for f in fields(reading)}
        column = self.text(given.pop("column"))
        given.pop("levels", None)
        options = [self.keyword(key, self.constant(value)) for key, value in given.items() if value]
        return self.bracketed(f"read_{KINDS[type(reading)]}(", ["data", column, *options], ")")

    def bracketed(self, opening: str, items: Sequence[str], closing: str) -> str:
        return bracketed(opening, items, closing, self.indentation)

    def constant(self, value: Any) -> str:
        if isinstance(value, dict):
            return self.table({key: self.constant(each) for key, each in value.items()})
        if isinstance(value, tuple):
            return self.vector(map(self.constant, value))
        return self.literal(value) if value is None or value is True else self.write(value)

    def value(self, value: Value) -> str:
        numbers = [self.coefficient(each) for each in value]
        return numbers[0] if len(set(numbers)) == 1 else f"{self.vector(numbers)}[k]"

    def cell(self, cell: Cell) -> str:
        read = f"{self._cell_name(cell.column)}{self.member}{cell.reading}"
        if cell.reading == "ticked":
            return self.item(read, str(cell.place + self.first_index))
        return read

    def step(self, step: Step, output: int | None) -> str:
        name = self._names.of(step, step.label)
        if step.outputs == 1:
            return name
        return self.item(name, "k" if output is None else str(output + self.first_index))

    def function(self, node: Call) -> str:
        arguments = [self.write(argument) for argument in node.arguments]
        return self.bracketed(f"{self.functions[node.function]}(", arguments, ")")

    @abstractmethod
    def literal(self, value: bool | None) -> str: ...
    @abstractmethod
    def keyword(self, name: str, value: str) -> str: ...
    @abstractmethod
    def vector(self, items: Iterable[str]) -> str: ...
    @abstractmethod
    def table(self, entries: Mapping[Any, str]) -> str: ...
    @abstractmethod
    def item(self, name: str, index: str) -> str: ...
    @abstractmethod
    def for_each_output(self, body: str, outputs: int) -> str: ...
