"""The calculator gives what `predict` gives."""

import random
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from msgspec.structs import replace
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

import leanfit
from leanfit.model.definition.fields import Special
from leanfit.report import offered_models, render
from leanfit.study.illustrations.illustrate import illustrate
from tests.model.examples import (
    AWKWARDLY_NAMED,
    IMPUTING,
    POINTS,
    SHAPED,
    edge_rows,
    model,
    numeric,
    random_rows,
)
from tests.report.tables import patients

MODELS = {**SHAPED, "points": POINTS, "imputing": IMPUTING, "awkward": AWKWARDLY_NAMED}


@pytest.fixture(scope="module")
def small_study(studies):
    result = studies["one"].result
    return result, illustrate(result)


@pytest.fixture
def offering(small_study, visit, monkeypatch):
    """Open a report that offers this model in place of its own."""

    def open_page(fitted, width=1100):
        own = offered_models._offer(fitted, None)
        monkeypatch.setattr(render, "offers", lambda rules: dict.fromkeys(rules.models, own))
        return visit(render.study_report(*small_study, "leanfit run").html, width, charts=[])

    return open_page


def as_typed(cell, chance):
    if not isinstance(cell, float):
        return cell
    text = f"{cell:.15g}"
    ambiguous = re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text)  # 1,234
    return text.replace(".", ",") if chance.random() < 0.5 and not ambiguous else text


@pytest.mark.parametrize("name", MODELS)
def test_any_row_gets_predicts_answer_and_notes(name, offering):
    fitted, chance = MODELS[name], random.Random(0)
    imputed = [variable.name for variable in fitted.variables if fitted.imputes(variable)]
    rows = random_rows(fitted, 40) + edge_rows(fitted)
    rows = [row for row in rows if all(row[name] is not None for name in imputed)]
    typed = [{column: as_typed(cell, chance) for column, cell in row.items()} for row in rows]
    answers = pd.DataFrame(offering(fitted).calculate(typed))
    expected = fitted.results(pd.DataFrame(rows))
    assert set(answers) == set(expected)
    notes = answers.pop("notes").str.removeprefix("Take care: ").str.removesuffix(".")
    assert notes.tolist() == expected["notes"].tolist()
    for column, found in answers.items():
        if pd.api.types.is_numeric_dtype(expected[column]):
            assert found.astype(float).tolist() == pytest.approx(
                expected[column].tolist(), rel=1e-9
            )
        else:
            assert found.tolist() == expected[column].tolist()


def test_a_blank_that_could_be_a_code_gets_both_answers(offering):
    code = Special(number=0.0, value=(2.0,), share=0.2, may_mean_blank=True)
    fitted = model(replace(numeric("chol", 0.01, 240.0, sd=40.0), specials=(code,)))
    coded, blank = fitted.results(pd.DataFrame({"chol": [0, None]})).prediction
    page = offering(fitted)
    page.calculate([{"chol": None}])
    assert page.text(".calculator output") == f"{blank:.1%}"
    assert page.text(".status").endswith(f"{coded:.1%}, not {blank:.1%}.")
    assert "If chol = 0 meant" in page.text(".status")


def test_imputation_is_left_to_predict(offering):
    page = offering(IMPUTING)
    assert not page.texts(".calculator [type=checkbox]")
    row = {name: str(cell) for name, cell in edge_rows(IMPUTING)[0].items()}
    [answer] = page.calculate([row | {IMPUTING.names[0]: "NA"}])
    assert not answer["prediction"] and "leanfit predict" in page.text(".calculator .note")


def test_typing_is_read_explained_and_cleared(offering):
    fitted = model(numeric("Oldpeak", 0.5, 1.0), missing_codes={"Oldpeak": ("0",)})
    page = offering(fitted, width=390)
    field, low, high = page.find(".calculator input"), *fitted.variables[0].range

    def typing(text):
        field.clear()
        field.send_keys(text)
        return page.text(".calculator output"), page.text(".fields p"), page.text(".status")

    def risk(value):
        return f"{fitted.results(pd.DataFrame({'Oldpeak': [value]}))['prediction'][0]:.1%}"

    assert page.text(".calculator output") == "–"
    assert page.text(".fields label small") == f"{low:g} to {high:g}"
    assert typing("0")[0] == risk(None) != risk(1e-9)
    for text in ("abc", "1-2", "1,234"):
        answer, remark, status = typing(text)
        assert (answer, status) == ("–", "No prediction until you correct Oldpeak.")
        assert remark.startswith("Type one number")
    answer, remark, status = typing("610")
    assert answer == ">99.9%" and "Check the units" in remark and "far above" in status
    assert typing("-610")[0] == "<0.1%"
    assert page.run("return document.documentElement.scrollWidth") <= 390
    assert typing("0,8") == (risk(0.8), "", "")

    ActionChains(page.driver).scroll_from_origin(ScrollOrigin.from_element(field), 0, 60).perform()
    assert field.get_property("value") == "0,8"
    page.press("Clear")
    page.until(lambda: page.text(".calculator output") == "–")
    page.find(".calculator [type=checkbox]").click()
    assert page.text(".calculator output") == risk(None)


def test_a_larger_model_keeps_the_case_and_asks_for_the_rest(studies, reports, visit):
    page, row = visit(reports["binary"].html, charts=[]), patients().iloc[7]
    small, large = (studies["binary"].result.tolerances[at].model for at in (20, 0))
    page.slide("tolerance", 20)
    [answer] = page.calculate([{name: str(row[name]) for name in small.names}])
    assert answer["prediction"]
    page.slide("tolerance", 0)
    filled = page.run(
        "return shown('[data-column]').filter((box) => box.querySelector('select, input').value)"
        ".map((box) => JSON.parse(box.dataset.column))"
    )
    assert set(filled) == set(small.names) & set(large.names) < set(large.names)
    assert page.text(".calculator output") == "–"
    assert page.text(".status").startswith("Still to fill in")


def test_no_part_of_a_wide_model_passes_for_all_of_it(studies, reports, visit):
    page = visit(reports["wide"].html)
    assert len(studies["wide"].model().variables) == 300
    assert not page.texts(".calculator, .equation")
    assert "strongest 12 of 300 variables" in page.text("#contributions-reading")
    assert "a part of it would give wrong answers" in page.text("#model")


def test_the_card_adds_up_to_the_calculator_and_prints_on_one_page(offering):
    page = offering(POINTS)
    points = dict(zip(page.texts(".card tbody th"), page.texts(".card tbody td"), strict=True))
    risks = dict(zip(page.texts(".totals dt"), page.texts(".totals dd"), strict=True))
    page.calculate([{"age": "65", "pain": "Dull"}])
    total = str(int(points["65 or over (but not 999)"]) + int(points["Dull"]))
    assert page.texts(".calculator output") == [total, risks[total]]

    page.run("window.print = () => {}")
    page.press("Print this card")
    printed = subprocess.check_output(["pdftotext", "-", "-"], input=page.pdf()).decode()
    assert printed.count("\f") == 1
    assert "65 or over" in printed and "Calculator" not in printed


@pytest.mark.parametrize("name", ["case-control", "count", "grades"])
def test_the_interval_is_that_of_predict(name, offering):
    fitted = leanfit.load(Path(__file__).parents[2] / "model" / "format-3" / f"{name}.json")
    row = {"dose": 27.0, "ward": "west", "years": 2.0}
    page = offering(fitted)
    page.calculate([{column: str(row[column]) for column in fitted.columns}])
    expected = fitted.results(pd.DataFrame([row]), interval=True).filter(regex="^(lower|upper)")
    written = "{:.0f}" if name == "count" else "{:.1%}"
    said = page.run("return document.querySelector('form.calculator').innerText")
    for ends in expected.to_numpy().reshape(-1, 2):
        assert f"95% interval: {' to '.join(map(written.format, ends))}" in said
    assert ("not one person's own risk" in said) == (name != "count")
