"""No rule gives an error, a jump or an absurd height on any family's page."""

import re

import pytest

pytestmark = pytest.mark.parametrize("browser", ["chromium"], indirect=True)

# For each rule, it looks at another heading, picks the rule, and notes what the page then is.
TOUR = """
const done = arguments[0];
const { rules, tolerances } = JSON.parse(document.getElementById("page-data").textContent);
const frame = () => new Promise(requestAnimationFrame);
const headings = shown("#trade-off h2, #unseen h2, #resamples h2, #paper h2");
const names = Object.keys(rules);
(async () => {
  const stops = [];
  let last;
  for (const [index, rule] of ["none", "best", ...names, "best", "none", names[0]].entries()) {
    const heading = headings[index % headings.length];
    heading.scrollIntoView();
    const before = heading.getBoundingClientRect().top;
    const slider = document.getElementById("tolerance");
    if (tolerances.includes(rule)) {
      slider.value = tolerances.indexOf(rule);
      slider.dispatchEvent(new Event("input"));
    } else document.querySelector(`#results [data-rule="${rule}"]`).click();
    // Most rules share their charts with the one before, so there is no new frame to wait for.
    const drawing = `${document.body.dataset.model} ${document.body.dataset.predictions}`;
    if (drawing !== last) await frame(), await frame();
    last = drawing;
    const charts = shown("[data-chart] svg").map((one) => one.getBoundingClientRect().height);
    stops.push({
      rule,
      shown: document.querySelector(".bar output > :not([hidden])").dataset.is,
      jump: heading.getBoundingClientRect().top - before,
      height: document.documentElement.scrollHeight,
      tallest: Math.max(...charts),
      text: shown("#answer, #paragraph").map((one) => one.innerText).join(" "),
    });
  }
  done(stops);
})();
"""
FAULTY = re.compile(r"\b(nan|NaN|undefined|None|inf)\b|\.\.| [.,]|with a model|\b(\w+) \2\b")


@pytest.mark.parametrize(
    "name", ["binary", "bent", "count", "multiclass", "ordinal", "survival", "card"]
)
def test_every_rule_leaves_the_page_whole_and_in_its_place(name, reports, visit):
    page = visit(reports[name].html)
    page.run("document.getElementById('compared').remove()")  # Folded away, it is never drawn.
    page.draw_all()
    page.driver.set_script_timeout(180)
    stops = page.driver.execute_async_script(TOUR)
    assert len({stop["rule"] for stop in stops}) > 21
    for stop in stops:
        assert stop["shown"] == stop["rule"]
        assert abs(stop["jump"]) < 3, stop["rule"]
        assert stop["height"] < 25_000 and stop["tallest"] < 1_200, stop["rule"]
        assert not FAULTY.search(stop["text"]), stop["rule"]
