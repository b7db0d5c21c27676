"""The cache's folder, which is private to each user, and its files, which have checksums.

No result depends on the cache: a file that is damaged, or could not be written, costs only time.
"""

import atexit
import hashlib
import os
import secrets
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_dir

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder(name: str) -> Path:
    """Return a folder of the cache. It is a temporary one if the usual place is not writable."""
    folder = _root(os.environ.get("LEANFIT_CACHE") or user_cache_dir("leanfit")) / name
    with suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def read_cached(file: Path) -> bytes | None:
    """Return what `write_cached` was given, or None if the file is missing or damaged."""
    try:
        content = file.read_bytes()
    except OSError:
        return None
    checksum, data = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return data if checksum == hashlib.sha256(data).digest() else None


def write_cached(file: Path, data: bytes) -> bool:
    """Write the data with a checksum if the disk allows, and tell whether it did."""
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_bytes(hashlib.sha256(data).digest() + data)
    except OSError:
        with suppress(OSError):
            file.unlink()
        return False
    return True


@cache
def _root(preferred: str) -> Path:
    """Return the preferred folder, or a temporary one if that is not writable."""
    if not _writable(Path(preferred)):
        with suppress(OSError):
            return _temporary_root()
    return Path(preferred)


def _temporary_root() -> Path:
    """Return the user's folder among the temporary files, or else one for this process alone."""
    user = os.getuid() if hasattr(os, "getuid") else None
    # Compiled code is loaded from here, so a folder that another user could fill will not do.
    shared = Path(tempfile.gettempdir(), f"leanfit-{user}")
    if _writable(shared):
        status = shared.lstat()
        if user is None or (status.st_uid == user and not status.st_mode & 0o077):
            return shared
    private = tempfile.mkdtemp(prefix="leanfit-")
    atexit.register(shutil.rmtree, private, ignore_errors=True)
    return Path(private)


def _writable(folder: Path) -> bool:
    # On Windows, `tempfile` would mistake a refusal for a name in use, and retry for hours.
    probe = folder / secrets.token_hex(8)
    written = write_cached(probe, b"")
    with suppress(OSError):
        probe.unlink()
    return written
