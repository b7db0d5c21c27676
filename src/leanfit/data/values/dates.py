"""Recognise dates and times in any spelling, and count them in days since 1970."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from leanfit.arrays import Floats
from leanfit.data.names import words
from leanfit.data.spelling import tidy
from leanfit.data.values.levels import Levels

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"[0-3]?\d(st|nd|rd|th|\.)?"
_YYYY = r"(1[89]|2[01])\d\d"
_CLOCK = r"[0-2]?\d:[0-5]\d(:\d\d([.,]\d+)?)? ?([ap]\.?m\.?)? ?(z|[a-z]{3,4})? ?([+-][\d:]{2,5})?"
_DATE_FORMS = (
    rf"{_YYYY}[-/.] ?[01]?\d[-/.] ?[0-3]?\d\.?",
    rf"[0-3]?\d[-/.] ?[0-3]?\d[-/.] ?({_YYYY}|\d\d)",
    rf"{_YYYY}[-/m](0[1-9]|1[0-2])|[01]?\d/{_YYYY}|{_YYYY}-w\d\d(-\d)?|{_YYYY}[- ]?q[1-4]",
    rf"{_DAY}[-/ ]?{_MONTH}([-/, ]*({_YYYY}|\d\d))?",
    rf"{_DAY}[- ](de )?[^\W\d]{{3,10}}\.?[- ](de )?{_YYYY}",  # This is a month in any language.
    rf"{_MONTH}[-/ ]({_DAY}[-/, ]+)?({_YYYY}|\d\d)|{_YYYY}[-/ ]{_MONTH}([-/ ]{_DAY})?",
    rf"{_MONTH} {_DAY} {_CLOCK} ?{_YYYY}",
    rf"{_YYYY} ?[年년] ?\d\d? ?[月월]( ?\d\d? ?[日일])?",
    rf"{_YYYY}[01]\d[0-3]\dt\d{{4,6}}z?",
)
_DATE = re.compile(
    rf"([^\W\d]{{2,10}}\.?,? )?({'|'.join(_DATE_FORMS)})((t|,? (at )?){_CLOCK})?|{_CLOCK}"
)
_DATE_WORDS = {"date", "datetime", "timestamp", "dob", "datum"}
# Spreadsheets count days from 1900; computers count seconds, or thousandths, from 1970.
_SERIAL_RANGES = ((10_000, 60_000), (3e8, 3e9), (3e11, 3e12))
_RECENT_DAYS = (36_526, 51_136)  # These are a spreadsheet's days at the start of 2000 and 2040.
_DAY_FIRST = re.compile(r"\b(1[3-9]|2\d|3[01])[-/.] ?\d\d?[-/.]|^\d\d?\. ?\d\d?\.")
_LEADING_YEAR = re.compile(r"\d{4}")
_CJK_SEPARATORS = str.maketrans("年년月월日일", "----  ")


def are_dates(texts: Sequence[str]) -> bool:
    """Tell whether nearly all of these distinct values are dates or times."""
    sample = texts[:: 1 + len(texts) // 200]
    dates = sum(bool(_DATE.fullmatch(tidy(text).lower()[:80])) for text in sample)
    return dates > 0.8 * len(sample)


def are_date_numbers(name: str, values: Floats, least: float, most: float) -> bool:
    """Tell whether these are dates: 20240131, 202401, or serial numbers such as 45322."""
    if least >= 1900_01 and most <= 2100_12:  # A month is judged as its first day.
        values, least, most = 100 * values + 1, 100 * least + 1, 100 * most + 1
    if least >= 1900_01_01 and most <= 2100_12_31:
        known = values[~np.isnan(values)]
        month, day = known // 100 % 100, known % 100
        return bool(np.isin(month, range(1, 13)).all() and np.isin(day, range(1, 32)).all())
    if _RECENT_DAYS[0] <= least and most <= _RECENT_DAYS[1] and most - least < 3653:
        # Hardly any measurement keeps to ten years' worth of these, and salaries are round.
        known = values[~np.isnan(values)]
        if not np.any(known % 1) and len(np.unique(known % 10)) > 5:
            return True
    return are_serial_times(least, most) and not _DATE_WORDS.isdisjoint(words(name))


def are_serial_times(least: float, most: float) -> bool:
    """Tell whether this range fits a spreadsheet's days, or the seconds of a timestamp."""
    return any(low <= least and most <= high for low, high in _SERIAL_RANGES)


def days_since_1970(texts: Sequence[str]) -> Floats | None:
    """Count days, or return None unless all are written year first, which has a single reading."""
    for zone in (None, "UTC"):
        try:
            moments = pa.array(texts, pa.string()).cast(pa.timestamp("us", zone))
        except pa.ArrowInvalid:
            continue
        return moments.cast(pa.int64()).to_numpy() / 86_400e6
    return None


def moments_of(column: Floats | Levels) -> Floats:
    """Return numbers as they are, dates as days since 1970, and NaN for anything else."""
    if not isinstance(column, Levels):
        return column
    return np.append(column.numbers or days(column.labels), np.nan)[column.codes]


def days(texts: Sequence[str]) -> Floats:
    """Count days since 1970. The month is read before the day unless a value shows otherwise."""
    if (plain := days_since_1970(texts)) is not None:
        return plain
    import pandas as pd

    texts = [re.sub(r"(?i)(?<=^\d{4})( (?=Q)|M(?=\d))", "-", text) for text in texts]
    texts = [text.translate(_CJK_SEPARATORS).strip("- ") for text in texts]
    day_first = any(_DAY_FIRST.search(text) and not _LEADING_YEAR.match(text) for text in texts)
    # pandas warns when it reads a spelling value by value.
    with warnings.catch_warnings(action="ignore"):
        read = pd.to_datetime(texts, errors="coerce", dayfirst=day_first, utc=True)
        if read.hasnans:
            read = pd.to_datetime(texts, "coerce", day_first, utc=True, format="mixed")
    return np.where(read.isna(), np.nan, read.as_unit("ms").asi8 / 86_400e3)
