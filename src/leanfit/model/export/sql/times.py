"""Convert dates and durations to days in SQL.

The databases share no function for this, so it is done by arithmetic on the digits of the text.
"""

from collections.abc import Callable

from leanfit.model.export.sql.dialects import COMMON, Branch, Dialect, case

# This makes a working column from its stage, its text and the stage of the column that it uses.
Derive = Callable[[str, str, str], str]

# DuckDB stores 360 days as a year. To PostgreSQL, which writes 1 mon, a year is the calendar's.
_YEAR = "CASE CAST(CAST('1 month' AS INTERVAL) AS TEXT) WHEN '1 mon' THEN 365.25 ELSE 360 END"
_DAYS_IN = {"year": _YEAR, "mon": "30", "day": "1"}


def date_days(text: str, dialect: Dialect, derive: Derive) -> Branch:
    """Count the days from 1970 to a text such as 2024-01-31, or 2024-01-31 12:30:00 in UTC."""
    phrase, bare = dialect.phrase, text
    for sign in ("+00:00", "+00", "z", "t", " ", "-", ":"):
        bare = f"REPLACE({bare}, '{sign}', '')"
    digits = derive("digits", bare, "text")
    places = (1, 4), (5, 2), (7, 2), (9, 20)
    year, month, day, clock = (phrase("double", phrase("part", digits, *place)) for place in places)
    # Years are counted from March, so that each ends in its leap day. The terms are then the days
    # in whole years, in whole months (30.6 on average, from March) and in the month. By that count,
    # 1 January 1970 is day 719469.
    years = f"FLOOR({year} + ({month} - 3) / 12)"
    days = [
        f"FLOOR(365.25 * {years})\n  - FLOOR({years} / 100)\n  + FLOOR({years} / 400)",
        f"FLOOR(30.6 * (12 * ({year} - {years}) + {month} - 3) + 0.5)",
        f"{day} - 719469",
        case([(f"{phrase('length', digits)} > 8", _clock_days(clock))], "0"),
    ]
    timed = f"{text} LIKE '____-__-_____:__:__%' AND {text} NOT LIKE '__________%-%'"
    is_date = f"({text} LIKE '____-__-__' OR {timed})\n  AND {phrase('is number', digits)}"
    return is_date, "\n  + ".join(days)


def duration_days(text: str, derive: Derive) -> Branch:
    """Count the days of an INTERVAL, which reads like 1 year 2 months 3 days 04:00:00."""
    days, left, stage = [], text, "text"
    for unit, length in _DAYS_IN.items():
        words = f"LTRIM({left}, '+-0123456789')"
        count = COMMON.phrase("double", f"SUBSTR({left}, 1, LENGTH({left}) - LENGTH({words}))")
        leads = f"{words} LIKE ' {unit}%'"
        days.append(case([(leads, f"{count} * {length}")], "0"))
        rest = case([(leads, f"LTRIM({words}, ' yearmonthdays')")], left)
        left, stage = derive(f"after {unit}", rest, stage), f"after {unit}"
    digits = f"REPLACE({left}, ':', '')"
    clock = COMMON.phrase("double", digits)
    days.append(case([(f"{left} <> ''", f"SIGN({clock}) * {_clock_days(f'ABS({clock})')}")], "0"))
    is_clock = f"{left} LIKE '%:__:__%' AND {COMMON.phrase('is number', digits)}"
    return f"{left} = '' OR {is_clock}", "\n  + ".join(days)


def _clock_days(clock: str) -> str:
    """Give the fraction of a day for a time whose digits read as the number HHMMSS.

    That number counts 100 for a minute and 10,000 for an hour, and the excess is subtracted.
    """
    return f"({clock} - 40 * FLOOR({clock} / 100) - 2400 * FLOOR({clock} / 10000)) / 86400"
