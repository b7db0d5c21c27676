"""A Python module that needs only the standard library."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from leanfit.expression.nodes import Among, Cases, Lookup
from leanfit.model.export.language import indent
from leanfit.model.export.program import Program
from leanfit.model.export.scripts.script import Script


def module(program: Program) -> str:
    model = program.model
    outputs = dict(zip(model.classes or model.targets, model.outputs, strict=True))
    opening = f"predict(row) gives {program.model.meaning}."
    return _Python(program).source(opening, outputs=repr(outputs))


class _Python(Script):
    template = "module.py.txt"
    indentation = "    "
    assign = "="
    member = "."
    first_index = 0
    none = "math.nan"
    operators: ClassVar[Mapping[str, str]] = {"=": "=="}
    # min and max return a NaN if it is their first argument, so "no value" survives clipping.
    functions: ClassVar[Mapping[str, str]] = {
        "exp": "math.exp",
        "expm1": "math.expm1",
        "log": "math.log",
        "at least": "max",
        "at most": "min",
        "within": "within",
        "max": "max",
        "round": "whole",
        "sum": "add",
    }

    def text(self, text: str) -> str:
        return repr(text)

    def literal(self, value: bool | None) -> str:
        return repr(value)

    def keyword(self, name: str, value: str) -> str:
        return f"{name}={value}"

    def vector(self, items: Iterable[str]) -> str:
        return f"[{', '.join(items)}]"

    def table(self, entries: Mapping[Any, str]) -> str:
        return self.bracketed("{", [f"{self.write(k)}: {v}" for k, v in entries.items()], "}")

    def item(self, name: str, index: str) -> str:
        return f"{name}[{index}]"

    def for_each_output(self, body: str, outputs: int) -> str:
        return f"[{body} for k in range({outputs})]"

    def cases(self, node: Cases) -> str:
        lines = [f"{self.write(result)} if {self.write(test)}" for test, result in node.branches]
        lines.append(self.write(node.otherwise))
        if len(lines) == 2 and "\n" not in "".join(lines):
            return f"({' else '.join(lines)})"
        listed = indent("\nelse ".join(lines), self.indentation)
        return f"(\n{listed}\n)"

    def lookup(self, node: Lookup) -> str:
        entries = self.table({key: self.value(value) for key, value in node.entries.items()})
        return f"{entries}.get({self.cell(node.cell)}, {self.write(node.otherwise)})"

    def among(self, node: Among) -> str:
        return f"({self.cell(node.cell)} in {self.constant(node.keys)})"
