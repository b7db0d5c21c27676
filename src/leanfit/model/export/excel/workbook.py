"""A calculator workbook with live formulas.

Users' text is in cells, never inside a formula, and a long list of cases goes on in another cell.
So no formula nears Excel's limits of 8,192 characters and 64 levels of nesting.
"""

import io
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell

from leanfit.expression.evaluate import CodedLevels, Interpreter
from leanfit.expression.nodes import Among, Call, Cases, Cell, Expression, Lookup, Step
from leanfit.model.display.card import card, decision_rule
from leanfit.model.export.excel.inputs import (
    BLANK_COLUMN,
    NOTE_COLUMN,
    READ_COLUMN,
    VALUE_COLUMN,
    Inputs,
)
from leanfit.model.export.excel.sheets import Formula, Sheet, Span
from leanfit.model.export.language import Language
from leanfit.model.export.program import Program, caveat

_ADDS = BLANK_COLUMN + 1  # The Calculator's columns for the outputs start here.
_KEY = 2  # On the Model sheet this follows the variable and the level, and the outputs follow it.
_MOST_NESTED = 20  # Further cases go on in another cell.
_NO_PREDICTION = "none: see the notes"
_FUNCTIONS = {"exp": "EXP", "log": "LN", "at least": "MAX", "at most": "MIN", "max": "MAX"}
_FUNCTIONS |= {"within": "MEDIAN", "and": "AND", "or": "OR", "not": "NOT"}


def workbook(program: Program) -> bytes:
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        # A fixed date gives the same model the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        _Calculator(book, program).fill()
    return buffer.getvalue()


class _Calculator(Language):
    """A writer of the workbook, and of expressions as its formulas.

    A variable's contribution stands in that variable's row. Other steps are listed to the right,
    under "Working".
    """

    none = "NA()"

    def __init__(self, book: Any, program: Program) -> None:
        self._book, self._program = book, program
        self._outputs = len(program.model.intercept)
        self._bold = book.add_format({"bold": True})
        self._front, self._tables = Sheet(book, "Calculator"), Sheet(book, "Model")
        self._inputs = Inputs(book, program, self._front)
        # Each formula is stored with its value, for viewers that do not calculate.
        self._initial_values = Interpreter(self._initial_cell)
        self._places: dict[Step, tuple[int, int]] = {}
        self._spans: dict[Lookup | Among, Span] = {}
        self._last_working_row = 0

    def fill(self) -> None:
        program, front, model = self._program, self._front, self._program.model
        front.add([[f"Calculator for {program.model.meaning}"]], self._bold)
        how = "Fill in the shaded cells; leave one empty if it was not measured."
        remarks = " ".join(filter(None, [decision_rule(model), caveat(model)])) or None
        front.add([[how if model.columns else "This model needs no variable."], [remarks]])
        results = front.add([[name] for name in program.results], self._bold)
        adds = [f"Adds to {name}" for name in model.kind.words.sum_names(model)]
        header = ["Variable", "Value", "In training", "Note", "Tidied", "Read", "Blank", *adds]
        self._last_working_row = front.add([[], [*header, "Working"]], self._bold).last - 1
        self._tables.add([["Variable", "Level", "Read as", *adds]], self._bold)

        rows = self._inputs.add_rows()
        for name, step in zip(model.names, program.arithmetic.contributions, strict=True):
            self._places[step] = rows[name], _ADDS
        for step in program.steps:
            self._put_step(step)
        self._put_notes(rows)
        for offset, (name, result) in enumerate(program.results.items()):
            self._put_result(results.first - 1 + offset, name, result)
        self._lay_out()
        if model.per_point is not None:
            self._add_card()

    def _put_step(self, step: Step) -> None:
        row, column = self._places.get(step) or self._working_row(step.label)
        self._places[step] = row, column
        values = np.resize(self._initial_values.all([step])[0], step.outputs).tolist()
        for output, value in enumerate(values):
            self.output = output
            formula = Formula(self.write(step.expression), _cached_value(value))
            self._front.put(row, column + output, formula)
        self.output = 0

    def _working_row(self, label: str) -> tuple[int, int]:
        self._last_working_row += 1
        self._front.put(self._last_working_row, _ADDS + self._outputs, label)
        return self._last_working_row, _ADDS + self._outputs + 1

    def _put_notes(self, rows: dict[str, int]) -> None:
        notes = defaultdict(list)
        for rule in self._program.note_rules:
            notes[rule.variable].append((rule.condition, rule.reason))
        for name, row in rows.items():
            formula = f'IF({self.cell(Cell(name, "blank"))},"not measured","")'
            for condition, reason in reversed(notes[name]):
                formula = f'IF(IFERROR({self.write(condition)},FALSE),"{reason}",{formula})'
            self._front.put(row, NOTE_COLUMN, Formula(formula, ""))

    def _put_result(self, row: int, name: str, result: Expression) -> None:
        model = self._program.model
        is_chance = name in model.outputs and model.kind.abilities.probabilities
        # A rare event must not show as 0.0%.
        digits = "[<0.001]0.000%;0.0%" if is_chance else "General"
        style = {"bold": True, "font_size": 14, "align": "right", "num_format": digits}
        [value] = np.ravel(self._initial_values.all([result])[0]).tolist()
        formula = Formula(f'IFERROR({self.write(result)},"{_NO_PREDICTION}")', _cached_value(value))
        self._front.put(row, VALUE_COLUMN, formula, self._book.add_format(style))

    def _lay_out(self) -> None:
        program, front = self._program, self._front.worksheet
        for sheet in self._book.worksheets():
            sheet.set_column(0, _ADDS + 2 * self._outputs, 26)
            sheet.fit_to_pages(1, 0)
            sheet.set_landscape()
        widest = max(map(len, (*program.model.columns, *program.results)))
        front.set_column(0, 0, min(max(widest + 2, 16), 80))
        front.set_column(NOTE_COLUMN - 1, NOTE_COLUMN, 36, self._book.add_format({"indent": 1}))
        front.set_column(NOTE_COLUMN + 1, BLANK_COLUMN, options={"hidden": True})
        left = self._book.add_format({"align": "left"})
        front.set_column(_ADDS, _ADDS + 2 * self._outputs, 22, left)
        front.print_area(0, 0, self._front.rows - 1, _ADDS + self._outputs - 1)

    def _add_card(self) -> None:
        sheet, points = Sheet(self._book, "Card"), card(self._program.model)
        sheet.worksheet.set_column(0, 1, 30)
        sheet.add([[points.instructions], []])
        sheet.add([["Variable", "If it is", "Points"]], self._bold)
        sheet.add([item.variable, label, n] for item in points.items for label, n in item.rows)
        sheet.add([[], ["Total", points.meaning]], self._bold)
        percent = self._book.add_format({"num_format": "0.0%"})
        for total, risk in points.risks:
            sheet.put(sheet.add([[total]]).last - 1, 1, risk, percent)

    def _initial_cell(self, cell: Cell) -> Any:
        start = self._inputs.start(cell.column)
        if cell.reading == "ticked":
            return self._inputs.read_as(cell.column, start) == cell.place + 1
        if cell.reading == "level":
            return CodedLevels([str(start)], np.zeros(1, dtype=int))
        return np.array([start]) if cell.reading == "number" else False

    # The methods below write expressions as formulas.

    def number(self, number: float) -> str:
        return repr(number + 0.0).upper().removesuffix(".0")

    def text(self, text: str) -> str:
        return self._tables.add([[None, text]]).cell(0, 1)

    def cell(self, cell: Cell) -> str:
        if test := self._inputs.tick_test(cell):
            return test
        read, blank = (
            self._inputs.address(cell.column, column) for column in (READ_COLUMN, BLANK_COLUMN)
        )
        if cell.reading == "stray":
            return f"AND(ISERROR({read}),NOT({blank}))"
        return blank if cell.reading == "blank" else read

    def step(self, step: Step, output: int | None) -> str:
        return str(xl_rowcol_to_cell(*self._place(step, output)))

    def _place(self, step: Step, output: int | None = None) -> tuple[int, int]:
        row, column = self._places[step]
        return row, column + (0 if step.outputs == 1 else self.output if output is None else output)

    def cases(self, node: Cases) -> str:
        rest = node.branches[_MOST_NESTED:]
        formula = self.write(Cases(rest, node.otherwise) if rest else node.otherwise)
        if rest:
            place = self._working_row("further cases")
            self._front.put(*place, Formula(formula, 0))
            formula = xl_rowcol_to_cell(*place)
        for test, result in reversed(node.branches[:_MOST_NESTED]):
            formula = f"IF({self.write(test)},{self.write(result)},{formula})"
        return formula

    def lookup(self, node: Lookup) -> str:
        table = self._table(node, list(node.entries), list(node.entries.values()))
        single = len(next(iter(node.entries.values()))) == 1
        values = table.column(_KEY + 1 + (0 if single else self.output))
        found = f"INDEX({values},MATCH({self.cell(node.cell)},{table.column(_KEY)},0))"
        return f"IFERROR({found},{self.write(node.otherwise)})"

    def among(self, node: Among) -> str:
        table = self._table(node, node.keys, [()] * len(node.keys))
        return f"ISNUMBER(MATCH({self.cell(node.cell)},{table.column(_KEY)},0))"

    def _table(self, node: Lookup | Among, keys: Sequence[Any], values: Sequence[Any]) -> Span:
        if node not in self._spans:
            name, pairs = node.cell.column, zip(keys, values, strict=True)
            rows = ([name, key, self._inputs.read_as(name, key), *value] for key, value in pairs)
            self._spans[node] = self._tables.add(rows)
        return self._spans[node]

    def write(self, node: Expression) -> str:
        if isinstance(node, Call) and node.function in _FUNCTIONS:  # AND and OR are functions here.
            return f"{_FUNCTIONS[node.function]}({','.join(map(self.write, node.arguments))})"
        return super().write(node)

    def function(self, node: Call) -> str:
        if node.function == "sum":
            return f"SUM({','.join(self._ranges(node.arguments))})"
        first = self.write(node.arguments[0])
        return {"expm1": f"(EXP({first})-1)", "round": f"ROUND({first},0)"}[node.function]

    def _ranges(self, parts: Sequence[Expression]) -> list[str]:
        """Join steps in consecutive rows into ranges, since SUM takes at most 255 arguments."""
        ranges = [self.write(part) for part in parts if not isinstance(part, Step)]
        places = [self._place(part) for part in parts if isinstance(part, Step)]
        # Within a run, the column is the same and so is the row minus the position in the list.
        for _, run in groupby(enumerate(places), lambda one: (one[1][0] - one[0], one[1][1])):
            cells = [xl_rowcol_to_cell(*place) for _, place in run]
            ranges.append(f"{cells[0]}:{cells[-1]}")
        return ranges


def _cached_value(value: Any) -> str | float:
    return value if isinstance(value, str) or np.isfinite(value or 0) else 0
