"""Handle a report in a browser, as a reader does."""

import base64
import re
from dataclasses import dataclass

from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.support.wait import WebDriverWait

from leanfit.report.cached import vega_bundle

# This goes first in the page's head, to collect every warning, error and attempt to fetch.
WATCH = """<script>
const complaints = (window.complaints = []);
for (const kind of ["warn", "error"]) console[kind] = (...said) => complaints.push(`${said}`);
addEventListener("error", (event) => complaints.push(event.message));
addEventListener("unhandledrejection", (event) => complaints.push(`${event.reason}`));
addEventListener("securitypolicyviolation", (event) => complaints.push(event.blockedURI));
window.shown = (css) => [...document.querySelectorAll(css)].filter((one) => one.checkVisibility());
</script>"""

FILL = """
const answers = [];
for (const row of arguments[0]) {
  for (const box of shown("[data-column]")) {
    const text = new Map(row).get(JSON.parse(box.dataset.column));
    const [entry, blank] = box.querySelectorAll("select, input");
    if (blank) blank.checked = text === null;
    if (entry.options) {
      const labels = [...entry.options].map((option) => option.textContent);
      const level = labels.includes(text) ? text : "(another level)";
      entry.selectedIndex = labels.indexOf(text === null ? "(not measured)" : level);
    } else if (text !== null) entry.value = text;
    entry.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const outputs = shown("[data-result]").map((output) => output.dataset);
  const results = outputs.map(({ result, exact }) => [JSON.parse(result), exact]);
  answers.push({ ...Object.fromEntries(results), notes: shown(".status")[0].textContent });
}
return answers;
"""


def with_only_charts_of(html, figures):
    """Leave the other figures' charts undrawn, since drawing is most of what a page costs."""

    def thinned(figure):
        return figure[0] if figure[1] in figures else figure[0].replace("data-chart=", "data-off=")

    html = re.sub(r'(?s)<figure id="(.*?)".*?</figure>', thinned, html)
    return html if figures else html.replace(vega_bundle(), "")


@dataclass(frozen=True)
class Page:
    driver: WebDriver

    @classmethod
    def open(cls, driver, html, file, width):
        file.write_text(html.replace("<head>", f"<head>{WATCH}", 1), encoding="utf-8")
        size = {"width": width, "height": 800}
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
        driver.get(file.as_uri())
        return cls(driver)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, condition):
        return WebDriverWait(self.driver, 60, 0.03).until(lambda _: condition())

    def complaints(self):
        return self.run("return window.complaints")

    def find(self, css):
        """Scroll the first match that shows to the middle of the window, and return it."""
        script = (
            "const [one] = shown(arguments[0]); one.scrollIntoView({block: 'center'}); return one"
        )
        return self.run(script, css)

    def texts(self, css):
        """Give the text of each match that shows."""
        script = "return shown(arguments[0]).map((one) => one.innerText ?? one.textContent)"
        return [" ".join(text.split()) for text in self.run(script, css)]

    def text(self, css):
        (text,) = self.texts(css)
        return text

    def tiles(self, within):
        labels, values = (self.texts(f"{within} .tiles {part}") for part in ("dt", "dd"))
        return {label: value.split()[0] for label, value in zip(labels, values, strict=True)}

    def press(self, label):
        buttons = self.driver.find_elements(
            By.XPATH, f"//button[.='{label}' or @aria-label='{label}']"
        )
        button = next(one for one in buttons if one.is_displayed())
        self.run("arguments[0].scrollIntoView({block: 'center'})", button)
        button.click()

    def slide(self, name, position):
        self.run(
            "const slider = document.getElementById(arguments[0]); slider.value = arguments[1];"
            "slider.dispatchEvent(new Event('input'))",
            name,
            position,
        )

    def unfold(self):
        self.run("for (const fold of document.querySelectorAll('details')) fold.open = true")

    def chart(self, figure, index=0):
        """Wait until a chart is drawn, and return a selector for it."""
        self.run(
            "const chart = shown(`#${arguments[0]} [data-chart]`)[arguments[1]];"
            "chart.dataset.index = arguments[1]; chart.scrollIntoView({block: 'center'})",
            figure,
            index,
        )
        css = f"#{figure} [data-index='{index}']"
        self.until(lambda: self.count(f"{css} svg .mark-group"))
        return css

    def count(self, css):
        return self.run("return document.querySelectorAll(arguments[0]).length", css)

    def draw_all(self):
        self.unfold()
        self.run("for (const name of ['beforeprint', 'afterprint']) dispatchEvent(new Event(name))")
        self.until(self.is_drawn)

    def is_drawn(self):
        return not self.texts("[data-chart]:not(:has(svg .mark-group))")

    def calculate(self, rows):
        """Give the calculator's answer for each {column: text}, where None is not measured."""
        return self.run(FILL, [list(row.items()) for row in rows])

    def download(self):
        """Give the name and the bytes of the model's file."""
        self.run("URL.createObjectURL = (blob) => (window.blob = blob, '#')")
        self.run("HTMLAnchorElement.prototype.click = function () { window.saved = this.download }")
        self.press("Download this model")
        name = self.until(lambda: self.run("return window.saved"))
        return name, self.run("delete window.saved; return blob.text()").encode()

    def pdf(self):
        return base64.b64decode(self.driver.print_page())
