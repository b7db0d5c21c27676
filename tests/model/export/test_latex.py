"""The LaTeX export compiles, and states all that a prediction needs."""

import subprocess

import numpy as np
import pytest

from tests.model.examples import (
    AWKWARDLY_NAMED,
    IMPUTING,
    POINTS,
    SEVERAL,
    SHAPED,
    categorical,
    model,
    numeric,
    wide,
)
from tests.model.export.cases import FAR_OFF

DOCUMENTS = {
    "awkward names": AWKWARDLY_NAMED,
    "imputing": IMPUTING,
    "odd units": FAR_OFF,
    "intercept only": model(),
    "wide": wide(300),
    "points": POINTS,
    **{name: SHAPED[name] for name in ("regression", "multiclass", "ordinal", "survival")},
}


@pytest.mark.parametrize("fitted", DOCUMENTS.values(), ids=DOCUMENTS)
def test_latex_compiles(program, fitted, tmp_path):
    fitted.export("latex", tmp_path / "model.tex")
    command = [program("pdflatex"), "-interaction=batchmode", "-halt-on-error", "model.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300)
    log = (tmp_path / "model.log").read_text(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert "Missing character" not in log


def test_latex_gives_each_target_its_own_signs_and_effects():
    _, first, second = SEVERAL.export("latex").split("is the expected")
    for text, sign, slope in ((first, "+ 1.5", "1.5"), (second, "- 2.5", "-2.5")):
        assert rf"& {sign} \times \text{{(x $-$ 3.2)}}" in text
        assert f"${slope}$ & per 1 & ${slope}$" in text


def test_latex_states_the_equation_and_odds_ratios():
    fitted = model(numeric("age", 0.05, 54.0, sd=9.0), categorical("50%", {"F": -1, "M": 0.5}))
    text = fitted.export("latex")
    assert r"z = {} & -1.3" in text
    assert r"+ 0.05 \times \text{(age $-$ 54)}" in text
    assert rf"{{[}}50\% = M{{]}} & $1.5$ & M vs F & ${np.exp(1.5):.3g}$" in text
    assert rf"per 10 & ${np.exp(0.5):.3g}$" in text


@pytest.mark.parametrize(
    ("fitted", "expected"),
    [
        (SHAPED["ordinal"], " + s$ is the log odds that y is above low"),
        (SHAPED["binary"], r"\text{f1(age)} = {} & "),
        (SHAPED["binary"], "height 140 to 210"),
        (SHAPED["binary"], "{[}ward is blank{]} & $-0.05$"),
        (FAR_OFF, r"+ 1 \times 10^{12} \times"),
        (POINTS, r" & Sharp & $3$ \\"),
        (model(categorical("x", {"a": 0, "<5": 1})), r"\textless{}5 vs a"),
    ],
)
def test_latex_says_all_that_is_needed_to_predict(fitted, expected):
    assert expected in fitted.export("latex")
