"""Polite requests: robots.txt, turns, retries, and limits on time and size."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from ipaddress import ip_address
from urllib.parse import urljoin, urlsplit

import aiohttp
from protego import Protego
from tenacity import RetryCallState, retry, retry_if_exception_type

from cloudir.settings.crawling import CrawlSettings
from cloudir.sources.failures import MissingError, MovedError, PassingError, SiteError
from cloudir.sources.hosts import Host

ROBOT = "cloudir-live"
LARGEST_PAGE = 30_000_000
FIRST_RETRY_SECONDS = 0.25
_MOST_REDIRECTS = 5


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: Mapping[str, str]
    body: str

    def header(self, name: str) -> str | None:
        """None also for a value that could not be stored and sent back."""
        value = self.headers.get(name)
        return value if value and value.isascii() else None


@dataclass(frozen=True)
class _Welcome:
    """What a host's robots.txt says, and the host's date when it said so."""

    rules: Protego
    site_date: datetime


def _out_of_tries(state: RetryCallState) -> bool:
    error = state.outcome and state.outcome.exception()
    return isinstance(error, PassingError) and state.attempt_number >= error.tries


class Web:
    def __init__(self, settings: CrawlSettings, mirror: str | None) -> None:
        self.settings, self.mirror = settings, mirror
        contact = f"; {settings.contact}" if settings.contact else ""
        self.user_agent = f"{ROBOT}/{version(ROBOT)} (incident report crawler{contact})"
        self._hosts: dict[str, Host] = {}
        self._welcomes: dict[str, asyncio.Task[_Welcome]] = {}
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
        return (await self._welcome(url)).site_date

    async def check_allowed(self, url: str) -> None:
        if not (await self._welcome(url)).rules.can_fetch(url, ROBOT):
            raise SiteError(f"robots.txt disallows {url}")

    async def get(self, url: str, conditions: Mapping[str, str]) -> Reply:
        """A 200 or, given conditions, perhaps a 304."""
        reply = await self._follow(url, conditions, obey_robots=True)
        if reply.status == 200 or (reply.status == 304 and conditions):
            return reply
        if "Location" in reply.headers:
            raise MovedError(f"{url} has moved: it redirects to {self._target(reply)}")
        failure = MissingError if reply.status in (404, 410) else SiteError
        raise failure(f"{url} answered {reply.status}")

    def _welcome(self, url: str) -> "asyncio.Task[_Welcome]":
        origin = "/".join(url.split("/", 3)[:3])
        if origin not in self._welcomes:
            self._welcomes[origin] = asyncio.create_task(self._read_robots(f"{origin}/robots.txt"))
        return self._welcomes[origin]

    async def _read_robots(self, url: str) -> _Welcome:
        reply = await self._follow(url, {}, obey_robots=False)
        rules = Protego.parse(reply.body if reply.status == 200 else "")
        self.host(url).slow_to(rules.crawl_delay(ROBOT) or 0)
        return _Welcome(rules, _date(reply.headers.get("Date")) or datetime.now(UTC))

    async def _follow(self, url: str, conditions: Mapping[str, str], obey_robots: bool) -> Reply:
        """Follow redirects to the same page elsewhere, and return one that leads to another."""
        for _ in range(_MOST_REDIRECTS):
            if obey_robots:
                await self.check_allowed(url)
            reply = await self._request(url, conditions)
            if "Location" not in reply.headers or not is_same_page(url, self._target(reply)):
                break
            url = self._target(reply)
        return reply

    def _target(self, reply: Reply) -> str:
        target = urljoin(self.address(reply.url), reply.headers["Location"])
        return target.replace(f"{self.mirror}/", "https://", 1) if self.mirror else target

    @retry(
        retry=retry_if_exception_type(PassingError),
        stop=_out_of_tries,
        wait=lambda state: FIRST_RETRY_SECONDS * 2 ** (state.attempt_number - 1),
        reraise=True,
    )
    async def _request(self, url: str, conditions: Mapping[str, str]) -> Reply:
        host, address = self.host(url), self.address(url)
        try:
            async with (
                host.turn(),
                self._session.get(address, headers=conditions, allow_redirects=False) as response,
            ):
                if response.status in (429, 503):
                    host.pause(_retry_after(response.headers))
                body = await _body(url, response)
        except TimeoutError:
            limit = self.settings.timeout_seconds
            raise PassingError(f"{url} timed out after {limit:g} seconds", tries=2) from None
        except aiohttp.ClientConnectorError as error:
            raise PassingError(f"{url} cannot be reached ({error.os_error})", tries=3) from None
        except aiohttp.ClientError as error:
            raise PassingError(f"{url} broke off its answer ({type(error).__name__})") from None
        if response.status in (408, 429) or response.status >= 500:
            raise PassingError(f"{url} answered {response.status}")
        return Reply(url, response.status, response.headers, body)


def is_same_page(url: str, target: str) -> bool:
    """Whether a redirect keeps the page's name, and does not turn from the web to our network."""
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


async def _body(url: str, response: aiohttp.ClientResponse) -> str:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        check_size(url, len(body))
    return body.decode(response.get_encoding() if response.charset else "utf-8-sig", "replace")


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
