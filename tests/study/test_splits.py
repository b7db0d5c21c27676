import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

import leanfit
from leanfit.study.splits.units import Units
from tests.tables import clinic, problem_of


@given(st.integers(0, 2**32 - 1), st.integers(2, 7), st.integers(0, 50), st.booleans())
def test_the_folds_are_scikit_learns(seed, folds, more, binary):
    random = np.random.default_rng(seed)
    y = random.permutation(np.append(np.arange(2 * folds) % 2, random.random(more) < 0.3)) == 1
    units = Units(np.arange(len(y)), len(y), y if binary else None, len(y))
    ours = [(one.train.tolist(), one.test.tolist()) for one in units.split(folds, 3, seed)]
    kind = RepeatedStratifiedKFold if binary else RepeatedKFold
    theirs = kind(n_splits=folds, n_repeats=3, random_state=seed).split(y, y)
    assert ours == [(train.tolist(), test.tolist()) for train, test in theirs]


def test_a_row_may_never_be_tested_and_training_need_not_be_all_the_rest():
    table, rows = clinic(task="regression"), np.arange(160)
    pairs = ((rows[start - 60 : start - 10], rows[start : start + 40]) for start in (70, 120))
    study = leanfit.run(table, "y", cv=pairs, method="kbest", by="smoker", compare="age", jobs=1)
    predictions = study.predictions(max_size=0)
    assert predictions.row.tolist() == [*range(71, 111), *range(121, 161)]
    means = [table.y[10:60].mean(), table.y[60:110].mean()]
    assert predictions.iloc[:, -1].tolist() == pytest.approx(np.repeat(means, 40))
    assert sum(part.rows for part in study.result.subgroups) == 80
    assert "<iframe" in study._repr_html_()


def test_a_share_of_the_training_units_keeps_groups_whole_and_the_test_rows():
    table = clinic().assign(person=np.arange(160) // 4)
    units = Units.of(problem_of(table, groups="person").dataset)
    for split in units.split(4, 1, 0):
        quarter, half = (units.thinned(split, share, 0) for share in (0.25, 0.5))
        assert set(quarter.train) < set(half.train) < set(split.train)
        assert half.test.tolist() == split.test.tolist()
        people = table.person[half.train].unique()
        assert table.person.isin(people).sum() == len(half.train)
        assert len(people) == pytest.approx(table.person[split.train].nunique() / 2, abs=1)
