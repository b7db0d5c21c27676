"""Write files and result folders so that a failure at any point loses nothing."""

import errno
import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from leanfit.errors import InputError

PathLike = str | os.PathLike[str]
Written = TypeVar("Written")

# The manifest lists what a run wrote by checksum, so that a file that anyone else made or changed
# is never replaced.
MANIFEST = ".leanfit.json"
ALWAYS_WRITTEN = ("report.html", "summary.json", "model.json")
_IN_THE_WAY = "file-in-the-way"


def check_file(path: PathLike, inputs: Iterable[Any] = ()) -> None:
    """Refuse a path that `write_file` could not write, or that is one of the `inputs`."""
    _check_writable(path, inputs)
    _refuse_if_open(Path(path).expanduser())


def _check_writable(path: PathLike, inputs: Iterable[Any]) -> None:
    target = Path(path).expanduser()
    with _explained(path):
        if target.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if target.exists() and any(_is_same_file(target, source) for source in inputs):
            raise InputError(f"{path} is an input, and is never overwritten. Name another file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        if target.is_file() or not target.exists():
            _try_writing(target.resolve().parent)


def _is_same_file(target: Path, source: Any) -> bool:
    """Tell whether an input is this file under any name. It may also be a frame, or None."""
    if not isinstance(source, str | os.PathLike):
        return False
    file = Path(source).expanduser()
    return file.is_file() and target.samefile(file)


def write_file(path: PathLike, data: bytes | Iterable[bytes], inputs: Iterable[Any] = ()) -> None:
    """Write atomically: the file is either as it was, or complete."""
    _check_writable(path, inputs)
    target = Path(path).expanduser()
    with _explained(path):
        if target.exists() and not target.is_file():  # It is a pipe or a device.
            with target.open("wb") as stream:
                stream.writelines(_parts(data))
            return
        target = target.resolve()
        draft = _unused_name(target.parent)
        try:
            _write_new(draft, data)
            if target.exists():
                shutil.copymode(target, draft)
            with _explained_if_open(target):
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def check_folder(path: PathLike, names: Iterable[str] = ALWAYS_WRITTEN) -> None:
    """Refuse, before a long run, a folder that could not take the result."""
    folder = Path(path).expanduser()
    with _explained(path):
        _try_writing(folder)
        recorded = _read_manifest(folder)
        ours = _unchanged_files(folder, recorded)
        _refuse_to_replace(folder, [*names, *recorded], ours)
        for name in ours:
            _refuse_if_open(folder / name)


def write_folder(path: PathLike, files: Mapping[str, bytes]) -> None:
    """Replace an earlier run's files by these, all or none, and leave every other file alone."""
    folder = Path(path).expanduser()
    with _explained(path):
        _try_writing(folder)
        ours = _unchanged_files(folder, _read_manifest(folder))
        _refuse_to_replace(folder, files, ours)
        incoming = {MANIFEST: _new_manifest(files), **files}
        outgoing = [*ours, MANIFEST] if (folder / MANIFEST).exists() else ours

        stage = _unused_name(folder)
        new, old = stage / "new", stage / "old"
        try:
            for name, data in incoming.items():
                _write_new(new / name, data)
            # The old manifest leaves last and the new one comes first. So wherever the process
            # is killed, the manifest that is in the folder lists all of our files that are.
            _move_all_or_none(
                [(folder / name, old / name) for name in outgoing]
                + [(new / name, folder / name) for name in incoming]
            )
            shutil.rmtree(old, ignore_errors=True)
        finally:
            # Whatever could not be put back stays where it can be found.
            if not any(file.is_file() for file in old.rglob("*")):
                shutil.rmtree(stage, ignore_errors=True)
            # A subfolder that is left empty goes too.
            for parent in {(folder / name).parent for name in (*ours, *files)} - {folder}:
                with suppress(OSError):
                    parent.rmdir()


def write_or_keep(path: PathLike, write: Callable[[PathLike], Written]) -> Written:
    """Write finished work. If a file is in the way, write it nearby, and then say so."""
    try:
        return write(path)
    except InputError as error:
        question = error.questions[0]
        if question.kind != _IN_THE_WAY:
            raise
        spare = _spare_path(Path(path).expanduser())
        try:
            write(spare)
        except InputError:
            raise error from None
        message = f"{question.message} Nothing was replaced, and the new result is kept in {spare}."
        raise InputError.asking([replace(question, message=message)]) from None


def _spare_path(path: Path) -> Path:
    """Return a free name inside this folder, or beside this file and with its extensions."""
    if path.is_dir():
        stem, extension = str(path / "result"), ""
    else:
        extension = "".join(path.suffixes[-2:]) if path.suffix == ".gz" else path.suffix
        stem = str(path).removesuffix(extension)
    spares = (Path(f"{stem}-{number}{extension}") for number in count(2))
    return next(spare for spare in spares if not os.path.lexists(spare))


def _move_all_or_none(moves: Iterable[tuple[Path, Path]]) -> None:
    """Move each source to its target. After any failure, Ctrl-C included, move them back."""
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            with _explained_if_open(source):
                source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise


def _refuse_to_replace(folder: Path, names: Iterable[str], ours: list[str]) -> None:
    """Refuse if any of these names is taken by a file that is not one of `ours`."""
    for name in names:
        path = folder / name
        taken = path.parent if path.parent.is_file() else path
        if name not in ours and os.path.lexists(taken):
            raise InputError(
                f"{taken} is not as an earlier run left it, and a file of yours is never "
                "replaced. Move it away, or name another folder.",
                kind=_IN_THE_WAY,
                about=["out"],
            )


def _read_manifest(folder: Path) -> dict[str, list[str]]:
    """Return the checksums of the folder's files by name. A damaged manifest lists none."""
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())["files"]
        return {
            name: list(checksums)
            for name, checksums in listed.items()
            if (folder / name).resolve().is_relative_to(folder.resolve())
        }
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _unchanged_files(folder: Path, recorded: Mapping[str, list[str]]) -> list[str]:
    """Return the files that are still as a run wrote them."""
    return [
        name
        for name, checksums in recorded.items()
        if (folder / name).is_file() and _checksum(_content(folder / name)) in checksums
    ]


def _content(file: Path) -> bytes:
    with _explained_if_open(file):
        return file.read_bytes()


def _new_manifest(files: Mapping[str, bytes]) -> bytes:
    listed = {name: [_checksum(files[name])] for name in sorted(files)}
    return json.dumps({"files": listed}, indent=1).encode()


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _parts(data: bytes | Iterable[bytes]) -> Iterable[bytes]:
    return [data] if isinstance(data, bytes) else data


def _write_new(path: Path, data: bytes | Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as stream:
        stream.writelines(_parts(data))
        stream.flush()
        os.fsync(stream.fileno())  # Some file systems report a full disk only now.


def _try_writing(folder: Path) -> None:
    """Make and delete a file in this folder or, if it is still to be made, in one above it."""
    nearest = next(parent for parent in (folder, *folder.absolute().parents) if parent.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder. Name another place to write.")
    probe = _unused_name(nearest)
    probe.touch(exist_ok=False)
    probe.unlink()


def _unused_name(folder: Path) -> Path:
    # tempfile is of no use here: on Windows it takes a refusal for a name in use, and retries for
    # hours.
    return folder / f".leanfit-{secrets.token_hex(6)}"


def _refuse_if_open(file: Path) -> None:
    if file.is_file() and os.access(file, os.W_OK):
        with _explained(file), _explained_if_open(file):
            file.open("r+b").close()


@contextmanager
def _explained_if_open(file: Path) -> Iterator[None]:
    """Say that the file is open, if it cannot be touched. Windows locks what Excel has open."""
    try:
        yield
    except OSError as error:
        if not isinstance(error, PermissionError) and error.errno != errno.EBUSY:
            raise
        raise InputError(
            f"{file} seems to be open in another program, such as Excel. Close the file.",
            kind=_IN_THE_WAY,
        ) from None


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    """Turn an error of the operating system into a message that says what to do."""
    try:
        yield
    except OSError as error:
        fix = "Free some space" if error.errno == errno.ENOSPC else "Check that it is writable"
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was replaced. "
            f"{fix}, or name another place."
        ) from None
