"""Weights that count people give the study of a table with one row for each of them."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from tests.checker.cases.weights import cross_table, diners

QUICK = {"method": "kbest", "repeats": 1, "jobs": 1}
COUNTS = {"weights": "n", "weights_are": "counts"}


def written_out(table):
    return table.loc[table.index.repeat(table.n)].drop(columns="n").reset_index(drop=True)


@pytest.mark.parametrize(
    "options", [{"target": "ill"}, {"target": "ill", "prevalence": "5%"}, {"target": "room"}]
)
def test_scores_and_intervals_are_those_of_the_people(options):
    table = cross_table(None)
    counted = leanfit.run(table.assign(id=range(1, 25)), **COUNTS, **options, **QUICK)
    plain = leanfit.run(written_out(table), groups="none", **options, **QUICK)
    pd.testing.assert_frame_equal(counted.table(), plain.table())
    assert counted.predictions().row.value_counts().sort_index().tolist() == table.n.tolist()


def test_four_cells_are_enough_if_they_count_enough_people():
    table = pd.DataFrame({"smoker": list("yynn"), "ill": [1, 0, 1, 0], "n": [80, 120, 20, 180]})
    model = leanfit.run(table, "ill", **COUNTS, **QUICK).model()
    assert model.predict(table) == pytest.approx([0.4, 0.4, 0.1, 0.1], abs=0.01)


def test_new_and_held_back_rows_are_counted_too():
    table = cross_table(None)
    study = leanfit.run(table, "ill", test="room=east", **COUNTS, **QUICK)
    assert len(study.test.outcome) == (diners().room == "east").sum()
    with pytest.raises(leanfit.InputError, match="900 people, and otherwise 24"):
        leanfit.validate(study.model(), table, weights="n")
    pd.testing.assert_frame_equal(
        leanfit.validate(study.model(), table, **COUNTS).table(),
        leanfit.validate(study.model(), written_out(table), groups="none").table(),
    )


@pytest.mark.parametrize(
    ("name", "least", "step"), [("w", 0.5, 0.25), ("weight", 150, 7), ("perwt", 1, 1), ("w", 1, 0)]
)
def test_the_weights_of_a_survey_get_no_question(name, least, step):
    table = diners().assign(**{name: least + step * (np.arange(900) % 40)})
    assert not leanfit.check(table, "ill", weights=name).questions
