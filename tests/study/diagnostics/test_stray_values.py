"""A code among the values is reported or asked about, and an honest far value is not."""

import numpy as np
import pytest

from leanfit.checker.strays import strays
from leanfit.errors import InputError
from leanfit.study.diagnostics.far_values import far_findings
from tests.data.checking.tables import SHUFFLED, far
from tests.data.plain import clean, dataset, values

HEIGHTS = np.random.default_rng(0).normal(170, 9, 200).round()


TICKS = np.arange(200) % 2


@pytest.mark.parametrize("code", [0, 99, 999, -999, 9999])
def test_a_code_far_from_the_other_values_is_reported_under_the_classic_protocol(code):
    frame = clean(weight=np.r_[code, 50 + SHUFFLED[1:] / 4])
    data = dataset(frame, protocol="classic")
    (finding,) = far(data)
    assert (finding.kind, finding.variables) == ("sentinel", ("weight",))
    assert f"If {code} means" in finding.private
    assert values(data.table)["weight"][0] == code
    blanked = dataset(frame, missing=f"weight={code}")
    assert (values(blanked.table)["weight"][0], far(blanked)) == (None, [])
    assert blanked.missing_codes == {"weight": (str(code),)}


@pytest.mark.parametrize(
    ("y", "stray", "rows"),
    [
        *((HEIGHTS, *it) for it in [(1700, 1), (17, 1), (999, 6), (-9, 10), (0, 12)]),
        *((TICKS, *it) for it in [(11, 1), (2, 1), (9, 12), (-1, 3)]),
        (np.exp((HEIGHTS - 170) / 9).round(2), 9999, 2),
    ],
)
def test_no_stray_value_of_the_target_decides_a_study(y, stray, rows):
    frame = clean(200, y=np.r_[[stray] * rows, y[rows:]])
    with pytest.raises(InputError, match=f"(?s)row 1, .*--missing y={stray}.*--numeric y"):
        dataset(frame)
    left_out = dataset(frame, missing=f"y={stray}").outcome
    assert left_out.values[:, 0].tolist() == y[rows:].tolist()
    assert left_out.task == ("binary" if y is TICKS else "regression")
    assert dataset(frame, numeric="y").outcome.values[0, 0] == stray


@pytest.mark.parametrize(
    "y",
    [
        np.r_[60, np.exp((HEIGHTS[1:] - 170) / 9)],
        np.r_[[0] * 170, [1] * 29, 2],
        np.r_[[0] * 170, [1] * 29, 3],
        np.r_[[0] * 80, HEIGHTS[80:]],
    ],
)
def test_costs_counts_and_common_zeros_are_studied_as_they_are(y):
    assert dataset(clean(200, y=y)).outcome.values[:, 0].tolist() == y.tolist()


@pytest.mark.parametrize(
    "draw",
    [
        lambda random: random.lognormal(0, 2, 50),
        lambda random: np.floor(1 + random.pareto(1.5, 100)),
        lambda random: 1.0 * random.negative_binomial(0.1, 0.1, 100),
        lambda random: (random.random(200) < 0.08) * random.lognormal(7, 1.3, 200).round(),
    ],
)
def test_an_honest_heavy_tail_hardly_ever_stops_a_study(draw):
    random = np.random.default_rng(0)
    assert sum(strays(draw(random)).any() for _ in range(300)) <= 4


def test_a_far_count_may_be_that_of_a_long_exposure():
    years = np.r_[900, TICKS[1:] + 1]
    assert (
        dataset(clean(200, y=years * 3 + HEIGHTS % 3, t=years), exposure="t").outcome.task
        == "count"
    )


def test_a_code_in_the_target_that_decides_nothing_is_reported():
    y = np.r_[99, np.linspace(0, 30, 1999)]
    assert [one.kind for one in far_findings(dataset(clean(2000, y=y)))] == ["sentinel"]


@pytest.mark.parametrize(
    "column",
    [
        np.r_[[0] * 30, SHUFFLED[:30] + 1],
        np.r_[[0] * 30, SHUFFLED[:30] % 12 * 5 + 5],
        np.r_[[0] * 30, np.linspace(-2, 6, 30)],
        np.r_[99, SHUFFLED[1:] % 50 + 40],
        [0, 50, 51] * 20,
        np.r_[[0] * 40, SHUFFLED[:20] * 1000 + 75_000],
    ],
)
def test_honest_values_are_no_codes(column):
    assert far(dataset(clean(x=column), protocol="classic")) == []
