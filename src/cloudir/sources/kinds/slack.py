"""Slack's status site, whose API gives the whole history in one document."""

import json
from datetime import date, datetime
from typing import Any

from cloudir.records import Incident
from cloudir.sources.html_text import one_line, typed_text
from cloudir.sources.kind import Document, Link, read_each
from cloudir.sources.report import (
    CLOSED_STATUSES,
    MAINTENANCE_STATUSES,
    UpdateText,
    compose,
    stated_window,
)


def entries(site: str, today: date) -> list[Link]:
    return [Link(f"{site}/api/v2.0.0/history", "incidents", every_crawl=True)]


def parse(document: Document) -> list[Incident]:
    history = json.loads(document.body)
    if not isinstance(history, list):
        raise ValueError("it is not a JSON list")
    return read_each(document, history, _incident)


def _update(note: dict[str, Any]) -> UpdateText:
    posted_at = datetime.fromisoformat(note["date_created"])
    return UpdateText(posted_at, "update", typed_text(note["body"] or ""))


def _incident(entry: dict[str, Any]) -> Incident:
    title, status = one_line(entry["title"]), one_line(entry["status"])
    updates = [_update(note) for note in entry["notes"]]
    report, spans = compose(title, updates)
    started, ended = stated_window(datetime.fromisoformat(entry["date_created"]), updates, "PT")
    is_open = status not in (*CLOSED_STATUSES, "cancelled")
    return Incident(
        incident_id=str(entry["id"]),
        title=title,
        url=entry["url"],
        severity=one_line(entry["type"]),
        status=status,
        started_at=started,
        ended_at=None if is_open else ended,
        report=report,
        updates=spans,
        components=tuple(map(one_line, entry.get("services") or ())),
        is_open=is_open,
        is_maintenance=entry["type"] == "maintenance" or status in MAINTENANCE_STATUSES,
    )
