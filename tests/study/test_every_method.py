"""Invariances and awkward tables, for each method through a whole study."""

from functools import cache

import numpy as np
import pytest
from scipy.special import expit
from sklearn.model_selection import KFold

from leanfit.methods.catalogue import METHODS
from leanfit.study.folds.fold import Refit, run_fold
from leanfit.study.models.final_model import ModelMaker
from leanfit.study.rules import BEST
from leanfit.study.splits.pairs import Split
from tests.tables import clinic, kinds, noise, problem_of, quick

pytestmark = pytest.mark.parametrize("task", ["binary", "regression"])
every_method = pytest.mark.parametrize("method", [method.name for method in METHODS])


def best(table, method, **options):
    """The held-out predictions of a method's best model, and the final one's predictions."""
    choice = quick(table, method=method, cv=KFold(2), inner_folds=2, **options).result.choices[
        "best"
    ]
    final = choice.model.predict(table)
    assert np.isfinite(choice.predictions).all()
    assert np.isfinite(final).all()
    return choice.predictions.ravel(), final, choice.model


@cache
def ordinary(task, method):
    return best(clinic(task=task, blanks=0.05), method)


CHANGES = {
    "levels renamed": lambda t: t.replace(
        {"ward": {"east": "zone 9", "west": "a"}, "smoker": {"no": "zero"}}
    ),
    "columns reordered": lambda t: t[t.columns[::-1]],
    "extreme units": lambda t: t.assign(dose=t.dose * 1e-12, age=t.age * -1e100, echo=t.echo + 1e9),
    "constant added": lambda t: t.assign(constant=3.5),
}


@every_method
@pytest.mark.parametrize("change", CHANGES)
def test_the_way_a_table_is_written_changes_no_prediction(task, method, change):
    held_out, final, _ = best(CHANGES[change](clinic(task=task, blanks=0.05)), method)
    assert held_out == pytest.approx(ordinary(task, method)[0], abs=1e-5)
    assert final == pytest.approx(ordinary(task, method)[1], abs=1e-5)


@every_method
def test_the_outcomes_units_or_spelling_change_no_prediction(task, method):
    table = clinic(task=task, blanks=0.05)
    if task == "binary":
        _, final, _ = best(table.assign(y=table.y.map({0: "no", 1: "yes"})), method)
    else:
        final = best(table.assign(y=table.y * 1e-9 + 1e-6), method)[1] * 1e9 - 1e3
    assert final == pytest.approx(ordinary(task, method)[1], abs=1e-5)


@every_method
def test_a_column_or_level_that_one_training_fold_lacks(task, method):
    table = clinic(task=task)
    late = np.arange(160) >= 80  # the second fold's test rows
    more = table.assign(
        flat=np.where(late, table.echo * 1.5, 2.5),
        empty=table.noise.where(late) * 3 + table.age,
        kind=np.where(late & (table.noise > 0), "new", "usual"),
    )

    def second_fold(table):
        problem = problem_of(table, method=method, inner_folds=2)
        fold = run_fold(problem, Split.of(~late, late))
        linear = fold.refit.linear(problem, np.flatnonzero(late), [BEST.pick(fold.curve)])
        return problem.family.link.mean(linear)

    assert second_fold(more) == pytest.approx(second_fold(table), abs=0.02)
    problem = problem_of(more, method=method)
    refit = Refit.of(problem, np.arange(80), np.flatnonzero(problem.eligible))
    assert not problem.variables_of(refit.path)[:, -3:].any()


@every_method
def test_one_predictor(task, method):
    table = clinic(task=task)
    _, final, model = best(table[["dose", "y"]], method)
    assert model.names == ("dose",)
    assert np.array_equal(final.argsort(), table.dose.to_numpy().argsort())


@every_method
def test_more_columns_than_rows(task, method):
    table = noise(120, 200, seed=0, task=task)
    table.iloc[:, :12] += 3 * table[["y"]].to_numpy()
    held_out, _, _ = best(table, method, metric="log-loss" if task == "binary" else "rmse")
    assert np.corrcoef(held_out, table.y)[0, 1] > 0.8


@every_method
def test_an_exact_predictor(task, method):
    table = clinic(task=task)
    table["dose"] = (
        table.noise.abs() * (table.y - 0.5) + table.y if task == "binary" else 2 * table.y
    )
    held_out, final, model = best(table, method)
    assert model.names[0] == "dose"
    if task == "binary":
        assert 0 < final.min() < final.max() < 1
        assert ((held_out > 0.5) == table.y).all()
    else:
        assert final == pytest.approx(table.y, abs=0.05)


@every_method
def test_no_variable_correlates_with_the_target_at_all(task, method):
    table = clinic(40, task)
    table = table.loc[table.index.repeat(2)].assign(pair=lambda t: t.index)
    y = np.tile([0, 1], 40) if task == "binary" else np.tile([-1, 1], 40) * table.pair.add(1.5)
    study = quick(table.assign(y=y), method=method, groups="pair")
    assert study.result.recommended == "none"
    assert study.model("10%").variables == ()
    assert study.model().predict(table) == pytest.approx(0.5 * (task == "binary"))


@pytest.mark.parametrize(
    "options", [{}, {"impute": "iterative"}, {"protocol": "classic"}, {"keep": "ward"}]
)
def test_a_model_predicts_what_its_path_did(task, options):
    table = clinic(task=task, blanks=0.1)
    table.loc[:5, "smoker"] = ["pipe", "pipe", "cigars", "snuff", "snuff", "snuff"]
    problem = problem_of(table, **options)
    refit = Refit.of(problem, problem.all_rows, np.arange(0, len(problem.candidates), 9))
    linear, maker = (
        refit.linear(problem, problem.all_rows, refit.candidates),
        ModelMaker(problem, refit),
    )
    for candidate, (expected,) in zip(refit.candidates, linear, strict=True):
        expected = expit(expected) if task == "binary" else expected
        assert maker.model(candidate).predict(table) == pytest.approx(expected, abs=1e-9)


def test_tiny_tables_get_fewer_folds_or_just_work(task):
    table = clinic(60 if task == "binary" else 10, task)
    if task == "binary":
        table["y"] = (table.dose.rank() > 54).astype(int)
    study = quick(table, folds=8, resamples=10, reference=True)
    assert study.result.settings.folds == (6 if task == "binary" else 8)
    assert ("few-folds" in kinds(study)) == (task == "binary")


@pytest.mark.parametrize("method", [one.name for one in METHODS if one.fits_on_demand])
def test_a_few_candidates_alone_get_the_models_of_the_whole_path(task, method):
    problem = problem_of(clinic(task=task), method=method)
    own = np.arange(len(problem.candidates))[problem.spans[method]]
    few, rows = own[[1, 2, len(own) // 2, -1]], problem.all_rows
    alone, among_all = (
        Refit.of(problem, rows, one).linear(problem, rows, few) for one in (few, own)
    )
    assert alone == pytest.approx(among_all, abs=1e-3)
