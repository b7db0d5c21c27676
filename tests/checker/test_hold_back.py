"""The rows for a last test take no part in the study, and neither do their relatives."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from leanfit.checker.prepare import prepare
from leanfit.data.values.conform import conform
from leanfit.errors import InputError
from leanfit.settings import Options
from tests.data.checking.tables import UNIT, noise, repeated
from tests.data.plain import clean, dataset, found, kinds, values


@pytest.mark.parametrize("columns", [3, 6])
def test_no_copy_of_a_test_row_is_studied(columns):
    frame = noise(60, columns).assign(y=np.arange(60) / 7, part="a")
    both = pd.concat([frame, frame[:20].assign(part="b")])
    data, test = prepare(both, Options.parse(target="y", test="part=b"))
    assert (data.source_rows.tolist(), len(test)) == (list(range(20, 60)), 20)
    with pytest.raises(InputError, match=r"(?s)Nothing is left to study.*--groups none"):
        dataset(pd.concat([frame, frame.assign(part="b")]), test="part=b")


@pytest.mark.parametrize("name", ["patient_id", "nest"])
def test_no_group_of_a_test_row_is_studied(name):
    late = (UNIT < 10) & (np.arange(240) % 6 == 5)
    frame = repeated().assign(**{name: UNIT}, late=late)
    data = dataset(frame, test="late=True")
    assert data.source_rows.tolist() == list(range(60, 240))
    assert ("test-groups", name) in found(data)
    assert len(dataset(frame, test="late=True", groups="none").table) == 230


def test_held_back_rows_keep_their_weights_and_exposure():
    random = np.random.default_rng(0)
    frame = clean(120, w=random.uniform(1, 9, 120), years=random.uniform(1, 5, 120))
    frame = frame.assign(y=random.poisson(frame.years), late=np.arange(120) >= 80)
    options = {"weights": "w", "exposure": "years", "method": "kbest", "repeats": 1, "jobs": 1}
    outcome = leanfit.run(frame, "y", test="late=True", **options).test.outcome
    np.testing.assert_allclose(outcome.exposure, frame.years[80:])
    np.testing.assert_allclose(outcome.weights / outcome.weights[0], frame.w[80:] / frame.w[80])


@pytest.mark.parametrize(
    ("test", "held"),
    [
        ("n>=25", range(50, 60)),
        ("n > 25", range(51, 60)),
        (["n>=5", "n<10"], range(10, 20)),
        (["n<=1", "n>28"], [0, 1, 2, 57, 58, 59]),
        ("day>=2020", range(31, 60)),
        ("day>2019-12", range(31, 60)),
        ("day<=2019-12-10", range(10)),
        ("stamp<2019-12-10", range(9)),
    ],
)
def test_ranges_are_held_back(test, held):
    days = pd.date_range("2019-12-01 09:30", periods=60)
    frame = clean(n=np.arange(60) / 2, day=days.strftime("%d/%m/%Y %H:%M"))
    frame["stamp"] = days.strftime("%Y%m%d").astype(int)
    assert prepare(frame, Options.parse(target="y", test=test))[1].positions.tolist() == list(held)


def test_held_back_rows_take_no_part():
    frame = clean(year=[2020, 2021, 2022] * 20)
    frame.loc[frame.year == 2022, "site"] = "east"
    data, test = prepare(frame, Options.parse(target="y", test="year=2022.0"))
    assert data.source_rows.tolist() == frame.index[frame.year < 2022].tolist()
    assert test.positions.tolist() == frame.index[frame.year == 2022].tolist()
    assert "east" not in data.table.variables[2].levels
    assert "year" not in kinds(data)
    assert values(conform(test, data.table.variables, {}))["site"] == ["east"] * 20
