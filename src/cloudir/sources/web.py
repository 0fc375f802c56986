"""Fetch one site's pages, with retries and at a polite rate."""

import threading
import time
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version

import httpx
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from cloudir.errors import CloudirError

CONNECTIONS_PER_HOST = 4
_SECONDS_BETWEEN_REQUESTS = 0.5


class SiteError(CloudirError):
    """A site cannot be reached or understood."""


class NotFoundError(SiteError):
    """The site has no such page."""


class _PassingError(SiteError):
    """A failure that may be gone on the next try."""


@dataclass(frozen=True)
class Document:
    url: str
    body: str


class Web:
    def __init__(self, mirror: str | None) -> None:
        self.site_date: datetime | None = None
        self._mirror = mirror
        self._turn = threading.Lock()
        self._client = httpx.Client(
            headers={"User-Agent": f"cloudir-live/{version('cloudir-live')}"},
            timeout=30,
            follow_redirects=True,
        )

    def close(self) -> None:
        self._client.close()

    @retry(
        retry=retry_if_exception_type(_PassingError),
        stop=stop_after_attempt(3),
        wait=wait_exponential(0.5),
        reraise=True,
    )
    def get(self, url: str) -> Document:
        try:
            response = self._client.get(self._address(url))
        except httpx.HTTPError as error:
            raise _PassingError(f"{url} cannot be reached ({error})") from None
        if response.status_code == 404:
            raise NotFoundError(f"{url} answered 404")
        if response.is_error:
            raise _PassingError(f"{url} answered {response.status_code}")
        if "Date" in response.headers:
            self.site_date = parsedate_to_datetime(response.headers["Date"])
        return Document(url, response.text)

    def _address(self, url: str) -> str:
        if self._mirror:
            return f"{self._mirror}/{url.partition('://')[2]}"
        with self._turn:
            time.sleep(_SECONDS_BETWEEN_REQUESTS)
        return url
