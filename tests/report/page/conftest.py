"""Start Chromium and Firefox once each, through WebDriver."""

import shutil

import pytest
from selenium import webdriver

from tests.needs import absent
from tests.report.page.driver import Page, with_only_charts_of

PROGRAMS = {
    "chromium": (("chromium", "chromium-browser"), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
CHROMIUM_ARGUMENTS = (
    "--headless",
    "--no-sandbox",
    "--disable-dev-shm-usage",
    "--disable-gpu",  # Emulating one costs more than drawing without it.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
)


def _chromium():
    options = webdriver.ChromeOptions()
    for argument in CHROMIUM_ARGUMENTS:
        options.add_argument(argument)
    return webdriver.Chrome, webdriver.ChromeService, options


def _firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    # Each new page would otherwise start a process of its own, and a spare one.
    options.set_preference("fission.autostart", False)
    options.set_preference("dom.ipc.processPrelaunch.enabled", False)
    options.set_preference("browser.sessionhistory.max_total_viewers", 0)
    options.set_preference("layout.frame_rate", 20)  # Nobody watches the frames between steps.
    return webdriver.Firefox, webdriver.FirefoxService, options


@pytest.fixture(scope="session", params=PROGRAMS)
def browser(request):
    names, driver = PROGRAMS[request.param]
    program = next(filter(None, map(shutil.which, names)), None)
    if not (program and shutil.which(driver)):
        absent(f"{names[0]} and {driver} must both be on the PATH")
    start, service, options = _chromium() if request.param == "chromium" else _firefox()
    options.binary_location, options.enable_bidi = program, True
    with start(options, service(shutil.which(driver))) as started:
        yield started


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page, and fail the test afterwards if it tried to fetch anything, or complained.

    `charts` names the figures to draw, for a test that does not look at all of them.
    """
    pages = []

    def open_page(html, width=1100, charts=None):
        assert not pages or not pages[-1].complaints()
        if charts is not None:
            html = with_only_charts_of(html, charts)
        file = tmp_path / f"report-{len(pages)}.html"
        pages.append(Page.open(browser, html, file, width))
        return pages[-1]

    yield open_page
    assert not pages or not pages[-1].complaints()
