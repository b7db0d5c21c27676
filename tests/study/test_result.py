"""What a finished study hands out, and how it scores further rules without a refit."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from leanfit.study.problem import Problem
from tests.tables import clinic, quick


def test_another_rule_is_scored_without_refitting(monkeypatch):
    table = clinic()
    asked, usual = quick(table, max_size=2), quick(table)
    monkeypatch.delattr(Problem, "fit")
    assert asked.result.recommended == "max-size-2"
    assert usual.model(max_size=2) == asked.model()
    later, first = usual.table(max_size=2), asked.table()
    pd.testing.assert_frame_equal(*(one.drop(columns="recommended") for one in (later, first)))


def test_the_table_is_scored_on_the_predictions_that_are_handed_out():
    table = clinic()
    table.loc[3, "y"] = None
    study = quick(table, repeats=3, metric="auroc", by="smoker")
    rows = study.predictions()
    assert rows.observed.tolist() == table.y[rows.row - 1].tolist()
    assert rows.groupby(["repeat", "fold"]).size().between(31, 32).all()

    def auroc(part):
        return np.mean([roc_auc_score(r.observed, r.prediction) for _, r in part.groupby("repeat")])

    shown = study.table().loc
    assert shown["within-5", "auroc"] == pytest.approx(auroc(rows))
    gap = shown["within-5", "auroc"] - shown["best", "auroc"]
    assert shown["within-5", "versus_best"] == pytest.approx(gap)
    assert shown["within-5", "share_of_gain"] == pytest.approx(
        1 + gap / (shown["best", "auroc"] - 0.5)
    )
    smokers = rows[(table.smoker[rows.row - 1] == "yes").to_numpy()]
    assert study.result.subgroups[1].performance.scores["auroc"].mean == pytest.approx(
        auroc(smokers)
    )


def test_the_summary_leaves_out_a_subgroup_that_would_give_its_rows_away():
    table = clinic().assign(site=["small"] * 4 + ["large"] * 156)
    assert [one["level"] for one in quick(table, by="site").summary()["subgroups"]] == ["large"]


def test_a_pickled_study_still_prices_other_rules():
    study = quick(clinic(80))
    copy = pickle.loads(pickle.dumps(study))
    assert copy.table(max_size=2).equals(study.table(max_size=2))
