"""Evaluate a model's expressions on the rows of a typed table."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.spelling import answers_in, tick_key, ticked
from leanfit.data.table import BLANK, Table, Variable
from leanfit.expression.evaluate import CodedLevels, Interpreter
from leanfit.expression.nodes import Cell, Expression
from leanfit.model.definition.fields import Categorical, Imputation, ModelData
from leanfit.model.definition.levels import UNSEEN, level_indices, level_numbers

_NUMBERS_PER_BLOCK = 1 << 15  # So many numbers at once still fit in the processor's cache.


class Rows:
    """A table as one model reads it. Columns are matched by name, and levels by label."""

    def __init__(self, model: ModelData, table: Table) -> None:
        self._model, self._table = model, table
        self._columns = {column.name: column for column in table.variables}
        self._imputed: dict[str, Floats] | None = None
        self._levels = {
            variable.name: _by_level(variable, self._columns[variable.name])
            for variable in model.variables
            if isinstance(variable, Categorical) and not variable.separator
        }
        self._ticks = {
            variable.name: _by_answer(variable, self._columns[variable.name])
            for variable in model.variables
            if isinstance(variable, Categorical) and variable.separator
        }

    def evaluate(self, expressions: Sequence[Expression]) -> list[Any]:
        """Give the (rows,) or (outputs, rows) values of each expression."""
        rows, size = len(self._table), max(_NUMBERS_PER_BLOCK // len(self._model.intercept), 2048)
        blocks = []
        for start in range(0, max(rows, 1), size):
            block = slice(start, min(start + size, rows))
            found = Interpreter(partial(self._read, block=block)).all(expressions)
            blocks.append([_for_each_row(one, block.stop - start) for one in found])
        if len(blocks) == 1:
            return blocks[0]
        return [np.concatenate(parts, axis=-1) for parts in zip(*blocks, strict=True)]

    def _read(self, cell: Cell, block: slice) -> Any:
        """Give the interpreter one reading of a column, for a block of rows."""
        column = self._columns[cell.column]
        values = self._table.values(column)[block]
        if cell.column in self._ticks:
            return self._read_ticks(cell, values)
        if cell.column in self._levels:
            return self._read_levels(cell, values)
        if column.kind == "categorical":  # A training table may hold a few whole numbers as levels.
            values = np.append(level_numbers(column), np.nan)[values]
        if cell.reading == "number":
            return values
        if cell.reading == "imputed":
            return self._imputation()[cell.column][block]
        # Reading has already refused text in a column of numbers.
        return np.isnan(values) if cell.reading == "blank" else False

    def _read_ticks(self, cell: Cell, codes: Ints) -> Any:
        if cell.reading == "blank":
            return codes == BLANK
        answer = cell.place if cell.reading == "ticked" else -1  # The last row is for "stray".
        return self._ticks[cell.column][answer, codes]

    def _read_levels(self, cell: Cell, codes: Ints) -> Any:
        labels, numbers = self._levels[cell.column]
        if cell.reading == "level":
            return CodedLevels(labels, codes)
        if cell.reading == "number":
            return numbers[codes]
        blank = codes == BLANK
        return blank if cell.reading == "blank" else np.isnan(numbers)[codes] & ~blank

    def _imputation(self) -> dict[str, Floats]:
        if self._imputed is None and self._model.imputation is not None:
            self._imputed = self._impute(self._model.imputation)
        return self._imputed or {}

    def _impute(self, imputation: Imputation) -> dict[str, Floats]:
        """Replay the chained regressions. A column that the table lacks is blank throughout."""
        z = np.full((len(self._table), len(imputation.columns)), np.nan, order="F")
        for i, name in enumerate(imputation.columns):
            if name in self._columns:
                z[:, i] = self._read(Cell(name, "number"), slice(None))
        for column, specials in zip(z.T, imputation.specials, strict=False):
            column[np.isin(column, specials)] = np.nan
        if imputation.lows:
            z = z.clip(min=[-np.inf if low is None else low for low in imputation.lows])
        if imputation.highs:
            z = z.clip(max=[np.inf if high is None else high for high in imputation.highs])
        z -= imputation.centres
        z /= imputation.scales
        blank_rows = [np.flatnonzero(np.isnan(column)) for column in z.T]
        z[np.isnan(z)] = 0
        for step in imputation.steps:
            rows = blank_rows[step.column]
            if len(rows):
                known = z[np.ix_(rows, np.array(step.predictors, dtype=np.intp))]
                z[rows, step.column] = step.intercept + known @ np.array(step.weights)
        z *= imputation.scales
        z += imputation.centres
        return dict(zip(imputation.columns, z.T, strict=True))


def _by_level(variable: Categorical, column: Variable) -> tuple[list[str | None], Floats]:
    """Give the model's label and the number for each of the column's levels, then for a blank."""
    known = list(variable.levels)
    labels = [None if i == UNSEEN else known[i] for i in level_indices(variable, column).tolist()]
    numbers = np.full(len(labels) + 1, np.nan)
    if variable.numbered:
        own = level_numbers(column).tolist()
        numbers[:-1] = [n if k is None else float(k) for k, n in zip(labels, own, strict=True)]
    return [*labels, None], numbers


def _by_answer(variable: Categorical, column: Variable) -> Bools:
    """Mark which of the column's levels list each of the model's answers.

    The result has a row for each answer, and a last row for any other answer. Its last column is
    for a blank.
    """
    cells, known = [*column.levels, ""], set(map(tick_key, variable.levels))
    others = [not known.issuperset(answers_in(text, variable.separator)) for text in cells]
    return np.array([*ticked(cells, list(variable.levels), variable.separator), others])


def _for_each_row(values: Any, rows: int) -> Any:
    """Broadcast a result that is the same for all rows."""
    if isinstance(values, np.ndarray) and values.shape[-1:] == (rows,):
        return values
    return np.broadcast_to(values, (*np.shape(values)[:-1], rows))
