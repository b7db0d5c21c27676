"""The model file: strict JSON that is checked in full when it is read, and runs no code."""

import codecs
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from leanfit.errors import InputError
from leanfit.model.checks import first_fault
from leanfit.model.definition.fields import AnyModel, ModelData

FORMAT = 3


class _FileHeader(msgspec.Struct):
    """These fields tell a model file, of any format, from other JSON."""

    format: int
    link: object = None


def encode(model: ModelData) -> bytes:
    data = msgspec.json.encode(model, enc_hook=lambda scalar: scalar.item())
    # A NaN would be written as null, so check that the file can be read back.
    decode(data, "The model", ModelData)
    return msgspec.json.format(data, indent=1) + b"\n"


def locate(path: str | PathLike[str]) -> Path:
    """Give the file itself, or the recommended model of an output folder."""
    file = Path(path).expanduser()
    return file / "model.json" if file.is_dir() else file


def decode(data: bytes, name: str, kind: type[AnyModel]) -> AnyModel:
    """Read a model file's bytes as the class `kind`. Messages call the file `name`."""
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        header = msgspec.json.decode(data, type=_FileHeader)
        if header.format > FORMAT:
            raise InputError(
                f"{name} has format {header.format}, and this leanfit reads formats 1 to {FORMAT}. "
                "Upgrade leanfit to use it."
            )
        if header.link is None:
            raise _damaged(name, "it holds no model")
        if header.format == 1:
            model = msgspec.convert(_from_format_1(msgspec.json.decode(data)), kind)
        else:
            model = msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _damaged(name, str(error)) from None
    if fault := first_fault(model):
        raise _damaged(name, fault)
    # Format 3 only added fields, whose defaults change no prediction.
    return msgspec.structs.replace(model, format=FORMAT)


def _damaged(name: str, fault: str) -> InputError:
    return InputError(
        f"{name} is damaged, or is not a leanfit model file: {fault}. "
        "Give the model.json that `leanfit run` wrote."
    )


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Convert format 1, which named no family and gave every number a line, to format 2.

    Damaged fields are passed on as they are, for the checks to report.
    """
    variables = fields.get("variables")
    for variable in variables if isinstance(variables, list) else ():
        if isinstance(variable, dict) and variable.get("kind") == "numeric":
            line = {key: variable.pop(key, None) for key in ("centre", "slope")}
            variable["shape"] = {"kind": "line", **line}
    return fields | {"format": 2, "family": "binary" if fields["link"] == "logit" else "regression"}
