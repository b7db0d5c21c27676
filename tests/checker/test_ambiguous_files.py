"""The check asks where a file or a cell has two readings, and otherwise does not."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from tests.data.checking.tables import kinds_of, three_predictors


@pytest.mark.parametrize("saved", [False, True])
def test_codes_in_any_order_are_not_read_as_decimals(saved, tmp_path):
    random = np.random.default_rng(1)
    picks = [random.permutation(5)[: random.integers(1, 3)] + 1 for _ in range(200)]
    table = three_predictors().assign(signs=[",".join(map(str, each)) for each in picks])
    table["potassium"] = [f"{x:.1f}".replace(".", ",") for x in random.uniform(1, 6, 200)]
    if saved:
        table.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    source = tmp_path / "t.csv" if saved else table
    (question,) = leanfit.check(source, "y").questions
    assert (question.kind, question.variables) == ("number-or-answers", ("signs",))
    *_, signs, potassium = leanfit.check(source, "y", ticks="signs").dataset.table.variables
    assert (signs.ticks.answers, potassium.kind) == (tuple("12345"), "numeric")


@pytest.mark.parametrize(("word", "encoding"), [("年龄", "gb18030"), ("Возраст", "cp1251")])
@pytest.mark.parametrize("as_name", [True, False])
def test_another_script_is_asked_about_beside_a_plain_target(word, encoding, as_name, tmp_path):
    table = three_predictors()
    table = table.rename(columns={"a": word}) if as_name else table.assign(a=[word, "x"] * 100)
    table.to_csv(tmp_path / "t.csv", index=False, encoding=encoding)
    (question,) = leanfit.check(tmp_path / "t.csv", "y").questions
    offered = [answer.options["encoding"] for answer in question.answers]
    assert {encoding, "cp1252"} <= set(offered)
    assert word in str(leanfit.check(tmp_path / "t.csv", "y", encoding=encoding).columns)


def test_western_text_is_not_asked_about(tmp_path):
    table = three_predictors().rename(columns={"a": "Größe (µm²)", "b": "créée", "c": "hääyö"})
    table.to_csv(tmp_path / "t.csv", index=False, encoding="cp1252")
    assert not leanfit.check(tmp_path / "t.csv", "y").questions


def test_two_sheets_of_one_workbook_can_be_joined(tmp_path):
    table, path = three_predictors().assign(id=range(200)), tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        for name in "yab":
            table[["id", name]].to_excel(book, sheet_name=f"Sheet {name}", index=False)
    joined = {"join": path, "on": "id"}
    question = leanfit.check(path, "y", **joined, join_sheet="Other").questions[0]
    checked = leanfit.check(path, "y", **joined, **question.answers[2].options)
    assert [variable.name for variable in checked.dataset.table.variables] == ["b"]


@pytest.mark.parametrize(
    ("cells", "asked"),
    [
        ([*map(str, range(1, 150)), "136A"], False),
        ([*map(str, range(10, 40)), "14A", "14B", "M60", "5HA"], False),
        ([*map(str, range(90, 240)), "260H", "40L"], True),
        ([*map(str, range(10, 40)), "5K", "2M"], True),
    ],
)
def test_lettered_labels_are_no_words_among_numbers(cells, asked):
    checked = leanfit.check(three_predictors().assign(c=np.resize(cells, 200)), "y")
    assert ("words-among-numbers" in kinds_of(checked.questions)) == asked


@pytest.mark.parametrize(
    ("cell", "offered"),
    [("ask Jane Roe", False), ("see chart 4471902", False), ("Not Done", True), ("lost", True)],
)
def test_a_private_note_is_not_offered_as_a_code_to_store(cell, offered):
    table = three_predictors().astype({"a": object})
    table.loc[5, "a"] = cell
    (question,) = leanfit.check(table, "y").questions
    assert (cell in str(question.answers)) == offered
