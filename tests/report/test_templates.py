"""The page's words agree with the study. These tests need no browser."""

import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd

import leanfit
from leanfit.api import Study
from leanfit.report.charts import pictures
from leanfit.report.state import is_best
from leanfit.report.text import formats
from leanfit.settings import Options
from leanfit.study.result import Substitutes
from tests.report.tables import text_of, with_result


def test_errors_in_different_units_are_not_averaged(studies, reports):
    result = studies["several"].result
    performance, text = result.recommended_choice.held_out, text_of(reports["several"])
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


def test_an_option_is_never_split_over_two_lines(studies):
    html = Study(studies["one"].result, "leanfit run a.csv --max-size  '<b>'")._report().html
    assert 'a.csv <span class="whole">--max-size</span>  &#39;&lt;b&gt;&#39;</pre>' in html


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
    choice = result.recommended_choice
    found = result.stability[choice.candidate]
    inside, outside = choice.model.names[0], "site"
    pair = Substitutes(inside, outside, 0.9, 0.8, 0.1)
    stable = {**result.stability, choice.candidate: replace(found, substitutes=(pair,))}
    text = text_of(with_result(studies["binary"], stability=stable)._report())
    assert re.search(rf"{re.escape(inside)} in the model \S+ site not in it 80% 10%", text)


def test_a_study_without_signal_opens_on_no_model(reports):
    report = reports["noise"]
    assert report.state.model == "none"
    assert not pictures.pictures(report.figures["contributions"], report.state, ["svg"])
    assert "With no variable, there is only the intercept" in text_of(report)


def test_the_answer_to_a_leak_is_shown_as_text_and_removes_the_leak(tmp_path):
    random, leak = np.random.default_rng(0), "<b>bill"
    table = pd.DataFrame(random.normal(size=(150, 2)), columns=["dose", "noise"])
    table["y"] = table.dose + random.normal(size=150)
    table[leak] = table.y + random.normal(size=150) / 10
    options = {"target": "y", "method": "stepwise", "repeats": 1, "jobs": 1}
    study = leanfit.run(table, out=tmp_path / "out", **options)

    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    shown = {
        where: unescape(re.sub("<.*?>", "", reply))
        for where, reply in re.findall(r'<p class="reply (.*?)">(.*?)</p>', page)
    }
    assert shown == {
        "not-in-app": f'No, leave it out: --drop "{leak}" (“Columns to leave out”)',
        "in-app": f"No, leave it out: untick {leak} in the step Question",
    }
    assert "“Subgroups” (--by)" in re.sub("<.*?>", "", page)

    (finding,) = (one for one in study.result.findings if one.kind == "leak")
    answered = Options.parse(**options).answered(finding.answers[0])
    assert leanfit.run(table, **answered.given()).model().names == ("dose",)
