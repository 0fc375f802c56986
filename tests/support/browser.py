"""Real headless Chromium. Import both fixtures into a test module, or into its conftest.py."""

import os
import shutil
from importlib.metadata import distribution

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

LAPTOP, PHONE = (1280, 800), (390, 844)
_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
)


def installed_chromium():
    """The browser and its driver. Without them the test is skipped, except in CI."""
    binary = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not (binary and driver):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("This test needs Chromium and its driver: apt install chromium chromium-driver")
    return binary, driver


def start_chromium():
    binary, driver = installed_chromium()
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in _FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to start as root without it
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def emulate(browser, size=LAPTOP, scheme="light"):
    """Set the page's own size, which a window's size only approximates, and light or dark."""
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


def wait_for(browser, condition, seconds=30):
    """The first true value of `condition()`."""
    return WebDriverWait(browser, seconds, poll_frequency=0.05).until(lambda _: condition())


def console_errors(browser):
    """Script errors, failed loads and breaches of the content policy since the last call."""
    return [entry["message"] for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]


def accessibility_faults(browser):
    """What axe-core finds serious or critical here, on a dark phone and on a light laptop."""
    package = distribution("axe-playwright-python")
    browser.execute_script(package.locate_file("axe_playwright_python/axe.min.js").read_text())
    faults = set()
    for size, scheme in (PHONE, "dark"), (LAPTOP, "light"):
        emulate(browser, size, scheme)
        found = browser.execute_script(
            "return (await axe.run({preload: false, resultTypes: ['violations']})).violations"
        )
        faults |= {
            f"{fault['id']}: {node['html'][:150]}"
            for fault in found
            for node in fault["nodes"]
            if node["impact"] in ("serious", "critical")
        }
    return sorted(faults)


@pytest.fixture(scope="session")
def chromium():
    with start_chromium() as driver:
        yield driver


@pytest.fixture
def browser(chromium):
    """The shared Chromium at laptop size, with no cookies and an empty console."""
    chromium.execute_cdp_cmd("Network.clearBrowserCookies", {})
    emulate(chromium)
    console_errors(chromium)
    yield chromium
    chromium.get("about:blank")
