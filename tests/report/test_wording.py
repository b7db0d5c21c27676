"""What the page says, against the settings and numbers that it speaks of."""

import re
import shlex
from dataclasses import replace

import pytest

from leanfit.api import Study
from leanfit.metrics.errors import RMSE
from leanfit.metrics.performance import Estimate, Performance
from leanfit.report.figures.study import size, stability
from leanfit.report.state import RulesShown, is_best
from leanfit.report.text import formats, verdicts
from leanfit.report.text.answer import answer
from leanfit.report.text.command import command, with_rule
from leanfit.report.text.paper import methods
from leanfit.report.text.paper.results import results_text
from leanfit.settings import Options
from leanfit.study.result import Substitutes
from leanfit.study.rules import BEST, NONE, Rule
from tests.report.tables import patients, text_of, with_result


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


def test_errors_in_different_units_are_not_averaged(studies, reports):
    result = studies["several"].result
    performance, text = result.choices[result.recommended].held_out, text_of(reports["several"])
    assert f"mean R² {performance.scores['r2'].mean:.3f}" in text
    assert f"dose {formats.point(performance.per_target['dose'].scores['rmse'])}" in text
    assert not re.search(r"(RMSE|MAE) \d", text)


def test_a_rule_that_repeats_the_best_has_no_interval_of_nothing(studies, reports):
    result, text = studies["one"].result, text_of(reports["one"])
    assert [is_best(result, result.choices[name]) for name in ("within-1", "none")] == [True, False]
    assert "0.000 to 0.000" not in text
    assert "1 in every fold" in text


def test_a_subgroup_of_a_few_rows_is_not_named(studies):
    result = studies["binary"].result
    one = replace(result.subgroups[0], level="patient 4711", rows=1)
    text = text_of(with_result(studies["binary"], subgroups=(one, *result.subgroups))._report())
    assert "patient 4711" not in text
    assert "Not shown: 1 subgroup of under 5 rows" in text


def test_kept_variables_do_not_count_as_stable(studies):
    result = studies["costs"].result
    rules = RulesShown.of(result)
    readings = stability.figure(result, rules).reading.values
    free = len(result.choices[result.recommended].model.names) - 1
    assert f"model's {free} freely chosen variables" in readings[result.recommended]
    assert "only the kept variables" in readings[rules.states["none"].model]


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


def test_an_option_is_never_split_over_two_lines(studies):
    html = Study(studies["one"].result, "leanfit run a.csv --max-size  '<b>'")._report().html
    assert 'a.csv <span class="whole">--max-size</span>  &#39;&lt;b&gt;&#39;</pre>' in html


def test_a_difference_far_larger_than_its_score_has_few_digits():
    score, difference = Estimate(2.24, (2.0, 2.5)), Estimate(-348_339.73, (-7e5, 9.0))
    assert formats.point(difference, score) == "−348,340"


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


def test_weights_and_sites_are_explained(reports):
    text, plain = text_of(reports["sites"]), text_of(reports["costs"])
    for phrase in (
        "weighted by w; survey strata are ignored",
        "Of every 1,000 people",
        "Rows are ranked only within their own site",
        "Among the sites, AUROC runs from",
        "compared rows only within a site",
    ):
        assert phrase in text and phrase not in plain


def test_stand_ins_say_which_is_in_the_model(studies):
    result = studies["binary"].result
    choice = result.choices[result.recommended]
    found = result.stability[choice.candidate]
    inside, outside = choice.model.names[0], "site"
    pair = Substitutes(inside, outside, 0.9, 0.8, 0.1)
    stable = {**result.stability, choice.candidate: replace(found, substitutes=(pair,))}
    text = text_of(with_result(studies["binary"], stability=stable)._report())
    assert re.search(rf"{re.escape(inside)} in the model \S+ site not in it 80% 10%", text)


@pytest.mark.parametrize(
    ("slope", "words"),
    [
        (Estimate(0.9, (0.85, 0.95)), "are a little too extreme"),
        (Estimate(1.5, (1.2, 1.8)), "are too cautious"),
        (Estimate(0.75, (0.4, 1.1)), "may be too extreme"),
        (Estimate(1.0, (0.2, 1.8)), "too little data"),
        (Estimate(-0.7, (-1.1, -0.3)), "are the wrong way round"),
        (Estimate(0.84, (0.67, 1.01)), "not clearly too extreme"),
        (Estimate(0.95, (0.8, 1.1)), "neither too extreme nor too cautious"),
    ],
)
def test_a_slope_is_called_right_only_if_its_interval_holds_one(slope, words):
    assert words in verdicts.calibration_verdict(Performance({}, slope, None, {}), "risks")


@pytest.mark.parametrize(
    ("tested", "words"),
    [
        (Estimate(2.1, (1.9, 2.3)), "within the study's"),
        (Estimate(2.5, (1.9, 3.1)), "worse than all of .* by chance"),
        (Estimate(1.5, (1.4, 1.6)), "better than all of .* may differ"),
    ],
)
def test_a_test_score_is_set_against_the_studys_interval(tested, words):
    assert re.search(words, verdicts.against_the_study(RMSE, tested, Estimate(2.0, (1.8, 2.2))))


def test_classes_whose_faults_cancel_out_are_not_called_calibrated():
    slopes = {"a": (0.7, 0.5, 0.95), "b": (-0.8, -1.4, -0.2), "c": (1.8, 1.5, 2.1)}
    classes = {n: Performance({}, Estimate(s[0], s[1:]), None, {}) for n, s in slopes.items()}
    whole = Performance({}, Estimate(0.9, (0.7, 1.1)), None, {}, classes)
    assert "clearly off for “b” (−0.80) and “c” (1.80)." in verdicts.calibration_verdict(whole, "")


def test_a_column_of_scores_shares_its_decimals():
    leading, others = Estimate(7.6, (5.1, 12.4)), (Estimate(19.5, (12, 52)), Estimate(8.2, (5, 17)))
    assert [formats.point(one, leading) for one in others] == ["19.50", "8.20"]
    assert formats.estimated(Estimate(0.5, (0.5, 0.5))) == "0.500"
    assert formats.point(Estimate(1.0, (0.99, 1.0))) == "1.000"


def test_a_card_is_set_against_the_best_card(studies):
    result = studies["card"].result
    said = str(answer(result, result.choices[result.recommended]))
    assert "the best card" in said and "steps" not in said


def test_a_method_that_scored_higher_alone_is_named(studies):
    result = studies["binary"].result
    choice, none = (result.choices[name] for name in (result.recommended, "none"))
    own, floor = (one.held_out.scores["auprc"].mean for one in (choice, none))
    twice = replace(choice.held_out, scores={"auprc": Estimate(2 * own - floor, None)})
    said = answer(replace(result, methods={"ridge": twice}), choice)
    assert said.remarks.startswith("That is 50% of the gain of the ridge method")
    assert "That is" not in str(answer(replace(result, methods={"ridge": choice.held_out}), choice))


def test_the_command_follows_the_rule_where_an_option_can():
    given = Options.parse(
        target="a b", rule="one-se", no_header=True, transpose=False, join="/x/b.csv"
    )
    shell = with_rule(command("/x/a.csv", given), Rule("within", 0.07))
    assert shlex.split(shell)[2:] == [
        *("a.csv", "--no-header", "--no-transpose", "--join", "b.csv"),
        *("--target", "a b", "--tolerance", "7%"),
    ]
    python = command(patients(), Options.parse(target="y", tolerance="3%"))
    assert with_rule(python, BEST) == "leanfit.run(data, target='y', rule='best')"
    limited = command("a.csv", Options.parse(target="y", max_size=3))
    assert with_rule(limited, BEST) is with_rule(shell, NONE) is None
    assert with_rule("leanfit demo heart", BEST) is None
