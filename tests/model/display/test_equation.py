"""The printed equation and its table must say what `predict` does."""

import math
import re

import numpy as np
import pytest
from msgspec.structs import replace

from leanfit.model.definition.fields import NumberFactor, Pair
from leanfit.model.definition.shapes import Log
from leanfit.model.display.equation import equation
from tests.model.display.by_hand import applies
from tests.model.examples import (
    CLINIC,
    FOLLOW_UP,
    POINTS,
    SHAPED,
    TYPICAL,
    categorical,
    edge_rows,
    model,
    naive,
    numeric,
    random_rows,
)

START = {"age": 50, "marker": 3.2, "score": 0, "height": 171, "ward": "North"}


def test_the_printed_terms_add_up_to_the_prediction():
    fitted = SHAPED["binary"]
    form = equation(fitted)

    def factor(text, row):
        if text in (functions := {function.name: function for function in form.functions}):
            return functions[text].constant + total(functions[text].terms, row)
        variable = next(v for v in fitted.variables if v.name in text)
        cell = row[variable.name]
        condition = re.fullmatch(r"\[\w+ (?:is|=) (.*)\]", text)
        if cell is None or text.endswith("blank]"):
            return cell is None and text.endswith("blank]")
        if isinstance(cell, str):
            return condition[1] == (cell if cell in variable.levels else "rare or unseen")
        if cell in [special.number for special in variable.specials] or " = " in text:
            return " = " in text and applies(condition[1], cell)
        cell = np.clip(cell, -np.inf if variable.low is None else variable.low, variable.high)
        if condition:
            return applies(condition[1], cell)
        return eval(text.replace("−", "-"), {"ln": math.log, variable.name: cell})

    def total(terms, row):
        products = ([factor(text, row) for text in term.factor.split(" × ")] for term in terms)
        return sum(t.coefficient[0] * math.prod(p) for t, p in zip(terms, products, strict=True))

    for row in edge_rows(fitted) + random_rows(fitted, 20):
        if row["ward"] is not None:  # training had none, so the equation leaves it out
            z = form.intercept[0] + total(form.terms, row)
            assert 1 / (1 + math.exp(-z)) == pytest.approx(naive(fitted, row)[0])


@pytest.mark.parametrize(
    ("family", "column", "scale"),
    [
        ("binary", "odds_ratio", lambda p: p[0] / (1 - p[0])),
        ("count", "rate_ratio", lambda p: p[0]),
        ("survival", "hazard_ratio", lambda p: -math.log(1 - p[0])),
        ("ordinal", "odds_ratio", lambda p: p[2] / (1 - p[2])),
        ("multiclass", "odds_ratio", lambda p: p[2] / p[0]),
    ],
)
def test_each_ratio_is_one_of_predictions(family, column, scale):
    fitted = SHAPED[family]
    table = fitted.table().drop_duplicates(["variable", "contrast"], keep="last")
    ratios = table.set_index(["variable", "contrast"])[column]
    for name, contrast, after, before in [
        ("age", "80 vs 50 (upper vs lower quartile), at ward = North", 80, 50),
        ("age", "per 10, 55.5 or over, at ward = North", 70, 60),
        ("age", "999 vs 50, at ward = North", 999, 50),
        ("marker", "per doubling of (marker + 0.5), at height = 171", 6.9, 3.2),
        ("height", "per 10, at marker = 3.2", 181, 171),
        ("score", "2 or over vs 0 to under 2", 2, 0),
        ("ward", "South vs North, at age = 50", "South", "North"),
    ]:
        high, low = (scale(naive(fitted, START | {name: cell})) for cell in (after, before))
        assert ratios[name, contrast] == pytest.approx(high / low)


def test_a_paired_step_is_compared_with_the_step_that_holds_the_median():
    _, _, score, height, _ = SHAPED["binary"].variables
    first = NumberFactor(name="score", shape=score.shape)
    second = NumberFactor(name="height", shape=replace(height.shape, centre=160.0))
    fitted = model(score, height, pairs=(Pair(first=first, second=second, value=(2.0,)),))
    [low], [usual] = (naive(fitted, {"score": x, "height": 171}) for x in (-2, 0))
    ratio = fitted.table().set_index("contrast")["odds_ratio"]
    expected = low / (1 - low) * (1 - usual) / usual
    assert ratio["under -1.5 vs 0 to under 2, at height = 171"] == pytest.approx(expected)


def test_a_logarithms_origin_is_never_rounded_to_where_it_ends():
    shape = Log(centre=-0.498, slope=(1.0,), shift=0.5)
    fitted = model(replace(numeric("x", 0), shape=shape, low=-0.499))
    assert "ln((x + 0.5) / 0.002" in fitted.equation()


def test_a_pair_of_plain_terms_is_printed_as_their_product():
    a, b = numeric("a", 1.0), numeric("b", 1.0)
    first, second = (NumberFactor(name=one.name, shape=one.shape) for one in (a, b))
    text = model(a, b, pairs=(Pair(first=first, second=second, value=(2.0,)),)).equation()
    assert "+ 2 × a × b" in text


def test_the_equation_says_what_is_bent_paired_or_competing():
    text = SHAPED["binary"].equation()
    assert "age (curve), marker (log) and score (steps)" in text
    assert "age with ward" in text
    assert "Not straight" not in POINTS.equation()
    assert "mean_ratio" in replace(SHAPED["count"], exposure=None).table()
    competing = replace(SHAPED["survival"], follow_up=replace(FOLLOW_UP, competing=("moved",)))
    assert "subdistribution_hazard_ratio" in competing.table()


def test_steps_are_compared_with_a_step_and_a_curves_pieces_share_one_unit():
    age, _, score, *_ = SHAPED["binary"].variables
    age = replace(age, shape=replace(age.shape, knots=(20.0, 40.0, 45.0, 80.0)))
    fitted = model(age, replace(score, low=-5.0, high=5.0))
    contrasts = fitted.table()["contrast"].tolist()
    assert [text[:6] for text in contrasts[2:5]] == ["per 1,"] * 3
    assert contrasts[-1] == "(blank) vs 0 to under 2"
    assert "the nearer one: age at most 95." in fitted.equation()  # Clipping changes no step.


def test_odds_ratios_are_ratios_of_predicted_odds():
    def odds(**change):
        [probability] = naive(CLINIC, TYPICAL | change)
        return probability / (1 - probability)

    table = CLINIC.table().set_index(["variable", "contrast"])["odds_ratio"]
    assert table["age", "per 10"] == pytest.approx(odds(age=60) / odds(age=50))
    assert table["pain", "Sharp vs None"] == pytest.approx(odds(pain="Sharp") / odds())
    assert table["chol", "(blank) vs 240"] == pytest.approx(odds(chol=None) / odds(chol=240))


def test_the_equation_reads_in_the_users_units():
    fitted = model(
        numeric("age", 0.5, centre=53.6, sd=9.0),
        categorical("sex", {"F": -1.0, "M": 0.25}, reference="M"),
        intercept=(1.0,),
    )
    assert fitted.equation().splitlines() == [
        "z, the log odds that y is yes:",
        "  1.45",
        "  + 0.5 × (age − 54)",
        "  − 1.25 × [sex = F]",
        "",
        "The probability is 1 / (1 + exp(−z)).",
    ]
    assert [term.factor for term in equation(fitted).fallbacks] == [
        "[age is blank]",
        "[sex is blank]",
        "[sex is unseen]",
    ]
    assert "2 variables: age, sex" in repr(fitted)
