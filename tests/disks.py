"""Disks that damage files, or refuse them."""

import errno
import io
import os
from contextlib import contextmanager
from pathlib import Path

import pytest


def emptied(data):
    return b""


def cut_short(data):
    return data[: len(data) // 2]


def holed(data):
    """Keep the length but zero some bytes, as a power cut can."""
    return data[:-40] + bytes(20) + data[-20:]


DAMAGES = emptied, cut_short, holed


def damage_all(folder, damage):
    files = [path for path in folder.rglob("*") if path.is_file()]
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    return len(files)


@contextmanager
def refusing_as_windows_does(folder, patience=50):
    """Nothing can be made under the folder, though os.access says that it can."""
    refused = []

    def guard(real, makes):
        def call(path, *arguments, **options):
            inside = not isinstance(path, int) and folder in Path(path).parents
            if inside and makes(*arguments, **options):
                refused.append(path)
                assert len(refused) < patience, "it goes on trying"
                raise PermissionError(errno.EACCES, "Permission denied")
            return real(path, *arguments, **options)

        return call

    class Windows:
        name = "nt"

        def __getattr__(self, name):
            return getattr(os, name)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tempfile._os", Windows())
        patch.setattr(os, "mkdir", guard(os.mkdir, lambda *_, **__: True))
        patch.setattr(os, "open", guard(os.open, lambda flags, *_, **__: flags & os.O_CREAT))
        patch.setattr(io, "open", guard(io.open, lambda mode="r", *_, **__: "r" not in mode))
        yield
