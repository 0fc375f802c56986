"""The invented reports, and the pages that each kind of site would show for them."""

import calendar
import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from html import escape
from importlib.resources import files
from typing import Literal

_FIRST_UPDATE = "We are investigating reports of degraded service."


@dataclass(frozen=True)
class Report:
    host: str
    id: str
    title: str
    start: datetime
    minutes: int
    summary: str
    cause: str = ""
    fix: str = ""
    prevention: str = ""
    postmortem: bool = False
    state: Literal["resolved", "open", "maintenance"] = "resolved"

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.minutes)

    def sections(self, *headings: str) -> list[tuple[str, str]]:
        texts = self.summary, self.cause, self.fix, self.prevention
        return [(heading, text) for heading, text in zip(headings, texts, strict=True) if text]


def load_reports() -> list[Report]:
    text = (files("cloudir.sample") / "reports.toml").read_text(encoding="utf-8")
    return [Report(**entry) for entry in tomllib.loads(text)["reports"]]


def _statuspage(reports: list[Report], path: str, page: int) -> str | None:
    if path == "history.json":
        return _history(reports if page == 1 else [])
    return next((_detail(r) for r in reports if path == f"incidents/{r.id}.json"), None)


def _history(reports: list[Report]) -> str:
    """The whole history as one page."""
    months = [
        {
            "name": calendar.month_name[r.end.month],
            "year": r.end.year,
            "incidents": [{"code": r.id, "name": r.title, "message": r.summary}],
        }
        for r in reports
    ]
    start = "2025-07-01T00:00:00Z"
    page = {"created_at": start}
    return json.dumps({"page_status": {"page": page}, "start_time": start, "months": months})


def _detail(report: Report) -> str:
    sections = report.sections("Summary", "Root cause", "Mitigation", "Prevention")
    updates: list[tuple[str, datetime, str]] = [("investigating", report.start, _FIRST_UPDATE)]
    if report.postmortem:
        postmortem = "\n\n".join(f"### {heading}\n\n{text}" for heading, text in sections)
        updates += [
            ("resolved", report.end, "This is resolved."),
            ("postmortem", report.end, postmortem),
        ]
    elif report.state != "open":
        updates += [("resolved", report.end, "<br /><br />".join(text for _, text in sections))]
    detail = {
        "id": report.id,
        "name": report.title,
        "status": updates[-1][0],
        "impact": "maintenance" if report.state == "maintenance" else "minor",
        "incident_updates": [
            {"status": status, "body": body, "created_at": at, "display_at": at}
            for status, at, body in reversed(updates)
        ],
    }
    return json.dumps(detail, default=datetime.isoformat)


def _google(reports: list[Report], path: str, page: int) -> str | None:
    if path == "incidents.json":
        feed = [{"id": r.id, "begin": r.start, "end": r.end, "text": r.cause} for r in reports]
        return json.dumps(feed, default=datetime.isoformat)
    if path == "summary":
        return '<a href="products/all/history">See more</a>'
    if path == "products/all/history":
        rows = (
            f'<tr><th><a href="../../incidents/{r.id}">{escape(r.title)}</a></th>'
            f'<td class="sample__date">{r.start:%d %b %Y}</td></tr>'
            for r in reports
        )
        return f"<table>{''.join(rows)}</table>"
    return next((_google_page(r) for r in reports if path == f"incidents/{r.id}"), None)


def _google_page(report: Report) -> str:
    sections = report.sections("Summary", "Root Cause", "Remediation", "Prevention")
    postmortem = "".join(f"<h2>{heading}</h2><p>{escape(text)}</p>" for heading, text in sections)
    updates = [
        ("Available", report.end, f"<h1>Incident Report</h1>{postmortem}"),
        ("Disruption", report.start, _FIRST_UPDATE),
    ]
    rows = "".join(
        f'<tr><td><svg aria-label="{status} status"></svg></td><td>{at:%d %b %Y}</td>'
        f"<td>{at:%H:%M} UTC</td><td>{html}</td></tr>"
        for status, at, html in updates
    )
    return (
        '<h3 class="incident-header">Incident affecting Nimbrel Cloud</h3>'
        f'<p class="incident-description">{escape(report.title)}</p>'
        f'<p>From <strong class="start-time">{report.start:%Y-%m-%d %H:%M}</strong> to '
        f'<strong class="end-time">{report.end:%Y-%m-%d %H:%M}</strong> (all times are UTC).</p>'
        f'<table class="status-updates">{rows}</table>'
    )


def _azure(reports: list[Report], path: str, page: int) -> str | None:
    if path != "statushistoryapi/":
        return None
    reviews = "".join(map(_azure_review, reports[(page - 1) * 10 : page * 10]))
    return f'{reviews}<input class="wa-historyResult-count" value="{len(reports)}">'


def _azure_review(report: Report) -> str:
    start, end = (f"{at:%H:%M UTC on %d %B %Y}" for at in (report.start, report.end))
    sections = replace(report, summary=f"Between {start} and {end}, {report.summary}").sections(
        "What happened?", "What went wrong and why?", "How did we respond?", "Next steps:"
    )
    body = "".join(f"<p><b>{heading}</b></p><p>{escape(text)}</p>" for heading, text in sections)
    return (
        f'<div class="incident-history-item"><span class="hide-text">{report.start:%m/%d/%Y}</span>'
        f'<div class="incident-history-title">{escape(report.title)}</div>'
        f'<div class="incident-history-tracking-id">Tracking ID: {report.id}</div>'
        f'<div class="incident-history-collapse">{body}</div></div>'
    )


# Each takes a path and a page number, and returns None for a path that the site does not have.
SITES: dict[str, Callable[[list[Report], str, int], str | None]] = {
    "status.quillforge.example": _statuspage,
    "pages.quillforge.example": _statuspage,
    "status.nimbrel.example": _google,
    "status.orvane.example": _azure,
}
