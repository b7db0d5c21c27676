"""Report what the design did with numbers that stand apart from their column."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from leanfit.data.spelling import number_label
from leanfit.data.table import FEWEST_NAMED_ROWS, Table, Variable
from leanfit.data.values.unanswered import means_blank
from leanfit.data.wording import count, listing
from leanfit.design.rounding import tidy
from leanfit.findings import Finding
from leanfit.model.definition.fields import ModelData, Numeric
from leanfit.model.display.card import risk_percent
from leanfit.model.prediction.predict import predict_table
from leanfit.study.diagnostics.far_values import USUAL_ZEROS
from leanfit.study.problem import Problem

_MOST_LISTED = 20
_MOST_ANSWERS = 4


class _Clipped(NamedTuple):
    rows: int
    bound: float
    example: str  # It names a row, so it stays out of what is shared.


def value_findings(problem: Problem, model: ModelData) -> Iterator[Finding]:
    """Name the special and the clipped values, first those of the model's own variables.

    In a wide table some values always stand apart, so only the model's variables are named.
    """
    values, table = problem.layout.whole_table, problem.dataset.table
    doubts = dict(_doubted_blanks(model, table))
    special: dict[str, list[tuple[float, int]]] = {}
    clipped: dict[str, _Clipped] = {}
    for variable in _with_odd_values(problem, model):
        name, numbers = variable.name, table.values(variable)
        for number in values.specials(variable.column).tolist():
            rows = int(np.sum(numbers == number))
            if number or rows < USUAL_ZEROS * len(numbers) or name in doubts:
                special.setdefault(name, []).append((number, rows))
        ordinary = values.ordinary(variable.column, numbers)
        if len(far := np.flatnonzero((ordinary != numbers) & ~np.isnan(ordinary))):
            row = problem.dataset.source_rows[far[0]] + 1
            example = f"{name} is {numbers[far[0]]:.15g} in data row {row:,}"
            clipped[name] = _Clipped(len(far), tidy(ordinary[far[0]]), example)
    if special:
        yield _special_finding(special, list(doubts.values()))
    if clipped:
        yield _clipped_finding(clipped)


def _with_odd_values(problem: Problem, model: ModelData) -> list[Variable]:
    layout, table, used = problem.layout, problem.dataset.table, model.names
    least, most = np.fmin.reduce(table.numbers), np.fmax.reduce(table.numbers)
    is_odd = (least < layout.whole_table.low) | (most > layout.whole_table.high)
    is_odd[layout.whole_table.special_column] = True
    variables = [table.variables[index] for index in layout.numeric[is_odd]]
    if len(layout.numeric) > len(table):
        return [variable for variable in variables if variable.name in used]
    return sorted(variables, key=lambda variable: variable.name not in used)


def _doubted_blanks(model: ModelData, table: Table) -> Iterator[tuple[str, str]]:
    """Say what a code predicts and what a blank does, for each variable where they may be one."""
    per_unit = structs.replace(model, exposure=None)
    show = risk_percent if model.kind.abilities.probabilities else "{:,.4g}".format
    for variable in model.variables:
        if not isinstance(variable, Numeric) or not variable.blank_codes:
            continue
        name, code = variable.name, variable.blank_codes[0].number
        column = next(one.column for one in table.variables if one.name == name)
        coded = table.take(np.flatnonzero(table.numbers[:, column] == code))
        blanked = replace(coded, numbers=coded.numbers.copy(order="F"))
        blanked.numbers[:, column] = np.nan
        as_code, as_blank = (predict_table(per_unit, one).mean(axis=0) for one in (coded, blanked))
        output = int(np.abs(as_code - as_blank).argmax())
        subjects = model.classes or model.targets
        subject = f" for {subjects[output]}" if len(subjects) > 1 else ""
        if len(coded) >= FEWEST_NAMED_ROWS and show(as_code[output]) != show(as_blank[output]):
            sentence = (
                f"A blank {name} in a new row could be what these rows wrote as "
                f"{number_label(code)}, but the model tells the two apart: on average it predicts "
                f"{show(as_code[output])}{subject} in those rows, and would predict "
                f"{show(as_blank[output])} if they were blank."
            )
            yield name, sentence


def _special_finding(special: dict[str, list[tuple[float, int]]], doubts: list[str]) -> Finding:
    """Word the finding, from each variable's special values with their numbers of rows."""
    seen = []
    for name, counted in special.items():
        labels = [number_label(number) for number, _ in sorted(counted)]
        total = sum(rows for _, rows in counted)
        seen.append(f"{listing(labels, 6)} in {name} ({count(total, 'row')})")
    has_rare = any(rows < FEWEST_NAMED_ROWS for counted in special.values() for _, rows in counted)
    rare = f", or the average's if it has under {FEWEST_NAMED_ROWS} rows" if has_rare else ""
    done = (
        f"A repeated number stands apart from its column: {listing(seen)}. Each such number has "
        f"an effect of its own{rare}."
    )
    codes = [(name, number_label(number)) for name in special for number, _ in special[name]]
    answers = tuple(means_blank(name, [code]) for name, code in codes[:_MOST_ANSWERS])
    message = " ".join([done, *doubts[:_MOST_ANSWERS]])
    return Finding("special-value", tuple(special)[:_MOST_LISTED], message, answers)


def _clipped_finding(clipped: dict[str, _Clipped]) -> Finding:
    done = [
        f"{count(rows, 'value')} of {name} at {bound:,.15g}"
        for name, (rows, bound, _) in clipped.items()
    ]
    return Finding(
        "held-value",
        tuple(clipped)[:_MOST_LISTED],
        "A lone value far from the rest is held just outside them, so that it cannot decide the "
        f"study: {listing(done)}. If it is a mistake, correct it or leave its cell blank.",
        private=f"{listing([example for *_, example in clipped.values()])}.",
    )
