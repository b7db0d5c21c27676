"""An R script that needs only base R."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from leanfit.expression.nodes import Among, Cases, Lookup
from leanfit.model.export.language import bracketed
from leanfit.model.export.program import Program
from leanfit.model.export.scripts.script import Script


def script(program: Program) -> str:
    source = _R(program).source(f"leanfit_predict(data) gives {program.model.meaning}.")
    # Strings are escaped already. In ASCII, the file reads alike under any locale.
    return source.encode("ascii", "backslashreplace").decode()


class _R(Script):
    template = "script.R.txt"
    indentation = "  "
    assign = "<-"
    member = "$"
    first_index = 1
    none = "NA"
    operators: ClassVar[Mapping[str, str]] = {"=": "==", "and": "&", "or": "|", "not": "!"}
    functions: ClassVar[Mapping[str, str]] = {
        "exp": "exp",
        "expm1": "expm1",
        "log": "log",
        "at least": "pmax",
        "at most": "pmin",
        "within": "clip",
        "max": "pmax",
        "round": "round",
        "sum": "add",
    }

    def text(self, text: str) -> str:
        # R refuses a NUL in a string.
        return '"' + "".join(map(_escaped, text.replace("\0", ""))) + '"'

    def literal(self, value: bool | None) -> str:
        return "NA" if value is None else str(value).upper()

    def keyword(self, name: str, value: str) -> str:
        return f"{name} = {value}"

    def vector(self, items: Iterable[str]) -> str:
        return f"c({', '.join(items)})"

    def table(self, entries: Mapping[Any, str]) -> str:
        return bracketed("entries(", [f"{self.write(k)}, {v}" for k, v in entries.items()], ")")

    def item(self, name: str, index: str) -> str:
        return f"{name}[[{index}]]"

    def for_each_output(self, body: str, outputs: int) -> str:
        return f"lapply(1:{outputs}, function(k) {body})"

    def cases(self, node: Cases) -> str:
        lines = [f"{self.write(test)}, {self.write(result)}" for test, result in node.branches]
        return bracketed("cases(", [*lines, self.write(node.otherwise)], ")")

    def lookup(self, node: Lookup) -> str:
        entries = self.table({key: self.value(value) for key, value in node.entries.items()})
        return f"look_up({self.cell(node.cell)}, {entries}, {self.write(node.otherwise)})"

    def among(self, node: Among) -> str:
        return f"({self.cell(node.cell)} %in% {self.constant(node.keys)})"


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if " " <= character <= "~" else f"\\U{{{ord(character):x}}}"
