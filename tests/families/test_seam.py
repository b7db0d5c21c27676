"""No code outside families/ asks which family it has, by name or by a field that gives it away."""

import ast
import re
from pathlib import Path

import pytest

import leanfit
from leanfit.families.catalogue import FAMILIES

SOURCE = Path(leanfit.__file__).parent
# The solver lies below the families and knows only losses. The demo tables have names of their own.
EXEMPT = ("families", "solver", "datasets.py")
TELLING = "time|positive|negatives|classes|horizon|follow_up|task|family|link"
A_TELLING_FIELD = re.compile(rf"([\w.]*(outcome|model)|known|new)\.({TELLING})")
A_LOSS_WIDTH = re.compile(r".*loss.*\.width")


def conditions(tree):
    """Yield each expression that decides a branch. An assertion only narrows a type."""
    for node in ast.walk(tree):
        if isinstance(node, ast.If | ast.IfExp | ast.While):
            yield node.test
        elif isinstance(node, ast.comprehension):
            yield from node.ifs
        elif isinstance(node, ast.Assign | ast.Return) and isinstance(node.value, ast.Compare):
            yield node.value
        elif isinstance(node, ast.BoolOp):
            yield from (one for one in node.values if isinstance(one, ast.Compare))


def asks(node):
    """Tell whether this condition turns on which family it is."""
    match node:
        case ast.BoolOp(values=parts):
            return any(map(asks, parts))
        case ast.UnaryOp(operand=part) | ast.NamedExpr(value=part):
            return asks(part)
        case ast.Compare(left=left, comparators=[right]):
            text = ast.unparse(left)
            names = {one.value for one in ast.walk(right) if isinstance(one, ast.Constant)}
            by_name = re.search("family|task|kind", text) and not names.isdisjoint(FAMILIES)
            constant = isinstance(right, ast.Constant)
            return bool(by_name or (constant and (asks(left) or A_LOSS_WIDTH.fullmatch(text))))
    return bool(A_TELLING_FIELD.fullmatch(ast.unparse(node)))


def questions(code):
    """List the lines that ask for the family, or that import one family's own code."""
    tree = ast.parse(code)
    asserted = {
        id(n) for one in ast.walk(tree) if isinstance(one, ast.Assert) for n in ast.walk(one)
    }
    found = [node for node in conditions(tree) if id(node) not in asserted and asks(node)]
    own = {f"leanfit.families.{name}" for name in FAMILIES}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("leanfit.families"):
            constants = [one for one in node.names if one.name in map(str.upper, FAMILIES)]
            found += [node] if constants or node.module in own else []
    return [f"{node.lineno}: {ast.unparse(node)}" for node in found]


@pytest.mark.parametrize(
    "code",
    [
        "x = a if outcome.time is None else b",
        "if wanted and dataset.outcome.positive is not None: pass",
        "if not model.classes: pass",
        "if loss_of(family)(rows).width > 1: pass",
        "if family.name in ('binary', 'count'): pass",
        "from leanfit.families.catalogue import SURVIVAL",
    ],
)
def test_the_search_finds_a_question(code):
    assert questions(code)


def test_no_module_asks():
    files = [one for one in SOURCE.rglob("*.py") if one.relative_to(SOURCE).parts[0] not in EXEMPT]
    found = {str(one.relative_to(SOURCE)): questions(one.read_text("utf-8")) for one in files}
    assert {name: lines for name, lines in found.items() if lines} == {}


def test_no_template_asks():
    by_field = rf"\b(el)?if (not )?{A_TELLING_FIELD.pattern}\b(?![.\[])"
    pattern = re.compile(rf"{by_field}|family\.name (==|!=|in) ")
    templates = SOURCE.rglob("*.html")
    assert [one.name for one in templates if pattern.search(one.read_text("utf-8"))] == []
