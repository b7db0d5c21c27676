"""Variables that are measured together count once, and a budget buys the right ones."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from leanfit.cli.result import study_text
from leanfit.estimators import LeanRegressor
from leanfit.study.folds.fold import run_fold
from leanfit.study.splits.pairs import Split
from tests.outcomes import OPTIONS, with_outcome
from tests.tables import problem_of, quick

BLOCKS = ["survey=survey_*", "blood=blood_*", "scan=scan_*"]
COSTS = {"survey": 5, "blood": 80, "scan": 400}


def panels(rows=500, surveyed=30):
    """The survey tells most, though each question is weaker than one analyte. The scan is noise."""
    random = np.random.default_rng(0)
    widths = {"survey": surveyed, "blood": 6, "scan": 5}
    names = [f"{block}_{i}" for block, width in widths.items() for i in range(width)]
    table = pd.DataFrame(random.normal(size=(rows, len(names))), columns=names)
    truth = 0.18 * table.iloc[:, :30].sum(axis=1) + 0.55 * table.blood_0
    return table.assign(y=truth + random.normal(size=rows))


@pytest.fixture(scope="module")
def priced():
    return quick(panels(), block=BLOCKS, costs=COSTS, max_size=100, resamples=10)


def test_a_budget_buys_the_right_blocks_and_pays_once_for_each(priced):
    summary = priced.summary()
    model = summary["models"][summary["recommended"]]
    assert (sorted(model["blocks"]), model["size"]) == (["blood", "survey"], 85)
    assert summary["settings"]["costs"] == COSTS
    assert summary["stability"]["blocks"] == {"survey": 1, "blood": 1, "scan": 0}
    assert summary["stability"]["index"] == 1
    # This budget would buy the blood panel instead, whose one analyte is the strongest variable.
    assert priced.table(max_size=80).loc["max-size-80", "blocks"] == "survey"


def test_the_answer_and_the_report_name_the_blocks(priced, tmp_path):
    answer = priced.summary()["answer"]
    assert "2 of 3 measurements, costing 85 of 485" in answer and "survey (" in answer
    priced.save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert 'id="blocks"' in page and "does without scan" in page


def test_without_costs_a_block_counts_as_one():
    study = quick(panels(), block={"survey": "survey_*"}, max_size=2, method="stepwise")
    assert set(study.model().names) == {"blood_0", *(f"survey_{i}" for i in range(30))}
    assert study.summary()["models"]["max-size-2"]["size"] == 2
    assert "measurements" in study_text(study)


@pytest.mark.parametrize("method", ["kbest", "stepwise", "lasso", "elastic-net", "additive"])
def test_keeping_one_member_frees_the_rest_of_its_block(method):
    options = {"block": BLOCKS, "costs": COSTS, "keep": "blood_3", "max_size": 80}
    names = quick(panels(300), method=method, **options).model().names
    assert {"blood_0", "blood_3"} <= set(names) and all(n.startswith("blood") for n in names)


def test_keeping_a_block_by_its_name_keeps_its_usable_columns():
    table = panels(120).assign(scan_same=1.0)
    study = quick(table, block=BLOCKS, keep="Scan", drop="scan_4", max_size=1, method="stepwise")
    assert set(study.model().names) == {f"scan_{i}" for i in range(4)}


def test_a_fold_buys_its_blocks_without_the_rows_that_test_it():
    table, split = (
        panels(120),
        Split.of(np.arange(120) >= 24, np.arange(120) < 24),
    )
    spoiled = table.assign(y=table.y + 5 * table.scan_0 * (table.index < 24))
    spoiled.loc[:23, "survey_0"] *= 3
    one, other = (
        run_fold(problem_of(each, "y", block=BLOCKS, costs=COSTS, repeats=1), split)
        for each in (table, spoiled)
    )
    np.testing.assert_allclose(one.inner.loss, other.inner.loss)
    np.testing.assert_allclose(one.refit.path.coef, other.refit.path.coef)


def test_a_block_with_more_columns_than_rows_can_be_bought():
    table, random = panels(80, surveyed=150), np.random.default_rng(1)
    trait = random.normal(size=80)
    table.iloc[:, :150] += 0.5 * trait[:, None]
    study = quick(table.assign(y=trait), block=BLOCKS, max_size=1, method="stepwise")
    assert study.table().loc["max-size-1", "blocks"] == "survey"
    assert study.table().loc["max-size-1", "r2"] > 0.85


@pytest.mark.parametrize("family", OPTIONS)
def test_every_family_takes_blocks(family):
    blocks = {"chart": ["dose", "ward"], "other": ["age", "noise"]}
    table = with_outcome(family, blanks=0.05).drop(columns="echo")
    study = quick(table, block=blocks, max_size=1, method="stepwise", **OPTIONS[family])
    assert set(study.model().names) == {"dose", "ward"}


def test_a_column_that_is_named_outright_leaves_the_block_of_a_pattern():
    checked = leanfit.check(panels(60), "y", block=["rest=*", "marker=blood_0"])
    assert "rest (40 columns) and marker (1 column)" in " ".join(checked.design)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"block": ["a=blood_*", "b=*_1"]}, "blood_1 is in both a and b"),
        ({"block": ["a=blood_*", "b=*_1"], "keep": "a"}, "blood_1 is in both a and b"),
        ({"block": ["a=blood_1", "b=blood_1"]}, "blood_1 is in both a and b"),
        ({"block": "scan_0=blood_*"}, "both a block and a column"),
        ({"block": "blood=lab_*"}, "No column matches"),
        ({"block": BLOCKS, "costs": {"blood_*": 80, "*": 1}}, "one row named blood"),
        ({"block": BLOCKS, "costs": {"blood": 80}}, "no cost for survey and scan"),
    ],
)
def test_blocks_that_make_no_sense_are_questioned(options, message):
    (question,) = leanfit.check(panels(60), "y", **options).questions
    assert message in question.message and "--" not in question.message


@pytest.mark.parametrize("budget", [5, 85])
def test_an_estimator_spends_its_budget_as_a_study_does(budget):
    table = panels()
    fitted = LeanRegressor(block=BLOCKS, costs=COSTS, max_size=budget)
    fitted.fit(table.drop(columns="y"), table.y)
    bought = {name.split("_")[0] for name in fitted.model_.names}
    assert sum(COSTS[block] for block in bought) == budget
