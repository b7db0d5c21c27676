"""Match the values of a new table to a categorical variable's levels, and order those levels."""

import re
from collections.abc import Iterable

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.spelling import level_key, truth
from leanfit.data.table import Variable
from leanfit.data.values.numbers import as_number
from leanfit.model.definition.fields import Categorical

UNSEEN = -2  # This is the index of a level that the model lacks. A blank has the table's code, -1.

_NUMBER = re.compile(r"(?:(?<![\w ])-)?\d+(?:,\d{3}\b)*(?:\.\d+)?")
_STORED_TRUTHS = {"false": False, "true": True, "0": False, "1": True}


def level_indices(variable: Categorical, column: Variable) -> Ints:
    """Give each of the column's levels its index among the model's levels, or UNSEEN."""
    index = {label: i for i, label in enumerate(variable.levels)}
    if variable.numbered:
        by_value = {float(label): i for label, i in index.items()}
        found = [by_value.get(number, UNSEEN) for number in level_numbers(column).tolist()]
    else:
        found = [index.get(label, UNSEEN) for label in column.levels]
    if words := truth_synonyms(variable):
        for i, label in enumerate(column.levels):
            if found[i] == UNSEEN and (level := words.get(level_key(label).lower())):
                found[i] = index[level]
    return np.array(found, dtype=np.intp)


def truth_synonyms(variable: Categorical) -> dict[str, str]:
    """Give the level that each stored truth value means, if the variable has a yes and a no.

    DuckDB loads Yes and No as true and false, and SQLite holds those as 1 and 0.
    """
    # Among further levels, a lone N or 0 may be a direction or a count.
    labels = [label for label in variable.levels if len(variable.levels) == 2 or len(label) > 1]
    meanings = [(meant, label) for label in labels if (meant := truth(label)) is not None]
    if sorted(meant for meant, _ in meanings) != [False, True]:
        return {}
    levels = dict(meanings)
    return {word: levels[meant] for word, meant in _STORED_TRUTHS.items()}


def in_order(variable: Categorical) -> list[str]:
    """Give the levels as a reader expects them: in their own order, or by their numbers."""
    if variable.ordered:
        return list(variable.levels)
    return (
        sorted(variable.levels, key=float)
        if variable.numbered
        else _by_leading_number(variable.levels)
    )


def _by_leading_number(levels: Iterable[str]) -> list[str]:
    """Sort <5 before 5-9, and that before 10-14, if most levels hold a number.

    Levels with no number come last, in their given order.
    """

    def sort_key(level: str) -> tuple[float, bool]:
        found = _NUMBER.search(level)
        if found is None:
            return np.inf, True
        is_upper_end = re.search(r"[<≤]|\b(under|below|less|up to)\b", level.lower())
        return float(found[0].replace(",", "")), not is_upper_end

    levels = list(levels)
    numbered = sum(bool(_NUMBER.search(level)) for level in levels)
    return sorted(levels, key=sort_key) if 2 * numbered > len(levels) else levels


def level_numbers(column: Variable) -> Floats:
    """Give each level's value, or NaN if it is not a number."""
    return np.array(column.level_numbers or list(map(as_number, column.levels)), dtype=float)


def midpoints(variable: Categorical) -> tuple[list[float], list[str]]:
    """Give the midpoints between numbered levels, and the levels in order of value.

    The nearest level to x is the first whose midpoint is x or more, else the last.
    """
    labels = sorted(variable.levels, key=float)
    halves = np.array([float(label) / 2 for label in labels])
    return (halves[:-1] + halves[1:]).tolist(), labels
