"""Refuse, before a study, the places that its result could not be written to."""

from pathlib import Path
from typing import Any

from leanfit import files
from leanfit.data.write import table_bytes
from leanfit.errors import InputError, Inquiry
from leanfit.findings import Answer
from leanfit.settings import Options

_IN_THE_FOLDER = ("report.html", "summary.json", "model.json", "models", "tables", "figures")


def inputs_of(source: Any, options: Options) -> tuple[Any, ...]:
    """Return the files that a study reads, and so must never write over."""
    return source, options.costs, options.join, options.labels


def check_outputs(source: Any, options: Options, inquiry: Inquiry) -> None:
    with inquiry.step():
        if options.out is not None:
            files.check_folder(options.out)
    with inquiry.step():
        if options.predictions is not None:
            _check_predictions(options.predictions, options.out, inputs_of(source, options))


def _check_predictions(path: Any, out: Any, inputs: tuple[Any, ...]) -> None:
    files.check_file(path, inputs)
    table_bytes(None, {"row": [1]}, path)
    if out is None:
        return
    file, folder = (Path(one).expanduser().resolve() for one in (path, out))
    own = (folder / name for name in (*_IN_THE_FOLDER, files.MANIFEST))
    if folder.is_relative_to(file) or any(map(file.is_relative_to, own)):
        beside = str(Path(out, "predictions.csv"))
        raise InputError(
            f"{path} is where the result in {out} is written. Name another file.",
            Answer("Write them beside the result", {"predictions": beside}),
            kind="output",
            about=["predictions"],
        )
