"""Separate the rows to test on from the rows to study."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from leanfit.arrays import Bools, Ints
from leanfit.checker.predictors import read_predictors
from leanfit.checker.related_rows import groups_of
from leanfit.data.cells import Cells
from leanfit.data.roles.column_options import Condition
from leanfit.data.roles.resolve import Roles
from leanfit.data.roles.targets import MIN_ROWS, match_classes
from leanfit.data.table import BLANK
from leanfit.data.values.columns import MissingCodes, read_levels
from leanfit.data.values.dates import days, moments_of
from leanfit.data.values.levels import Levels
from leanfit.data.values.numbers import as_number
from leanfit.data.wording import count, listing, quoted
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding
from leanfit.settings import Options

_MET_BEFORE = Answer("The model is meant for people whom it has met before", {"groups": "none"})


def hold_back(
    cells: Cells, labelled: Ints, roles: Roles, options: Options
) -> tuple[Ints, Cells | None, list[Finding]]:
    """Return the rows to study, those to test on, and findings.

    No group, and no set of copies, has a row among both.
    """
    if not roles.test:
        return labelled, None, []
    held = _rows_that_meet(cells, roles.test, roles.missing)[labelled]
    if held.all() or not held.any():
        raise InputError(
            f"That holds back {'every' if held.all() else 'no'} row that has an outcome. "
            "Choose other values.",
            kind="test-rows",
            variables=roles.test,
            about=["test"],
        )
    test = replace(cells.take(labelled[held]), findings=())
    # Reading uses up the cells, and the study needs them again, so a copy is read.
    whole = replace(cells.select(cells.names), storage=None)
    typed = read_predictors(whole, labelled, roles, options)[0].as_seen_in(~held)
    grouping = groups_of(typed, len(labelled), roles)
    related = held if grouping.codes is None else np.isin(grouping.codes, grouping.codes[held])
    findings = [_test_column_finding(name, roles) for name in roles.only_for_test]
    if not (lost := int(np.count_nonzero(related & ~held))):
        return labelled[~held], test, findings

    how = f"of the same {listing(grouping.columns)} as" if grouping.keys else "identical to"
    if np.count_nonzero(~related) < MIN_ROWS:
        raise InputError(
            f"Nothing is left to study: {lost:,} of the other {np.count_nonzero(~held):,} rows "
            f"are {how} a held-back row, and a model must not be tested on what it learned from. "
            "Hold back different people.",
            _MET_BEFORE,
            kind="test-groups",
            variables=grouping.columns,
            about=["test"],
        )
    message = f"Left out of the study: {count(lost, 'row')} {how} a held-back row."
    findings.append(Finding("test-groups", tuple(grouping.columns), message, (_MET_BEFORE,)))
    return labelled[~related], test, findings


def _test_column_finding(name: str, roles: Roles) -> Finding:
    """Say why the column that chooses the test rows is no predictor.

    Only a range offers a way back, since a line can be extended into it and a level cannot.
    """
    message = (
        f"{name} chooses the held-back rows, so it is no predictor: the model would never have "
        "met their values."
    )
    is_range = all(sign != "=" for sign, _ in roles.test[name])
    answer = Answer(f"Use {name} too, and extend its effect to those rows", {"numeric": [name]})
    return Finding("test-column", (name,), message, (answer,) if is_range else ())


def _rows_that_meet(
    cells: Cells, test: Mapping[str, Sequence[Condition]], missing: MissingCodes
) -> Bools:
    """Mark the rows that have any of the given values, or lie in any column's range."""
    held = np.zeros(len(cells), dtype=bool)
    for name, conditions in test.items():
        levels = read_levels(cells, name, missing).sorted()
        values = [value for sign, value in conditions if sign == "="]
        for value, place in zip(values, match_classes(values, levels.labels), strict=True):
            if place is None:
                known = listing([quoted(label) for label in levels.labels], 8) or "all blank"
                raise _refusal(name, f"{name} is never {quoted(value)}. Its values are {known}.")
            held |= levels.codes == place
        if sides := [_rows_beyond(name, levels, *each) for each in conditions if each[0] != "="]:
            # Two bounds mean the rows between them; if there can be none, the rows outside.
            between = np.all(sides, axis=0)
            held |= between if between.any() else np.any(sides, axis=0)
    return held


def _rows_beyond(name: str, levels: Levels, sign: str, bound: str) -> Bools:
    """Mark the rows on one side of a bound, which is a number or a date."""
    first = last = as_number(bound)
    if levels.numbers is None or np.isnan(first):
        first, last = _period(name, bound)
        values = np.append(days(levels.labels), np.nan)[levels.codes]
    else:
        values = moments_of(levels)
    if (unread := np.isnan(values) & (levels.codes != BLANK)).any():
        raise _refusal(
            name,
            f"{name} holds {quoted(levels.labels[levels.codes[unread.argmax()]])}, and "
            f"{sign}{bound} needs numbers or dates. Correct it, or give a value as {name}=VALUE.",
        )
    sides = {">=": values >= first, ">": values > last, "<=": values <= last, "<": values < first}
    return sides[sign]


def _period(name: str, bound: str) -> tuple[float, float]:
    """Return the first and last moment of a year, a month or a day."""
    import pandas as pd

    if bound[:4].isdigit():  # A date such as 01/02/2024 has two readings.
        with suppress(ValueError):
            period = pd.Period(bound)
            first, last = days([str(period.start_time), str(period.end_time.floor("ms"))])
            return first, last
    raise _refusal(
        name,
        f"{name} cannot be compared with {quoted(bound)}. A range needs a column of "
        "numbers and a number, or a column of dates and a date such as 2024-01-31.",
    )


def _refusal(name: str, message: str) -> InputError:
    return InputError(message, kind="test-rows", variables=[name], about=["test"])
