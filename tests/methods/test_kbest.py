"""K-best ranks as the F test does, within its budget."""

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import f_regression

from leanfit.methods import kbest
from tests.methods.folds import mixed, models, numeric, order_of_entry, replanned, training_of
from tests.solver.naive import table
from tests.solver.reference import FAMILIES

each_family = pytest.mark.parametrize("family", FAMILIES)


@each_family
@pytest.mark.parametrize("seed", range(4))
def test_kbest_ranks_by_the_f_test(family, seed):
    training = mixed(family, seed)
    x, y = training.x, training.y[:, 0]
    p = list(f_regression(x[:, :6], y)[1])
    for levels in (x[:, 6:9], x[:, 9:]):
        p.append(stats.f_oneway(*(y[level > 0] for level in levels.T)).pvalue)
    assert order_of_entry("kbest", training) == np.argsort(p).tolist()


def test_the_f_test_still_ranks_where_p_underflows():
    r2 = np.linspace(0.01, 0.99, 400)
    one, five = (kbest.log_p_value(r2, np.full(400, rank), 5000) for rank in (1, 5))
    assert (np.diff(one) < 0).all()
    assert (one < five).all()
    # With two degrees of freedom the tail is (1 - R²)^((n - 3) / 2).
    np.testing.assert_allclose(
        kbest.log_p_value(r2, np.full(400, 2), 5000), 2498.5 * np.log1p(-r2), atol=0.01
    )


def test_kbest_passes_over_what_it_cannot_afford():
    training = numeric("gaussian")
    first, second, third, *_ = order_of_entry("kbest", training)
    costs = np.where(np.arange(9) == first, 10.0, 1.0)
    found = models("kbest", replanned(training, costs=costs, sizes=np.array([2.0, 11.0])))
    assert (found[0][3], found[3][3]) == ({second, third}, {first, second})


def test_kbest_ranks_by_the_analysis_of_variance_among_classes():
    x, y = table("multinomial", 200, 9)
    order = np.argsort(stats.f_oneway(*(x[y == k] for k in range(4))).pvalue)
    found = [variables for *_, variables in models("kbest", training_of(x, y, "multinomial"))]
    assert found[::3] == [set(order[: size + 1].tolist()) for size in range(9)]
