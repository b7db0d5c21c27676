"""Evaluate expressions with NumPy.

An array's last axis holds the rows, and any axis before it holds the outputs.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.expression.nodes import (
    Among,
    Call,
    Cases,
    Cell,
    Expression,
    Lookup,
    Matrix,
    Output,
    Step,
)


@dataclass(frozen=True)
class CodedLevels:
    """A column of levels, in which row i has the level `labels[codes[i]]`."""

    # A level that the model does not know is None. So is the last label, which blanks (-1) index.
    labels: list[str | None]
    codes: Ints


def _folded(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: reduce(function, arguments)


def _length(matrix: Floats, *vector: Any) -> Floats:
    product = matrix @ np.array(np.broadcast_arrays(*map(np.atleast_1d, vector)))
    return np.sqrt(np.einsum("ij,ij->j", product, product))


_FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "+": np.add,
    "-": lambda a, b=None: -a if b is None else a - b,
    "*": np.multiply,
    "/": np.divide,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "=": np.equal,
    "and": _folded(np.logical_and),
    "or": _folded(np.logical_or),
    "not": np.logical_not,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "at least": np.maximum,
    "at most": np.minimum,
    "within": lambda number, low, high: np.asarray(number).clip(low, high),
    "max": _folded(np.maximum),
    "round": np.rint,
    "sum": _folded(np.add),
    "sqrt": np.sqrt,
    "length": _length,
}


class Interpreter:
    """An evaluator for one set of rows, which computes each step only once.

    `read` gives the values of a `Cell` for those rows.
    """

    def __init__(self, read: Callable[[Cell], Any]) -> None:
        self._read = read
        self._steps: dict[Step, Any] = {}

    def all(self, expressions: Iterable[Expression]) -> list[Any]:
        # Every branch is worked out for every row, also where it does not apply.
        with np.errstate(all="ignore"):
            return [self._value(expression) for expression in expressions]

    def _value(self, node: Expression) -> Any:
        match node:
            case Cell():
                return self._read(node)
            case tuple():
                return node[0] if len(node) == 1 else np.array(node)[:, None]
            case Call():
                return _FUNCTIONS[node.function](*map(self._value, node.arguments))
            case Step():
                if node not in self._steps:
                    self._steps[node] = self._value(node.expression)
                return self._steps[node]
            case Cases():
                return self._cases(node)
            case Output():
                whole = self._value(node.step)
                return whole[node.index] if node.step.outputs > 1 else whole
            case Lookup():
                indices = _key_indices(self._read(node.cell), list(node.entries))
                entries: Floats = np.array(list(node.entries.values()), dtype=float).T
                found = (entries[0] if len(entries) == 1 else entries).take(indices, axis=-1)
                return np.where(indices < 0, self._value(node.otherwise), found)
            case Matrix():
                return node.values
            case Among():
                return _key_indices(self._read(node.cell), list(node.keys)) >= 0
        return np.nan if node is None else node

    def _cases(self, node: Cases) -> Any:
        if any(isinstance(result, str) for _, result in node.branches):
            # Texts are constants, so the index of the first true test picks one for each row.
            *results, otherwise = (*(result for _, result in node.branches), node.otherwise)
            tests = np.broadcast_arrays(*(self._value(test) for test, _ in node.branches), True)
            return np.array([*results, otherwise], dtype=object)[np.argmax(tests, axis=0)]
        found = self._value(node.otherwise)
        for test, result in reversed(node.branches):
            holds = self._value(test)
            if np.count_nonzero(holds):
                found = np.where(holds, self._value(result), found)
        return found


def _key_indices(column: CodedLevels | Floats, keys: list[Any]) -> Ints:
    """Give the index of each row's value among the keys, or -1 if it is none of them."""
    if isinstance(column, CodedLevels):
        place = {key: index for index, key in enumerate(keys)}
        return np.array([place.get(label, -1) for label in column.labels])[column.codes]
    order = np.argsort(keys)
    nearest = order[np.searchsorted(keys, column, sorter=order).clip(max=len(keys) - 1)]
    return np.where(np.array(keys)[nearest] == column, nearest, -1)
