"""One SELECT that adds the prediction and its notes to a table's rows."""

import csv
from collections.abc import Mapping, Sequence

from leanfit.data.write import free_name
from leanfit.errors import InputError
from leanfit.flags import flag
from leanfit.model.export.language import indent
from leanfit.model.export.program import Program
from leanfit.model.export.sql.cells import LINE_FEED, CellReader, characters
from leanfit.model.export.sql.dialects import Dialect, find_dialect
from leanfit.model.export.sql.layers import PREFIX
from leanfit.model.export.sql.writer import Writer


def query(
    program: Program, table: str = "data", dialect: str | None = None, key: Sequence[str] | str = ()
) -> str:
    """Write the query. With `key`, the result keeps only those of the table's columns."""
    return _query(program, table, find_dialect(dialect), [key] if isinstance(key, str) else key)


def _query(program: Program, table: str, dialect: Dialect, keys: Sequence[str]) -> str:
    _check_names(program.model.columns, dialect)
    # A first pass counts the uses of each step, so that one with a single use is written in place.
    trial = Writer(program, dialect, once=())
    trial.columns()
    writer = Writer(program, dialect, once={use for use, count in trial.uses.items() if count == 1})
    added, layers = writer.columns(), writer.layers.stacked()
    working = [name for layer in layers for name in layer]
    _check_width(len(program.readings) + len(working) + len(added), dialect)

    with_clause, source = _with_clause(layers, _table(table, writer.cells), writer.cells, dialect)
    kept = [f"t.{writer.cells.column(name)}" for name in keys] or ["t.*"]
    comments = [f"Adds {program.model.meaning}. Written for {dialect.label}.", *dialect.needs]
    comments.append("The notes mark unusual values, and say why a row has no prediction.")
    if working:
        comments.append(
            f"For a column x, {PREFIX}x_text is its clean text and {PREFIX}x its number or level."
        )
    if working and not keys and dialect.can_drop_columns:
        kept = [f"t.{dialect.everything_but(working)}"]
    elif working and not keys:
        comments.append(
            f"To leave those columns out of the result, export with {flag('key')} ID_COLUMN."
        )
    taken = [dialect.column_name(name) for name in (*program.model.columns, *keys)]
    named = {}
    for name, text in added.items():
        taken.append(free_name(dialect.column_name(name), taken))
        named[writer.cells.column(taken[-1])] = text
    text = f"{with_clause}{_select(kept, named, source)};\n".replace(LINE_FEED, "\n")
    return f"{program.comments('--', *comments)}\n{text}"


def _with_clause(
    layers: Sequence[Mapping[str, str]], table: str, cells: CellReader, dialect: Dialect
) -> tuple[str, str]:
    """Chain the layers of working columns. Give the WITH clause, and what to select FROM."""
    parts, joined = [], ""
    if cells.uses_characters:
        parts.append(f"{PREFIX}characters AS (\n{indent(characters())}\n)")
        joined = f" CROSS JOIN {PREFIX}characters c"
    before, after = dialect.fence
    for depth, layer in enumerate(layers, 1):
        select = _select(["t.*"], layer, f"{table} t{joined}") + after
        table = f"{PREFIX}step_{depth}"
        parts.append(f"{table} AS {before}(\n{indent(select)}\n)")
        if not cells.inline:  # The first layer has then tidied every text.
            joined = ""
    return "WITH " + ",\n".join(parts) + "\n" if parts else "", f"{table} t{joined}"


def _select(kept: Sequence[str], columns: Mapping[str, str], source: str) -> str:
    listed = ",\n".join([*kept, *(f"{text} AS {name}" for name, text in columns.items())])
    return f"SELECT\n{indent(listed)}\nFROM {source}"


def _check_width(columns: int, dialect: Dialect) -> None:
    if columns > dialect.most_columns:
        raise InputError(
            f"The query needs {columns:,} columns, and the limit for {dialect.label} is "
            f"{dialect.most_columns:,}. Export to Python, or use a smaller model.",
            about=["format"],
        )


def _check_names(names: Sequence[str], dialect: Dialect) -> None:
    _check_width(len(names), dialect)
    seen: dict[bytes, str] = {}
    for name in names:
        other = seen.setdefault(dialect.column_name(name).encode().lower()[:63], name)
        if other != name:
            raise InputError(
                f"SQL cannot tell the columns {other!r} and {name!r} apart: databases may ignore "
                "case, refuse signs, or read only 63 bytes. Rename one, or export to Python.",
                about=["format"],
            )


def _table(table: str, cells: CellReader) -> str:
    """Quote a name such as schema.table. A dot inside double quotes belongs to the name."""
    parts = next(csv.reader([table], delimiter=".")) if table.isprintable() else []
    if not parts or not all(parts):
        raise InputError(
            f"This takes a name such as data or sales.customers, not {table!r}.", about=["table"]
        )
    return ".".join(map(cells.identifier, parts))
