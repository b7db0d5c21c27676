"""Numbers, levels and blanks become terms, by what the training rows alone show."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from tests.tables import clinic, problem_of


def encoded(column, training_rows, **options):
    """Return the design of every row, as learned from the first `training_rows`."""
    y = np.random.default_rng(0).normal(size=len(column))
    problem = problem_of(pd.DataFrame({"v": column, "y": y}), **options)
    encoder, _ = problem.training(np.arange(training_rows))
    return problem.design(encoder, problem.all_rows)[:, encoder.factor > 0]


def standardised(*terms, rows):
    """Standardise by the first `rows`, and scale down each term that rests on few of them."""
    raw = np.column_stack(terms).astype(float)
    varied = [rows - np.unique(term, return_counts=True)[1].max() for term in raw[:rows].T]
    sparse_factor = np.minimum(np.array(varied) / 2 / rows**0.5, 1)
    return StandardScaler().fit(raw[:rows]).transform(raw) * sparse_factor


def test_the_default_design_matches_a_plain_one():
    table = clinic(blanks=0.1)
    problem = problem_of(table, only=["dose", "ward", "smoker"])
    encoder, training = problem.training(np.arange(100))
    expected = standardised(
        table.dose.fillna(table.dose[:100].mean()),
        table.dose.isna(),
        *(table.ward == level for level in ("east", "north", "west")),
        table.ward.isna(),
        table.smoker == "yes",
        rows=100,
    )
    assert training.x == pytest.approx(expected[:100])
    assert problem.design(encoder, np.arange(100, 160)) == pytest.approx(expected[100:])


def test_levels_with_under_five_training_rows_are_pooled():
    column = pd.Series(["a"] * 9 + ["b"] * 4 + ["c"] * 5 + ["d"] * 2 + ["b"] * 9)
    expected = standardised(column == "a", column == "c", column.isin(["b", "d"]), rows=20)
    assert encoded(column, 20) == pytest.approx(expected)


def test_an_unseen_level_or_blank_takes_the_average_effect():
    design = encoded(["a", "b", "c"] * 6 + ["new", None], 18)
    assert design.shape[1] == 3
    assert not design[18:].any()


def test_an_unseen_whole_number_takes_the_nearest_level():
    design = encoded([1, 3, 7] * 6 + [0, 2, 6, 9], 18, categorical="v")
    assert np.array_equal(design[18:], design[[0, 0, 2, 2]])


def test_an_unseen_fraction_takes_the_average_effect():
    assert not encoded([1.5, 3, 7] * 6 + [6], 18, categorical="v")[18].any()


def test_terms_are_named():
    problem = problem_of(clinic(blanks=0.1), only=["dose", "smoker"])
    encoder, _ = problem.training()
    names = [encoder.term_name(problem.layout, problem.dataset.table, term) for term in range(3)]
    assert names == ["dose", "dose is blank", "smoker = yes"]


def test_classic_dummies_drop_the_first_seen_level_and_are_not_scaled():
    design = encoded(["b", "c", "d"] * 6 + ["a"], 18, protocol="classic")
    assert design[[0, 1, 2, 18]] + 1 / 3 == pytest.approx(
        np.array([[0, 0], [1, 0], [0, 1], [0, 0]])
    )


def test_weights_set_the_centre_but_not_what_is_rare():
    weights = np.random.default_rng(1).uniform(1, 3, 100)
    table = clinic(100).assign(w=np.where(np.arange(100) < 2, 500.0, weights))
    table.loc[:1, "ward"] = "south"
    encoder, training = problem_of(table, weights="w", only=["dose", "ward"]).training()
    assert encoder.centre[0] == pytest.approx(np.average(table.dose, weights=table.w))
    assert table.w.to_numpy() @ training.x == pytest.approx(0, abs=1e-9)
    assert np.count_nonzero(encoder.factor) == 4


def test_held_out_rows_beyond_the_training_rows_follow_the_line():
    y = np.random.default_rng(0).normal(size=100)
    table = pd.DataFrame({"depth": np.arange(100.0) * 1.5, "y": y})
    problem = problem_of(table, numeric="depth", order="none")
    encoder, _ = problem.training(np.arange(50))
    x = encoder.design(problem.layout, problem.dataset.table, np.arange(100))[:, 0]
    assert np.diff(x) == pytest.approx(x[1] - x[0])
