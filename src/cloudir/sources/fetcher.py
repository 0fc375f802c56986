"""Fetch and parse one page of a site, by the first of its routes that works."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from cloudir.errors import describe
from cloudir.records import Incident
from cloudir.sources.browser import Browser
from cloudir.sources.errors import MissingError, SiteError, UnrecognisedError
from cloudir.sources.http_client import HttpClient, Response, check_size
from cloudir.sources.kind import Document, Kind, Link, Route
from cloudir.sources.page_queue import Page

# After this many pages in a row came only by a fallback, the fallback is tried first.
_FALLBACKS_TO_SWITCH = 3


@dataclass(frozen=True)
class FetchedPage:
    """`document` is None when the page has not changed."""

    response: Response
    document: Document | None = None
    links: Sequence[Link] = ()
    incidents: Sequence[Incident] = ()


class Fetcher:
    def __init__(self, kind: Kind, client: HttpClient, prefers_browser: bool) -> None:
        self._kind, self._client, self._prefers_browser = kind, client, prefers_browser
        self._browser, self._one_tab = Browser(client), asyncio.Lock()
        self._fallbacks: Counter[str] = Counter()

    async def aclose(self) -> None:
        await asyncio.to_thread(self._browser.close)

    async def fetch(self, page: Page, today: datetime) -> FetchedPage:
        link, errors = page.link, []
        routes = self._kind.routes(link.url)
        if self._prefers_browser:
            routes = [route for route in routes if route.steps] or routes
        has_switched = self._fallbacks[link.holds] >= _FALLBACKS_TO_SWITCH
        for route in routes[::-1] if has_switched else routes:
            try:
                fetched = self._parse(link, await self._download(route, page), today)
            except SiteError as error:
                errors.append(error)
                continue
            in_a_row = 0 if route is routes[0] else self._fallbacks[link.holds] + 1
            self._fallbacks[link.holds] = in_a_row
            return fetched
        # Any other error explains more than a route that does not exist.
        raise next((error for error in errors if type(error) is not MissingError), errors[0])

    async def _download(self, route: Route, page: Page) -> Response:
        if not route.steps:
            return await self._client.get(route.url, page.conditions)
        await self._client.check_allowed(route.url)
        async with self._one_tab, self._client.host(route.url).turn():
            html = await asyncio.to_thread(self._browser.render, route.url, route.steps)
        check_size(route.url, len(html))
        return Response(route.url, 200, {}, html)

    def _parse(self, link: Link, response: Response, today: datetime) -> FetchedPage:
        if response.status == 304:
            return FetchedPage(response)
        document = Document(link.url, response.body, today, link.note)
        try:
            links = self._kind.links(document) if link.holds != "incidents" else []
            incidents = self._kind.parse(document) if link.holds != "links" else []
        except Exception as error:  # whatever a parser raises, only this page fails
            cause = str(error) if type(error) is ValueError else describe(error)
            raise UnrecognisedError(
                f"{response.url} is not the page that was expected ({cause[:200]})"
            ) from None
        return FetchedPage(response, document, links, incidents)
