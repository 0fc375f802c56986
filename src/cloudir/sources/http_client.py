"""Polite requests: robots.txt, rate limits for each host, retries, and limits on time and size."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from ipaddress import ip_address
from urllib.parse import urljoin, urlsplit

import aiohttp
from protego import Protego
from tenacity import RetryCallState, retry, retry_if_exception_type

from cloudir.settings.sources import CrawlSettings
from cloudir.sources.errors import MissingError, MovedError, SiteError, TransientError

CONNECTIONS_PER_HOST = 4
# A little over half a second, so that no second holds three requests.
SECONDS_BETWEEN_REQUESTS = 0.52
_LONGEST_WAIT = 300
CRAWLER_NAME = "cloudir-live"
LARGEST_PAGE = 30_000_000
FIRST_RETRY_SECONDS = 0.25
_MOST_REDIRECTS = 5


class Host:
    """The rate limit of one host, shared by every source that is on it."""

    def __init__(self, name: str, is_paced: bool) -> None:
        self._name = name
        self._slots = asyncio.Semaphore(CONNECTIONS_PER_HOST)
        self._not_before = 0.0
        self.spacing = SECONDS_BETWEEN_REQUESTS if is_paced else 0.0

    def slow_to(self, seconds: float) -> None:
        if self.spacing:  # a mirror is not paced
            self.spacing = max(self.spacing, seconds)

    def pause(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._slots:
            while (wait := self._not_before - time.monotonic()) > 0:
                if wait > _LONGEST_WAIT:
                    raise SiteError(f"{self._name} asks for a pause of {wait / 60:.0f} minutes")
                await asyncio.sleep(wait)
            self.pause(self.spacing)
            yield


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    body: str

    def header(self, name: str) -> str | None:
        """None also for a value that could not be stored and sent back."""
        value = self.headers.get(name)
        return value if value and value.isascii() else None


@dataclass(frozen=True)
class _Robots:
    """What a host's robots.txt says, and the host's date when it was fetched."""

    rules: Protego
    site_date: datetime


def _out_of_tries(state: RetryCallState) -> bool:
    error = state.outcome and state.outcome.exception()
    return isinstance(error, TransientError) and state.attempt_number >= error.tries


class HttpClient:
    def __init__(self, settings: CrawlSettings, mirror: str | None) -> None:
        self.settings, self.mirror = settings, mirror
        contact = f"; {settings.contact}" if settings.contact else ""
        self.user_agent = (
            f"{CRAWLER_NAME}/{version(CRAWLER_NAME)} (incident report crawler{contact})"
        )
        self._hosts: dict[str, Host] = {}
        self._robots_by_origin: dict[str, asyncio.Task[_Robots]] = {}
        self._session = aiohttp.ClientSession(
            headers={"User-Agent": self.user_agent},
            timeout=aiohttp.ClientTimeout(total=settings.timeout_seconds),
            connector=aiohttp.TCPConnector(limit=0),
            trust_env=not mirror,
        )

    async def close(self) -> None:
        await self._session.close()

    def host(self, url: str) -> Host:
        name = urlsplit(url).netloc
        if name not in self._hosts:
            self._hosts[name] = Host(name, is_paced=not self.mirror)
        return self._hosts[name]

    def address(self, url: str) -> str:
        """Where a request for the vendor's `url` really goes."""
        return f"{self.mirror}/{url.partition('://')[2]}" if self.mirror else url

    async def site_date(self, url: str) -> datetime:
        return (await self._robots(url)).site_date

    async def check_allowed(self, url: str) -> None:
        if not (await self._robots(url)).rules.can_fetch(url, CRAWLER_NAME):
            raise SiteError(f"robots.txt disallows {url}")

    async def get(self, url: str, conditions: Mapping[str, str]) -> Response:
        """A 200 or, given conditions, perhaps a 304."""
        response = await self._follow(url, conditions, obey_robots=True)
        if response.status == 200 or (response.status == 304 and conditions):
            return response
        if "Location" in response.headers:
            raise MovedError(f"{url} has moved: it redirects to {self._target(response)}")
        failure = MissingError if response.status in (404, 410) else SiteError
        raise failure(f"{url} answered {response.status}")

    def _robots(self, url: str) -> "asyncio.Task[_Robots]":
        origin = "/".join(url.split("/", 3)[:3])
        if origin not in self._robots_by_origin:
            self._robots_by_origin[origin] = asyncio.create_task(
                self._read_robots(f"{origin}/robots.txt")
            )
        return self._robots_by_origin[origin]

    async def _read_robots(self, url: str) -> _Robots:
        response = await self._follow(url, {}, obey_robots=False)
        rules = Protego.parse(response.body if response.status == 200 else "")
        self.host(url).slow_to(rules.crawl_delay(CRAWLER_NAME) or 0)
        return _Robots(rules, _date(response.headers.get("Date")) or datetime.now(UTC))

    async def _follow(self, url: str, conditions: Mapping[str, str], obey_robots: bool) -> Response:
        """Follow redirects to the same page elsewhere, and return one that leads to another."""
        for _ in range(_MOST_REDIRECTS):
            if obey_robots:
                await self.check_allowed(url)
            response = await self._request(url, conditions)
            if "Location" not in response.headers or not is_same_page(url, self._target(response)):
                break
            url = self._target(response)
        return response

    def _target(self, response: Response) -> str:
        target = urljoin(self.address(response.url), response.headers["Location"])
        return target.replace(f"{self.mirror}/", "https://", 1) if self.mirror else target

    @retry(
        retry=retry_if_exception_type(TransientError),
        stop=_out_of_tries,
        wait=lambda state: FIRST_RETRY_SECONDS * 2 ** (state.attempt_number - 1),
        reraise=True,
    )
    async def _request(self, url: str, conditions: Mapping[str, str]) -> Response:
        host, address = self.host(url), self.address(url)
        try:
            async with (
                host.turn(),
                self._session.get(address, headers=conditions, allow_redirects=False) as received,
            ):
                if received.status in (429, 503):
                    host.pause(_retry_after(received.headers))
                body = await _body(url, received)
        except TimeoutError:
            limit = self.settings.timeout_seconds
            raise TransientError(f"{url} timed out after {limit:g} seconds", tries=2) from None
        except aiohttp.ClientConnectorError as error:
            raise TransientError(f"{url} cannot be reached ({error.os_error})", tries=3) from None
        except aiohttp.ClientError as error:
            raise TransientError(
                f"{url} sent an incomplete received ({type(error).__name__})"
            ) from None
        if received.status in (408, 429) or received.status >= 500:
            raise TransientError(f"{url} answered {received.status}")
        return Response(url, received.status, received.headers, body)


def is_same_page(url: str, target: str) -> bool:
    """Whether a redirect keeps the page's name, and does not lead to a private address."""
    old, new = urlsplit(url), urlsplit(target)
    old_name, new_name = (each.path.rstrip("/").rpartition("/")[2] for each in (old, new))
    is_safe = new.hostname == old.hostname or _is_public(new.hostname or "")
    return old_name == new_name and new.scheme in ("http", "https") and is_safe


def _is_public(host: str) -> bool:
    try:
        return ip_address(host).is_global
    except ValueError:
        return "." in host


def check_size(url: str, size: int) -> None:
    if size > LARGEST_PAGE:
        raise SiteError(f"{url} is larger than {LARGEST_PAGE // 10**6} MB")


async def _body(url: str, received: aiohttp.ClientResponse) -> str:
    body = bytearray()
    async for chunk in received.content.iter_any():
        body += chunk
        check_size(url, len(body))
    return body.decode(received.get_encoding() if received.charset else "utf-8-sig", "replace")


def _retry_after(headers: Mapping[str, str]) -> float:
    asked = headers.get("Retry-After", "")
    if asked.isdecimal():
        return float(asked)
    now = _date(headers.get("Date")) or datetime.now(UTC)
    return ((_date(asked) or now) - now).total_seconds()


def _date(header: str | None) -> datetime | None:
    try:
        return parsedate_to_datetime(header or "").replace(tzinfo=UTC)
    except ValueError:
        return None
