"""What the two AWS kinds share: a post about one service in one region, as an incident."""

import re
from datetime import UTC, datetime
from typing import Any

from cloudir.records import Incident
from cloudir.sources.html_text import one_line, typed_text
from cloudir.sources.report import UpdateText, compose, stated_window

_RESOLVED = re.compile(r"\[resolved\]\s*", re.IGNORECASE)
_SERVICE_IN_REGION = re.compile(r"^(.+?)(?:-([a-z]{2}(?:-gov)?-[a-z]+-\d+))?$")
_SEVERITIES = {"1": "informational", "2": "degradation", "3": "disruption"}


def is_resolved(summary: str) -> bool:
    return bool(_RESOLVED.search(summary))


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
