"""The test behind the verdict, on predictions made up so that hundreds of tables take no time."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from leanfit.link import IDENTITY
from leanfit.metrics.predicted import Predicted
from leanfit.study.scoring.slope_test import slope_z, slope_z_within
from leanfit.study.verdict import CLEAR, SIGNAL
from tests.tables import noise, problem_of

ROWS, TABLES = 240, 300
PERIOD, SITE, PERSON = np.arange(ROWS) // 48, np.arange(ROWS) // 40, np.arange(ROWS) // 4


@pytest.fixture(scope="module")
def dataset():
    return problem_of(noise(ROWS, 1, 0, "regression")).dataset


def predicted(values):
    return Predicted(np.broadcast_to(values, (1, 1, ROWS)), IDENTITY)


def z_of(dataset, y, model, baseline=0.0, **units):
    tested = replace(dataset, outcome=replace(dataset.outcome, values=y[:, None]), **units)
    return slope_z(tested, PERIOD[None], predicted(model), predicted(baseline))


def test_on_rows_it_is_the_slope_over_its_sandwich_error(dataset):
    x, error = np.random.default_rng(0).normal(size=(2, ROWS))
    y = 0.2 * x + error * np.exp(x / 2)
    design = np.c_[np.ones(ROWS), x]
    solver = np.linalg.pinv(design)
    left = (y - design @ solver @ y) ** 2 / (1 - np.diag(design @ solver))
    t = solver[1] @ y / np.sqrt(solver[1] ** 2 @ left)
    assert z_of(dataset, y, x) == pytest.approx(stats.norm.isf(stats.t.sf(t, ROWS - 2)), abs=0.02)
    assert z_of(dataset, y, x / 1000) == pytest.approx(z_of(dataset, y, x))


def test_a_few_rows_without_a_rare_event_do_not_confirm_each_other(dataset):
    """One table in four has no event among these 27 rows, so their like errors prove nothing."""
    y, lower = np.arange(ROWS) % 20 == 0, np.arange(ROWS) < 29
    x = -1.0 * (lower & ~y)
    assert z_of(dataset, y * 1.0, x) == pytest.approx(stats.pearsonr(x, y)[0] * ROWS**0.5, abs=0.05)


def shared(units):
    return lambda random: random.normal(size=ROWS)[units] + random.normal(size=ROWS)


def walk(random):
    return random.normal(size=ROWS).cumsum()


def walks_of_four_shops(random):
    return random.normal(size=(ROWS // 4, 4)).cumsum(axis=0).ravel()


KINDS = {
    "rows": (lambda random: random.normal(size=ROWS), {}),
    "people": (shared(PERSON), {"groups": PERSON}),
    "sites": (shared(SITE), {"groups": SITE}),
    "walks": (walk, {"order": np.arange(ROWS)}),
    "shops": (walks_of_four_shops, {"order": PERSON}),
    "one walk for all shops": (
        lambda random: walk(random)[PERSON] + random.normal(size=ROWS),
        {"order": PERSON},
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_unrelated_predictions_seldom_pass_and_related_ones_do(dataset, kind):
    (draw, units), random = KINDS[kind], np.random.default_rng(0)
    pairs = [(draw(random), draw(random)) for _ in range(TABLES)]
    by_luck = np.array([z_of(dataset, y, x, **units) for y, x in pairs])
    assert np.mean(by_luck > SIGNAL) <= 0.07
    assert np.mean(by_luck > CLEAR) <= 0.03
    assert np.mean([z_of(dataset, y + x, x, **units) > CLEAR for y, x in pairs[:40]]) >= 0.85


def test_only_what_a_model_adds_to_its_baseline_counts(dataset):
    age, marker, junk, error = np.random.default_rng(0).normal(size=(4, ROWS))
    y = 3 * age + marker + error
    assert z_of(dataset, y, 3 * age + junk, 3 * age) < SIGNAL
    assert z_of(dataset, y, 3 * age + marker, 3 * age) > CLEAR
    assert z_of(dataset, y, 3 * age, 3 * age) == 0


def test_the_level_of_a_batch_counts_for_nothing_within_it(dataset):
    marker, error = np.random.default_rng(0).normal(size=(2, ROWS))
    outcome = replace(dataset.outcome, values=(SITE + marker + error)[:, None])
    assert slope_z_within(outcome, SITE, predicted(1.1 * SITE), predicted(0.0)) == 0
    assert slope_z_within(outcome, SITE, predicted(SITE + marker), predicted(0.0)) > CLEAR
