"""A word or a blank is a tick, and so is each of several answers in one cell."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from leanfit.model.display.card import card
from leanfit.model.prediction.inputs import read_cells
from leanfit.settings import FileOptions
from tests.tables import quick

FEW_FOLDS = {"folds": 3, "inner_folds": 3}


@pytest.mark.parametrize("mark", ["Smoker", "3"])
def test_a_word_or_a_blank_is_a_tick(mark):
    random = np.random.default_rng(0)
    smokes = random.random(200) < 0.4
    table = pd.DataFrame({"smokes": np.where(smokes, mark, ""), "age": random.normal(size=200)})
    table["y"] = 4 * smokes + random.normal(size=200)
    model = quick(table, method="stepwise", **FEW_FOLDS).model()
    assert model.names == ("smokes",)
    assert model.predict(pd.DataFrame({"smokes": [mark, ""]})) == pytest.approx([4, 0], abs=0.3)


def test_a_constant_with_a_stray_blank_is_no_tick():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=60), "y": random.normal(size=60)})
    table["country"] = ["Peru"] * 58 + [""] * 2
    assert leanfit.check(table, target="y").columns["country"].type == "constant"


def symptoms(words, separator, rows=300, most=3, in_order=True):
    """The third answer adds 4 to the outcome, and the fifth takes 2 from it."""
    random = np.random.default_rng(1)
    given = [random.choice(6, random.integers(0, most + 1), replace=False) for _ in range(rows)]
    cells = [separator.join(words[i] for i in (sorted(own) if in_order else own)) for own in given]
    y = [4.0 * (2 in own) - 2.0 * (4 in own) for own in given] + random.normal(0, 0.7, rows)
    return pd.DataFrame({"symptoms": cells, "age": random.normal(50, 9, rows).round(1), "y": y})


CODES = ["1", "2", "3", "4", "5", "11"]
WORDS = ["Cough", "Chest pain", "Übelkeit", "Pain", "Fever", "Rash"]


@pytest.mark.parametrize(
    ("words", "separator", "how"),
    [
        (CODES, ",", {"most": 2}),
        (CODES, " ", {}),
        (WORDS, "; ", {"in_order": False}),
    ],
)
def test_several_answers_are_ticks_of_one_variable(words, separator, how, tmp_path):
    symptoms(words, separator, **how).to_csv(tmp_path / "table.csv", index=False)
    study = quick(tmp_path / "table.csv", method="stepwise", **FEW_FOLDS)
    study.model().save(tmp_path / "model.json")
    model = leanfit.load(tmp_path / "model.json")
    assert model.names == ("symptoms",)
    lists = [[2], [4, 2], [0, 1, 2, 3, 5], [0, 4], []]  # No training row has five answers.
    new = pd.DataFrame({"symptoms": [separator.join(words[i] for i in own) for own in lists]})
    assert model.predict(new) == pytest.approx([4, 2, 4, -2, 0], abs=0.6)


def test_a_file_of_nothing_but_pairs_is_still_read_as_answers(tmp_path):
    model = quick(symptoms(CODES, ",", most=2), method="stepwise", **FEW_FOLDS).model()
    (tmp_path / "new.csv").write_text('id,symptoms\n1,"1,3"\n2,"3,5"\n3,3\n4,"3,9"\n')
    results = model.results(tmp_path / "new.csv")
    assert list(results.prediction) == pytest.approx([4, 2, 4, 4], abs=0.4)
    assert list(results.notes) == ["", "", "", "unseen answer in symptoms"]
    assert read_cells(model, tmp_path / "new.csv", FileOptions()).decimal is None


def test_answers_do_not_turn_thousands_into_decimals():
    table = symptoms(CODES, ",", most=2).assign(cost=["950", "1,200", "2,400"] * 100)
    [question] = leanfit.check(table, target="y").questions
    assert "cost" in question.message


@pytest.mark.parametrize(
    "cells",
    [
        ["No", "Yes, daily", "Yes, weekly"],
        ["Lima, Peru", "Cusco, Peru", "Quito, Ecuador"],
        ["(0,10]", "(10,20]", "(20,30]"],
        ["0|0", "0|1", "1|0", "1|1"],
        ["$1,000 to $2,000", "$2,000 to $5,000", "Over $5,000"],
    ],
)
def test_a_comma_within_one_answer_makes_no_ticks(cells):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.choice(cells, 90), "y": random.normal(size=90)})
    checked = leanfit.check(table, target="y")
    assert "several-answers" not in [finding.kind for finding in checked.findings]


@pytest.mark.parametrize("step", [0.1, 0.25, 0.5])
def test_decimal_commas_stay_numbers(step, tmp_path):
    random = np.random.default_rng(0)
    x = (1 + step * random.integers(0, int(6 / step), 200)).round(2)
    table = pd.DataFrame({"x": [f"{one:g}".replace(".", ",") for one in x]})
    table.assign(y=random.integers(0, 90, 200)).to_csv(tmp_path / "t.csv", sep=";", index=False)
    checked = leanfit.check(tmp_path / "t.csv", target="y")
    assert (checked.questions, checked.columns["x"].type) == ((), "numeric")


def test_a_card_has_a_yes_or_no_for_each_answer_that_counts():
    table = symptoms(WORDS, ";")
    table["y"] = (table.y + np.random.default_rng(2).logistic(size=len(table)) > 1).astype(int)
    model = quick(table, points=5, **FEW_FOLDS).model()
    items = {item.variable: dict(item.rows) for item in card(model).items}
    assert items["symptoms: Übelkeit"]["yes"] > items["symptoms: Fever"]["no"] > 0
    for cell, points in zip(table.symptoms, model.results(table).points, strict=True):
        given = [f"symptoms: {answer}" for answer in (cell or "left blank").split(";")]
        assert points == sum(rows["yes" if name in given else "no"] for name, rows in items.items())


def test_ages_with_a_few_infants_stay_numbers(tmp_path):
    ages = [*map(str, range(1, 10))] * 10 + ["0,2", "0,5", "0,8", "1,5", "2,5", "0,5"]
    table = pd.DataFrame({"age": ages, "y": np.random.default_rng(0).integers(0, 90, len(ages))})
    table.to_csv(tmp_path / "t.csv", sep=";", index=False)
    assert leanfit.check(tmp_path / "t.csv", target="y").columns["age"].type == "numeric"
