"""The page follows its controls."""

import re
import shlex

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys
from sklearn.metrics import confusion_matrix

from leanfit.api import Study
from leanfit.model.file import encode
from leanfit.report.text.answer import headline
from leanfit.report.text.formats import percent
from tests.report.page.driver import WATCH
from tests.report.tables import patients


def test_the_tolerance_drives_the_page(studies, visit):
    study = studies["binary"]
    report = Study(study.result, "leanfit run a.csv --tolerance 5% --target ill")._report()
    result, page, row = study.result, visit(report.html, charts=["roc"]), patients().iloc[[7]]
    page.unfold()
    positions = list({one.candidate: i for i, one in enumerate(result.tolerances) if i}.values())
    curves = set()
    for position in positions[:3]:
        choice = result.tolerances[position]
        scores, label = choice.held_out.scores, choice.rule.label
        page.slide("tolerance", position)
        assert page.text("#answer .headline") == headline(result, choice)
        assert page.tiles("#answer")["Variables"] == str(len(choice.model.variables))
        assert page.tiles("#answer")["AUPRC on unseen rows"] == f"{scores['auprc'].mean:.3f}"
        assert page.tiles("#unseen")["AUROC"] == f"{scores['auroc'].mean:.3f}"
        assert f"{scores['auroc'].mean:.0%}" in page.text("#roc-reading")
        assert f"was {scores['auprc'].mean:.3f}" in page.text("#paragraph")
        assert page.text("#results [aria-pressed=true]") == label
        assert len(page.texts("#results tbody tr")) == len({*result.choices, choice.rule.name})
        assert f"“{label}”" in page.text("#sweep-reading")
        words = shlex.split(page.text("#paper pre"))
        assert words.count("--tolerance") == 1
        assert words[words.index("--tolerance") + 1] == f"{position}%"
        assert set(page.texts("#contributions h4")) == set(choice.model.names)
        ratios = [float(text.replace(",", "")) for text in page.texts(".equation td b")]
        expected = choice.model.table()["odds_ratio"][1:].fillna(0).to_numpy()
        assert ratios == pytest.approx(expected[expected > 0], rel=6e-3)
        assert page.download() == (f"{choice.rule.name}.json", encode(choice.model))
        [answer] = page.calculate([{name: str(row[name].item()) for name in choice.model.names}])
        assert float(answer["prediction"]) == pytest.approx(choice.model.predict(row)[0])
        bold = f"{page.chart('roc')} path[stroke-width='3']"
        curves.add(page.run("return document.querySelector(arguments[0]).outerHTML", bold))
    assert len(curves) == 3


def test_a_reload_keeps_the_model_and_the_threshold(reports, visit):
    page = visit(reports["binary"].html, charts=[])
    page.slide("tolerance", 13)
    page.slide("threshold-slider", 22)
    page.until(lambda: "threshold=22" in page.driver.current_url)
    page.find("nav [href='#compared']").click()
    assert page.texts("#methods h3")  # the link has opened its fold
    page.driver.refresh()
    assert page.text(".bar output b") == "within 13%"
    assert page.text("#thresholds output") == "22%"
    assert page.run("return document.getElementById('tolerance').value") == "13"

    page.driver.get(page.driver.current_url.split("?")[0] + "?rule=constructor&threshold=0")
    assert page.text(".bar output b") == "within 5%"
    assert page.text("#thresholds output") == f"{reports['binary'].state.threshold}%"


def test_the_keyboard_reaches_every_rule_and_the_page_stays_put(reports, visit):
    page = visit(reports["classic"].html)
    keys = lambda *pressed: ActionChains(page.driver).send_keys(*pressed).perform()  # noqa: E731
    assert page.text(".bar output b") == "one SE"
    page.draw_all()  # A chart that is drawn late moves the scroll position, though not the view.
    page.run("scrollTo(0, 2500); document.getElementById('tolerance').focus({preventScroll: true})")
    top = page.run("return scrollY")
    keys(Keys.TAB)
    assert page.run("return [scrollY, document.activeElement.textContent]") == [top, "Recommended"]
    page.run("document.getElementById('tolerance').focus()")
    keys(Keys.HOME)
    assert page.text(".bar output b") == "best"
    keys(Keys.ARROW_RIGHT)
    assert page.text(".bar output b") == "within 1%"
    page.find("#results [data-rule=none]").send_keys(Keys.ENTER)
    assert len(page.texts(".equation tbody tr")) == 1
    assert not page.texts("#resample-slider, #contributions")
    assert "tand-in" not in page.text("#resamples")  # none was sought
    page.find(".bar button").send_keys(Keys.SPACE)
    assert page.text(".bar output b") == "one SE"


def test_the_threshold_gives_scikit_learns_rates_and_counts(studies, reports, visit):
    result, page = studies["binary"].result, visit(reports["binary"].html, charts=["thresholds"])
    predictions = result.recommended_choice.predictions[..., 0]
    observed = np.tile(result.dataset.outcome.values[:, 0], len(predictions))
    for threshold in (20, 70):
        page.slide("threshold-slider", threshold)
        flagged = predictions.ravel() >= threshold / 100
        (tn, fp), (fn, tp) = confusion_matrix(observed, flagged) / len(predictions)
        assert page.tiles("#thresholds") == {
            "Sensitivity": percent(tp / (tp + fn)),
            "Specificity": percent(tn / (tn + fp)),
            "PPV": percent(tp / (tp + fp)),
            "NPV": percent(tn / (tn + fn)),
        }
        flags, found, missed, false = map(int, page.texts("#thresholds .counts b"))
        assert (found, missed, false) == pytest.approx((tp, fn, fp), abs=0.5)
        assert (flags, found + missed) == (found + false, tp + fn)


def test_the_bars_show_the_lassos_zeros_and_the_ridges_least(reports, visit):
    page, table = (
        visit(reports["many"].html, charts=["paths"]),
        reports["many"].figures["paths"].tables["paths"],
    )
    page.unfold()
    lasso, ridge = page.chart("paths", 1), page.chart("paths", 3)
    widths = "return shown(arguments[0]).map((bar) => bar.getBBox().width)"
    for step in (0, 10, 16):
        page.slide("penalty-slider", step)
        own = table.query(f"method == 'lasso' and step == {step}")
        zeros = int((own["coefficient"][own["bar"]] == 0).sum())
        page.until(lambda zeros=zeros: page.count(f"{lasso} .mark-symbol path") == zeros)
        reading = page.text("#paths-reading")
        assert zeros > 0 and not re.search(r"lasso \S+ = \S+ keeps all", reading)
        shown = float(re.search(r"alpha = ([\d.]+)", reading)[1])
        assert shown == pytest.approx(own["hyperparameter"].iloc[0], rel=6e-3)
        assert max(page.run(widths, f"{ridge} .mark-rect path")) > 60


def test_stability_shows_every_chosen_variable_in_order(studies, reports, visit):
    result, page = studies["many"].result, visit(reports["many"].html, charts=["stability"])
    chart = page.chart("stability")
    downwards = """const labels = shown(`${arguments[0]} .role-axis-label text[text-anchor=end]`);
        const top = (label) => label.getBoundingClientRect().top;
        return labels.sort((a, b) => top(a) - top(b)).map((label) => label.textContent)"""
    for position in (20, 0, 10):
        page.slide("tolerance", position)
        choice = result.tolerances[position]
        frequency = result.stability[choice.candidate].frequency
        drawn = [name for name in page.run(downwards, chart) if name != "100%"]
        assert set(choice.model.names) <= set(drawn)  # in full, too, though they are long
        shares = [frequency.get(name, 0) for name in drawn]
        assert shares == sorted(shares, reverse=True)
    assert re.search(r"and \d+ more", page.text(".headline"))
    page.find("#answer > .names summary").click()
    assert page.text("#answer > .names p") == ", ".join(choice.model.names)
    assert len(result.tolerances[0].model.names) > 24


def test_the_stepper_shows_each_resample(studies, reports, visit):
    result, page = studies["classic"].result, visit(reports["classic"].html, charts=["stability"])
    stability = result.stability[result.recommended_choice.candidate]
    dots = f"{page.chart('stability')} .role-mark.mark-symbol path"
    for resample, chosen in enumerate(stability.chosen[:3]):
        assert page.text("#stability output").startswith(f"{resample + 1} of")
        page.until(lambda chosen=chosen: page.count(dots) == chosen.sum())
        page.press("Next resample")


def test_a_study_shows_itself_in_a_notebook(studies, visit):
    frame = studies["one"]._repr_html_()
    watched = frame.replace("&lt;head&gt;", "&lt;head&gt;" + WATCH.replace('"', "&quot;"), 1)
    page = visit(f"<head><meta charset=utf-8></head><h1>Notebook</h1>{watched}")
    page.driver.switch_to.frame(0)
    page.until(lambda: page.run("return document.body?.dataset.model"))
    page.find("nav [href='#trade-off']").click()
    page.slide("tolerance", 3)
    page.chart("size")
    assert not page.complaints()
    page.driver.switch_to.default_content()
    assert page.texts("h1") == ["Notebook"]
