"""The model that ships is like those that were scored, and has one score."""

import numpy as np
import pytest

import leanfit
from leanfit.study.rules import Rule
from tests.tables import clinic, noise, quick


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_rules_that_give_one_model_give_one_score(task):
    result = quick(clinic(task=task), repeats=2).result
    limited = [result.choose(Rule("max-size", size)) for size in range(8)]
    scores = {}
    for choice in *result.choices.values(), *result.tolerances, *limited:
        score = choice.held_out.scores[result.settings.metric]
        assert scores.setdefault(choice.model.equation(), score) == score
        if choice.model == result.choices["best"].model:
            assert (choice.versus_best.mean, choice.share_of_gain) == (0, 1)
    assert 3 <= len(scores) < 12


@pytest.mark.parametrize("seed", range(2))
def test_the_scored_models_are_as_large_as_the_one_that_ships(seed):
    table = noise(100, 60, seed, "regression")
    table["y"] += 0.25 * table.drop(columns="y").sum(axis=1)
    for choice in quick(table).result.choices.values():
        assert np.median(choice.fold_sizes) == pytest.approx(choice.size, rel=0.2)


def test_on_a_small_wide_table_best_does_not_lose_to_ridge(public_tables):
    study = leanfit.run(public_tables / "leukemia.csv", target="CLASS", repeats=2, jobs=1)
    assert study.table().loc["best", "auprc"] >= 0.97
    assert "leak" not in [finding.kind for finding in study.result.findings]


def test_a_clear_ranking_is_a_signal_though_one_fold_is_overconfident(public_tables):
    summary = quick(public_tables / "mice.xls", "Genotype", drop="class").summary()
    assert summary["signal"]
    assert not summary["weak_evidence"]
