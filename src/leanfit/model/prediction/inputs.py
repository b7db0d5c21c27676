"""Read a user's file or frame into the typed table that a model predicts from."""

from dataclasses import replace
from typing import Any

import numpy as np

from leanfit.data.cells import Cells
from leanfit.data.names import Names
from leanfit.data.reading.read import read
from leanfit.data.table import Table, Ticks, Variable
from leanfit.data.timeline.carry import as_at_a_landmark
from leanfit.data.values.conform import conform
from leanfit.data.values.numbers import decimal_mark
from leanfit.model.definition.fields import ModelData, Numeric, Predictor
from leanfit.settings import FileOptions


def read_cells(model: ModelData, source: Any, options: FileOptions) -> Cells:
    # An array's columns are named x0, x1 and so on, as the estimators name them.
    if isinstance(source, np.ndarray) and source.ndim == 2:
        import pandas as pd

        source = pd.DataFrame(source).add_prefix("x")
    cells = read(source, model.columns, options, every_row=True)
    ticks = [v.name for v in model.variables if not isinstance(v, Numeric) and v.separator == ","]
    if ticks and cells.decimal == "," and options.decimal is None:
        # Ticks such as 1,4 look like decimal commas, so guess the mark again without them.
        columns = list(filter(None, map(Names(cells.names).get, ticks)))
        return replace(cells, decimal=decimal_mark(cells.without(columns)))
    return cells


def typed_table(
    model: ModelData,
    cells: Cells,
    at_limit: dict[str, int] | None = None,
    with_exposure: bool = True,
) -> Table:
    """Convert the cells to the model's variables.

    If `at_limit` is given, each column's count of cells at a limit of detection, such as <0.05, is
    added to it.
    """
    variables, optional = input_variables(model)
    variables = [one for one in variables if with_exposure or one.name != model.exposure]
    if timeline := model.timeline:
        names = [variable.name for variable in variables]
        cells = as_at_a_landmark(cells, names, timeline, model.missing_codes)
    return conform(cells, variables, model.missing_codes, optional, at_limit)


def text_columns(model: ModelData) -> list[str]:
    """Name the columns whose cells are levels of text, even where they look like numbers."""
    levels = [v.name for v in model.variables if not isinstance(v, Numeric) and not v.numbered]
    return [*levels, "prediction"] if model.kind.abilities.classes else levels


def input_variables(model: ModelData) -> tuple[list[Variable], set[str]]:
    """Give all the columns that the model reads, and the names of those that a table may lack."""
    columns = model.imputation.columns if model.imputation else ()
    optional = set(columns).difference(model.columns)
    others = [*model.columns[len(model.variables) :], *(n for n in columns if n in optional)]
    further = [Variable(name, "numeric", 0) for name in others]
    return [*map(_as_variable, model.variables), *further], optional


def _as_variable(variable: Predictor) -> Variable:
    if isinstance(variable, Numeric):
        return Variable(variable.name, "numeric", 0)
    if variable.separator:
        ticks = Ticks(variable.separator, tuple(variable.levels))
        return Variable(variable.name, "categorical", 0, ticks=ticks)
    numbers = tuple(map(float, variable.levels)) if variable.numbered else None
    return Variable(variable.name, "categorical", 0, tuple(variable.levels), numbers)
