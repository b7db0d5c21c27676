"""Start Chromium and Firefox once each, through WebDriver."""

import shutil

import pytest
from selenium import webdriver

from tests.needs import absent
from tests.report.page.driver import Page

PROGRAMS = {
    "chromium": (("chromium", "chromium-browser"), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
)


@pytest.fixture(scope="session", params=PROGRAMS)
def browser(request):
    names, driver = PROGRAMS[request.param]
    program = next(filter(None, map(shutil.which, names)), None)
    if not (program and shutil.which(driver)):
        absent(f"{names[0]} and {driver} must both be on the PATH")
    if request.param == "chromium":
        options, service, start = (
            webdriver.ChromeOptions(),
            webdriver.ChromeService,
            webdriver.Chrome,
        )
        arguments = ("--headless", "--no-sandbox", "--disable-dev-shm-usage", *QUIET)
    else:
        options, service, start = (
            webdriver.FirefoxOptions(),
            webdriver.FirefoxService,
            webdriver.Firefox,
        )
        arguments = ("-headless",)
    for argument in arguments:
        options.add_argument(argument)
    options.binary_location, options.enable_bidi = program, True
    with start(options, service(shutil.which(driver))) as started:
        yield started


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. Afterwards, fails the test if it tried to fetch anything, or complained."""
    pages = []

    def open_page(html, width=1100):
        assert not pages or not pages[-1].complaints()
        file = tmp_path / f"report-{len(pages)}.html"
        pages.append(Page.open(browser, html, file, width))
        return pages[-1]

    yield open_page
    assert not pages or not pages[-1].complaints()
