"""At a terminal, `run` asks its questions, and then prints the command that needs none."""

import json
import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from tests import cohorts
from tests.command import exit_code

pty = pytest.importorskip("pty")
STUDY = ["run", "ages.csv", "--target", "y", "--time", "age_out", "--method", "stepwise"]
QUICK = ["--repeats", "1", "--folds", "2", "--jobs", "1", "--json"]


@pytest.fixture(autouse=True)
def beside_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohorts.ages(cohorts.cohort(200)).to_csv("ages.csv", index=False)


def read_screen(terminal):
    screen = b""
    with suppress(OSError):  # Linux raises this when the other side has closed.
        while chunk := os.read(terminal, 65536):
            screen += chunk
    os.close(terminal)
    return screen.decode()


def at_a_terminal(typed):
    """Run the study with these keys waiting, and return its exit code and the screen."""
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    with ThreadPoolExecutor(1) as reader:
        screen = reader.submit(read_screen, ours)
        with os.fdopen(os.dup(theirs)) as stdin, os.fdopen(theirs, "w") as stderr:
            code = exit_code(*STUDY, *QUICK, stdin=stdin, stderr=stderr)
        return code, screen.result()


def test_an_answer_is_applied_and_the_command_repeats_the_study(capsys):
    code, screen = at_a_terminal("7\n1\n")
    out = capsys.readouterr().out
    assert code == 0
    assert "1. Follow-up starts at age" in screen
    assert screen.count("Type a number") == 2
    assert json.loads(out)["data"]["timeline"]["start"] == "age"

    _, *words = shlex.split(screen.splitlines()[-1])
    assert (exit_code(*words, "--json"), capsys.readouterr().out) == (0, out)


def test_stopping_writes_nothing(capsys):
    code, screen = at_a_terminal("q\n")
    assert (code, capsys.readouterr().out) == (2, "")
    assert "--start age" in screen
    assert not Path("leanfit-ages").exists()
