"""Every candidate becomes a card of whole points, which predicts as its path does."""

import itertools

import numpy as np
import pandas as pd
import pytest

from leanfit.errors import InputError
from leanfit.methods.shapes import long_tables, points
from leanfit.model.display.card import card
from leanfit.study.splits.pairs import Split
from leanfit.study.yardsticks import cards
from tests.methods.shapes.planted import assert_models_predict_as_their_path, bent, models, outcomes
from tests.tables import clinic, kinds, problem_of, quick


def untidy(family):
    table, options = outcomes(bent(500))[family]
    table.loc[:29, "bmi"], table.loc[30:49, "crp"] = np.nan, -9
    table.loc[50:52, "ward"], table.loc[53, "age"] = "annexe", np.nan
    return table, options


@pytest.mark.parametrize("most_rows", [10_000, 300])
@pytest.mark.parametrize("family", ["binary", "survival"])
def test_every_candidate_is_a_card_and_predicts_as_its_path(family, most_rows, monkeypatch):
    monkeypatch.setattr(long_tables, "_SAMPLE_ROWS", most_rows)
    monkeypatch.setattr(long_tables, "_FEWEST_OF_A_CLASS", 10)
    table, options = untidy(family)
    problem, refit, found = models(table, points=4, keep="idle", monotone="crp=up", **options)
    assert_models_predict_as_their_path(problem, refit, found)
    for model in found[2:]:
        given = [[n for _, n in item.rows] for item in card(model).items]
        assert {min(own) for own in given} == {0}
        assert 2 <= max(map(max, given)) <= 4
    crp = found[-1].variables[found[-1].names.index("crp")]
    assert (np.diff(crp.shape.values, axis=0) > 0).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_search_comes_close_to_the_best_of_all_cards(seed):
    random = np.random.default_rng(seed)
    member = np.hstack([np.eye(k)[random.integers(k, size=60)] for k in (3, 2, 2)])
    hessian, fitted = np.cov(member.T), random.normal(size=7)
    every = np.array([*itertools.product(range(4), repeat=7)], float)

    def explained(cards):
        return (cards @ hessian @ fitted).clip(0) ** 2 / (np.vecdot(cards @ hessian, cards) + 1e-9)

    found, _ = points._best_points(
        hessian, fitted, np.array([0, 3, 5, 7]), np.zeros(7), 3, points._UNITS
    )
    assert explained(found) >= 0.99 * explained(every).max()


def test_the_search_is_told_the_direction_and_keeps_it(monkeypatch):
    def of_any_values(hessian, fitted, starts, rises, *rest):
        assert rises.tolist() == [0] + [-1] * (len(fitted) - 1)
        falling = -np.sort(random.normal(size=len(fitted)))
        mixed = np.cov(random.normal(size=(len(fitted), len(fitted) + 1)))
        searched.append(search(mixed, falling, starts, rises, *rest)[0])
        return search(hessian, fitted, starts, rises, *rest)

    search, searched, random = points._best_points, [], np.random.default_rng(0)
    monkeypatch.setattr(points, "_best_points", of_any_values)
    table = outcomes(bent(2000))["binary"][0]
    models(table.assign(crp=-table.crp), points=5, monotone="crp=down", only="crp")
    assert searched and all((np.diff(one) <= 0).all() for one in searched)


def test_a_rare_level_gets_the_whole_points_nearest_the_average():
    random = np.random.default_rng(0)
    ward = np.repeat(["east", "west", "annexe"], [170, 228, 2])
    table = pd.DataFrame(
        {"ward": ward, "y": random.random(400) < np.where(ward == "west", 0.8, 0.2)}
    )
    (ward,) = models(table, points=1)[2][-1].variables
    assert ward.default == ward.levels["west"] != ward.levels["east"]


def test_the_model_without_points_sees_no_test_row():
    table, is_test = clinic(200), np.arange(200) < 40
    flipped = table.assign(y=np.where(is_test, table.y[::-1], table.y))
    both = (problem_of(one, points=3) for one in (table, flipped))
    split = Split.of(~is_test, is_test)
    np.testing.assert_array_equal(*(cards._without_points(one, split, [2]) for one in both))


def test_a_study_says_what_the_card_loses():
    study = quick(clinic(400), points=3, metric="auroc")
    result = study.result
    difference = result.against_no_points[result.recommended_choice.candidate]
    assert study.summary()["against_no_points"]["mean"] == difference.mean
    assert -0.06 < difference.mean < 0.01
    assert f"{abs(difference.mean):.3f}" in kinds(study)["points"].message
    assert study.model().names[0] == "dose"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "dose"}, "risk of an event"),
        ({"shape": "curve"}, "made of steps"),
        ({"pairs": "auto"}, "plain sum"),
        ({"impute": "iterative"}, "row for a blank"),
    ],
)
def test_what_no_card_can_do_gets_a_message(options, message):
    with pytest.raises(InputError, match=message):
        problem_of(clinic(60), points=5, **options)
