"""Read the files of Stata, SPSS and SAS, with their labels for columns and values."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from leanfit.data import limits
from leanfit.data.cells import Cells
from leanfit.data.hints import named_like_id
from leanfit.data.reading.encoding import codec_name
from leanfit.data.reading.formats.frames import declared_levels, from_frame
from leanfit.settings import FileOptions

_STATA_DATE = re.compile(r"%-?t[cdwmqh]")
# These are the formats of durations in SPSS and SAS.
_DURATION_FORMAT = re.compile(r"[DM]?TIME|HHMM|MMSS|HOUR")


def read_statistical(kind: str, data: bytes, names: Sequence[str], options: FileOptions) -> Cells:
    """Read with pyreadstat's reader of this `kind`, which blanks the declared missing codes."""
    import pandas as pd
    import pyreadstat

    def load(**how: Any) -> tuple[Any, Any]:
        if options.encoding and kind != "por":
            how["encoding"] = _iconv_name(options.encoding)
        return getattr(pyreadstat, f"read_{kind}")(io.BytesIO(data), **how)

    _, metadata = load(metadataonly=True)
    limits.check_shape(metadata.number_rows or 0, metadata.number_columns)
    frame, metadata = load()
    formats = {name: form or "" for name, form in metadata.original_variable_types.items()}
    # pyreadstat takes a duration for a time of day, which wraps at 24 hours.
    if durations := [name for name in frame if _DURATION_FORMAT.match(formats.get(name, ""))]:
        seconds, _ = load(usecols=durations, disable_datetime_conversion=True)
        frame[durations] = seconds[durations].apply(pd.to_timedelta, unit="s")
    # It leaves Stata's weeks, months and quarters as numbers, which pandas converts.
    if dates := [n for n in frame.select_dtypes("number") if _STATA_DATE.match(formats.get(n, ""))]:
        frame[dates] = pd.read_stata(io.BytesIO(data), columns=dates, convert_categoricals=False)

    return with_labels(
        from_frame(frame), metadata.variable_value_labels, metadata.column_names_to_labels
    )


def _iconv_name(encoding: str) -> str:
    """Name an encoding for pyreadstat's iconv, which knows `EUC-KR` but not `euc_kr`."""
    name = codec_name(encoding).upper().replace("_", "-")
    return {"MAC-ROMAN": "MACINTOSH", "UTF-8-SIG": "UTF-8"}.get(name, name)


def with_labels(
    grid: Cells, of_values: Mapping[str, Mapping[Any, str]], of_columns: Mapping[str, str | None]
) -> Cells:
    """Attach the labels. A column whose every value has one becomes levels, in its codes' order."""
    columns, other_forms, value_labels = dict(grid.columns), {}, {}
    for place, name in grid.header.items():
        labels = of_values.get(name)
        if not labels or named_like_id(name):
            continue
        coded = columns[place]
        used = pc.unique(coded).drop_null().sort()
        codes, places = used.to_pylist(), pc.index_in(coded, used).combine_chunks()
        worded = declared_levels(places, [labels.get(code) or code for code in codes], False)
        if all(code == "" or labels.get(code) for code in codes):
            columns[place], other_forms[place] = worded, coded
        else:
            other_forms[place] = worded
        # Stata's lettered blanks have labels too, but are no values of a column of numbers.
        has_text_codes = not pa.types.is_primitive(coded.type)
        own = [code for code in labels if isinstance(code, str) == has_text_codes]
        value_labels[place] = {code: labels[code] for code in sorted(own)}
    titles = {place: text for place, name in grid.header.items() if (text := of_columns.get(name))}
    return replace(
        grid,
        columns=columns,
        other_forms=other_forms,
        value_labels=value_labels,
        column_labels=titles,
    )
