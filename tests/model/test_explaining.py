"""The equation, the table, the reasons and the cards must say what `predict` does."""

import io
import math
import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import leanfit.model.prediction.reasons
from leanfit import InputError
from leanfit.model.definition.arithmetic import Arithmetic
from leanfit.model.definition.fields import NumberFactor, Pair
from leanfit.model.definition.shapes import Log
from leanfit.model.definition.transform import recentred, rescaled
from leanfit.model.display.card import card
from leanfit.model.display.equation import equation
from leanfit.model.export.scorecard import rounding_loss
from leanfit.model.prediction.inputs import read_cells, typed_table
from leanfit.model.prediction.rows import Rows
from leanfit.model.training.statistics import with_training_statistics
from leanfit.settings import FileOptions
from tests.model.examples import (
    CLINIC,
    FOLLOW_UP,
    IGNORE_NOTES,
    POINTS,
    SHAPED,
    categorical,
    edge_rows,
    model,
    naive,
    numeric,
    random_rows,
)

pytestmark = pytest.mark.filterwarnings(IGNORE_NOTES)
START = {"age": 50, "marker": 3.2, "score": 0, "height": 171, "ward": "North"}


def table_of(fitted, rows):
    return typed_table(fitted, read_cells(fitted, pd.DataFrame(rows), FileOptions()))


def trained(fitted, rows, events=None):
    return with_training_statistics(fitted, table_of(fitted, rows), events)


def rises_of(fitted, rows):
    [steps] = leanfit.model.prediction.reasons.shapley_values(Arithmetic(fitted))
    return Rows(fitted, table_of(fitted, rows)).evaluate(steps)


def applies(label, cell):
    """Whether a number meets a condition, read as a person would."""
    if found := re.fullmatch(r"(?:(\S+) to )?under (\S+)|(\S+) or over", label):
        low, high, least = found.groups()
        return float(low or least or "-inf") <= cell < float(high or "inf")
    return cell == float(label)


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
    assert "the nearer one: age at most 95." in fitted.equation()  # steps feel no such hold


def test_reasons_are_ranked_by_shapley_values_against_the_training_rows():
    rows = random_rows(SHAPED["binary"], 40)
    *numbers, ward = SHAPED["binary"].variables
    wards = pd.Series([row["ward"] for row in rows])
    shares = {level: (wards == level).mean() for level in ward.levels}
    others = {"blank_share": wards.isna().mean(), "pooled_share": (wards == "other").mean()}
    variables = (*numbers, replace(ward, shares=shares, **others))
    fitted = trained(replace(SHAPED["binary"], variables=variables), rows)
    partner = {"age": "ward", "ward": "age", "marker": "height", "height": "marker"}

    def mean_log_odds(row, *drawn):
        """With these variables drawn from the training rows, each by itself."""
        grid = pd.DataFrame([row]).drop(columns=list(drawn))
        for name in drawn:
            grid = grid.merge(pd.DataFrame(rows)[[name]], "cross")
        chance = fitted.predict(grid)
        return np.log(chance / (1 - chance)).mean()

    found = fitted.predict(pd.DataFrame(rows[:6]), reasons=5).filter(like="reason_")
    exported = np.transpose(rises_of(recentred(fitted), rows[:6]))
    for row, reasons, sizes in zip(rows[:6], found.to_numpy().tolist(), exported, strict=True):
        rises = {}
        for name in fitted.names:
            orders = [(), (partner[name],)] if name in partner else [()]
            rises[name] = np.mean(
                [mean_log_odds(row, *o) - mean_log_odds(row, name, *o) for o in orders]
            )
        assert sizes == pytest.approx(list(rises.values()))
        expected = sorted((name for name in rises if rises[name] > 0), key=lambda n: -rises[n])
        assert reasons == expected + [""] * (5 - len(expected))


def test_a_new_slope_scales_every_reason_alike():
    rows = random_rows(SHAPED["binary"], 20)
    fitted = trained(SHAPED["binary"], rows)
    halved = rises_of(rescaled(fitted, (0.5,), (1.0,)), rows)
    np.testing.assert_allclose(halved, np.multiply(rises_of(fitted, rows), 0.5), atol=1e-12)


def test_among_classes_a_reason_raises_the_likeliest_against_the_mean():
    classes = {"link": "softmax", "classes": ("a", "b", "c"), "intercept": (0.0, 0.0, 0.0)}
    fitted = model(numeric("x", (4.0, 1.0, 1.0)), **classes)
    assert rises_of(fitted, [{"x": 1.0}, {"x": -1.0}])[0] == pytest.approx([2, 1])


def test_equal_reasons_come_in_the_models_order_and_a_bad_count_gets_a_message():
    fitted = model(numeric("a", 0.3), numeric("b", 0.1), categorical("c", {"p": -1, "q": 1}))
    frame = pd.DataFrame({"a": [1.0], "b": [3.0], "c": ["p"]}, index=["row"])
    found = fitted.predict(frame, reasons=3).loc["row"][1:].to_dict()
    assert found == {"reason_1": "a", "reason_2": "b", "reason_3": "", "notes": ""}
    with pytest.raises(InputError, match="--reasons"):
        fitted.predict(frame, reasons=-1)


def row_that_applies(labels, cell):
    def meets(label):
        label = label.removesuffix("*")
        if cell is None or label in ("not measured", "any other"):
            return cell is None and label == "not measured"
        if isinstance(cell, str):
            return label == cell
        label, _, apart = label.removeprefix("exactly ").removesuffix(")").partition(" (but not ")
        return applies(label, cell) and not (apart and cell == float(apart))

    other = [label for label in labels if label.startswith("any other")]
    [label] = [label for label in labels if meets(label)] or other
    return label


@pytest.mark.parametrize(
    "fitted", [POINTS, replace(POINTS, family="survival", link="cloglog", follow_up=FOLLOW_UP)]
)
def test_adding_up_the_card_by_hand_gives_the_points_and_the_risk(fitted):
    printed, rows = card(fitted), edge_rows(fitted) + random_rows(fitted, 30)
    items = {item.variable: dict(item.rows) for item in printed.items}
    totals = [sum(i[row_that_applies(i, row[name])] for name, i in items.items()) for row in rows]
    found = fitted.results(pd.DataFrame(rows))
    assert found["points"].tolist() == totals
    assert found["prediction"].tolist() == pytest.approx([dict(printed.risks)[n] for n in totals])
    for format in ("sql", "python", "r", "latex"):
        assert "50 to under 65" in fitted.export(format)
    assert re.search(r"50 to under 65 +2\n", fitted.card())


def test_a_scorecard_doubles_the_odds_every_pdo_within_its_stated_loss(tmp_path):
    rows = random_rows(POINTS, 180) + [{"age": age, "pain": "Dull"} for age in (50.0, 999.0) * 10]
    events = np.random.default_rng(0).integers(0, 2, 200)
    fitted, scale = trained(POINTS, rows, events), {"pdo": 40, "base_score": 500, "base_odds": 20}
    fitted.export("scorecard", tmp_path / "card.xlsx", **scale)
    text = io.StringIO(fitted.export("scorecard", **scale))
    table = pd.read_csv(text, keep_default_na=False, na_values=[""]).set_index(["variable", "bin"])
    assert (
        pd.read_excel(tmp_path / "card.xlsx", engine="openpyxl")["points"].tolist()
        == table["points"].tolist()
    )
    most = float(re.search(r"at most ([\d.]+)", rounding_loss(fitted, **scale))[1])
    members = defaultdict(list)
    for row, event in zip(rows, events, strict=True):
        bins = [(n, row_that_applies(table.loc[n].index, row[n])) for n in fitted.names]
        score = table.loc[[("(base)", "every row"), *bins]].sum()
        [risk] = naive(fitted, row)
        assert score["exact_points"] == pytest.approx(500 + 40 * math.log2((1 - risk) / risk / 20))
        assert abs(score["points"] - score["exact_points"]) <= most + 0.05
        for name in bins:
            members[name].append(event)
    assert len(members) == len(table) - 1
    for name, own in members.items():
        assert table.loc[name, "event_rate"] == pytest.approx(np.mean(own), abs=1e-4)
    step = "age", "50 to under 65"
    assert table.loc[step, "share"] == pytest.approx(len(members[step]) / 200)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_rounding_loss_is_the_worst_that_a_row_can_meet(sign):
    per_point = math.log(2) / 20
    level = categorical("x", {"a": 0, "b": sign * 10.4 * per_point}, blank=0, default=0)
    said = rounding_loss(model(level, intercept=(-math.log(50),)))
    assert "at most 0.4: the odds by 1.4%, and a probability by 0.003." in said


def test_a_card_marks_the_answers_that_no_training_row_had():
    rows = [{"age": age, "pain": "Dull"} for age in (30.0, 55.0, 70.0, 999.0, None)]
    fitted = trained(POINTS, rows * 5, np.arange(25) % 2)
    age, pain = (dict(item.rows) for item in card(fitted).items)
    assert {"under 50", "50 to under 65", "not measured"} <= set(age)
    assert {"Dull", "any other*", "not measured*"} <= set(pain)
    assert "No training row had an answer marked *" in fitted.card()
    measured = trained(POINTS, rows[:3] * 5, np.arange(15) % 2).variables[0]
    assert (measured.blank_rate, measured.specials[0].rate) == (None, None)


def test_a_card_needs_a_model_of_its_kind():
    with pytest.raises(InputError, match="--points"):
        CLINIC.card()
    with pytest.raises(InputError, match="no variables"):
        model().card()
    with pytest.raises(InputError, match=r"--shape, .* steps"):
        CLINIC.export("scorecard")
    with pytest.raises(InputError, match="binary outcome"):
        SHAPED["count"].export("scorecard")
    with pytest.raises(InputError, match="--pdo"):
        POINTS.export("scorecard", pdo=0)
    with pytest.raises(InputError, match="--base-odds"):
        POINTS.export("scorecard", base_odds=0)
