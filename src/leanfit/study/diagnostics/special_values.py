"""Report what the design did with numbers that stand apart from their column."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import structs

from leanfit.data.spelling import number_label
from leanfit.data.table import FEWEST_NAMED_ROWS, Table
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


def value_findings(problem: Problem, model: ModelData) -> Iterator[Finding]:
    """Name the special and the far values, first those of the model's own variables.

    In a wide table some values always stand apart, so only the model's variables are named.
    """
    layout, dataset, table = problem.layout, problem.dataset, problem.dataset.table
    values, used = layout.whole_table, model.names
    beyond = (np.fmin.reduce(table.numbers) < values.low) | (
        np.fmax.reduce(table.numbers) > values.high
    )
    beyond[values.special_column] = True
    variables = [table.variables[index] for index in layout.numeric[beyond]]
    variables.sort(key=lambda variable: variable.name not in used)
    if len(layout.numeric) > len(table):
        variables = [variable for variable in variables if variable.name in used]

    doubts = dict(_doubted_blanks(model, table))
    special: dict[str, list[tuple[float, int]]] = {}
    held: dict[str, tuple[int, float, str]] = {}
    for variable in variables:
        numbers, own = table.values(variable), values.specials(variable.column)
        counted = [(x, int(np.sum(numbers == x))) for x in own.tolist()]
        news = [(x, rows) for x, rows in counted if x or rows < USUAL_ZEROS * len(numbers)]
        if news := counted if variable.name in doubts else news:
            special[variable.name] = news
        ordinary = values.ordinary(variable.column, numbers)
        if len(far := np.flatnonzero((ordinary != numbers) & ~np.isnan(ordinary))):
            row = dataset.source_rows[far[0]] + 1
            where = f"{variable.name} is {numbers[far[0]]:.15g} in data row {row:,}"
            held[variable.name] = len(far), tidy(ordinary[far[0]]), where
    if special:
        yield _special(special, list(doubts.values()))
    if held:
        yield _held(held)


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


def _special(special: dict[str, list[tuple[float, int]]], doubts: list[str]) -> Finding:
    labels = {name: [number_label(x) for x, _ in sorted(own)] for name, own in special.items()}
    seen = [
        f"{listing(labels[name], 6)} in {name} ({count(sum(rows for _, rows in own), 'row')})"
        for name, own in special.items()
    ]
    has_rare = any(rows < FEWEST_NAMED_ROWS for own in special.values() for _, rows in own)
    rare = f", or the average's if it has under {FEWEST_NAMED_ROWS} rows" if has_rare else ""
    done = (
        f"A repeated number stands apart from its column: {listing(seen)}. Each such number has "
        f"an effect of its own{rare}."
    )
    codes = [(name, number_label(x)) for name, own in special.items() for x, _ in own]
    answers = tuple(means_blank(name, [code]) for name, code in codes[:_MOST_ANSWERS])
    message = " ".join([done, *doubts[:_MOST_ANSWERS]])
    return Finding("special-value", tuple(special)[:_MOST_LISTED], message, answers)


def _held(held: dict[str, tuple[int, float, str]]) -> Finding:
    done = [
        f"{count(rows, 'value')} of {name} at {hold:,.15g}"
        for name, (rows, hold, _) in held.items()
    ]
    return Finding(
        "held-value",
        tuple(held)[:_MOST_LISTED],
        "A lone value far from the rest is held just outside them, so that it cannot decide the "
        f"study: {listing(done)}. If it is a mistake, correct it or leave its cell blank.",
        private=f"{listing([where for *_, where in held.values()])}.",
    )
