"""Find out what kind of status site an address is, and read its newest incidents."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import aclosing, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from urllib.parse import urljoin, urlsplit

from cloudir.errors import BadInputError, CloudirError
from cloudir.records import Incident
from cloudir.settings import Settings
from cloudir.settings.section import web_address
from cloudir.settings.sources import BUILT_IN_SOURCES, CATALOGUE, SourceSettings, kind_names
from cloudir.sources.errors import (
    DisallowedError,
    MissingError,
    RefusedError,
    SiteError,
    UnrecognisedError,
)
from cloudir.sources.fetcher import FetchedPage, Fetcher
from cloudir.sources.html_text import parse_html
from cloudir.sources.http_client import HttpClient, may_lead_to
from cloudir.sources.kind import Link, load_kind
from cloudir.sources.page_queue import Page

# How many incidents are read where each costs a request, and where all come in one document.
_MOST_PAGES, _MOST_INCIDENTS = 10, 25
_MOST_LISTINGS = 4
_COMMON_KINDS = ("statuspage", "incidentio", "betterstack")
_USUAL_FEEDS = ("history.atom", "index.xml")
_PAGE_OF_A_SITE = re.compile(r"/(?:history|incidents?|issues|uptime|api|index\.\w+)(?:[/.].*)?$")
# What says only that the site is not of the kind that was tried.
_WRONG_KIND = (MissingError, UnrecognisedError, DisallowedError, RefusedError)


@dataclass(frozen=True)
class ProbedSite:
    """`vendor` is the name under which the site is built in or in the catalogue."""

    url: str
    kind: str
    vendor: str | None
    incidents: list[Incident]

    @property
    def settings_lines(self) -> str:
        if self.vendor:
            return f"[sources.{self.vendor}]"
        words = (urlsplit(self.url).hostname or "").split(".")
        own = [re.sub(r"-?status(page)?|^www$|[^a-z0-9-]", "", word) for word in words[:-1]]
        name = next((word for word in reversed(own) if word[:1].isalnum()), "vendor")
        if name in CATALOGUE or name in BUILT_IN_SOURCES:
            name += "_status"
        url = self.url.replace("\\", "%5C").replace('"', "%22")
        return f'[sources.{name}]\nkind = "{self.kind}"\nurls = ["{url}"]'


def probe_site(settings: Settings, address: str) -> ProbedSite:
    address = address.strip().partition("#")[0]
    try:
        url = web_address(address if "://" in address else f"https://{address}")
    except ValueError as error:
        raise BadInputError(f"{error}.") from None
    try:
        return asyncio.run(_probe(settings, url))
    except SiteError as error:
        raise CloudirError(error.with_advice()) from None


async def _probe(settings: Settings, url: str) -> ProbedSite:
    async with aclosing(HttpClient(settings.crawl, settings.mirror)) as client:
        for vendor, site, kind in _known_sites(url):
            with suppress(*_WRONG_KIND):  # the vendor may have moved to another kind of site
                return ProbedSite(site, kind, vendor, await _newest(client, site, kind))
        response, errors = None, []
        try:
            response = await client.get(url, {})
        except _WRONG_KIND as error:
            errors.append(error)
        for site, kind in _candidates(url, response.body if response else ""):
            try:
                return ProbedSite(site, kind, None, await _newest(client, site, kind))
            except _WRONG_KIND as error:
                errors.append(error)
    if response:
        response.raise_if_bot_check()
    if isinstance(errors[0], DisallowedError | RefusedError):
        raise errors[0]
    raise CloudirError(
        f"{url} is not a kind of site that can be read ({', '.join(kind_names())}). "
        "Check the address. If the site has an Atom or RSS feed, probe the feed's address."
    )


def _known_sites(url: str) -> Iterator[tuple[str, str, str]]:
    for vendor, entry in (BUILT_IN_SOURCES | CATALOGUE).items():
        for site, kind in SourceSettings(**entry).sites.items():
            known, asked = (f"{each.partition('://')[2].lower()}/" for each in (site, url))
            if known.startswith(asked) or asked.startswith(known):
                yield vendor, site, kind


def _candidates(url: str, page: str) -> list[tuple[str, str]]:
    """Sites and kinds to try. A feed says less than its site does, so it comes after."""
    if re.search(r"<(?:rss|feed|rdf:RDF)[\s>]", page[:2000]):
        return [(url, "feed")]
    site = _site_of(url)
    links = parse_html(page, only="link").find_all(type=re.compile("atom|rss"), href=True)
    feeds = [urljoin(f"{site}/", str(link["href"])) for link in links[:1]]
    feeds = [feed for feed in feeds if may_lead_to(url, feed)]
    rare_kinds = [kind for kind in kind_names() if kind not in (*_COMMON_KINDS, "feed")]
    return [
        *((site, kind) for kind in _COMMON_KINDS),
        *((feed, "feed") for feed in feeds or [f"{site}/{name}" for name in _USUAL_FEEDS]),
        *((site, kind) for kind in rare_kinds),
    ]


def _site_of(url: str) -> str:
    """People paste the address of an incident or of the history as often as the site's own."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}{_PAGE_OF_A_SITE.sub('', parts.path)}".rstrip("/")


async def _newest(client: HttpClient, site: str, kind_name: str) -> list[Incident]:
    kind = load_kind(kind_name)
    [entry, *_] = kind.entries(site, datetime.now(UTC).date())
    today = await client.site_date(entry.url)
    async with aclosing(Fetcher(kind, client, browser="never")) as fetcher:
        fetched = await fetcher.fetch(Page(entry), today)
        incidents = list(fetched.incidents)
        if not incidents:
            for link in await _newest_links(fetcher, fetched, today):
                with suppress(MissingError):
                    incidents += (await fetcher.fetch(Page(link), today)).incidents
    incidents.sort(key=lambda incident: incident.started_at or today, reverse=True)
    return incidents[:_MOST_INCIDENTS]


async def _newest_links(fetcher: Fetcher, listing: FetchedPage, today: datetime) -> list[Link]:
    links = list(listing.links)
    for _ in range(_MOST_LISTINGS - 1):
        older = next((link for link in listing.links if link.holds == "links"), None)
        if older is None or sum(link.holds == "incidents" for link in links) >= _MOST_PAGES:
            break
        listing = await fetcher.fetch(Page(older), today)
        links += listing.links
    pages = [link for link in links if link.holds == "incidents"]
    return sorted(pages, key=lambda link: link.day or date.max, reverse=True)[:_MOST_PAGES]
