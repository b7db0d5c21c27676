"""The text for a paper is true to the study's settings and numbers."""

from leanfit.report.text.paper import methods
from leanfit.report.text.paper.results import results_text
from tests.report.tables import patients


def test_the_paragraph_is_true_to_the_settings(studies):
    classic, costs = (methods.methods_text(studies[name].result) for name in ("classic", "costs"))
    for phrase in (
        "linear regression models by the lasso method,",
        "chained linear",
        "against the first level",
    ):
        assert phrase in classic and phrase not in costs
    for phrase in ("logistic", "the mean and flagged", "included site", "total cost", "stratified"):
        assert phrase in costs and phrase not in classic
    assert "5 outer folds, repeated 2 times; 3 inner folds; seed 42" in costs

    result = studies["binary"].result
    assert "after seeing" not in results_text(result, result.choices["within-5"])
    assert "after seeing" in results_text(result, result.choices["within-10"])


def test_the_paragraph_follows_the_studys_constants(studies, monkeypatch):
    monkeypatch.setattr(methods, "SIGNAL", 0.35)
    monkeypatch.setattr(methods, "FEWEST_NAMED_ROWS", 7)
    text = methods.methods_text(studies["costs"].result)
    assert "z > 0.35" in text
    assert "under 7 training rows" in text


def test_the_paragraph_claims_only_what_was_done(studies):
    costs, wide = (methods.methods_text(studies[name].result) for name in ("costs", "wide"))
    for phrase in ("Stability was", "refitted under a light ridge"):
        assert phrase in costs and phrase not in wide


def test_the_paragraph_says_what_was_chosen_outside_the_nesting(studies):
    default, classic = (methods.methods_text(studies[name].result) for name in ("costs", "classic"))
    assert "only the size was chosen outside" in default and "every choice" not in default
    assert "every choice" in classic and "outside" not in classic


def test_the_paragraph_says_how_numbers_were_shaped(studies):
    card, bent, classic = (
        methods.methods_text(studies[n].result) for n in ("card", "bent", "classic")
    )
    assert "each number as steps" in card and "from 0 to at most 5" in card
    assert "as the training rows supported" in bent and "asked to pair" in bent
    assert "Every number entered as a straight line" in classic


def test_a_fold_per_site_is_not_called_stratified(studies):
    text = methods.methods_text(studies["sites"].result)
    assert "in 3 groups (site)" in text
    assert "stratified" not in text and "set aside" not in text


def test_a_test_score_is_quoted_only_for_the_model_that_was_tested(studies):
    result, test = studies["binary"].result, studies["binary"].test
    rows = (patients()["site"] == "west").sum()
    assert f"kept a further {rows} rows (site=west)" in methods.methods_text(result, test)
    tested, other = (
        results_text(result, result.choices[name], test) for name in ("within-5", "none")
    )
    assert f"final model's AUPRC was {test.performance.scores['auprc'].mean:.3f}" in tested
    assert "not scored on the test set" in other and "final model's AUPRC" not in other
