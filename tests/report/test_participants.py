"""The table of participants is right, and gives no few rows away."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from leanfit.report.participants import RARE, participants
from tests.tables import clinic, problem_of


@pytest.mark.parametrize("weighted", [False, True])
def test_participants_agree_with_numpy_and_pandas(weighted):
    table = clinic(200, blanks=0.1)
    table.loc[:1, "ward"] = "lone"
    weights = np.random.default_rng(0).lognormal(size=200) if weighted else np.ones(200)
    given = (table.assign(w=weights), {"weights": "w"}) if weighted else (table, {})
    found, y = participants(problem_of(given[0], **given[1]).dataset), table["y"]
    assert (found.groups, found.rows) == (("all", "0", "1"), (200, 200 - y.sum(), y.sum()))

    lines = found.lines.set_index(["variable", "level"]).sort_index()
    rows = (y == 1) & table["age"].notna()
    age, own, n = table["age"][rows], weights[rows], rows.sum()
    sd = np.sqrt(np.cov(age, aweights=own, ddof=0) * n / (n - 1))
    assert_allclose(lines.loc[("age", ""), ["mean_2", "sd_2"]], [np.average(age, weights=own), sd])
    assert lines.loc[("age", ""), "blanks"] == table["age"].isna().sum()

    ward, wards = lines.loc["ward"], table["ward"].replace("lone", RARE)
    assert ward.index.tolist() == [RARE, "east", "north", "west"]
    assert_allclose(ward[["count_1", "count_2"]], pd.crosstab(wards, y))
    assert_allclose(ward["share_0"], pd.Series(weights).groupby(wards).sum() / weights.sum())


def test_no_mean_gives_away_a_few_rows_by_subtraction():
    table = clinic(200)
    table["age"] = table["age"].mask((table["y"] == 1) & (table["y"].cumsum() > 1))
    age = participants(problem_of(table).dataset).lines.set_index("variable").loc["age"]
    assert age["mean_0"] == pytest.approx(table["age"].mean())
    assert age[["mean_1", "mean_2", "sd_1", "sd_2"]].isna().all()


def test_a_mean_is_not_bent_by_a_code_and_gives_away_no_far_value():
    def described(far):
        table = clinic(300)
        table.loc[:29, "age"], table.loc[30, "age"], table.loc[31, "age"] = -99, far, np.nan
        lines = participants(problem_of(table).dataset).lines.set_index(["variable", "level"])
        return table, lines.sort_index().loc["age"]

    table, age = described(9_876.5)
    assert age.loc["", "mean_0"] == pytest.approx(table["age"][32:].mean(), abs=0.5)
    assert age.loc["exactly -99", ["count_0", "share_0", "blanks"]].tolist() == [30, 0.1, 1]
    assert age.loc["", "blanks"] == 1
    pd.testing.assert_frame_equal(age, described(123_456.7)[1])
