"""What a module in `kinds/` provides. It only parses: the crawler does all the fetching."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from importlib import import_module
from typing import Literal, Protocol, TypeVar, cast

from cloudir.errors import describe
from cloudir.records import Incident
from cloudir.sources.browser import Browser

_log = logging.getLogger(__name__)
_Entry = TypeVar("_Entry")
_Read = TypeVar("_Read")


@dataclass(frozen=True)
class Link:
    """A page to read. It is read again whenever a listing gives it another `fingerprint`."""

    url: str
    holds: Literal["links", "incidents", "both"]
    fingerprint: str = ""
    # Nothing behind the link is newer than this, so `--since` may leave it out.
    day: date | None = None
    every_crawl: bool = False
    # What the listing knows and the page does not; it comes back as `Document.note`.
    note: str = ""


@dataclass(frozen=True)
class Route:
    """One way to a page: a plain request or, with `steps`, what to do in a browser."""

    url: str
    steps: Callable[[Browser], None] | None = None


@dataclass(frozen=True)
class Document:
    """A fetched page. `url` is its link's, whichever route it came by."""

    url: str
    body: str
    site_date: datetime
    note: str = ""


class Kind(Protocol):
    """`links` and `parse` raise on an unknown page, so that it never counts as empty."""

    def entries(self, site: str, today: date) -> list[Link]:
        """Where a crawl starts."""

    def routes(self, url: str) -> list[Route]:
        """The ways to a page, best first. Needed only where a plain request may not do."""

    def links(self, document: Document) -> list[Link]:
        """Needed only by a kind that has pages which hold links."""

    def parse(self, document: Document) -> list[Incident]: ...


def load_kind(name: str) -> Kind:
    return cast(Kind, import_module(f"cloudir.sources.kinds.{name}"))


def read_each(
    document: Document, entries: Iterable[_Entry], read: Callable[[_Entry], _Read]
) -> list[_Read]:
    """One bad entry costs only itself. If all are bad the page is unknown, and this raises."""
    found, errors = [], []
    for entry in entries:
        try:
            found.append(read(entry))
        except Exception as error:
            errors.append(error)
    if errors and not found:
        raise errors[0]
    if errors:
        told = "%s: left out %d of its entries, which could not be read (%s)."
        _log.warning(told, document.url, len(errors), describe(errors[0])[:200])
    return found


def quarter(day: date) -> str:
    """A fingerprint that has a page read again every three months."""
    return f"{day.year}-Q{(day.month + 2) // 3}"
