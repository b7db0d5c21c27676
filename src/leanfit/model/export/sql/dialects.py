"""How each database spells the phrases of the query.

sqlglot translates most phrases. A dialect lists its own where the translation is missing or would
change a result.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

import sqlglot
from sqlglot import exp

from leanfit.errors import InputError
from leanfit.model.export.language import indent

_NUMBER = "'^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[+-]?[0-9]+)?$'"
_DIGITS = "'0123456789'"

# The query is built from these phrases, which SQLite, DuckDB and PostgreSQL all read.
_PHRASES = {
    "text": "CAST({0} AS TEXT)",
    "double": "CAST({0} AS DOUBLE PRECISION)",
    "whole": "CAST(ROUND({0}) AS INTEGER)",
    "log": "LN({0})",
    "part": "SUBSTR({0}, {1}, {2})",
    "length": "LENGTH({0})",
    "without stop": "RTRIM({0}, '.')",
    # They share no regular expressions, and SQLite would cast 12 kg or 1e2e3 to its first digits.
    # So this trims a sign, digits, a point and digits, after which only an exponent may be left.
    "is number": (
        "RTRIM(LTRIM(LTRIM(LTRIM(LTRIM(REPLACE(REPLACE({0}, 'e+', 'e0'), 'e-', 'e0'),\n"
        f"  '+-'), {_DIGITS}), '.'), {_DIGITS}), {_DIGITS}) IN ('', 'e')\n"
        "  AND SUBSTR(LTRIM({0}, '+-.'), 1, 1) NOT IN ('', 'e') AND RTRIM({0}, '+-e') = {0}\n"
        "  AND SUBSTR({0}, 2, 1) NOT IN ('+', '-') AND {0} NOT LIKE '%..%'"
    ),
}
_BY_PATTERN = {"is number": f"REGEXP_LIKE({{0}}, {_NUMBER})"}


@dataclass(frozen=True)
class Dialect:
    name: str | None  # This is sqlglot's name, or None for the COMMON dialect.
    label: str
    own: Mapping[str, str] = field(default_factory=dict)  # These phrases are not translated.
    character: str = ""  # This template writes a character from its code point.
    string_prefix: str = ""
    can_drop_columns: bool = False  # It can leave columns out of SELECT *.
    # These texts go before and after each layer. Without them a planner copies a working column to
    # each of its uses, which is a hundred times slower.
    fence: tuple[str, str] = ("", "")
    most_columns: int = 1664  # This is PostgreSQL's limit for a result, and most others allow more.
    refused_signs: str = ""  # A column's name cannot have these, even in quotes.
    needs: tuple[str, ...] = ()  # The opening comment asks the user to see to these.

    def phrase(self, name: str, *arguments: object) -> str:
        """Write one of the `_PHRASES` in this dialect, around the arguments."""
        template = self.own.get(name) or _translated(_PHRASES[name], self.name)
        return template.format(*arguments)

    def joined(self, texts: Sequence[str]) -> str:
        """Concatenate the texts, one to a line."""
        if len(texts) == 1:
            return texts[0]
        opening, sign, closing = re.split(r"\{[01]\}", _translated("{0} || {1}", self.name))
        if opening:
            return f"{opening}\n  " + ",\n  ".join(texts) + f"\n{closing}"
        return f"\n{sign.lstrip()}".join(texts)

    def string(self, text: str) -> str:
        return self.string_prefix + _string(text, self.name or "postgres")

    def identifier(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.name or "postgres")

    def column_name(self, name: str) -> str:
        return name.translate(dict.fromkeys(map(ord, self.refused_signs), "_"))

    def everything_but(self, columns: Sequence[str]) -> str:
        star = exp.Star(except_=[exp.column(name) for name in columns])
        return star.sql(self.name)


@lru_cache(maxsize=256)
def _string(text: str, dialect: str) -> str:
    return exp.Literal.string(text).sql(dialect)


@cache
def _translated(template: str, dialect: str | None) -> str:
    if dialect is None:
        return template
    filled = template.format("slot0", "slot1", "slot2")
    [text] = sqlglot.transpile(filled, read="duckdb", write=dialect)
    return re.sub(r"slot(\d)", r"{\1}", text)


COMMON = Dialect(None, "SQLite, DuckDB and PostgreSQL", fence=("MATERIALIZED ", ""))
_MYSQL = Dialect(
    "mysql",
    "MySQL and MariaDB",
    {
        # By default they would take a level with any accent for the same, and leave too
        # little room for the digits of a small number.
        "text": "CAST({0} AS CHAR(1000) CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
        "is number": f"{{0}} REGEXP {_NUMBER}",
    },
    character="CONVERT(CHAR({0} USING utf32) USING utf8mb4)",
    fence=("", "\nLIMIT 18446744073709551615"),
)
_SQL_SERVER = Dialect(
    "tsql",
    "SQL Server",
    {
        "text": "CONVERT(NVARCHAR(4000), {0}, 126) COLLATE Latin1_General_100_BIN2",
        "whole": "CAST(ROUND({0}, 0) AS INTEGER)",
        # It may work a cast out before the CASE that guards it, and takes 1d3 for 1000.
        "double": "TRY_CAST({0} AS FLOAT)",
        "is number": "{0} LIKE '%[0-9]%' AND {0} NOT LIKE '%[dD]%' "
        "AND TRY_CAST({0} AS FLOAT) IS NOT NULL",
    },
    character="NCHAR({0})",
    string_prefix="N",
    needs=(
        "The database needs compatibility level 160, which came with SQL Server 2022.",
        "Hold numbers as FLOAT, DECIMAL or text: a REAL's -99.9 is read as -99.9000015.",
    ),
)
_BIGQUERY = Dialect(
    "bigquery",
    "BigQuery",
    {"is number": f"REGEXP_CONTAINS({{0}}, {_NUMBER})"},
    character="CHR({0})",
    can_drop_columns=True,
    refused_signs='!"$()*,./;?@[\\]^`{}~',
)
_SNOWFLAKE = Dialect(
    "snowflake", "Snowflake", _BY_PATTERN, character="CHR({0})", can_drop_columns=True
)
_SPARK = Dialect("spark", "Spark", _BY_PATTERN, character="DECODE(UNHEX('{0:04X}'), 'UTF-16BE')")
_ORACLE = Dialect(
    "oracle",
    "Oracle",
    _BY_PATTERN | {"text": "TO_CHAR({0})", "double": "TO_BINARY_DOUBLE({0})"},
    character="TO_CHAR(UNISTR('\\{0:04X}'))",
    most_columns=1000,
    refused_signs='"',
    needs=(
        "Oracle spells numbers and dates as the session says, so first run:",
        "  ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,'",
        "    NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS'",
        "    NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF'",
        "Hold no number as BINARY_FLOAT, whose -99.9 is read as -99.9000015.",
    ),
)

DIALECTS = {
    **dict.fromkeys(["sqlite", "duckdb", "postgres", "postgresql"], COMMON),
    **dict.fromkeys(["mysql", "mariadb"], _MYSQL),
    **dict.fromkeys(["sqlserver", "tsql", "mssql"], _SQL_SERVER),
    "bigquery": _BIGQUERY,
    "snowflake": _SNOWFLAKE,
    **dict.fromkeys(["spark", "databricks"], _SPARK),
    "oracle": _ORACLE,
}


def find_dialect(name: str | None) -> Dialect:
    if name is None:
        return COMMON
    if found := DIALECTS.get(re.sub("[ _-]", "", str(name).lower())):
        return found
    raise InputError(
        "This is one of sqlite, duckdb, postgres, mysql, sqlserver, bigquery, snowflake, "
        f"spark or oracle, not {name!r}.",
        about=["dialect"],
    )


Branch = tuple[str, str]  # A branch has the texts after WHEN and after THEN.


def case(branches: Iterable[Branch], otherwise: str = "NULL", subject: str = "") -> str:
    """Write a CASE, on one line if it is short. With a `subject`, the branches are its values."""
    lines = [
        f"WHEN {condition}\n  THEN {value}"
        if "\n" in condition
        else f"WHEN {condition} THEN {value}"
        for condition, value in branches
    ]
    lines += [] if otherwise == "NULL" else [f"ELSE {otherwise}"]
    opening, line = f"CASE {subject}".rstrip(), " ".join(lines)
    if len(lines) <= 2 and not subject and len(line) < 150 and "\n" not in line:
        return f"{opening} {line} END"
    return f"{opening}\n" + indent("\n".join(lines)) + "\nEND"


def number_literal(number: float) -> str:
    """Give a long number an exponent, or some databases would round it as a DECIMAL."""
    digits = repr(number + 0.0)
    return digits if len(digits) <= 8 or "e" in digits else f"{digits}e0"
