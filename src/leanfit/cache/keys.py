"""Cache keys, which change with any value or code that went into what is cached.

Imports are found by a regular expression, because every run needs these keys as it starts. For the
120 files behind the kernels that takes 0.01 s, where `ast` takes 0.24 s. A checksum of the whole
package would be simpler, but then any edit to any file would compile every kernel again.
"""

import dataclasses
import hashlib
import inspect
import os
import re
import sys
from collections.abc import Iterator, Mapping, Set
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[1]
_CACHE_PACKAGE = f"{Path(__file__).parent}{os.sep}"  # This code cannot change what is cached.
_IMPORT = re.compile(r"\n *(?:from|import) leanfit([\w.]*)(?: import (\([^)]*\)|.*))?")


def fingerprint(*values: Any) -> str:
    """Return a hash of these values and of the code behind them, the same in every process.

    The hash of a function, class or module covers its source file and all of leanfit that the file
    imports, directly or not. That of the package `leanfit` covers all its files.
    """
    digest = hashlib.sha256()
    for part in _parts(values):
        digest.update(part.encode() if isinstance(part, str) else part)
    return digest.hexdigest()[:32]


def _parts(value: Any) -> Iterator[Any]:
    """Yield the text and buffers to hash. Equal values can have unequal pickles."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str, bytes):
        yield f"{value!r},"
    elif inspect.ismodule(value):
        yield _code(value.__name__)
    elif inspect.isclass(value) or inspect.isfunction(value):
        yield f"{value.__module__}.{value.__qualname__} {_code(value.__module__)}"
        captured = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
        for member in *captured, *(getattr(value, "__defaults__", None) or ()):
            yield from _parts(member)
    elif hasattr(kind, "__array_interface__") and not value.dtype.hasobject:
        by_column = value.flags.f_contiguous
        yield f"{value.dtype}{value.shape}{by_column},"
        yield value.ravel("F" if by_column else "C").view("u1")
    else:
        yield from _parts(kind)
        for member in _members(value):
            yield from _parts(member)
        yield ";"


def _members(value: Any) -> Any:
    """Return the values that this one is made of."""
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, tuple | list | Iterator):
        return value
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, Set):
        return sorted(map(fingerprint, value))
    if inspect.ismethod(value):
        return [value.__self__, value.__func__]
    if hasattr(value, "__qualname__"):  # It is a compiled or wrapped function.
        return [value.__qualname__, getattr(value, "__wrapped__", None)]
    return value.__reduce_ex__(2)  # This is how it would be copied.


@cache
def _code(module: str) -> str:
    """Return a checksum of the module's source, and of all of leanfit that it imports."""
    source = getattr(sys.modules.get(module), "__file__", None)
    if not source or not Path(source).is_file():
        return ""
    waiting = list(_files(_PACKAGE).values()) if module == "leanfit" else [source]
    digests = {}
    while waiting:
        file = waiting.pop()
        if file not in digests and not file.startswith(_CACHE_PACKAGE):
            digests[file], imported = _read_source(file)
            waiting += imported
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()


@cache
def _files(root: Path) -> dict[str, str]:
    """Map each module's name within leanfit to its file. Strings are quicker here than paths."""
    files = {}
    for folder, _, names in os.walk(root):
        package = folder.removeprefix(str(root)).replace(os.sep, ".")
        for name in names:
            if name.endswith(".py"):
                module = f"{package}.{name.removesuffix('.py')}".removesuffix(".__init__")
                files[module] = os.path.join(folder, name)  # noqa: PTH118
    return files


@cache
def _read_source(file: str) -> tuple[bytes, list[str]]:
    """Return the file's checksum, and the files of leanfit that it imports."""
    source, files = Path(file).read_bytes(), _files(_PACKAGE)
    modules = []
    for module, names in _IMPORT.findall(f"\n{source.decode(errors='replace')}"):
        modules += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    return hashlib.sha256(source).digest(), [files[name] for name in modules if name in files]
