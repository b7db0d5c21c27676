"""Apply a model to rows: the predictions, and the other columns that `leanfit predict` adds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.cells import Cells
from leanfit.data.table import Table
from leanfit.data.values.columns import limit_findings
from leanfit.data.write import Destination, table_parts
from leanfit.errors import InputError
from leanfit.expression.nodes import Cell
from leanfit.findings import Finding
from leanfit.model.definition.arithmetic import Arithmetic
from leanfit.model.definition.fields import ModelData
from leanfit.model.display.scorecard import ScoreScale, score_column
from leanfit.model.prediction.inputs import read_cells, text_columns, typed_table
from leanfit.model.prediction.intervals import intervals
from leanfit.model.prediction.notes import count_notes, find_notes, notes_by_row
from leanfit.model.prediction.reasons import reason_columns
from leanfit.model.prediction.rows import Rows
from leanfit.settings import PredictOptions


def predict_table(model: ModelData, table: Table) -> Floats:
    """Give the (rows, outputs) probabilities or expected values."""
    rows = Rows(model, table)
    _check_exposure(model, rows)
    predictions = np.column_stack(rows.evaluate(Arithmetic(model).predictions))
    _refuse_overflow(np.isfinite(predictions).all(axis=1))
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
    _refuse_overflow(np.all([np.isfinite(columns[name]) for name in model.outputs], axis=0))
    for name in columns.keys() & {"points", "decision", "score"}:
        columns[name] = columns[name].astype(int)
    return columns | reason_columns(model, rows, reasons)


@dataclass(frozen=True)
class ScoredRows:
    """A file's rows with a model's results beside them."""

    model: ModelData  # It is at the horizon that was asked for.
    cells: Cells  # These are as they came in.
    new: dict[str, Any]  # These columns are to be added.
    findings: tuple[Finding, ...]

    def table_parts(self, path: Destination) -> tuple[Iterable[bytes], tuple[Finding, ...]]:
        """Return the table in the format that `path` ends in, and all there is to say of it."""
        parts, guarded = table_parts(self.cells, self.new, path, text=text_columns(self.model))
        return parts, (*self.findings, *guarded)


def score_rows(model: ModelData, source: Any, options: PredictOptions) -> ScoredRows:
    """Read a file and predict its rows, for the command and the app."""
    model = model.at_horizon(options.horizon)
    cells = read_cells(model, source, options)
    at_limit: dict[str, int] = {}
    table = typed_table(model, cells, at_limit)
    scale = ScoreScale.asked_for(
        options.score, pdo=options.pdo, base_score=options.base_score, base_odds=options.base_odds
    )
    new = result_columns(model, table, options.reasons or 0, options.interval, scale)
    findings = [*cells.findings, *limit_findings(at_limit)]
    if notes := find_notes(model, table):
        new["notes"] = notes_by_row(notes, len(table))
    if counted := count_notes(notes, len(table)):
        findings.append(Finding("unlike-training", (), f"{counted} The notes column marks them."))
    return ScoredRows(model, cells, new, tuple(findings))


def linear_predictor(model: ModelData, table: Table) -> Floats:
    """Give the (rows, outputs) sums of the intercept and all contributions, without exposure."""
    [total] = Rows(model, table).evaluate([Arithmetic(model).total])
    total = np.array(np.atleast_2d(total).T)
    _refuse_overflow(~np.isnan(total).any(axis=1))
    return total


def _check_exposure(model: ModelData, rows: Rows) -> None:
    if model.exposure is not None:
        [exposure] = rows.evaluate([Cell(model.exposure, "number")])
        if not (usable := exposure >= 0).all():
            raise InputError(
                f"In data row {usable.argmin() + 1}, the exposure {model.exposure} is blank or "
                "negative. Give a number from 0 up; 1 gives the rate per unit."
            )


def _refuse_overflow(usable: Any) -> None:
    if not usable.all():
        raise InputError(
            f"Data row {usable.argmin() + 1} holds a number too large for this model. "
            "Check the row's units."
        )
