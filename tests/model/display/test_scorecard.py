"""A scorecard's points must give the model's odds, in its table and in the exports."""

import io
import math
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import leanfit
from leanfit import InputError
from leanfit.model.export.scorecard import rounding_loss
from tests.model.display.by_hand import row_that_applies
from tests.model.examples import (
    CLINIC,
    POINTS,
    SHAPED,
    categorical,
    model,
    naive,
    random_rows,
    trained,
)

STORED = Path(__file__).parents[1]
ROWS = STORED / "format-3" / "rows.csv"
SCORECARD = leanfit.load(STORED / "format-3" / "scorecard.json")


def scorecard(model, **scale):
    return pd.read_csv(io.StringIO(model.export("scorecard", **scale)), keep_default_na=False)


def test_the_score_is_what_a_person_adds_up_from_the_scorecard():
    card = scorecard(SCORECARD, pdo=33).set_index(["variable", "bin"])
    row = {"dose": 0.0, "pain": "Often", "signs": "rash;fever"}
    picked = [("(base)", "every row"), ("dose", card.loc["dose"].index[0]), ("pain", "Often")]
    for name in card.index.unique("variable"):
        if name.startswith("signs: "):
            picked.append((name, "yes" if name.removeprefix("signs: ") in row["signs"] else "no"))
    found = SCORECARD.results(pd.DataFrame([row]), pdo=33)
    assert found.score[0] == card.points[picked].astype(int).sum()


def test_sql_gives_the_same_score_and_decision():
    with sqlite3.connect(":memory:") as database:
        pd.read_csv(ROWS).to_sql("data", database)
        found = pd.read_sql(SCORECARD.export("sql", score=True), database)
    expected = SCORECARD.results(ROWS, score=True)
    for name in ("score", "decision"):
        assert found[name].tolist() == expected[name].tolist()


def test_a_scorecard_doubles_the_odds_every_pdo_within_its_stated_loss(tmp_path):
    rows = random_rows(POINTS, 180) + [{"age": age, "pain": "Dull"} for age in (50.0, 999.0) * 10]
    events = np.random.default_rng(0).integers(0, 2, 200)
    fitted, scale = trained(POINTS, rows, events), {"pdo": 40, "base_score": 500, "base_odds": 20}
    fitted.export("scorecard", tmp_path / "card.xlsx", **scale)
    text = io.StringIO(fitted.export("scorecard", **scale))
    table = pd.read_csv(text, keep_default_na=False, na_values=[""]).set_index(["variable", "bin"])
    assert (
        pd.read_excel(tmp_path / "card.xlsx", engine="openpyxl")["points"].tolist()
        == table["points"].tolist()
    )
    most = float(re.search(r"at most ([\d.]+)", rounding_loss(fitted, **scale))[1])
    members = defaultdict(list)
    for row, event in zip(rows, events, strict=True):
        bins = [(n, row_that_applies(table.loc[n].index, row[n])) for n in fitted.names]
        score = table.loc[[("(base)", "every row"), *bins]].sum()
        [risk] = naive(fitted, row)
        assert score["exact_points"] == pytest.approx(500 + 40 * math.log2((1 - risk) / risk / 20))
        assert abs(score["points"] - score["exact_points"]) <= most + 0.05
        for name in bins:
            members[name].append(event)
    assert len(members) == len(table) - 1
    for name, own in members.items():
        assert table.loc[name, "event_rate"] == pytest.approx(np.mean(own), abs=1e-4)
    step = "age", "50 to under 65"
    assert table.loc[step, "share"] == pytest.approx(len(members[step]) / 200)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_rounding_loss_is_the_worst_that_a_row_can_meet(sign):
    per_point = math.log(2) / 20
    level = categorical("x", {"a": 0, "b": sign * 10.4 * per_point}, blank=0, default=0)
    said = rounding_loss(model(level, intercept=(-math.log(50),)))
    assert "at most 0.4: the odds by 1.4%, and a probability by 0.003." in said


def test_the_table_states_the_score_at_the_threshold():
    cut = scorecard(replace(POINTS, threshold=0.2)).below.iloc[-1]
    # Odds of 4 against are 12.5 times worse than the base, which is 3.64 doublings of 20 points.
    assert float(cut) == pytest.approx(600 - 72.877, abs=1e-3)


def test_a_scorecard_needs_a_binary_model_of_steps_and_a_positive_scale():
    with pytest.raises(InputError, match=r"--shape, .* steps"):
        CLINIC.export("scorecard")
    with pytest.raises(InputError, match="binary outcome"):
        SHAPED["count"].export("scorecard")
    with pytest.raises(InputError, match="--pdo"):
        POINTS.export("scorecard", pdo=0)
    with pytest.raises(InputError, match="--base-odds"):
        POINTS.export("scorecard", base_odds=0)


def test_exports_give_whole_numbers_as_integers_as_predict_does():
    names, row = ["points", "decision", "score"], {"age": 70.0, "pain": "Sharp"}
    fitted = replace(POINTS, threshold=0.3)
    [expected] = fitted.results(pd.DataFrame([row]), score=True)[names].to_dict("records")
    module = {}
    exec(fitted.export("python", score=True), module)
    with closing(sqlite3.connect(":memory:")) as database:
        pd.DataFrame([row]).to_sql("data", database)
        [in_sql] = pd.read_sql(fitted.export("sql", score=True), database).to_dict("records")
    for found in (module["results"](row), in_sql):
        assert {name: repr(found[name]) for name in names} == {
            name: repr(value) for name, value in expected.items()
        }
