"""The page says enough that a reader does not take its numbers wrongly."""

import io
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from leanfit.cli.result import study_text
from leanfit.study.result import Verdict
from tests.outcomes import with_outcome
from tests.report.tables import with_result

pytestmark = pytest.mark.parametrize("browser", ["chromium"], indirect=True)

FROM_THE_TOP = """
const top = (one) => one.getBoundingClientRect().top;
return shown(arguments[0]).sort((a, b) => top(a) - top(b)).map((one) => one.textContent);
"""
# A line may end after a space or a sign, but not between two letters.
BROKEN_WORDS = """
const broken = [];
for (const element of shown(arguments[0])) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[a-z]{2,}/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
}
return broken;
"""


def test_the_verdicts_stand_under_the_headline(studies, reports, visit):
    study, page = studies["labelled"], visit(reports["labelled"].html, charts=[])
    compared, tested = page.texts("#answer .trial")
    assert "the recommended model is clearly worse than the bedside score" in compared
    assert f"is {study.test.performance.scores['c-index'].mean:.3f}" in tested
    assert page.run("return shown('.trial')[1].getBoundingClientRect().bottom") < 800
    assert "was clearly worse than the bedside score" in page.text("#paragraph")
    top = " ".join(" ".join(study_text(study).split("\n\n")[:2]).split())
    assert compared in top and tested in top


def test_labels_reach_every_part_and_the_calculator_explains_itself(studies, reports, visit):
    model, page = studies["labelled"].model(), visit(reports["labelled"].html)
    assert page.text("h1") == "How few variables predict death within 2 years?"
    for part in ("#contributions", ".calculator", ".equation", "#paper", "#stability"):
        assert "Daily dose" in " ".join(page.texts(part))
    assert "Median follow-up was about" in page.text("#paragraph")
    levels = "return [...shown(`[data-column='\"band\"'] select`)[0].options].map((o) => o.text)"
    assert page.run(levels)[1:4] == ["<5", "5-9", "10-14"]
    terms = [term for term in page.texts(".equation tbody th") if "band =" in term]
    assert terms == sorted(terms, key=["[band = <5]", "[band = 5-9]", "[band = 10-14]"].index)

    row = {"dose": "27", "ward": "Intensive care", "band": "<5", "age": "60", "noise": "0"}
    [answer] = page.calculate([row])
    [risk] = model.predict(pd.DataFrame([row | {"ward": "west"}]))
    assert float(answer["prediction"]) == pytest.approx(risk)
    group = page.text("#risk-group")
    assert risk >= float(re.fullmatch(r"highest \(≥(\d+)%\)", group)[1]) / 100
    assert {group, "horizon"} <= set(page.texts(f"{page.chart('risk-groups')} text"))

    page.calculate([row | {"dose": "27000", "band": None}])
    said = " ".join(page.texts(".fields p"))
    assert "Check the units." in said and "an average value is assumed" in said


def test_a_smaller_model_says_how_many_events_it_misses(studies, reports, visit):
    result, page = studies["binary"].result, visit(reports["binary"].html, charts=[])
    page.slide("tolerance", 20)
    events = result.tested.outcome.values[:, 0] == 1

    def missed(choice):
        flagged = np.argsort(-choice.predictions[:, :, 0])[:, : events.sum()]
        return events.sum() - events[flagged].sum(axis=1).mean()

    said = re.search(r"misses (\d+) of the (\d+) events, (\d+) more", page.text(".plainly"))
    own, best = missed(result.tolerances[20]), missed(result.choices["best"])
    assert list(map(int, said.groups())) == pytest.approx([own, events.sum(), own - best], abs=1.5)
    assert "Gini is twice the AUROC" in page.text("#test") and "KS is" in page.text("#test")


def test_bars_keep_their_order_after_another_model(reports, visit):
    page, figure = (
        visit(reports["binary"].html, charts=["stability"]),
        reports["binary"].figures["stability"],
    )
    values = f"{page.chart('stability')} .role-mark text"
    for position in (5, 20, 10, 5):
        page.slide("tolerance", 0)
        page.slide("tolerance", position)
        model, table = page.run("return document.body.dataset.model"), figure.tables["stability"]
        shown = [int(one.removesuffix("%")) / 100 for one in page.run(FROM_THE_TOP, values)]
        expected = table["frequency"][table["model"] == model].tolist()
        assert shown == pytest.approx(expected, abs=0.006)


def test_no_model_is_not_set_against_itself(studies, visit):
    page = visit(with_result(studies["one"], verdict=Verdict.WEAK)._report().html, charts=[])
    page.run("document.querySelector('#results [data-rule=none]').click()")
    assert page.text(".headline") == "This rule keeps no variable."


def test_the_slider_never_rests_on_another_model(studies, reports, visit):
    result, page = studies["costs"].result, visit(reports["costs"].html)
    slider = "const { value, className } = shown('#tolerance')[0]; return [+value, className]"
    for name, choice in result.choices.items():
        page.run(f"document.querySelector('#results [data-rule=\"{name}\"]').click()")
        position, aside = page.run(slider)
        assert aside or result.tolerances[position].model == choice.model
        assert bool(aside) == all(one.model != choice.model for one in result.tolerances)


def test_a_card_counts_by_its_totals_and_says_which_it_is(reports, visit):
    page = visit(reports["card"].html, charts=[])
    risks = dict(zip(page.texts(".totals dt")[1:], page.texts(".totals dd")[1:], strict=True))
    counts = {}
    for threshold in range(30, 70, 4):
        page.slide("threshold-slider", threshold)
        total = re.search(r"a total of (\d+) or more", said := page.text(".counts"))[1]
        assert total == next(one for one, risk in risks.items() if float(risk[:-1]) >= threshold)
        assert counts.setdefault(total, said) == said
    assert 1 < len(counts) < 10

    assert "“within 5%”, and recommended" in page.text(".card .which")
    page.run("document.querySelector('#results [data-rule=best]').click()")
    assert "“best”." in page.text(".card .which")


def test_the_price_of_a_card_follows_the_slider(studies, reports, visit):
    result, page, prices = studies["cards"].result, visit(reports["cards"].html), set()
    for position in (20, 5, 0):
        page.slide("tolerance", position)
        [price] = re.findall(r"The price of a card: .*? is (\S+)", page.text("#answer"))
        own = result.against_no_points[result.tolerances[position].candidate]
        assert price == f"{abs(own.mean):.3f}"
        prices.add(price)
    assert len(prices) > 1
    page.run("document.querySelector('#results [data-rule=none]').click()")
    assert "The price of a card" not in page.text("#answer")


def test_each_score_and_penalty_says_what_it_is(reports, visit):
    page = visit(reports["binary"].html, charts=[])
    page.unfold()
    page.slide("tolerance", 0)
    assert len(re.findall(r"best validation AUPRC[^.]*\d\.\d", page.text("main"))) == 1
    assert page.text("#methods-reading").startswith("On unseen rows")
    table = reports["binary"].figures["paths"].tables["paths"].query("method == 'lasso'")
    largest = table.loc[table["coefficient"].abs().idxmax()]
    assert largest["bar"] and f"is {largest['term']}," in page.texts("#paths .panels .note")[0]

    page = visit(reports["labelled"].html, charts=[])
    assert "refitted by ridge with alpha" in page.text("#answer .tiles")


def test_a_paired_curve_is_the_average_that_it_claims_to_be(studies, reports, visit):
    study, report = studies["bent"], reports["bent"]
    assert "an average over all the values" in visit(report.html, charts=[]).text(
        "#contributions .key"
    )
    table = report.figures["contributions"].tables["contributions"]
    curve = table[(table["model"] == report.state.model) & (table["variable"] == "dose")]
    rows = with_outcome("regression", 400)
    ends = [
        study.model().predict(rows.assign(dose=at)).mean() for at in curve["value"].iloc[[0, -1]]
    ]
    assert np.diff(curve["effect"].iloc[[0, -1]]) == pytest.approx(np.diff(ends))


def test_visits_are_not_counted_as_people(studies, reports, visit):
    outcome, page = studies["visits"].result.dataset.outcome, visit(reports["visits"].html)
    deaths = with_outcome("survival", 150)["y"].sum()
    assert outcome.events > deaths
    assert f"{len(outcome)} visits by 150 people · {deaths} events" in page.text("header p")
    assert f"all n = 150 event n = {deaths}" in page.texts(".participants thead")[0]
    paper = page.text("#paragraph")
    assert f"Of the 150 people, {deaths} had" in paper and "made at every visit" in paper
    assert "every 1,000 visits" in page.text(".counts")


def test_a_phone_keeps_words_whole_and_numbers_in_their_columns(reports, visit):
    page = visit(reports["many"].html, width=340, charts=["stability"])
    page.unfold()
    assert page.run(BROKEN_WORDS, ".headline, h4, .fields label, tbody th") == []
    assert "100%" in page.texts(f"{page.chart('stability')} .role-mark text")

    page = visit(reports["survival"].html, width=340, charts=[])
    edges = "return shown(arguments[0]).map((one) => Math.round(one.getBoundingClientRect().right))"
    assert len(set(page.run(edges, ".participants tr:not(.over) > :last-child"))) == 1


def test_paper_has_no_tiny_label_and_no_empty_box(reports, visit):
    page = visit(reports["many"].html, width=1400)
    page.draw_all()
    boxes = subprocess.check_output(["pdftotext", "-tsv", "-", "-"], input=page.pdf())
    words = pd.read_csv(io.BytesIO(boxes), sep="\t", quoting=3).query(
        "level == 5 and width > height"
    )
    words = words[words["text"].str.len() > 4]  # A short word on its side is wide too.
    assert words["height"].min() > 7  # in points, with the line's spacing
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    fills = page.run("return shown('.control').map((one) => getComputedStyle(one).backgroundColor)")
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert set(fills) == {"rgba(0, 0, 0, 0)"}
