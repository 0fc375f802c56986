"""incident.io's status pages, whose API shows only the newest incidents."""

import json
from datetime import date, datetime
from typing import Any
from urllib.parse import quote

from cloudir.records import Incident
from cloudir.sources.html_text import markdown_text, one_line
from cloudir.sources.kind import Document, Link, read_each
from cloudir.sources.report import (
    CLOSED_STATUSES,
    MAINTENANCE_STATUSES,
    UpdateText,
    compose,
    settle_window,
    to_minute,
)

_ROUTE = "/api/v2/incidents.json"


def entries(site: str, today: date) -> list[Link]:
    return [Link(f"{site}{_ROUTE}", "incidents", every_crawl=True)]


def parse(document: Document) -> list[Incident]:
    site = document.url.removesuffix(_ROUTE)
    listed = json.loads(document.body)["incidents"]
    return read_each(document, listed, lambda entry: _incident(site, entry))


def _incident(site: str, entry: dict[str, Any]) -> Incident:
    title, status = one_line(entry["name"]), one_line(entry["status"])
    updates = [
        UpdateText(
            datetime.fromisoformat(update.get("display_at") or update["created_at"]),
            one_line(update["status"]),
            markdown_text(update["body"]) if update.get("body") else "",
        )
        for update in reversed(entry["incident_updates"])
    ]
    # Many updates are only a change of status, and the incident is valid all the same.
    report, spans = compose(title, updates, keep_empty=True)
    created, is_open = datetime.fromisoformat(entry["created_at"]), status not in CLOSED_STATUSES
    started = to_minute(min([created, *(update.posted_at for update in updates)]))
    resolved = None if is_open else entry.get("resolved_at")
    ended = max(started, to_minute(datetime.fromisoformat(resolved))) if resolved else None
    started_at, ended_at = settle_window(started, ended, updates)
    return Incident(
        incident_id=entry["id"],
        title=title,
        url=f"{site}/incidents/{quote(entry['id'], safe='')}",
        severity=one_line(entry.get("impact") or "") or None,
        status=status,
        started_at=started_at,
        ended_at=ended_at,
        report=report,
        updates=spans,
        components=tuple(one_line(each["name"]) for each in entry.get("components") or ()),
        is_open=is_open,
        is_maintenance=entry.get("impact") == "maintenance" or status in MAINTENANCE_STATUSES,
        has_final_report=any(update.status == "postmortem" for update in updates),
    )
