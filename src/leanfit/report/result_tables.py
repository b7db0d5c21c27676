"""Give a study's results as data frames, and write any data frame as CSV."""

import codecs
import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.csv import write_csv

from leanfit.data.write import guard_formulas
from leanfit.metrics.performance import Estimate, Performance
from leanfit.report.text.measurements import blocks_of
from leanfit.report.text.names import REFERENCE_LABEL
from leanfit.study.result import Choice, Result


def results_table(result: Result, choices: Sequence[Choice]) -> pd.DataFrame:
    """Give a row for each rule. Columns that end in `_low` and `_high` are 95% intervals."""
    metric, rows = result.settings.metric, []
    for choice in choices:
        row: dict[str, Any] = {
            "model": choice.rule.name,
            "recommended": choice.rule.name == result.recommended,
            "method": choice.model.method,
            "variables": len(choice.model.variables),
            "coefficients": choice.coefficients,
        }
        if result.sizing.is_priced:
            row["cost"] = choice.size
        if result.dataset.blocks:
            row["blocks"] = ", ".join(blocks_of(result, choice))
        row |= _with_interval(metric, choice.held_out.scores[metric])
        if choice.adjusted:
            row |= _with_interval("with_confounds", choice.adjusted.held_out.scores[metric])
        row |= _with_interval("versus_best", choice.versus_best)
        row["share_of_gain"] = math.nan if choice.share_of_gain is None else choice.share_of_gain
        row |= _means(choice.held_out)
        row["fold_size"] = float(np.median(choice.fold_sizes))
        row["names"] = ", ".join(choice.model.names)
        rows.append(row)
    return pd.DataFrame(rows).set_index("model")


def methods_table(result: Result) -> pd.DataFrame:
    """Give a row for each method at its best, and one for the black box if it was run."""
    metric, compared = result.settings.metric, dict(result.methods)
    if result.reference:
        compared[REFERENCE_LABEL] = result.reference
    rows = [_with_interval(metric, one.scores[metric]) | _means(one) for one in compared.values()]
    return pd.DataFrame(rows, pd.Index(compared, name="method"))


def _means(performance: Performance) -> dict[str, float]:
    slope = performance.calibration_slope
    means = {metric: score.mean for metric, score in performance.scores.items()}
    return {"calibration_slope": slope.mean if slope else math.nan} | means


def _with_interval(name: str, estimate: Estimate) -> dict[str, float]:
    low, high = estimate.interval or (math.nan, math.nan)
    return {name: estimate.mean, f"{name}_low": low, f"{name}_high": high}


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Write the table. Text that a spreadsheet would run gets a leading apostrophe."""
    arrays = [pa.array(list(map(str, table)), pa.string())]
    arrays += [pa.array(column, from_pandas=True) for _, column in table.items()]
    (names, *columns), _ = guard_formulas([pa.chunked_array([one]) for one in arrays])
    sink = io.BytesIO()
    write_csv(pa.Table.from_arrays(columns, names.to_pylist()), sink)
    data = sink.getvalue()
    # Without the mark, Excel would guess the encoding.
    return data if data.isascii() else codecs.BOM_UTF8 + data
