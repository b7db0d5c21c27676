"""Whole jobs, done by clicking, in Chromium and Firefox."""

import io
import json
from dataclasses import dataclass
from urllib.parse import urlsplit

import pandas as pd
import pytest
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import leanfit
from tests.app.server import QUICK, Server
from tests.app.tables import trial, ward

MARKUP = "<img src=x onerror=alert(1)><i>"
# This script lists what would trouble a screen reader or a zoomed window, and any injected markup.
FAULTS = """
const faults = [...document.querySelectorAll("input:not([type=hidden]), select")]
  .filter((one) => !one.labels.length && !one.ariaLabel).map((one) => `${one.name} has no label`);
const ids = [...document.querySelectorAll("[id]")].map((one) => one.id);
if (new Set(ids).size < ids.length) faults.push("an id is used twice");
if (document.documentElement.scrollWidth > innerWidth) faults.push("it scrolls sideways");
if (document.querySelector("img, i")) faults.push("text became markup");
return faults;
"""
WITHOUT_THE_COMMAND = """
for (const fold of document.querySelectorAll("details")) fold.open = true;
for (const command of document.querySelectorAll("pre")) command.hidden = true;
return document.body.innerText;
"""


@dataclass
class User:
    """Someone at a browser, who finds each control by the words on it."""

    browser: object
    server: Server

    def until(self, condition):
        wait = WebDriverWait(self.browser, 180, 0.1, ignored_exceptions=[WebDriverException])
        return wait.until(lambda _: condition())

    def find(self, css):
        return self.until(lambda: self.browser.find_element(By.CSS_SELECTOR, css))

    def text(self):
        return self.browser.execute_script("return document.body.innerText") or ""

    def sees(self, words):
        """Wait for these words. The page must then suit a screen reader and the zoom."""
        self.until(lambda: words in self.text())
        self.until(lambda: self.browser.execute_script("return document.readyState") == "complete")
        assert self.browser.execute_script(FAULTS) == []

    def control(self, words):
        path = (
            f'//*[self::a or self::button or self::summary or self::label][contains(., "{words}")]'
        )
        control = self.until(lambda: self.browser.find_element(By.XPATH, path))
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", control)
        return control

    def click(self, words):
        self.control(words).click()

    def labelled(self, label):
        return self.find(f"#{self.control(label).get_attribute('for')}")

    def choose(self, label, value):
        Select(self.labelled(label)).select_by_value(value)

    def gives(self, file, css=".drop input"):
        self.find(css).send_keys(str(file))

    def reloads(self):
        self.browser.refresh()

    def hurries(self):
        self.click("More")
        self.labelled("Repeats of cross-validation").send_keys(QUICK["repeats"])
        self.labelled("Processor cores").send_keys(QUICK["jobs"])

    def stored(self):
        id = self.browser.current_url.split("/study/")[1].split("/")[0]
        return self.server.folder / id

    def has_saved(self, **options):
        record = self.stored() / "study.json"
        self.until(
            lambda: options.items() <= json.loads(record.read_bytes())["choices"]["options"].items()
        )

    def downloads(self, words):
        return self.server.get(urlsplit(self.control(words).get_attribute("href")).path)


@pytest.fixture
def user(browser, server):
    """The window is that of a laptop at 200% zoom."""
    size = {"width": 640, "height": 400}
    browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=size)
    browser.get(server.home)
    return User(browser, server)


def test_a_messy_workbook_becomes_a_printed_card(user, tmp_path):
    table = ward(seed=5).rename(columns={"sodium": "Sodium\n(mmol/L)"}).astype({"age": object})
    table.loc[::30, "age"] = "n/a"
    with pd.ExcelWriter(tmp_path / "Falls 2024.xlsx") as workbook:
        ward(400).add_prefix("old ").to_excel(workbook, sheet_name="Old", index=False)
        table.to_excel(workbook, sheet_name="Ward 7", index=False, startrow=2)
        workbook.sheets["Ward 7"].write(0, 0, "Falls audit, ward 7")
    user.gives(tmp_path / "Falls 2024.xlsx")
    user.click("Read the sheet 'Ward 7'")
    user.sees("240 rows and 5 columns")
    user.reloads()
    user.click("Next: the question")
    user.choose("The outcome", "fell")
    user.sees("What is known at the moment of prediction?")
    user.click("stay")
    user.click("Sodium")
    user.has_saved(drop=["stay", "Sodium (mmol/L)"])
    user.click("Sodium")
    user.has_saved(drop=["stay"])
    user.reloads()
    user.click("Next: the check")
    user.sees("It does not use stay")
    user.reloads()
    user.click("Next: your wishes")
    user.click("A points card")
    user.hurries()
    user.has_saved(points="5", **QUICK)
    user.reloads()
    user.sees("Most points per variable")

    studies = set(user.server.folder.iterdir())
    ActionChains(user.browser).double_click(user.control("Run the study")).perform()
    user.sees("Use the model")
    assert set(user.server.folder.iterdir()) == studies
    user.reloads()
    user.browser.switch_to.frame(user.find("iframe"))
    user.until(lambda: "Points card" in user.text())
    card = user.find(".card").text
    assert "age" in card and "sedative" in card and "stay" not in card
    prose = user.browser.execute_script(WITHOUT_THE_COMMAND)
    assert "The option “Subgroups” gives" in prose and "--" not in prose
    has_rights = "try { return Boolean(parent.document) } catch { return document.referrer }"
    assert not user.browser.execute_script(has_rights)
    user.browser.execute_script("window.print = () => (window.printed = document.body.className)")
    user.until(lambda: user.browser.execute_script("return document.readyState") == "complete")
    user.browser.execute_script("arguments[0].click()", user.control("Print this card"))
    assert "card-only" in user.browser.execute_script("return window.printed")
    user.browser.switch_to.default_content()


def test_a_trials_file_with_two_questions_becomes_a_survival_model(user, tmp_path):
    trial().to_csv(tmp_path / "adtte.csv", index=False)
    user.gives(tmp_path / "adtte.csv")
    user.click("Next: the question")
    user.choose("The outcome", "CNSR")
    user.choose("Were people followed over time?", "AVAL")
    user.labelled("Predict the risk by").send_keys("two years")
    user.click("Next: the check")
    user.sees("3 questions before the study can start")
    # What is typed in one question must outlast a click on the answer to another.
    user.labelled("Predict the risk by").send_keys(Keys.BACKSPACE * 9, "730")
    user.click("CNSR = 1 is the event")
    user.sees("One question before")
    user.click("Undo")
    user.sees("2 questions before")
    user.click("CNSR = 0 is the event")
    user.sees("One question before")
    user.click("nothing was measured")
    user.click("Next: your wishes")
    user.sees("How small?")
    user.browser.back()
    user.sees("Your answers")
    user.click("Next: your wishes")
    user.hurries()
    user.click("Run the study")
    user.sees("Use the model")
    model = leanfit.load(user.stored() / "result")
    young, old = model.predict(pd.DataFrame({"age": [50, 75], "marker": 5}))
    assert model.follow_up.horizon == 730 and young < 0.35 and old > 0.8
    user.click("Downloads")
    user.sees("--target CNSR")


def test_a_saved_model_scores_a_workbook_and_markup_stays_text(user, finished, tmp_path):
    saved = (user.server.folder / finished / "result" / "model.json").read_text("utf-8")
    (tmp_path / "model.json").write_text(saved.replace('"age"', json.dumps(MARKUP)), "utf-8")
    rows = ward(8, seed=6).drop(columns="fell").rename(columns={"age": MARKUP})
    rows.insert(0, "name", MARKUP)
    rows.to_excel(tmp_path / "new.xlsx", index=False)
    user.gives(tmp_path / "model.json", "#model")
    user.sees("Drop the new rows here")
    assert MARKUP in user.text()
    user.gives(tmp_path / "new.xlsx")
    user.sees("Download 8 scored rows")
    user.click("Add intervals or reasons")
    user.click("Add 95% intervals")
    user.until(lambda: user.browser.find_elements(By.XPATH, "//th[.='upper']"))
    user.reloads()
    scored = pd.read_excel(io.BytesIO(user.downloads("Download 8").body), engine="openpyxl")
    pd.testing.assert_frame_equal(scored[rows.columns], rows, check_dtype=False)
    assert (scored.lower < scored.upper).all()
    assert scored.prediction.tolist() == pytest.approx(
        leanfit.load(tmp_path / "model.json").predict(rows)
    )


def test_markup_in_a_files_name_headers_and_cells_stays_text(user):
    table = ward().rename(columns={"fell": f'">{MARKUP}', "sodium": f"</select>{MARKUP}"})
    table = table.replace({"yes": f"'>{MARKUP}"})
    study = user.server.asked(table, f'">{MARKUP}', f"{MARKUP}.csv")
    for page in ("table", "question", "check", "wishes", "delete", "../../"):
        user.browser.get(f"{user.server.home}study/{study}/{page}")
        user.until(lambda: not user.browser.find_elements(By.CSS_SELECTOR, "[data-waiting]"))
        user.sees(f"{MARKUP}.csv")


def test_two_tabs_keep_each_others_choices(user):
    study = user.server.asked(ward(), "fell")
    browser, first = user.browser, user.browser.current_window_handle
    browser.get(f"{user.server.home}study/{study}/wishes")
    user.sees("How small?")
    browser.switch_to.new_window("tab")
    browser.get(f"{user.server.home}study/{study}/wishes")
    user.labelled("Gain to give up").send_keys("10%")
    user.has_saved(tolerance="10%")
    browser.close()
    browser.switch_to.window(first)
    user.click("Keep a variable")
    user.choose("Columns to keep", "age")
    user.click("Back")
    user.sees("Is this the study that you mean?")
    user.has_saved(tolerance="10%", keep=["age"])
