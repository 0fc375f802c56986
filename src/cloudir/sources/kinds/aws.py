"""The AWS Health Dashboard's event history: one document, which holds the last year."""

import json
from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import quote, urlsplit

from cloudir.records import Incident
from cloudir.sources.aws_posts import aws_incident, is_resolved
from cloudir.sources.html_text import typed_text
from cloudir.sources.kind import Document, Link, read_each
from cloudir.sources.report import UpdateText

_DASHBOARD = "health.aws.amazon.com"
_BUCKET = "https://history-events-us-west-2-prod.s3.amazonaws.com"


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
        is_open=not (is_back_to_normal or is_resolved(event["summary"])),
    )
