"""Flags are written so that a shell can read them, and only where a terminal shows them."""

import ast
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import leanfit
from leanfit.errors import InputError
from leanfit.findings import Answer
from leanfit.flags import shell_word
from leanfit.settings import Options

SOURCE = Path(leanfit.__file__).parent
A_FLAG = re.compile(r"(?<![\w'-])(?<!var\()--[a-z]")  # A style sheet's variables are no flags.


def test_an_option_that_only_python_can_give_is_not_shown_as_a_flag():
    names = [name for name, one in Options.declared().items() if one.value.kind == "object"]
    assert "cv" in names
    for name in names:
        error = InputError("That is a number.", Answer("Use 3 folds", {name: None, "folds": 3}))
        assert str(error).endswith(f"Use 3 folds: --folds 3, and leave out {name}")


@pytest.mark.parametrize(
    "word", ["age>60", "two words", "a,b", "*_volume", "@x", "it's", r"C:\My data\a.csv", "-a.b"]
)
def test_a_word_is_in_the_double_quotes_that_cmd_and_powershell_read(word):
    assert shell_word(word) == f'"{word}"'


@given(st.text(st.sampled_from("a1 \"'$`!\\,.-=>%")))
def test_a_posix_shell_reads_every_word_back(word):
    assert shlex.split(shell_word(word)) == [word]


def texts(path):
    """Yield a template's lines, or a module's strings other than its docstrings."""
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".html":
        yield from enumerate(source.splitlines(), 1)
        return
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and node not in docstrings:
            yield node.lineno, str(node.value)


def test_no_text_outside_the_command_holds_a_flag():
    """Messages are shown in the app too, where a flag means nothing."""
    paths = [*SOURCE.rglob("*.py"), *SOURCE.rglob("*.html")]
    baked = [
        f"{path.relative_to(SOURCE)}:{line}: {text}"
        for path in paths
        if SOURCE / "cli" not in path.parents and path != SOURCE / "flags.py"
        for line, text in texts(path)
        if A_FLAG.search(text)
    ]
    assert not baked, "\n".join(baked)
