"""Better Stack's status pages: one JSON:API document, with reports and updates side by side."""

import json
from datetime import date, datetime
from typing import Any
from urllib.parse import quote

from cloudir.records import Incident
from cloudir.sources.html_text import markdown_text, one_line
from cloudir.sources.kind import Document, Link, read_each
from cloudir.sources.report import UpdateText, compose, settle_window, to_minute

_WORST_FIRST = ("downtime", "degraded", "maintenance", "resolved")


def entries(site: str, today: date) -> list[Link]:
    return [Link(f"{site}/index.json", "incidents", every_crawl=True)]


def parse(document: Document) -> list[Incident]:
    page = json.loads(document.body)
    if page["data"]["type"] != "status_page":
        raise ValueError("it is not a status page")
    site, included = document.url.rpartition("/")[0], page.get("included", [])
    updates = {each.get("id"): each for each in included if each.get("type") == "status_update"}
    reports = [each for each in included if each.get("type") == "status_report"]
    return read_each(document, reports, lambda report: _incident(site, report, updates))


def _update(update: dict[str, Any]) -> UpdateText:
    """Its status is the worst of those of the resources that it names."""
    fields = update["attributes"]
    statuses = {resource["status"] for resource in fields.get("affected_resources") or ()}
    status = next((word for word in _WORST_FIRST if word in statuses), "update")
    posted_at = datetime.fromisoformat(fields["published_at"])
    return UpdateText(posted_at, status, markdown_text(fields["message"] or ""))


def _incident(site: str, entry: dict[str, Any], every_update: dict[str, Any]) -> Incident:
    fields, own = entry["attributes"], entry["relationships"]["status_updates"]["data"]
    updates = [_update(every_update[each["id"]]) for each in own if each["id"] in every_update]
    title, status = one_line(fields["title"]), one_line(fields["aggregate_state"])
    report, spans = compose(title, updates, keep_empty=True)
    started, is_open = to_minute(datetime.fromisoformat(fields["starts_at"])), status != "resolved"
    # A resolved incident has no `ends_at`; maintenance has.
    last = max([started, *(update.posted_at for update in updates)])
    ended = to_minute(datetime.fromisoformat(fields["ends_at"]) if fields.get("ends_at") else last)
    started_at, ended_at = settle_window(started, None if is_open else ended, updates)
    statuses = {update.status for update in updates}
    return Incident(
        incident_id=str(entry["id"]),
        title=title,
        url=f"{site}/incident/{quote(str(entry['id']), safe='')}",
        severity=next((word for word in _WORST_FIRST[:-1] if word in statuses), None),
        status=status,
        started_at=started_at,
        ended_at=ended_at,
        report=report,
        updates=spans,
        is_open=is_open,
        is_maintenance=fields["report_type"] == "maintenance",
    )
