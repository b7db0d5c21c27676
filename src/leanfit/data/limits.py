"""The limits on a table's size, the memory that is free, and the error for an unreadable source.

A table past a limit is refused before its memory is taken.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from leanfit.errors import InputError

UNREADABLE = "unreadable"

MAX_ROWS = 10_000_000
MAX_COLUMNS = 200_000
MAX_LEVELS = 1_000
MAX_BYTES = 4 * 2**30
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384  # These are Excel's own limits.

# Fewer bytes than this are not checked, since asking what is available takes a millisecond.
_UNCHECKED_BYTES = 2**24
_ADVICE = "Save a random sample of the rows, or fewer columns, and use that."


def unreadable(message: str) -> InputError:
    """Return the error for a source that gives no table, so that nothing can be asked about it."""
    return InputError(message, kind=UNREADABLE)


def check_bytes(size: float) -> None:
    """Refuse a file that is too large once it is unpacked."""
    if size > MAX_BYTES:
        raise unreadable(
            f"The file is over the limit of {MAX_BYTES / 2**30:g} GB once unpacked. {_ADVICE}"
        )
    check_memory(1.5 * size)


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells. Pass 0 for what is not yet known."""
    if rows > MAX_ROWS:
        raise unreadable(
            f"The table has more than {MAX_ROWS:,} rows, which is the limit. "
            "Use a random sample of the rows; to predict, split the file."
        )
    if columns > MAX_COLUMNS:
        raise unreadable(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Save fewer "
            "columns, chosen without looking at the outcome (by variance, say)."
        )
    check_memory(16 * rows * columns)


def check_memory(needed: float) -> None:
    if needed > _UNCHECKED_BYTES and needed > (available := available_memory()):
        raise unreadable(
            f"The table needs about {needed / 2**30:.1f} GB of memory, and "
            f"{available / 2**30:.1f} GB is available. {_ADVICE}"
        )


OWN_CGROUPS, CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# Linux's control groups come in two versions. Each has its folder, its files for the limit and
# the use, and its name for the cache that can be given up.
_CGROUP_VERSIONS = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def available_memory() -> int:
    """Count the free bytes of the machine, or fewer where a container or a job has a limit."""
    return min([psutil.virtual_memory().available, *_left_under_limits()])


def _left_under_limits() -> Iterator[int]:
    """Yield what is left under each control group's limit, which may be set on any parent."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controller, own = line.split(":", 2)
        if controller not in _CGROUP_VERSIONS:
            continue
        folder, limit, used, cache = _CGROUP_VERSIONS[controller]
        for group in Path(own.lstrip("/")), *Path(own.lstrip("/")).parents:
            files = CGROUP_ROOT / folder / group
            with suppress(OSError, ValueError):  # This group is hidden, or its limit is "max".
                left = int((files / limit).read_text()) - int((files / used).read_text())
                counts = dict(map(str.split, (files / "memory.stat").read_text().splitlines()))
                yield left + int(counts.get(cache, 0))
