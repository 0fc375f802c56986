"""Headless Chromium, for a page that needs its scripts. It starts on first use."""

import os
import shutil
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from cloudir.sources.errors import NoBrowserError, SiteError, UnrecognisedError

if TYPE_CHECKING:
    from selenium.webdriver import Chrome
    from selenium.webdriver.remote.webelement import WebElement

    from cloudir.sources.http_client import HttpClient

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")


class Browser:
    """One tab, which stays open from one page of a site to the next."""

    def __init__(self, client: "HttpClient") -> None:
        self._client = client
        self._url = ""

    def render(self, url: str, steps: Callable[["Browser"], None]) -> str:
        """The page's HTML after the steps."""
        from selenium.common import NoSuchElementException, WebDriverException

        try:
            if url != self._url:
                self._url = url
                self.reload()
            steps(self)
            return self._driver.page_source
        except WebDriverException as error:
            self._url = ""
            failure = UnrecognisedError if isinstance(error, NoSuchElementException) else SiteError
            raise failure(f"{url} failed in the browser ({_first_line(error.msg)})") from None

    def reload(self) -> None:
        self._wait_turn()
        self._driver.get(self._client.address(self._url))

    def attribute(self, selector: str, name: str) -> str | None:
        """None if the page has no such element."""
        found = self._driver.find_elements("css selector", selector)
        return found[0].get_attribute(name) if found else None

    def click(self, selector: str, replacing: str) -> None:
        """Click, and wait until the page's scripts have replaced the element `replacing`."""
        from selenium.webdriver.support.expected_conditions import staleness_of
        from selenium.webdriver.support.wait import WebDriverWait

        old, target = self._find(replacing), self._find(selector)
        self._wait_turn()
        target.click()
        wait = WebDriverWait(
            self._driver, self._client.settings.timeout_seconds, poll_frequency=0.05
        )
        wait.until(staleness_of(old), f"nothing changed after a click on {selector}")
        wait.until(lambda _: self._find(replacing), f"{replacing} did not come back")

    def close(self) -> None:
        if "_driver" in vars(self):
            self._driver.quit()

    def _find(self, selector: str) -> "WebElement":
        return self._driver.find_element("css selector", selector)

    def _wait_turn(self) -> None:
        time.sleep(self._client.host(self._url).spacing)

    @cached_property
    def _driver(self) -> "Chrome":
        from selenium.common import WebDriverException
        from selenium.webdriver import Chrome, ChromeOptions, ChromeService

        settings, options = self._client.settings, ChromeOptions()
        options.binary_location = self._program(settings.chromium, CHROMIUM_NAMES)
        service = ChromeService(self._program(settings.chromedriver, ("chromedriver",)))
        for switch in self._switches():
            options.add_argument(switch)
        try:
            driver = Chrome(options, service)
        except WebDriverException as error:
            raise NoBrowserError(f"Chromium did not start ({_first_line(error.msg)})") from None
        driver.set_page_load_timeout(settings.timeout_seconds)
        return driver

    def _program(self, chosen: str | None, usual: tuple[str, ...]) -> str:
        for path in filter(None, map(shutil.which, [chosen] if chosen else usual)):
            return path
        url, self._url = self._url, ""
        raise NoBrowserError(f"{url} needs a browser, and {chosen or usual[0]} was not found")

    def _switches(self) -> list[str]:
        switches = [
            "--headless=new",
            "--window-size=1280,2000",
            "--disable-background-networking",
            "--disable-dev-shm-usage",
            "--blink-settings=imagesEnabled=false",
            f"--user-agent={self._client.user_agent}",
        ]
        if os.name == "posix" and os.geteuid() == 0:
            switches.append("--no-sandbox")  # Chromium refuses its sandbox to root
        if self._client.mirror:
            only = urlsplit(self._client.mirror).hostname
            switches += [
                f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {only}",
                "--no-proxy-server",
            ]
        return switches


def _first_line(message: str | None) -> str:
    return (message or "no reason given").partition("\n")[0]
