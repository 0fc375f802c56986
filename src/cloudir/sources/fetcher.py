"""Fetch and parse one page of a site, by the first of its routes that works."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from cloudir.errors import describe
from cloudir.records import Incident
from cloudir.sources.browser import Browser
from cloudir.sources.errors import BotCheckError, MissingError, SiteError, UnrecognisedError
from cloudir.sources.http_client import HttpClient, Response, check_size
from cloudir.sources.kind import Document, Kind, Link, Route
from cloudir.sources.page_queue import Page

# After this many pages in a row came only by a fallback, the fallback is tried first.
_FALLBACKS_TO_SWITCH = 3
# For all of a page's routes, redirects, retries and pauses together.
SECONDS_PER_PAGE = 900
# A longer page is parsed on a thread, so that other sites' requests do not time out meanwhile.
_LONG_PAGE = 200_000


@dataclass(frozen=True)
class FetchedPage:
    """`document` is None when the page has not changed."""

    response: Response
    document: Document | None = None
    links: Sequence[Link] = ()
    incidents: Sequence[Incident] = ()


class Fetcher:
    def __init__(
        self, kind: Kind, client: HttpClient, browser: Literal["first", "fallback", "never"]
    ) -> None:
        self._kind, self._client, self._browser_use = kind, client, browser
        self._browser, self._one_tab = Browser(client), asyncio.Lock()
        self._fallbacks: Counter[str] = Counter()

    async def aclose(self) -> None:
        await asyncio.to_thread(self._browser.close)

    async def fetch(self, page: Page, today: datetime) -> FetchedPage:
        try:
            async with asyncio.timeout(SECONDS_PER_PAGE):
                return await self._try_routes(page, today)
        except TimeoutError:
            limit = f"{SECONDS_PER_PAGE / 60:g} minutes"
            raise SiteError(f"{page.link.url} could not be read within {limit}") from None

    async def _try_routes(self, page: Page, today: datetime) -> FetchedPage:
        link, errors = page.link, []
        routes = self._kind.routes(link.url) if hasattr(self._kind, "routes") else [Route(link.url)]
        if self._browser_use == "first":
            routes = [route for route in routes if route.steps] or routes
        elif self._browser_use == "never":
            routes = [route for route in routes if not route.steps]
        has_switched = self._fallbacks[link.holds] >= _FALLBACKS_TO_SWITCH
        for route in routes[::-1] if has_switched else routes:
            try:
                fetched = await self._fetch_by(route, page, today)
            except BotCheckError:
                raise  # another route, such as the browser, would be a way around it
            except SiteError as error:
                errors.append(error)
                continue
            in_a_row = 0 if route is routes[0] else self._fallbacks[link.holds] + 1
            self._fallbacks[link.holds] = in_a_row
            return fetched
        # Any other error explains more than a route that does not exist.
        raise next((error for error in errors if type(error) is not MissingError), errors[0])

    async def _fetch_by(self, route: Route, page: Page, today: datetime) -> FetchedPage:
        response = await self._download(route, page)
        if len(response.body) < _LONG_PAGE:
            return _parse(self._kind, page.link, response, today)
        return await asyncio.to_thread(_parse, self._kind, page.link, response, today)

    async def _download(self, route: Route, page: Page) -> Response:
        if not route.steps:
            return await self._client.get(route.url, page.conditions)
        await self._client.check_allowed(route.url)
        async with self._one_tab, self._client.host(route.url).turn():
            html = await asyncio.to_thread(self._browser.render, route.url, route.steps)
        check_size(route.url, len(html))
        return Response(route.url, 200, {}, html)


def _parse(kind: Kind, link: Link, response: Response, today: datetime) -> FetchedPage:
    if response.status == 304:
        return FetchedPage(response)
    document = Document(link.url, response.body, response.date or today, link.note)
    try:
        links = kind.links(document) if link.holds != "incidents" else []
        incidents = kind.parse(document) if link.holds != "links" else []
    except Exception as error:  # whatever a parser raises, only this page fails
        response.raise_if_bot_check()
        cause = str(error) if type(error) is ValueError else describe(error)
        raise UnrecognisedError(
            f"{response.url} is not the page that was expected ({cause[:200]})"
        ) from None
    return FetchedPage(response, document, links, incidents)
