"""What a module in `kinds/` provides."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from cloudir.records import Incident
from cloudir.sources.web import Document, Web


@dataclass(frozen=True)
class Listing:
    """A page of incidents, fetched again when its `fingerprint` changes or is None."""

    url: str
    fingerprint: str | None


class Kind(Protocol):
    def listings(self, web: Web, site: str, since: date | None) -> Iterator[Listing]: ...

    def fetch(self, web: Web, url: str) -> Document: ...

    def parse(self, document: Document) -> list[Incident]: ...
