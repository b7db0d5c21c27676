"""Two ways to run the `leanfit` command: in a process of its own, or quickly in this one."""

import sys

import pytest

from leanfit.cli.main import main

LEANFIT = [sys.executable, "-m", "leanfit"]


def exit_code(*words, **streams):
    """Run the command in this process. `stdin`, `stdout` and `stderr` replace those streams."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as end:
        patch.setattr(sys, "argv", ["leanfit", *map(str, words)])
        for name, stream in streams.items():
            patch.setattr(sys, name, stream)
        main()
    return end.value.code or 0
