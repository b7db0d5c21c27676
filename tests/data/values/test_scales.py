"""Ordered answers keep their order, and neighbours share strength."""

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

import leanfit
from leanfit.checker.prepare import prepare
from leanfit.model.display.card import card
from leanfit.settings import Options
from tests.tables import quick

FEW_FOLDS = {"folds": 3, "inner_folds": 3}
OFTEN = ("Never", "Rarely", "Sometimes", "Often", "Always")
OWN = ("bed", "chair", "frame", "stick", "alone")


def answers(words=OFTEN, effects=(0, 1, 2, 3, 4), shares=None, rows=300):
    random = np.random.default_rng(0)
    given = random.choice(len(words), rows, p=shares)
    y = np.take(effects, given) + random.normal(size=rows)
    return pd.DataFrame({"x": np.take(words, given), "noise": random.normal(size=rows), "y": y})


def variable(source, **options):
    return prepare(source, Options.parse(target="y", **options))[0].table.variables[0]


def predicted(model, words):
    return model.predict(pd.DataFrame({"x": words, "noise": 0.0}))


@pytest.mark.parametrize(
    ("scale", "apart"),
    [
        (OFTEN, ()),
        (OFTEN[1:], ("Don't know", "It varies")),
        (("Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree"), ("Refused",)),
        (("very_dissatisfied", "somewhat_dissatisfied", "neutral", "very_satisfied"), ()),
        (("1 - Poor", "2 - Fair", "3 - Good", "4 - Very good", "5 - Excellent"), ()),
        (("None", "Mild", "Moderate", "Severe"), ()),
        (("Stage I", "Stage II", "Stage III", "Stage IV"), ("Unknown",)),
        ((), ("Blue", "Green", "Red")),
        ((), ("High", "Low", "Normal")),
        ((), ("Fair", "Good", "Ideal", "Premium", "Very Good")),
    ],
)
def test_common_scales_are_known(scale, apart):
    found = variable(answers(scale + apart, range(9)))
    assert (found.levels, found.scale) == (scale + apart, len(scale))


def test_a_table_can_state_the_order(tmp_path):
    table = answers(OWN)
    ordered = table.assign(x=pd.Categorical(table.x, OWN, ordered=True))
    ordered.to_parquet(tmp_path / "table.parquet")
    polars = pl.DataFrame(table.to_dict("list")).with_columns(pl.col("x").cast(pl.Enum(OWN)))
    found = [variable(source) for source in (ordered, tmp_path / "table.parquet", polars)]
    found += [variable(table, ordered="x=" + ",".join(OWN))]
    found += [variable(table, ordered=[f"x*={word}" for word in OWN])]
    assert {(one.levels, one.scale) for one in found} == {(OWN, 5)}


def test_coded_labels_keep_their_order_and_are_a_scale_only_with_reason(tmp_path):
    def coded(words, **options):
        table = answers(np.arange(1, len(words) + 1))
        labels = {"x": dict(enumerate(words, 1))}
        pyreadstat.write_dta(table, tmp_path / "t.dta", variable_value_labels=labels)
        found = variable(tmp_path / "t.dta", **options)
        return found.levels, found.scale

    limited = ("Not limited", "Limited a little", "Limited a lot")
    assert coded(OWN) == (OWN, 0)
    assert coded(OWN, monotone="x=up") == (OWN, 5)
    assert coded(("Don't know", *limited)) == ((*limited, "Don't know"), 3)
    assert coded(sorted(OFTEN)) == (OFTEN, 5)


def test_a_slip_in_a_given_order_is_not_taken_for_an_answer_off_the_scale():
    with pytest.raises(leanfit.InputError, match=r"x has no answer .chiar."):
        variable(answers(OWN), ordered="x=bed,chiar,frame,stick,alone")


def test_a_rare_answer_borrows_from_its_neighbours():
    table = answers(shares=[0.3, 0.3, 0.25, 0.13, 0.02])
    always = table.x == "Always"
    table.loc[always, "y"] += table.y[table.x == "Often"].mean() - table.y[always].mean() - 0.1
    model = quick(table, **FEW_FOLDS).model()
    assert tuple(model.variables[0].levels) == OFTEN
    assert (np.diff(predicted(model, OFTEN)) > 0).all()


def test_a_scale_still_bends_and_an_answer_off_it_has_its_own_effect():
    words, effects = (*OFTEN, "Don't know", ""), (3, 1, 0, 1, 3, -2, 5)
    study = leanfit.run(answers(words, effects, rows=500), "y", repeats=1, jobs=1, **FEW_FOLDS)
    assert predicted(study.model(), words) == pytest.approx(effects, abs=0.4)


def test_a_direction_holds_on_a_card():
    table = answers((*OFTEN, "Don't know"), (-2, 0, -1, 1, 2, -2), rows=500)
    table["y"] = (table.y > 0).astype(int)
    model = quick(table, points=5, monotone="x=up", **FEW_FOLDS).model()
    labels, points = zip(*card(model).items[0].rows[:6], strict=True)
    assert labels == (*OFTEN, "Don't know")
    assert list(points[:5]) == sorted(points[:5])
    assert points[5] <= points[0] < points[4]


def test_a_scale_in_a_pair_predicts_as_the_truth():
    table = answers(effects=[0] * 5)
    table["y"] += table.x.map(dict(zip(OFTEN, range(5), strict=True))) * table.noise
    model = quick(table, pairs="x:noise", **FEW_FOLDS).model()
    new = pd.DataFrame({"x": OFTEN * 2, "noise": np.repeat([1.0, -1.0], 5)})
    assert model.predict(new) == pytest.approx(np.outer([1, -1], range(5)).ravel(), abs=0.4)


def test_ordered_words_are_compared_by_their_ranks():
    table = answers((*OFTEN, "Don't know"), range(6))
    ranks = table.x.map({word: rank for rank, word in enumerate(OFTEN, 1)})
    dataset, _ = prepare(table, Options.parse(target="y", compare="x"))
    np.testing.assert_array_equal(dataset.compared, ranks)


def test_an_outcome_is_ordered_by_a_known_scale_or_as_given_and_never_by_a_guess():
    def classes(words, **options):
        table = answers(words).rename(columns={"x": "y", "y": "x"})
        return prepare(table, Options.parse(target="y", **options))[0].outcome.classes

    assert classes(OFTEN, family="ordinal") == OFTEN
    assert classes(OWN, ordered="y=" + ",".join(OWN)) == OWN
    with pytest.raises(leanfit.InputError) as stop:
        classes(OWN, family="ordinal")
    assert "--levels alone" not in str(stop.value)
    assert not any(answer.options.get("levels") for answer in stop.value.questions[0].answers)


def test_a_direction_needs_the_place_of_every_answer():
    table = answers((*OFTEN[:3], "Now and then"))
    assert variable(table).scale == 3
    [question] = leanfit.check(table, target="y", monotone="x=up").questions
    assert "ordered" in question.about


def test_a_study_of_lines_forces_none_on_a_scale():
    effects = (3, 1, 0, 1, 3)
    table = answers(effects=effects)
    model = leanfit.LeanRegressor().fit(table[["x", "noise"]], table.y).model_
    assert tuple(model.variables[0].levels) == OFTEN
    assert predicted(model, OFTEN) == pytest.approx(effects, abs=0.4)
    for options in {"method": "lasso"}, {"shape": "line"}, {"keep": "*"}:
        assert variable(table, **options).scale == 0


@pytest.mark.parametrize(
    "options",
    [
        {"keep": "*", "pairs": "none"},
        {"keep": "*", "monotone": "noise=up"},
        {"keep": "*", "shape": "auto"},
        {"method": "additive", "shape": "line"},
        {"target": ["y", "twice"], "shape": "auto"},
    ],
    ids=str,
)
def test_no_mix_of_options_forces_a_line_on_a_scale(options):
    effects = (3, 1, 0, 1, 3)
    table = answers(effects=effects, rows=500)
    if "target" in options:
        table["twice"] = 2 * table.y + table.noise
    model = quick(table, **FEW_FOLDS, **options).model()
    first = model.predict(pd.DataFrame({"x": OFTEN, "noise": 0.0})).reshape(len(OFTEN), -1)[:, 0]
    assert first == pytest.approx(effects, abs=0.4)


def test_an_estimator_of_several_targets_forces_no_line_on_a_scale():
    effects = (3, 1, 0, 1, 3)
    table = answers(effects=effects, rows=500)
    y = np.column_stack([table.y, 2 * table.y + table.noise])
    fitted = leanfit.LeanRegressor(shape="auto").fit(table[["x", "noise"]], y)
    first = fitted.predict(pd.DataFrame({"x": OFTEN, "noise": 0.0}))[:, 0]
    assert first == pytest.approx(effects, abs=0.4)


def test_subgroups_are_listed_in_order():
    dataset, _ = prepare(answers(), Options.parse(target="y", by="x"))
    assert dataset.subgroups.variables[0].levels == OFTEN
