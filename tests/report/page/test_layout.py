"""The page shows all that it should, on a phone and on paper."""

import io
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

import leanfit
from leanfit.report.render import validation_report
from leanfit.report.text.answer import headline
from tests.report.tables import AWKWARD, DOSE, patients

SPILLS = """
const boxes = shown(".scroll").filter((box) => box.scrollWidth > box.clientWidth);
const cut = shown("[data-chart] svg text").filter((text) => {
  const [own, chart] = [text, text.closest("svg")].map((one) => one.getBoundingClientRect());
  const outside = own.left < chart.left - 1 || own.right > chart.right + 1;
  const drawn = own.width && text.getAttribute("opacity") !== "0";
  return text.textContent.includes("…") || (drawn && outside);
});
return [...boxes, ...cut].map((one) => one.textContent.trim().slice(0, 60));
"""


@pytest.mark.parametrize(
    "name", ["binary", "many", "sites", "card", "bent", "count", "multiclass", "survival"]
)
def test_all_of_it_fits_the_smallest_phone(name, studies, reports, visit):
    result, page = studies[name].result, visit(reports[name].html, width=320)
    assert page.text("#answer .headline") == headline(result, result.recommended_choice)
    page.draw_all()
    assert page.run("return document.documentElement.scrollWidth") <= 320
    assert page.run(SPILLS) == []
    assert not re.search(r"\b(nan|NaN|undefined|inf|None\b(?! (of|was)))\b", page.text("body"))
    for reading in page.texts("figure .reading"):
        assert re.fullmatch(r".{20,}\.", reading)


def test_the_model_leads_and_the_methods_are_folded(reports, visit):
    page = visit(reports["binary"].html, charts=["roc", "decision-curve", "test-roc"])
    sections = page.run("return shown('main > section').map((section) => section.id)")
    assert sections == [
        "answer",
        "model",
        "trade-off",
        "unseen",
        "test",
        "resamples",
        "paper",
        "compared",
    ]
    assert not page.texts("#compared figure")
    assert page.texts(".glossary dt")[:3] == ["Gain", "Tolerance", "One SE"]
    test = page.text("#test")
    assert "site=west" in test and "Only the model's variables are compared" in test
    assert re.search(r"That is (within|better than all of|worse than all of) the study's own", test)

    lines = "return shown(arguments[0]).map((line) => Number(line.getAttribute('stroke-width')))"
    *others, own = page.run(lines, f"{page.chart('roc')} .mark-line path")
    assert len(others) == 5 and own > max(others)
    for figure in ("roc", "decision-curve", "test-roc"):
        assert "old alone" in page.texts(f"{page.chart(figure)} .role-legend-label text")


def test_awkward_names_show_as_typed(reports, visit):
    page = visit(reports["binary"].html, charts=["contributions"])
    page.slide("tolerance", 0)
    page.unfold()
    titles = page.texts("#contributions h4")
    labels = page.texts(
        f"{page.chart('contributions', titles.index('kind'))} .role-axis-label text"
    )
    levels = [re.sub(r" ?\(\d+%\)$", "", label) for label in labels]
    described = page.texts(".participants tbody tr:not(.level) th")
    options = page.run(
        "return shown('select').flatMap((one) => [...one.options].map((o) => o.text))"
    )
    for shown in (titles, levels, described, page.texts(".participants .level th"), options):
        assert set(AWKWARD) <= set(shown)
    assert page.count("img") == 0

    page = visit(reports["classic"].html, charts=["agreement"])
    assert f"Observed {DOSE}" in page.texts(f"{page.chart('agreement')} text")


def test_printing_has_every_chart_and_fills_its_pages(reports, visit):
    page = visit(reports["survival"].html)
    if page.driver.name == "firefox":  # which prints only what is drawn by then
        page.until(page.is_drawn)
    pdf = page.pdf()
    boxes = subprocess.check_output(["pdftotext", "-tsv", "-", "-"], input=pdf)
    words = pd.read_csv(io.BytesIO(boxes), sep="\t", quoting=3)
    height, words = words["height"].iloc[0], words[words["level"] == 5]
    assert {"qualifies", "Strength"} <= set(words["text"])  # of charts
    filled = words.groupby("page_num")["top"].max().to_numpy() / height
    assert len(filled) > 3 and np.min(filled[:-1]) > 0.55


@pytest.mark.parametrize("classes", [["yes", "no"], ["yes"]])
def test_the_validation_report(classes, studies, visit):
    rows = patients().query("ill in @classes")
    validated = leanfit.validate(studies["binary"].model(), rows, by="site")
    page = visit(validation_report(validated).html)
    page.draw_all()
    brier = validated.performance.scores["brier"].mean
    assert float(page.tiles("main")["Brier score"]) == pytest.approx(brier, abs=5e-4)
    assert page.count(".subgroups tbody tr") == 3
    assert page.count("#roc") == len(classes) - 1
    assert page.count("#calibration svg, #drift svg") == 2
