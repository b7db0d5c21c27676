"""A planted pair is found, and noise makes none."""

from dataclasses import replace

from tests.methods.shapes.planted import bent, models
from tests.tables import noise


def test_a_pair_is_found_though_neither_variable_acts_alone():
    table = noise(400, 10, 0, "regression")
    model = models(table.assign(y=table.y + table.x3 * table.x7))[2][2]
    assert [set(pair.names) for pair in model.pairs] == [{"x3", "x7"}]


def test_a_product_needs_both_its_variables():
    problem, refit, _ = models(bent(300))
    path = refit.path
    last = replace(path, coef=path.coef[-1:] * (path.terms == path.terms[-1]))
    assert problem.variables_of(last)[0].tolist() == [False, False, True, True, False]


def test_noise_that_grows_with_two_variables_is_no_pair():
    tables = (noise(400, 4, seed, "regression") for seed in range(20))
    found = [models(t.assign(y=t.x0 + t.x1 + t.y * (t.x0 * t.x1).abs()))[2][4] for t in tables]
    assert sum(bool(one.pairs) for one in found) <= 1
