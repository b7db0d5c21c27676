"""The figures of size, stability and sites agree with the study's results."""

import io
import re
from dataclasses import replace

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from leanfit.report.figures.study import size, stability
from leanfit.report.state import RulesShown
from tests.report.figures.looking import percents


def test_the_size_curve_passes_through_each_rules_scores(studies, reports):
    result, tables = studies["binary"].result, reports["binary"].figures["size"].tables
    curves = tables["size"].set_index(["series", "size"])
    picks = tables["rules"].set_index("rule")
    for name, choice in result.choices.items():
        size, score = picks.loc[name, "size"], choice.held_out.scores["auprc"]
        assert_allclose(curves.loc["unseen rows", size], [score.mean, *score.interval])
        assert picks.loc[name, "score"] == pytest.approx(curves.loc["validation", size]["score"])
    best, floor = picks.loc[["best", "none"], "score"]
    assert picks.loc["within-5", "threshold"] == pytest.approx(best - 0.05 * (best - floor))


def test_a_model_below_its_allowed_size_says_where_it_is_drawn(studies):
    result = studies["binary"].result
    choice = result.choices["within-5"]
    allowed = round(result.inner.size[choice.candidate])
    choices = {**result.choices, "within-5": replace(choice, size=allowed - 2)}
    result = replace(result, choices=choices, tolerances=())
    reading = size.figure(result, RulesShown.of(result)).reading.values["within-5"]
    assert f"takes {allowed - 2} variables (of the {allowed} that it was allowed" in reading


@pytest.mark.parametrize(("name", "steps"), [("several", False), ("costs", True), ("one", False)])
def test_no_line_slopes_through_sizes_that_cannot_exist(name, steps, studies):
    result = studies[name].result
    assert ("step-after" in str(size.figure(result, RulesShown.of(result)).panels)) == steps


def test_the_stability_table_lacks_no_variable(studies, reports):
    result = studies["many"].result
    table = pd.read_csv(io.BytesIO(reports["many"].files()["tables/stability.csv"]))
    own = table[table["model"] == result.recommended].set_index("variable")
    choice = result.recommended_choice
    assert set(own.index[own["in_model"]]) == set(choice.model.names)
    frequency = result.stability[choice.candidate].frequency
    assert own["frequency"][own["frequency"] > 0].to_dict() == pytest.approx(frequency)


def test_the_least_certain_variable_is_quoted(studies, reports):
    frequency = studies["many"].summary()["stability"]["frequency"]
    least = min(frequency[name] for name in studies["many"].model().names)
    assert percents(reports["many"], "stability")[-1] == pytest.approx(least)


def test_kept_variables_do_not_count_as_stable(studies):
    result = studies["costs"].result
    rules = RulesShown.of(result)
    readings = stability.figure(result, rules).reading.values
    free = len(result.recommended_choice.model.names) - 1
    assert f"model's {free} freely chosen variables" in readings[result.recommended]
    assert "only the kept variables" in readings[rules.states["none"].model]


def test_each_site_has_its_line(studies, reports):
    sites = studies["sites"].result.sites
    table = reports["sites"].figures["sites"].tables["sites"]
    table = table[~table["yardstick"]].pivot(index="name", columns="measure", values="score")
    expected = pd.DataFrame(
        (one.scores["auroc"].mean, one.calibration_intercept.mean, one.calibration_slope.mean)
        for one in (site.performance for site in sites)
    )
    assert_allclose(table.loc[[f"{site.level} (n = {site.rows})" for site in sites]], expected)


def test_the_sites_run_from_the_worst_to_the_best(studies, reports):
    ranked = sorted(studies["sites"].result.sites, key=lambda s: s.performance.scores["auroc"].mean)
    named = re.findall("“(.*?)”", reports["sites"].figures["sites"].reading)
    assert named == [ranked[0].level, ranked[-1].level]
