"""The catalogue of export formats, and the options that each takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from leanfit.errors import InputError
from leanfit.model.definition.fields import ModelData
from leanfit.model.display.scorecard import ScoreScale
from leanfit.model.export import latex, scorecard
from leanfit.model.export.excel.workbook import workbook
from leanfit.model.export.program import Program, caveat
from leanfit.model.export.scripts import python, r
from leanfit.model.export.sql.query import query

_SCALE = ("pdo", "base_score", "base_odds")
_ADDED = ("reasons", "score", *_SCALE)  # These options add columns to a program's results.


@dataclass(frozen=True)
class Format:
    # `write` takes a program, the file's extension and the format's own options.
    write: Callable[..., str | bytes]
    suffixes: tuple[str, ...]
    options: tuple[str, ...] = ()
    remark: Callable[..., str | None] = lambda model, **options: caveat(model)


FORMATS = {
    "sql": Format(
        lambda program, _, **options: query(program, **options),
        (".sql",),
        ("table", "dialect", "key", *_ADDED),
    ),
    "python": Format(lambda program, _: python.module(program), (".py",), _ADDED),
    "r": Format(lambda program, _: r.script(program), (".r",), _ADDED),
    "xlsx": Format(lambda program, _: workbook(program), (".xlsx",)),
    "latex": Format(lambda program, _: latex.document(program.model), (".tex",)),
    "scorecard": Format(
        lambda program, suffix: scorecard.table(
            program.model, suffix, program.scale or ScoreScale()
        ),
        (".csv", ".xlsx"),
        _SCALE,
        scorecard.rounding_loss,
    ),
}
_ALWAYS_ALLOWED = ("horizon", "table")  # The command gives every format its default table.


def choose_format(name: str | None, path: str | PathLike[str] | None) -> str:
    """Give the format that was named, or else the one that the file's extension implies."""
    fitting = [known for known, format in FORMATS.items() if _suffix(path) in format.suffixes]
    if name is None and not fitting:
        raise InputError(f"Name the export: {', '.join(FORMATS)}.", about=["format"])
    chosen = fitting[0] if name is None else _known(name)
    if fitting and chosen not in fitting:
        raise InputError(f"{path} names a file of format {fitting[0]}, not {name}. Change one.")
    return chosen


def render(
    model: ModelData, name: str, path: str | PathLike[str] | None, options: Mapping[str, Any]
) -> str | bytes:
    """Write the model in the named format. `path` only supplies the file's extension."""
    format, own = FORMATS[_known(name)], _own_options(name, options)
    scale = ScoreScale.asked_for(
        **{option: own.pop(option) for option in ("score", *_SCALE) if option in own}
    )
    program = Program.of(model.at_horizon(options.get("horizon")), own.pop("reasons", 0), scale)
    return format.write(program, _suffix(path), **own)


def remark(model: ModelData, name: str, options: Mapping[str, Any]) -> str | None:
    """Say what a user should know of this export, if anything."""
    return FORMATS[_known(name)].remark(model, **_own_options(name, options))


def _known(name: str) -> str:
    if str(name).lower() not in FORMATS:
        raise InputError(f"This is one of {', '.join(FORMATS)}, not {name!r}.", about=["format"])
    return name.lower()


def _own_options(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Keep the options that this format takes, and refuse any other that was given."""
    own, taken = {}, FORMATS[_known(name)].options
    for option, value in options.items():
        if option in taken and value is not None:
            own[option] = value
        elif value is not None and option not in _ALWAYS_ALLOWED:
            takers = [known for known, format in FORMATS.items() if option in format.options]
            if not takers:
                raise InputError(f"An export has no option {option!r}.")
            raise InputError(
                f"This is for the format {' or '.join(takers)}, not {name}.", about=[option]
            )
    return own


def _suffix(path: str | PathLike[str] | None) -> str:
    return Path(path or "").suffix.lower()
