"""The AWS Health Dashboard's event history: one document, which holds the last year."""

import json
import re
from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import quote, urlsplit

from cloudir.records import Incident
from cloudir.sources.html_text import one_line, typed_text
from cloudir.sources.kind import Document, Link, read_each
from cloudir.sources.report import UpdateText, compose, stated_window

_DASHBOARD = "health.aws.amazon.com"
_BUCKET = "https://history-events-us-west-2-prod.s3.amazonaws.com"
_RESOLVED = re.compile(r"\[resolved\]\s*", re.IGNORECASE)
_SERVICE_IN_REGION = re.compile(r"^(.+?)(?:-([a-z]{2}(?:-gov)?-[a-z]+-\d+))?$")
_SEVERITIES = {"1": "informational", "2": "degradation", "3": "disruption"}


def entries(site: str, today: date) -> list[Link]:
    folder = _BUCKET if urlsplit(site).hostname == _DASHBOARD else site
    return [Link(f"{folder}/historyevents.json", "incidents", every_crawl=True)]


def parse(document: Document) -> list[Incident]:
    services = json.loads(document.body)
    posts = [(service, event) for service, events in services.items() for event in events or ()]
    return read_each(document, posts, lambda post: _incident(*post))


def _incident(service: str, event: dict[str, Any]) -> Incident:
    log = sorted(event["event_log"], key=lambda entry: int(entry["timestamp"]))
    updates = [
        UpdateText(
            datetime.fromtimestamp(int(entry["timestamp"]), UTC),
            "update",
            typed_text(entry["message"]),
        )
        for entry in log
    ]
    is_back_to_normal = bool(log) and int(log[-1]["status"]) == 0
    return aws_incident(
        event["arn"].rpartition("/")[2],
        f"https://{_DASHBOARD}/health/status?eventID={quote(event['arn'], safe=':/')}",
        service,
        event,
        updates,
        is_open=not (is_back_to_normal or _RESOLVED.search(event["summary"])),
    )


def aws_incident(
    incident_id: str,
    url: str,
    service: str,
    event: dict[str, Any],
    updates: list[UpdateText],
    is_open: bool,
) -> Incident:
    """`service` is as "ec2-eu-west-1". Its component, "ec2@eu-west-1", lets posts be merged."""
    title = one_line(typed_text(_RESOLVED.sub("", event["summary"])))
    report, spans = compose(title, updates)
    posted = datetime.fromtimestamp(int(event["date"]), UTC)
    started, ended = stated_window(posted, updates, zone="PT")
    return Incident(
        incident_id=incident_id,
        title=title,
        url=url,
        severity=_SEVERITIES.get(str(event["status"])),
        status="open" if is_open else "resolved",
        started_at=started,
        ended_at=None if is_open else ended,
        report=report,
        updates=spans,
        components=(_SERVICE_IN_REGION.sub(r"\1@\2", service),),
        is_open=is_open,
    )
