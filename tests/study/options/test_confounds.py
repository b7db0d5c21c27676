"""Confounds are in every model while variables are chosen, and in none that ships."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit, logit

import leanfit
from leanfit.cli.result import study_text
from leanfit.design.confounds import Spline
from leanfit.report.text.paper.methods import methods_text
from leanfit.report.text.paper.results import results_text
from leanfit.study.problem import Problem
from tests.tables import quick


def scans(marker=0.8, rows=720, seed=0):
    """Six sites shift every column and the risk. Only the marker has an effect of its own."""
    random, site = np.random.default_rng(seed), np.arange(rows) % 6
    offsets = np.outer(np.arange(6) - 2.5, random.choice([-0.4, 0.4], 5))
    table = pd.DataFrame(offsets[site] + random.normal(size=(rows, 5))).add_prefix("x")
    table["marker"] = random.normal(0.3 * (site - 2.5))
    table["site"] = np.array(list("ABCDEF"))[site]
    return table, 0.7 * (site - 2.5) + marker * table.marker.to_numpy(), random


def events(**how):
    table, linear, random = scans(**how)
    return table.assign(y=1 * (random.random(len(table)) < expit(linear)))


def marker_is_resampled(study):
    result = study.result
    stability = result.stability[result.recommended_choice.candidate]
    values = stability.contributions["marker"].values
    return np.isfinite(values).all() and values.any()


@pytest.fixture(scope="module")
def study():
    return leanfit.run(events(), "y", confound="site", repeats=1, jobs=1)


def test_a_marker_is_found_with_the_adjusted_effect_of_a_plain_regression(study):
    (effect,) = study.summary()["confounds"]["effects"]
    twin = smf.logit("y ~ marker + site", events()).fit(disp=0).params["marker"]
    assert (effect["variable"], effect["contrast"]) == ("marker", "per 1")
    assert effect["effect"] == pytest.approx(twin, rel=0.01)
    assert study.summary()["models"][study.result.recommended]["size"] == 1


def test_the_model_that_ships_is_calibrated_and_needs_no_confound(study):
    table = events()
    twin = smf.logit("y ~ marker", table).fit(disp=0).predict(table)
    ours = np.ravel(study.model().predict(table[["marker"]]))
    assert ours == pytest.approx(twin, abs=1e-4)


def test_the_three_scores_are_those_of_regressions_fitted_in_each_fold(study):
    table, result = events(), study.result
    chosen = result.recommended_choice
    ours = {
        "y ~ site": result.choices["none"].judged,
        "y ~ marker + site": chosen.judged,
        "y ~ marker": chosen,
    }
    for split in result.splits:
        for formula, own in ours.items():
            twin = smf.logit(formula, table.iloc[split.train]).fit(disp=0)
            expected = logit(twin.predict(table.iloc[split.test])).to_numpy()
            reach = 0.5 if "+" in formula else 0.05  # The marker may be shrunk beside the site.
            assert own.predicted.linear[0, 0, split.test] == pytest.approx(expected, abs=reach)


def test_every_output_gives_the_scores_and_the_effect(study, tmp_path):
    result, found = study.result, json.loads(json.dumps(study.summary()["confounds"]))
    scores = [f"{found['held_out'][name]['mean']:.3f}" for name in ("alone", "both", "shipped")]
    study.save(tmp_path)
    paper = results_text(result, result.recommended_choice)
    for text in study_text(study), paper, (tmp_path / "report.html").read_text("utf-8"):
        assert all(score in text for score in scores)
        assert f"{found['effects'][0]['ratio']:.2f}" in text
    assert "over site alone" in study.summary()["answer"]
    assert "adjusted for site" in methods_text(result)


def test_no_method_shrinks_the_confounds(study):
    """At the fit, each site's mean prediction is its mean outcome."""
    problem = Problem.of(study.result.dataset, study.result.settings)
    _, training = problem.training()
    member = pd.get_dummies(events().site).to_numpy(float) / 120
    for method in problem.spans:
        path = problem.fit(method, training)
        risks = expit(path.coef[:, 0] @ path.columns(training.x).T + path.intercept)
        assert np.abs((risks - training.y[:, 0]) @ member).max() < 0.005, method


@pytest.mark.parametrize("groups", [None, "site"])
def test_columns_that_carry_only_the_site_add_nothing(groups):
    study = quick(events(marker=0), "y", confound="site", groups=groups)
    assert not study.result.signal and not study.model().names
    assert "No other variable adds to site" in study.summary()["answer"]


def test_a_confound_that_is_held_out_is_judged_within_each_group():
    table, linear, random = scans()
    table["y"] = linear + random.normal(size=len(table)) + 20 * (table.site == "C")
    study = quick(table, "y", confound="site", groups="site", reference=True)
    scores = study.summary()["confounds"]["held_out"]
    spread = (table.y - table.groupby("site").y.transform("mean")).std(ddof=0)
    assert study.model().names == ("marker",)
    assert scores["alone"]["mean"] == pytest.approx(spread, rel=1e-3)
    assert scores["both"]["mean"] == pytest.approx(1, abs=0.06)
    assert study.result.reference.scores["rmse"].mean < spread  # Boosting is judged so too.
    assert "within groups only" in methods_text(study.result)


def test_a_number_may_bend_so_that_its_square_adds_nothing():
    random = np.random.default_rng(1)
    age = random.uniform(-2, 2, 500)
    noise = random.normal(size=(3, 500))
    table = pd.DataFrame({"age": age, "worn": age**2 + noise[0] / 2, "x": noise[1]})
    study = quick(table.assign(y=age**2 + noise[2]), "y", confound="age")
    assert not study.model().names
    assert "age (as a curve)" in " ".join(study.summary()["design"])


def test_the_spline_is_a_natural_cubic_one():
    from scipy.interpolate import CubicSpline

    x = np.random.default_rng(0).normal(size=200)
    spline = Spline.fit(0, x, (0.05, 0.35, 0.65, 0.95), np.ones(200))
    inside = np.linspace(spline.knots[0], spline.knots[-1])
    twin = CubicSpline(spline.knots, spline.at(spline.knots), bc_type="natural")
    assert spline.at(inside) == pytest.approx(twin(inside))


def _counts(table, linear, random):
    table = table.assign(y=random.poisson(np.exp(linear / 2)))
    twin = smf.poisson("y ~ marker + site", table).fit(disp=0).params["marker"]
    return table, {"family": "count"}, [twin]


def _times(table, linear, random):
    table = table.assign(days=random.exponential(np.exp(-linear)), y=1 * (random.random(720) < 0.9))
    twin = smf.phreg("days ~ marker + site", table, status=table.y).fit().params[-1]
    return table, {"time": "days"}, [twin]


def _grades(table, linear, random):
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    grade = np.digitize(linear + random.logistic(size=720), [-1, 1])
    x = pd.get_dummies(table[["marker", "site"]], drop_first=True, dtype=float)
    twin = OrderedModel(grade, x, distr="logit").fit(method="bfgs", disp=0).params["marker"]
    return table.assign(y=grade), {"family": "ordinal"}, [twin]


def _two_targets(table, linear, random):
    table = table.assign(y=linear + random.normal(size=720), z=random.normal(-2 * linear))
    twins = [smf.ols(f"{name} ~ marker + site", table).fit().params["marker"] for name in "yz"]
    return table, {"target": ["y", "z"]}, twins


@pytest.mark.parametrize("make", [_counts, _times, _grades, _two_targets])
def test_other_outcomes_get_their_adjusted_effects(make):
    table, options, twins = make(*scans())
    options = {"target": "y", "method": "stepwise", "max_size": 1, **options}
    study = quick(table, confound="site", resamples=2, **options)
    effects = study.summary()["confounds"]["effects"]
    assert study.model().names == ("marker",)
    assert [one["effect"] for one in effects] == pytest.approx(twins, rel=0.02)
    assert marker_is_resampled(study)


def test_a_card_is_made_beside_the_confounds():
    study = quick(events(), "y", confound="site", points=4, max_size=1, resamples=2)
    assert study.model().names == ("marker",) and study.model().per_point > 0
    assert marker_is_resampled(study)


def test_an_estimator_takes_confounds():
    table = events()
    fitted = leanfit.LeanClassifier(confound=["site"], max_size=1).fit(
        table.drop(columns="y"), table.y
    )
    assert fitted.model_.names == ("marker",)


def test_numbered_sites_are_levels():
    table = events().assign(site=np.arange(720) % 24)
    assert "site (24 levels)" in " ".join(leanfit.check(table, "y", confound="site").design)


@pytest.mark.parametrize("kind", ["events", "amounts"])
def test_the_answer_gives_the_score_within_a_dropped_batch(kind):
    table, linear, random = scans(marker=0)
    table = events(marker=0) if kind == "events" else table.assign(y=random.normal(linear))
    summary = quick(table, "y", drop="site", method="lasso").summary()
    assert summary["answer"].startswith("Most of the gain vanishes within each site")
    within = summary["within_batches"]["within"]["mean"]
    assert within == pytest.approx(0.5, abs=0.06) if kind == "events" else within < 0.01
    (found,) = (one for one in summary["findings"] if one["kind"] == "batch")
    assert found["answers"][0]["options"] == {"confound": ["site"]}


def test_effects_that_turn_round_without_the_confound_do_not_ship_turned_round():
    table, linear, random = scans()
    table = table[["marker", "site"]].assign(y=random.normal(linear - 3 * table.site.map(ord)))
    study = quick(table, "y", confound="site", method="stepwise")
    (found,) = (one for one in study.result.findings if one.kind == "confounds-reverse")
    assert 0 < study.model().variables[0].shape.slope[0] < 0.02
    kept = quick(table, "y", method="stepwise", **found.answers[0].options)
    assert set(kept.model().names) == {"marker", "site"}


def test_bands_of_the_outcome_are_no_batch_and_nor_is_a_site_that_leaves_the_gain():
    table, linear, random = scans(marker=3)
    table["y"] = random.normal(linear)
    table["band"] = pd.qcut(table.y, 8, labels=list("abcdefgh")).astype(str)
    study = quick(table, "y", drop=["site", "band"], method="lasso")
    assert study.result.batches is None
