"""Read one page of a site, by the first of its routes that works."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from cloudir.errors import describe
from cloudir.records import Incident
from cloudir.sources.browser import Browser
from cloudir.sources.failures import MissingError, SiteError, UnrecognisedError
from cloudir.sources.kind import Document, Kind, Link, Route
from cloudir.sources.pages import Page
from cloudir.sources.web import Reply, Web, check_size

# After this many pages in a row came only by a fallback, the fallback is tried first.
_FALLBACKS_TO_SWITCH = 3


@dataclass(frozen=True)
class Reading:
    """`document` is None when the page has not changed."""

    reply: Reply
    document: Document | None = None
    links: Sequence[Link] = ()
    incidents: Sequence[Incident] = ()


class Reader:
    def __init__(self, kind: Kind, web: Web, prefers_browser: bool) -> None:
        self._kind, self._web, self._prefers_browser = kind, web, prefers_browser
        self._browser, self._one_tab = Browser(web), asyncio.Lock()
        self._fallbacks: Counter[str] = Counter()

    async def aclose(self) -> None:
        await asyncio.to_thread(self._browser.close)

    async def read(self, page: Page, today: datetime) -> Reading:
        link, errors = page.link, []
        routes = self._kind.routes(link.url)
        if self._prefers_browser:
            routes = [route for route in routes if route.steps] or routes
        has_switched = self._fallbacks[link.holds] >= _FALLBACKS_TO_SWITCH
        for route in routes[::-1] if has_switched else routes:
            try:
                reading = self._understand(link, await self._fetch(route, page), today)
            except SiteError as error:
                errors.append(error)
                continue
            self._fallbacks[link.holds] = (
                0 if route is routes[0] else self._fallbacks[link.holds] + 1
            )
            return reading
        # That one route is gone says less than why another failed.
        raise next((error for error in errors if type(error) is not MissingError), errors[0])

    async def _fetch(self, route: Route, page: Page) -> Reply:
        if not route.steps:
            return await self._web.get(route.url, page.conditions)
        await self._web.check_allowed(route.url)
        async with self._one_tab, self._web.host(route.url).turn():
            html = await asyncio.to_thread(self._browser.render, route.url, route.steps)
        check_size(route.url, len(html))
        return Reply(route.url, 200, {}, html)

    def _understand(self, link: Link, reply: Reply, today: datetime) -> Reading:
        if reply.status == 304:
            return Reading(reply)
        document = Document(link.url, reply.body, today, link.note)
        try:
            links = self._kind.links(document) if link.holds != "incidents" else []
            incidents = self._kind.parse(document) if link.holds != "links" else []
        except Exception as error:  # however a strange page trips a parser, it costs only itself
            cause = str(error) if type(error) is ValueError else describe(error)
            raise UnrecognisedError(
                f"{reply.url} is not the page that was expected ({cause[:200]})"
            ) from None
        return Reading(reply, document, links, incidents)
