"""Guards against a standard stream that is closed, full, or no longer read."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from leanfit.errors import InputError


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Make it an error if a result cannot be written. A remark that cannot be is only lost."""
    # A closed stream is opened on the null device. In this order each gets its usual descriptor,
    # which would otherwise go to a file that is being written.
    sys.stdin = sys.stdin or _null_device(os.O_RDONLY, "r")
    stdout = sys.stdout or _null_device(os.O_RDONLY, "w")  # A write to this still fails.
    stderr = sys.stderr or _null_device(os.O_WRONLY, "w")
    with (
        redirect_stdout(_guarded(stdout, _stop)),
        redirect_stderr(_guarded(stderr, lambda error: None)),
    ):
        yield


def _stop(error: OSError) -> None:
    if isinstance(error, BrokenPipeError):  # The reader, such as `head`, has seen enough.
        sys.exit(1)
    cause = "it is closed" if error.errno == errno.EBADF else error.strerror
    raise InputError(f"Cannot write to stdout: {cause}. Send the output to another place.")


def _null_device(access: int, mode: str) -> Any:
    return os.fdopen(os.open(os.devnull, access), mode, closefd=False)


def _guarded(stream: TextIO, on_failure: Callable[[OSError], None]) -> TextIO:
    outlet: Any = _Outlet(stream, on_failure)
    return io.TextIOWrapper(outlet, stream.encoding, write_through=True)


class _Outlet(io.RawIOBase):
    """A stream that flushes every write, so that it fails here and not as Python shuts down."""

    def __init__(self, stream: TextIO, on_failure: Callable[[OSError], None]) -> None:
        self._stream, self._on_failure = stream, on_failure

    def write(self, data: Any) -> int:
        try:
            rest = memoryview(data)
            while rest:  # An unbuffered stream may take only a part.
                rest = rest[self._stream.buffer.write(rest) :]
            self._stream.buffer.flush()
        except OSError as error:
            # What the stream still holds is flushed at exit, and must not fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            self._on_failure(error)
        return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()
