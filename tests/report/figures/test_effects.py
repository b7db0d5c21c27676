"""The plots of a model's variables and pairs agree with its predictions."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from leanfit.model.definition.fields import Categorical
from leanfit.model.training.statistics import with_training_statistics
from leanfit.report.figures.model import contributions, pairs
from leanfit.report.figures.model.effects import commonest_levels
from leanfit.report.state import RulesShown
from tests.model.examples import IGNORE_NOTES, SHAPED, random_rows
from tests.report.figures.looking import table_of
from tests.tables import quick

pytestmark = pytest.mark.filterwarnings(IGNORE_NOTES)


@pytest.fixture(scope="module")
def shaped():
    """A result whose models have every shape, and the rows that it is about."""
    rows = pd.DataFrame(random_rows(SHAPED["binary"], 300))
    result = quick(rows.assign(y=np.arange(300) % 2), method="kbest", order="none").result
    model = with_training_statistics(SHAPED["binary"], result.dataset.table)
    choices = {name: replace(choice, model=model) for name, choice in result.choices.items()}
    result = replace(result, choices=choices, tolerances=())
    return result, RulesShown.of(result), model, rows.dropna().iloc[0].to_dict()


def log_odds(model, row, **columns):
    risks = model.predict(pd.DataFrame(row | columns))
    return np.log(risks / (1 - risks))


def test_a_step_is_drawn_as_predict_gives_it(shaped):
    result, rules, model, row = shaped
    figure = contributions.figure(result, rules)
    drawn = figure.tables["contributions"].query("model == @result.recommended")
    score = drawn.query("variable == 'score'")
    assert np.ptp(np.log(score["effect"]) - log_odds(model, row, score=score["value"])) < 1e-9
    assert {-1.5, 0.0, 2.0} <= set(score["value"]) and score["effect"].nunique() == 4
    assert {40.0, 55.5} <= set(drawn.query("variable == 'age'")["value"])  # its knots
    bars = figure.tables["contributions-rows"].groupby("variable")["share"]
    assert_allclose(bars.sum(), 1)
    assert bars.min().min() >= 5 / 300


def test_a_pairs_lines_are_what_predict_gives_for_both_variables(shaped):
    result, rules, model, row = shaped
    table = pairs.figure(result, rules).tables["pairs"].query("model == @result.recommended")
    assert table.groupby("variable")["series"].nunique().to_dict() == {"age": 3, "height": 3}
    for (variable, partner), part in table.groupby(["variable", "partner"]):
        expected = log_odds(model, row, **{variable: part["value"], partner: part["series"]})
        assert np.ptp(np.log(part["effect"]) - expected) < 1e-9


def test_the_average_row_has_no_effect_and_the_band_is_the_resamples(studies, reports):
    result, figure = studies["classic"].result, reports["classic"].figures["contributions"]
    choice = result.recommended_choice
    drawn = figure.tables["contributions"].query("model == @result.recommended")
    kind = drawn.query("variable == 'kind'")
    variable = choice.model.variables[choice.model.names.index("kind")]
    levels = [label.rpartition(" (")[0] for label in kind["level"]]
    shares = [variable.shares[level] for level in levels]
    assert np.dot(kind["effect"], shares) == pytest.approx(0, abs=1e-9)
    spread = result.stability[choice.candidate].contributions["kind"]
    values = spread.values[:, [spread.at.index(level) for level in levels], 0]
    assert_allclose(kind[["low", "high"]].T, np.percentile(values, [5, 95], axis=0))


def test_the_widest_effect_is_quoted(reports):
    report = reports["binary"]
    effects = table_of(report, "contributions").query("model == @report.state.model")
    reach = effects.groupby("variable")["effect"].agg(lambda own: own.max() / own.min())
    reading = report.figures["contributions"].reading.at(report.state)
    name, fold = re.search(r"end, (.*) moves the odds ([\d.]+)-fold", reading).groups()
    assert (name, float(fold)) == (reach.idxmax(), pytest.approx(reach.max(), rel=0.05))


@pytest.mark.parametrize(
    ("levels", "effects"),
    [
        (["early", "middle", "late"], [-1, 0, 1]),
        (["<5", "5-9", "10-14", "1,000+"], [1, 0, 2, -1]),
        (["(-10, -2]", "(-2, 3]", "(3, 12]"], [1, -1, 0]),
        (["stage-1", "stage-2", "stage-10"], [1, -1, 0]),
    ],
)
def test_levels_follow_their_numbers_or_else_their_effects(levels, effects):
    variable = Categorical(
        name="x",
        levels={level: (effect,) for level, effect in sorted(zip(levels, effects, strict=True))},
        blank=(0,),
        default=(0,),
        numbered=False,
        nearest=False,
        reference=levels[0],
        shares=dict.fromkeys(levels, 1 / len(levels)),
        blank_share=0,
    )
    assert commonest_levels(variable, 10) == levels
