"""The permutation test finds a real signal, and its p-values are uniform on noise."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import kstest

from leanfit.study.yardsticks.permutations import donor_rows, gain_when_shuffled, p_value
from tests.tables import clinic, noise, problem_of, quick

SMALL = {"method": "ridge", "folds": 2, "inner_folds": 2}


def test_a_real_signal_beats_every_shuffle():
    assert quick(clinic(), permutations=9, **SMALL).summary()["p_value"] == 0.1


@pytest.mark.parametrize("size", [1, 4])
def test_p_values_are_uniform_on_noise_even_in_groups(size):
    values = []
    for seed in range(30):
        units = noise(20, 3, seed, "regression").assign(unit=range(20))
        table = units.loc[units.index.repeat(size)].reset_index(drop=True)
        table["x0"] += np.random.default_rng(seed).normal(0, 0.1, len(table))
        problem = problem_of(
            table, **SMALL, **({"groups": "unit"} if size > 1 else {"drop": "unit"})
        )
        values.append(p_value([gain_when_shuffled(problem, shuffle) for shuffle in range(10)]))
    assert kstest(np.subtract(values, 0.05), "uniform").pvalue > 0.01


def test_shuffles_respect_groups_and_time():
    random, unit = np.random.default_rng(0), np.arange(12).repeat(np.arange(12) % 3 + 2)
    table = noise(len(unit), 2, 0, "regression").assign(unit=unit)
    varying = problem_of(table, groups="unit").dataset
    donors = donor_rows(varying, random)
    assert sorted(donors) == list(range(len(unit))) != donors.tolist()
    assert (unit[donors] == unit).all()

    donors = donor_rows(problem_of(table.assign(y=unit * 1.5), groups="unit").dataset, random)
    assert len(set(zip(unit, unit[donors], strict=True))) == len(set(unit[donors])) == 12
    assert (unit[donors] != unit).any()

    donors = donor_rows(replace(varying, groups=None, order=np.arange(len(unit))), random)
    assert set((donors - np.arange(len(unit))) % len(unit)) - {0} == {donors[0]}
