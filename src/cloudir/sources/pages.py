"""What is known of a page, and so whether a crawl reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from cloudir.records import Incident
from cloudir.sources.kind import Link

# A postmortem does not change the listing, so a page is watched for this long after its last post.
WATCH = timedelta(days=60)
# A page that fails this many crawls in a row is the vendor's fault, and no longer news.
PATIENCE = 3


@dataclass(frozen=True)
class Page:
    link: Link
    # The link's fingerprint when the page was last read; None makes the page pending.
    read_as: str | None = None
    document_hash: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    watch_until: datetime | None = None
    site_date: datetime | None = None
    tried_at: datetime | None = None
    failures: int = 0

    @property
    def is_pending(self) -> bool:
        return self.read_as != self.link.fingerprint

    @property
    def is_due(self) -> bool:
        """A watch ends only once a read has seen its last day, however long crawls were off."""
        is_watched = self.watch_until and self.site_date and self.site_date < self.watch_until
        return self.is_pending or self.link.every_crawl or bool(is_watched)

    @property
    def conditions(self) -> dict[str, str]:
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value and not self.is_pending}

    @property
    def urgency(self) -> tuple[int, bool, int, str]:
        """Listings go first, since they lead to more; pages that keep failing go last."""
        newest_first = -(self.link.day or date.max).toordinal()
        return self.failures, self.link.holds == "incidents", newest_first, self.link.url


def watch_until(incidents: Sequence[Incident], today: datetime) -> datetime | None:
    posts = [post.posted_at for each in incidents for post in each.updates if post.posted_at]
    if any(incident.is_open for incident in incidents):
        posts.append(today)
    return min(max(posts), today) + WATCH if posts else None
