"""Build a figure's long tables, and write them as JSON for the page's script."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from markupsafe import Markup

from leanfit.arrays import Floats

# Every JavaScript object has these properties, so Vega cannot use them as keys.
_INHERITED = re.compile(
    r"__\w+__|constructor|to(Locale)?String|valueOf"
    r"|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
)


def page_columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    """Give the columns as plain lists, with numbers rounded to what a picture can show."""
    return {str(name): _plain(column) for name, column in table.items()}


def _plain(column: pd.Series) -> list[Any]:
    if column.dtype == float:
        return _rounded(column.to_numpy()).tolist()
    values = column.tolist()
    if pd.api.types.is_numeric_dtype(column):
        return values
    labels = {text: for_vega(text) for text in set(values)}
    return [labels[text] for text in values]


def _rounded(values: Any) -> Any:
    """Round to five digits of each value, or of the column's spread where that is finer."""
    known = values[np.isfinite(values)]
    spread = np.ptp(known) if len(known) else 0
    with np.errstate(all="ignore"):
        scale = 10 ** (4 - np.floor(np.log10(np.minimum(abs(values), spread or np.inf))))
        rounded = np.rint(values * scale) / scale
    return np.where(np.isfinite(rounded), rounded, values)


def script_json(value: object) -> Markup:
    """Write JSON that can end neither a script element nor an attribute in single quotes."""
    text = msgspec.json.encode(value, enc_hook=lambda scalar: scalar.item()).decode()
    for sign in "<>&'":
        text = text.replace(sign, f"\\u{ord(sign):04x}")
    return Markup(text)


def for_vega(text: str) -> str:
    """Add an invisible suffix to a label such as "constructor", which Vega would stumble on."""
    return f"{text}\N{ZERO WIDTH SPACE}" if _INHERITED.fullmatch(text) else text


def literal(text: str) -> str:
    """Quote a label for use inside a chart's expression."""
    return json.dumps(for_vega(text))


def stacked(tables: Mapping[Any, pd.DataFrame], column: str) -> pd.DataFrame:
    """Stack tables into a long one, with each part's key in a first column."""
    return pd.concat(tables, names=[column]).reset_index(level=0).reset_index(drop=True)


def joined(parts: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Join small tables into a long one. In each part, a single value is shared by all its rows."""
    sizes = [max(np.size(value) for value in part.values()) for part in parts]

    def column(name: str) -> Any:
        kind = object if isinstance(parts[0][name], str | list) else None
        pairs = zip(parts, sizes, strict=True)
        return np.concatenate([np.full(n, np.asarray(part[name], kind)) for part, n in pairs])

    return pd.DataFrame({name: column(name) for name in parts[0]})


def band_columns(name: str, values: Floats) -> dict[str, Floats]:
    """Give the columns of the mean of (repeats, points) `values`, and of 95% of the repeats."""
    mean = values.mean(axis=0)
    low, high = np.percentile(values, [2.5, 97.5], axis=0)
    # One wild repeat can drag the mean beyond a percentile.
    return {
        name: mean,
        f"{name}_low": np.minimum(low, mean),
        f"{name}_high": np.maximum(high, mean),
    }
