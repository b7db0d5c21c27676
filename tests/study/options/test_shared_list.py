"""Several targets share one short list of variables."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from tests.tables import clinic, quick

SCALES = ["calm", "warm", "keen"]


def questionnaire(rows=400, items=(4, 4, 4)):
    """Each scale is the sum of its items, and the scales have very different units."""
    random, table, scores = np.random.default_rng(0), {}, {}
    for place, (scale, count) in enumerate(zip(SCALES, items, strict=True)):
        noise = np.linspace(0.5, 1.5, count) * (1 + place / 2)
        answers = random.normal(size=(rows, 1)) + noise * random.normal(size=(rows, count))
        table |= {f"{scale}_{i}": answers[:, i] for i in range(count)}
        scores[scale] = answers.sum(axis=1) * 100**place
    return pd.DataFrame(table | scores)


def run(table, **options):
    return quick(table, target=SCALES, **options)


def mean_r2(table, names):
    x, y = np.c_[np.ones(len(table)), table[list(names)]], table[SCALES].to_numpy()
    return 1 - (np.linalg.lstsq(x, y)[1] / len(y) / y.var(axis=0)).mean()


def test_the_list_is_the_best_of_all_lists_of_its_length(tmp_path):
    table = questionnaire()
    study = run(table, max_size=3, resamples=5)
    study.save(tmp_path)
    for size in 3, 4:
        best = max(combinations(table.columns[:12], size), key=lambda one: mean_r2(table, one))
        assert set(study.model(max_size=size).names) == set(best)
    assert {name.split("_")[0] for name in study.model().names} == set(SCALES)
    assert len(study.model(tolerance="20%").names) < len(study.model(rule="best").names)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "The 3 targets share 3 variables" in page


def test_a_long_scale_does_not_crowd_out_the_short_ones():
    study = run(questionnaire(200, (320, 4, 4)), max_size=3, method="stepwise")
    assert {name.split("_")[0] for name in study.model().names} == set(SCALES)


def test_the_list_honours_blocks_costs_and_kept_variables():
    options = {"block": "page=warm_*", "costs": {"page": 2, "calm_*": 9, "keen_*": 1}}
    study = run(questionnaire(), keep="keen_0", max_size=3, method="stepwise", **options)
    assert set(study.model().names) == {"keen_0", "warm_0", "warm_1", "warm_2", "warm_3"}


def test_several_targets_are_scored_by_their_mean_r2():
    table = clinic(task="regression")
    table["z"] = 1000 * (table.echo + table.noise.shift(1, fill_value=0) * 9)
    study = quick(table, ["y", "z"], reference=True)
    result, rows = study.result, study.predictions()
    assert (result.settings.methods, result.settings.metric) == (
        ("stepwise", "ridge", "pca", "pls"),
        "r2",
    )
    each = [r2_score(table[name], rows[f"prediction_{name}"]) for name in "yz"]
    held_out = result.recommended_choice.held_out
    assert held_out.scores["r2"].mean == pytest.approx(np.mean(each))
    assert [one.scores["r2"].mean for one in held_out.per_target.values()] == pytest.approx(each)
    assert min(each) > 0.6


@pytest.mark.parametrize("allowed", [{}, {"pairs": "auto"}, {"shape": "auto"}])
def test_a_list_that_is_fixed_in_advance_gets_plain_lines(allowed):
    table = questionnaire(items=(2, 2, 2))
    study = run(table, keep="*", **allowed)
    page = study._report().html
    assert "took each number as a straight line" in page and "Products of two" not in page
    predicted = study.model().predict(table)
    # Each scale is exactly the sum of its items.
    assert r2_score(table[SCALES], predicted, multioutput="raw_values").min() > 0.999
