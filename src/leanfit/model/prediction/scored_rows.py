"""A file's rows with a model's results beside them, as `predict` hands them back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from leanfit.data.cells import Cells
from leanfit.data.values.columns import limit_findings
from leanfit.data.write import Destination, table_parts
from leanfit.findings import Finding
from leanfit.model.definition.fields import ModelData
from leanfit.model.display.scorecard import ScoreScale
from leanfit.model.prediction.inputs import read_cells, text_columns, typed_table
from leanfit.model.prediction.notes import count_notes, find_notes, notes_by_row
from leanfit.model.prediction.predict import result_columns
from leanfit.settings import PredictOptions


@dataclass(frozen=True)
class ScoredRows:
    model: ModelData  # It is at the horizon that was asked for.
    cells: Cells  # These are as they came in.
    new: dict[str, Any]  # These columns are to be added.
    findings: tuple[Finding, ...]

    def table_parts(self, path: Destination) -> tuple[Iterable[bytes], tuple[Finding, ...]]:
        """Return the table in the format that `path` ends in, and all there is to say of it."""
        parts, guarded = table_parts(self.cells, self.new, path, text=text_columns(self.model))
        return parts, (*self.findings, *guarded)


def score_rows(model: ModelData, source: Any, options: PredictOptions) -> ScoredRows:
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
