"""Predictions from a typed table."""

from typing import Any

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.table import Table
from leanfit.errors import InputError
from leanfit.expression.nodes import Cell
from leanfit.model.definition.arithmetic import Arithmetic
from leanfit.model.definition.fields import ModelData
from leanfit.model.display.scorecard import ScoreScale, score_column
from leanfit.model.prediction.intervals import intervals
from leanfit.model.prediction.reasons import reason_columns
from leanfit.model.prediction.rows import Rows


def predict_table(model: ModelData, table: Table) -> Floats:
    """Give the (rows, outputs) probabilities or expected values."""
    rows = Rows(model, table)
    _check_exposure(model, rows)
    predictions = np.column_stack(rows.evaluate(Arithmetic(model).predictions))
    _check_sizes(np.isfinite(predictions).all(axis=1))
    return predictions


def result_columns(
    model: ModelData,
    table: Table,
    reasons: int = 0,
    interval: bool = False,
    scale: ScoreScale | None = None,
) -> dict[str, Any]:
    """Give the columns that `leanfit predict` adds to each row, except for the notes."""
    rows, arithmetic = Rows(model, table), Arithmetic(model)
    results = arithmetic.results() | (intervals(arithmetic) if interval else {})
    results |= score_column(model, scale)
    _check_exposure(model, rows)
    columns = dict(zip(results, rows.evaluate(list(results.values())), strict=True))
    _check_sizes(np.all([np.isfinite(columns[name]) for name in model.outputs], axis=0))
    for name in columns.keys() & {"points", "decision", "score"}:
        columns[name] = columns[name].astype(int)
    return columns | reason_columns(model, rows, reasons)


def linear_predictor(model: ModelData, table: Table) -> Floats:
    """Give the (rows, outputs) sums of the intercept and all contributions, without exposure."""
    [total] = Rows(model, table).evaluate([Arithmetic(model).total])
    total = np.array(np.atleast_2d(total).T)
    _check_sizes(~np.isnan(total).any(axis=1))
    return total


def _check_exposure(model: ModelData, rows: Rows) -> None:
    if model.exposure is not None:
        [exposure] = rows.evaluate([Cell(model.exposure, "number")])
        if not (usable := exposure >= 0).all():
            raise InputError(
                f"In data row {usable.argmin() + 1}, the exposure {model.exposure} is blank or "
                "negative. Give a number from 0 up; 1 gives the rate per unit."
            )


def _check_sizes(usable: Any) -> None:
    if not usable.all():
        raise InputError(
            f"Data row {usable.argmin() + 1} holds a number too large for this model. "
            "Check the row's units."
        )
