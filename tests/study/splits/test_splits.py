"""Splits are pairs of training and test rows, and match scikit-learn's folds."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

import leanfit
from leanfit.study.splits.units import Units
from tests.tables import clinic, kinds, problem_of, quick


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


def test_a_fold_per_group_is_not_repeated():
    table = clinic().assign(site=np.arange(160) % 3)
    study = quick(table, groups="site", repeats=20, method="kbest")
    assert (study.result.settings.folds, study.result.settings.repeats) == (3, 1)
    assert study.result.choices["best"].held_out.scores["auprc"].split_range is None
    assert "too few groups for 5 folds" in kinds(study)["few-folds"].message


def test_few_groups_of_one_class_each_share_folds():
    table = clinic()
    table["litter"] = np.arange(160) % 3 + 3 * table.y
    result = quick(table, groups="litter", method="kbest").result
    assert table.y.groupby(result.splits.test_fold[0]).nunique().tolist() == [2, 2, 2]
    assert result.choices["best"].held_out.scores["auroc"].mean > 0.75


def test_with_fewer_groups_than_folds_each_is_a_fold():
    table = clinic().assign(site=np.arange(160) % 3)
    (folds,) = quick(table, groups="site").result.splits.test_fold
    assert pd.crosstab(folds, table.site).astype(bool).sum().tolist() == [1, 1, 1]
