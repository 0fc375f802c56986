"""Polite requests: robots.txt, rate limits for each host, retries, and limits on time and size."""

import asyncio
import re
import time
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from ipaddress import ip_address
from urllib.parse import urljoin, urlsplit

import aiohttp
from protego import Protego
from tenacity import RetryCallState, retry, retry_if_exception_type

from cloudir.settings.sources import CrawlSettings
from cloudir.sources.errors import (
    BotCheckError,
    CertificateError,
    DisallowedError,
    MissingError,
    MovedError,
    ProxyError,
    RefusedError,
    SiteError,
    TransientError,
)
from cloudir.sources.network import proxy_for, trusted_authorities

CONNECTIONS_PER_HOST = 4
# A little over half a second, so that no second holds three requests.
SECONDS_BETWEEN_REQUESTS = 0.52
_LONGEST_WAIT = 300
CRAWLER_NAME = "cloudir-live"
LARGEST_PAGE = 30_000_000
FIRST_RETRY_SECONDS = 0.25
_MOST_REDIRECTS = 5
# As in browsers. A Content-Security-Policy can be far longer than aiohttp's 8 kB.
_LONGEST_HEADER = 256_000
_BOT_CHECK_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_BOT_CHECK_WORDS = re.compile(
    r"<(?:title|h1)[^>]{0,200}>[^<]{0,100}(?:just a moment|attention required|captcha"
    r"|human verification|security checkpoint|are you a robot)"
    r"|(?:verify|confirm|prove)(?:ing)? (?:that )?you(?: are|'re) (?:a )?human"
    r"|checking your browser",
    re.IGNORECASE,
)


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

    @property
    def date(self) -> datetime | None:
        """When the site made this page. From a cache, that may be long ago."""
        return _date(self.headers.get("Date"))

    def header(self, name: str) -> str | None:
        """None also for a value that could not be stored and sent back."""
        value = self.headers.get(name)
        return value if value and value.isascii() else None

    def raise_if_bot_check(self) -> None:
        """Only for a response that is of no use: a real report may hold the same words."""
        if any(name in self.headers for name in _BOT_CHECK_HEADERS) or _BOT_CHECK_WORDS.search(
            self.body[:100_000]
        ):
            raise BotCheckError(self.url)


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
            max_line_size=_LONGEST_HEADER,
            max_field_size=_LONGEST_HEADER,
        )
        self._proxy_for, self._authorities = cache(proxy_for), cache(trusted_authorities)

    async def aclose(self) -> None:
        for reading in self._robots_by_origin.values():
            reading.cancel()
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
        """That of its robots.txt, which serves until a page gives its own."""
        return (await self._robots(url)).site_date

    async def check_allowed(self, url: str) -> None:
        if not (await self._robots(url)).rules.can_fetch(url, CRAWLER_NAME):
            raise DisallowedError(f"robots.txt disallows {url}")

    async def get(self, url: str, conditions: Mapping[str, str]) -> Response:
        """A 200 or, given conditions, perhaps a 304."""
        response = await self._follow(url, conditions, obey_robots=True)
        if response.status == 200 or (response.status == 304 and conditions):
            return response
        if "Location" in response.headers:
            raise MovedError(f"{url} has moved: it redirects to {self._target(response)}")
        response.raise_if_bot_check()
        failure = MissingError if response.status in (404, 410) else RefusedError
        raise failure(f"{url} answered {response.status}")

    async def _robots(self, url: str) -> _Robots:
        origin = _origin(url)
        if origin not in self._robots_by_origin:
            self._robots_by_origin[origin] = asyncio.create_task(
                self._read_robots(f"{origin}/robots.txt")
            )
        return await asyncio.shield(self._robots_by_origin[origin])  # other sites may wait for it

    async def _read_robots(self, url: str) -> _Robots:
        response = await self._follow(url, {}, obey_robots=False)
        rules = Protego.parse(response.body if response.status == 200 else "")
        self.host(url).slow_to(rules.crawl_delay(CRAWLER_NAME) or 0)
        return _Robots(rules, response.date or datetime.now(UTC))

    async def _follow(self, url: str, conditions: Mapping[str, str], obey_robots: bool) -> Response:
        """Follow redirects to the same page elsewhere, and return one that leads to another."""
        may_follow = is_same_page if obey_robots else may_lead_to  # robots.txt may be kept anywhere
        for _ in range(_MOST_REDIRECTS + 1):
            if obey_robots:
                await self.check_allowed(url)
            response = await self._request(url, conditions)
            if "Location" not in response.headers or not may_follow(url, self._target(response)):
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
        host = self.host(url)
        try:
            async with host.turn(), await self._send(self.address(url), conditions) as reply:
                if reply.status in (429, 503):
                    host.pause(_retry_after(reply.headers))
                response = Response(url, reply.status, reply.headers, await _body(url, reply))
        except TimeoutError:
            limit = self.settings.timeout_seconds
            raise TransientError(f"{url} timed out after {limit:g} seconds", tries=2) from None
        except aiohttp.ClientError as error:
            raise _site_error(url, error) from None
        if response.status == 407:
            raise ProxyError(f"The proxy answered 407 for {url}")
        if response.status in (408, 429) or response.status >= 500:
            response.raise_if_bot_check()
            raise TransientError(f"{url} answered {response.status}")
        return response

    async def _send(self, address: str, headers: Mapping[str, str]) -> aiohttp.ClientResponse:
        return await self._session.get(
            address,
            headers=headers,
            allow_redirects=False,
            proxy=self._proxy_for(_origin(address)),
            ssl=self._authorities() if address.startswith("https:") else True,
        )


def _origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def _site_error(url: str, error: aiohttp.ClientError) -> SiteError:
    """In our own words, since aiohttp's may hold the proxy's password."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            cause = getattr(error.certificate_error, "verify_message", "no reason given")
            return CertificateError(f"{url} has a certificate that is not trusted ({cause})")
        case aiohttp.ClientProxyConnectionError():
            return ProxyError(f"The proxy {error.host}:{error.port} cannot be reached")
        case aiohttp.ClientHttpProxyError() if error.status < 500:
            return ProxyError(f"The proxy answered {error.status} for {url}")
        case aiohttp.ClientHttpProxyError():
            return TransientError(f"The proxy answered {error.status} for {url}", tries=3)
        case aiohttp.ClientConnectorError():
            return TransientError(f"{url} cannot be reached ({error.os_error})", tries=3)
    return TransientError(f"{url} sent an incomplete reply ({type(error).__name__})")


def is_same_page(url: str, target: str) -> bool:
    """Whether a redirect keeps the page's name, and may be followed."""
    old, new = (urlsplit(each).path.rstrip("/").rpartition("/")[2] for each in (url, target))
    return old == new and may_lead_to(url, target)


def may_lead_to(url: str, target: str) -> bool:
    """A site may not send the crawler to a private address."""
    new = urlsplit(target)
    is_safe = new.hostname == urlsplit(url).hostname or _is_public(new.hostname or "")
    return new.scheme in ("http", "https") and is_safe


def _is_public(host: str) -> bool:
    try:
        return ip_address(host).is_global
    except ValueError:
        return "." in host


def check_size(url: str, size: int) -> None:
    if size > LARGEST_PAGE:
        raise SiteError(f"{url} is larger than {LARGEST_PAGE // 10**6} MB")


async def _body(url: str, reply: aiohttp.ClientResponse) -> str:
    body = bytearray()
    async for chunk in reply.content.iter_any():
        body += chunk
        check_size(url, len(body))
    is_named = reply.charset and not body.startswith(BOM_UTF8)
    return body.decode(reply.get_encoding() if is_named else "utf-8-sig", "replace")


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
