"""The additive method finds planted shapes, invents few, and keeps to its constraints."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from leanfit.errors import InputError
from leanfit.methods.shapes.evidence import ENTER, apply_action
from leanfit.methods.shapes.forward import ForwardSearch
from leanfit.model.prediction.predict import linear_predictor
from tests.methods.shapes.planted import assert_models_predict_as_their_path, bent, models, outcomes
from tests.tables import clinic, noise, problem_of, quick


def test_the_search_measures_the_marginal_likelihood():
    _, training = problem_of(bent(120), pairs="none").training()
    search = ForwardSearch(training, np.arange(5), np.arange(5))
    search.reshape()
    state, basis, y = search.state, search.basis, training.null_residual[0]
    apply_action(basis.effects, state, ENTER, 1)
    covariance = np.eye(120) + basis.xt.T * state.tau @ basis.xt
    evidence = multivariate_normal(cov=covariance).logpdf(y) - multivariate_normal(
        cov=np.eye(120)
    ).logpdf(y)
    withheld = evidence - state.best_gain[basis.main_effect[int(state.selected.argmax())]]
    assert min(abs(withheld - min_gain) for min_gain in (0, 2, 2.5)) < 1e-6
    assert state.tau * state.q[0] == pytest.approx(
        state.tau * (basis.xt @ np.linalg.solve(covariance, y))
    )


def test_each_planted_shape_is_found_and_reads_true():
    model = quick(bent()).model()
    assert model.shapes == {"crp": "log", "bmi": "curve", "age": "line"}
    assert [set(pair.names) for pair in model.pairs] == [{"age", "ward"}]
    new = bent(2000, seed=1)
    assert (model.predict(new) - new.y).std() < 0.6


@pytest.mark.filterwarnings("ignore:.*Model.notes")
@pytest.mark.parametrize("family", list(outcomes(bent())))
def test_every_family_bends_and_its_models_predict_as_their_path(family):
    table, options = outcomes(bent())[family]
    table.loc[:39, "bmi"], table.loc[40:59, "crp"], table.loc[60, "age"] = np.nan, -9, 5000
    problem, refit, found = models(table, **options)
    assert found[4].shapes["bmi"] == "curve" and "idle" not in found[4].names
    assert_models_predict_as_their_path(problem, refit, found)


@pytest.mark.parametrize(
    "options",
    [
        {"shape": "steps", "pairs": "crp:bmi"},
        {"shape": ["log", "bmi=curve"], "keep": "idle"},
        {"impute": "iterative", "pairs": ["auto", "age:bmi"]},
        {"weights": "idle", "costs": {"crp": 3, "bmi": 0, "age": 1.5, "ward": 1}},
    ],
)
def test_models_predict_as_their_path_under_each_option(options):
    table = bent(300).assign(idle=np.linspace(1, 4, 300)[np.arange(300) * 7 % 300])
    table.loc[:19, "bmi"], table.loc[20:29, "age"] = np.nan, 999
    problem, refit, found = models(table, **options)
    assert_models_predict_as_their_path(problem, refit, found)
    assert (refit.size <= problem.key_size + 1e-9).all()
    if options.get("shape") == "steps":
        assert {shape for model in found for shape in model.shapes.values()} == {"steps"}
        assert {"crp", "bmi"} in [set(pair.names) for pair in found[-1].pairs]
    if "keep" in options:
        assert found[0].shapes == {"idle": "log"}


@pytest.mark.parametrize("shape", ["auto", "line", "steps"])
@pytest.mark.parametrize("family", ["regression", "binary"])
def test_every_candidate_is_monotone(shape, family):
    table, _ = outcomes(bent(300))[family]
    asked = {"shape": shape, "monotone": ["bmi=up", "age=down"], "keep": "age", "method": None}
    problem, _, found = models(table, **asked)
    assert problem.settings.methods == ("additive",)
    for name, direction in ("bmi", 1), ("age", -1):
        grid = table.iloc[np.repeat([0, 1, 2], 200)].assign(
            **{name: np.tile(np.linspace(-50, 150, 200), 3)}
        )
        for model in found:
            with pytest.warns(UserWarning) if name in model.names else np.errstate():
                assert (direction * np.diff(model.predict(grid).reshape(3, 200))).min() > -1e-12
    assert "bmi" in found[-1].names


def is_straight(model):
    return set(model.shapes.values()) <= {"line"} and not model.pairs


def test_straight_truths_stay_straight():
    """No study recommends a false bend or pair, and the search seldom even offers one."""
    tables = [clinic(400, seed=seed) for seed in range(20)]
    # A study recommends one of its fits to all rows, so only these tables need a whole study.
    offered_one = [table for table in tables if not all(map(is_straight, models(table)[2]))]
    assert all(is_straight(quick(table).model()) for table in offered_one)
    assert len(offered_one) <= 2  # The `shapes` benchmark wants 90% of studies to stay straight.


@pytest.mark.parametrize("spread", [0, 0.01])
def test_an_exact_line_is_not_bent(spread):
    table = noise(300, 3, 0, "regression")
    model = quick(table.assign(y=table.x0 + table.x1 + spread * table.y)).model()
    assert model.shapes == {"x0": "line", "x1": "line"} and not model.pairs


def test_a_first_choice_that_later_ones_outdo_is_swapped_out():
    table = noise(400, 3, 0, "regression")
    table = table.assign(
        x2=table.x0 + table.x1 + 0.7 * table.x2, y=table.x0 + table.x1 + table.y / 4
    )
    found = models(table)[2]
    assert found[1].names == ("x2",) and set(found[2].names) == {"x0", "x1"}


def test_a_u_is_found_among_many_variables():
    table = noise(400, 150, 0, "regression")
    model = models(table.assign(y=table.y + table.x140**2 + table.x5))[2][2]
    assert model.shapes == {"x140": "curve", "x5": "line"}


def test_a_number_with_zeros_gets_a_shifted_logarithm():
    table = noise(600, 2, 0, "regression")
    table["x0"] = (np.exp(2 * table.x0) - 0.1).clip(0)
    problem, refit, found = models(table.assign(y=table.y / 4 + np.log(table.x0 + 0.05)))
    assert found[1].shapes == {"x0": "log"} and found[1].variables[0].shape.shift > 0
    assert_models_predict_as_their_path(problem, refit, found)


def test_a_blank_that_is_filled_beyond_the_known_values_is_clipped():
    table = noise(300, 2, 0, "regression")
    table = table.assign(x1=(table.x0 + table.x1 / 10).where(table.x0 < 0))
    problem, refit, found = models(table.assign(y=table.x1.fillna(0)), impute="iterative")
    assert "x1" in found[-1].names
    assert_models_predict_as_their_path(problem, refit, found)


def test_under_weights_the_mean_prediction_is_the_weighted_mean():
    table = bent(400)
    table = table.assign(w=1 + (table.bmi - 27) ** 2)
    problem, _, found = models(table, weights="w")
    predicted = linear_predictor(found[4], problem.dataset.table)[:, 0]
    assert found[4].shapes["bmi"] == "curve"
    assert np.average(predicted - table.y, weights=table.w) == pytest.approx(0, abs=1e-8)


def test_unequal_weights_do_not_make_noise_bend():
    tables = (noise(300, 4, seed, "regression") for seed in range(8))
    found = [models(one.assign(w=np.exp(1.5 * one.pop("x3"))), weights="w")[2][3] for one in tables]
    assert sum(shape != "line" for one in found for shape in one.shapes.values()) <= 1


def test_a_cheap_stand_in_comes_first_and_a_variable_past_the_budget_blocks_none():
    table = noise(400, 3, 0, "regression")
    table = table.assign(x1=table.x0 + table.x1 / 3, y=table.y + table.x0 + table.x2 / 5)
    assert models(table, costs={"x0": 3, "*": 1})[2][1].names == ("x1",)
    training = problem_of(table.assign(x1=0.0), costs={"x0": 3, "*": 1}).training()[1]
    search = ForwardSearch(training, np.arange(2), np.arange(2))
    search.reshape()
    assert search.step(limit=1) and search.state.selected.tolist() == [False, True]


def test_a_scale_gets_free_levels_only_if_it_earns_them():
    table = clinic(600, "regression")
    assert models(table.assign(y=table.y + table.grade))[2][4].shapes["grade"] == "line"
    model = models(table.assign(y=table.y + 2 * (table.grade % 2)))[2][4]
    assert {2, 3} <= set(model.variables[model.names.index("grade")].shape.knots)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": "curvy"}, "Did you mean curve"),
        ({"shape": ["log", "line"]}, "both speak for every number"),
        ({"shape": ["age=line", "AGE=curve"]}, "age=line is undone"),
        ({"shape": ["age=line", "*=curve"]}, "age=line is undone"),
        ({"monotone": ["age=up", "age=down"]}, "age=up is undone"),
        ({"shape": "ward=log"}, "ward holds levels"),
        ({"shape": "idle=log"}, "idle has negative values"),
        ({"shape": "y=line"}, "not one of the study's variables"),
        ({"monotone": "age=up", "drop": "age"}, "'age' is not one of the study's variables"),
        ({"shape": "age=line", "only": "bmi"}, "'age' is not one of the study's variables"),
        ({"pairs": "age:bmi", "confound": "age"}, "'age' is not one of the study's variables"),
        ({"shape": "steps", "method": "lasso"}, "method lasso fits plain lines"),
        ({"shape": "curve", "protocol": "classic"}, "classic protocol fits plain lines"),
        ({"pairs": "age"}, "two columns as A:B"),
        ({"pairs": "age:agee"}, "Did you mean 'age'"),
        ({"pairs": ["none", "auto"]}, "stands alone"),
        ({"monotone": "age=up", "impute": "iterative"}, "cannot be promised"),
        ({"monotone": "age"}, "as in age=up"),
        ({"monotone": "age=up", "pairs": "age:bmi"}, "known direction and is in a pair"),
    ],
)
def test_a_constraint_that_cannot_be_met_gets_a_message(options, message):
    with pytest.raises(InputError, match=message):
        problem_of(bent(60), **options)


def test_resamples_show_the_spread_of_each_contribution():
    result = quick(bent(400), method="additive", resamples=10).result
    spreads = result.stability[result.recommended_choice.candidate].contributions
    crp, ward = spreads["crp"], spreads["ward"]
    inner = (crp.at > 1) & (crp.at < 15)
    error = crp.values[:, inner, 0].mean(axis=0) - (np.log(crp.at[inner]) - 1)
    assert np.abs(error).max() < 0.2 and crp.values[:, inner].std(axis=0).min() > 0
    assert ward.at == ("east", "north", "west")
    assert ward.values.mean(axis=0).ravel() == pytest.approx([2 / 3, -1 / 3, -1 / 3], abs=0.15)
