"""A card that is added up by hand must give the model's prediction."""

import re

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from leanfit import InputError
from leanfit.model.display.card import card
from tests.model.display.by_hand import row_that_applies
from tests.model.examples import (
    CLINIC,
    FOLLOW_UP,
    POINTS,
    edge_rows,
    model,
    random_rows,
    trained,
)


@pytest.mark.parametrize(
    "fitted", [POINTS, replace(POINTS, family="survival", link="cloglog", follow_up=FOLLOW_UP)]
)
def test_adding_up_the_card_by_hand_gives_the_points_and_the_risk(fitted):
    printed, rows = card(fitted), edge_rows(fitted) + random_rows(fitted, 30)
    items = {item.variable: dict(item.rows) for item in printed.items}
    totals = [sum(i[row_that_applies(i, row[name])] for name, i in items.items()) for row in rows]
    found = fitted.results(pd.DataFrame(rows))
    assert found["points"].tolist() == totals
    assert found["prediction"].tolist() == pytest.approx([dict(printed.risks)[n] for n in totals])
    for format in ("sql", "python", "r", "latex"):
        assert "50 to under 65" in fitted.export(format)
    assert re.search(r"50 to under 65 +2\n", fitted.card())


def test_a_card_marks_the_answers_that_no_training_row_had():
    rows = [{"age": age, "pain": "Dull"} for age in (30.0, 55.0, 70.0, 999.0, None)]
    fitted = trained(POINTS, rows * 5, np.arange(25) % 2)
    age, pain = (dict(item.rows) for item in card(fitted).items)
    assert {"under 50", "50 to under 65", "not measured"} <= set(age)
    assert {"Dull", "any other*", "not measured*"} <= set(pain)
    assert "No training row had an answer marked *" in fitted.card()
    measured = trained(POINTS, rows[:3] * 5, np.arange(15) % 2).variables[0]
    assert (measured.blank_rate, measured.specials[0].rate) == (None, None)


def test_every_export_states_the_threshold():
    deciding = replace(POINTS, threshold=0.2)
    for name in ("sql", "python", "r", "latex"):
        assert "Flag a total of 2 or more" in deciding.export(name)  # −2 + 2 × 0.35 is 21%


def test_a_card_needs_a_model_of_points():
    with pytest.raises(InputError, match="--points"):
        CLINIC.card()
    with pytest.raises(InputError, match="no variables"):
        model().card()
