"""The figures that explain the methods draw what was fitted."""

import pytest
from numpy.testing import assert_allclose

from leanfit.study.illustrations.illustrate import illustrate
from tests.report.figures.looking import table_of


def test_methods_are_drawn_from_the_best_with_their_intervals(studies, reports):
    drawn = table_of(reports["count"], "methods").query("not yardstick")
    expected = studies["count"].methods().drop("gradient boosting", errors="ignore")
    columns = ["deviance", "deviance_low", "deviance_high"]
    expected = expected.sort_values("deviance", kind="stable")[columns]
    assert_allclose(drawn[["score", "low", "high"]], expected)


def test_each_hyperparameter_marks_its_lowest_error(reports):
    for _, own in table_of(reports["count"], "hyperparameters").groupby("method"):
        assert own["score"][own["best"]].item() == own["score"].min()


def test_the_explanations_draw_what_was_fitted_for_them(studies, reports):
    found, report = illustrate(studies["binary"].result), reports["binary"]
    for path in found.paths.paths:
        own = table_of(report, "paths").query("method == @path.method.name")
        assert_allclose(own.pivot(index="step", columns="rank")["coefficient"], path.coefficients)
    for label, parts in found.components.items():
        own = table_of(report, "components").set_index("method").loc[label]
        assert_allclose(
            own[["of_variables", "of_outcome"]].T, [parts.of_variables, parts.of_outcome]
        )
        own = table_of(report, "loadings").set_index("method").loc[label]
        assert_allclose(own.pivot(index="rank", columns="component")["loading"], parts.correlations)


def test_the_sweep_marks_the_strongest_penalty_that_qualifies(studies, reports):
    tables, result = reports["many"].figures["sweep"].tables, studies["many"].result
    curve, picks = tables["sweep"], tables["sweep-picks"].set_index("rule")
    best, floor = curve["score"].min(), result.inner.score[:, 0].mean()
    assert picks.loc["best", "score"] == pytest.approx(best)
    qualifiers = curve[curve["score"] <= best + 0.13 * (floor - best)]
    assert picks.loc["within 13%", "hyperparameter"] == pytest.approx(
        qualifiers["hyperparameter"].max()
    )
