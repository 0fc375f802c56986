"""Atlassian Statuspage: the history's listing, then each incident. robots.txt forbids /api/."""

import json
from collections.abc import Iterator
from datetime import UTC, date, datetime
from itertools import count

from bs4 import Tag

from cloudir.records import Incident, content_hash
from cloudir.sources.kind import Listing
from cloudir.sources.report import Post, compose, to_minute
from cloudir.sources.text import element_text, markdown_text, one_line, soup_of, typed_text
from cloudir.sources.web import Document, NotFoundError, Web

_CLOSED = ("resolved", "postmortem", "completed")


def listings(web: Web, site: str, since: date | None) -> Iterator[Listing]:
    windows = set()
    for page in count(1):
        history = json.loads(web.get(f"{site}/history.json?page={page}").body)
        start = date.fromisoformat(history["start_time"][:10])
        if start in windows:
            return
        windows.add(start)
        for month in history["months"]:
            for entry in month["incidents"]:
                yield Listing(f"{site}/incidents/{entry['code']}", content_hash(entry))
        # A quiet quarter is not the end of the history; the page's creation is.
        created = date.fromisoformat(history["page_status"]["page"]["created_at"][:10])
        if start <= max(created, since or created):
            return


def fetch(web: Web, url: str) -> Document:
    try:
        return web.get(f"{url}.json")
    except NotFoundError:
        return web.get(url)


def parse(document: Document) -> list[Incident]:
    return [_from_json(document) if document.url.endswith(".json") else _from_page(document)]


def _from_json(document: Document) -> Incident:
    detail = json.loads(document.body)
    posts = [
        _post(update["display_at"] or update["created_at"], update["status"], update["body"])
        for update in reversed(detail["incident_updates"])
    ]
    if detail.get("postmortem_body") and all(post.status != "postmortem" for post in posts):
        published = detail["postmortem_published_at"] or detail["updated_at"]
        posts.append(_post(published, "postmortem", detail["postmortem_body"]))
    url = document.url.removesuffix(".json")
    return _incident(url, detail["name"], detail["impact"], detail["status"], posts)


def _post(stamp: str, status: str, body: str) -> Post:
    return Post(datetime.fromisoformat(stamp), status, _body_text(status, body))


def _body_text(status: str, body: str) -> str:
    return markdown_text(body) if status == "postmortem" else typed_text(body)


def _from_page(document: Document) -> Incident:
    page = soup_of(document.body)
    [name] = page.select(".incident-name")
    impacts = [word for word in name.get_attribute_list("class") if word.startswith("impact-")]
    posts = [_row_post(row) for row in reversed(page.select(".update-row"))]
    status = next((post.status for post in reversed(posts) if post.status != "update"), "update")
    return _incident(document.url, name.text, impacts[0].removeprefix("impact-"), status, posts)


def _row_post(row: Tag) -> Post:
    [title], [body] = row.select(".update-title"), row.select(".update-body")
    milliseconds = int(str(row.select("[data-datetime-unix]")[0]["data-datetime-unix"]))
    status = one_line(title.text).lower()
    if typed := body.select_one(".whitespace-pre-wrap"):
        for line_break in typed.select("br"):
            line_break.replace_with("\n")
    text = _body_text(status, typed.text) if typed else element_text(body)
    return Post(datetime.fromtimestamp(milliseconds / 1000, UTC), status, text)


def _incident(url: str, name: str, impact: str, status: str, posts: list[Post]) -> Incident:
    title = one_line(name)
    report, updates = compose(title, posts)
    started = min((to_minute(post.posted_at) for post in posts), default=None)
    ended = max(
        (u.posted_at for u in updates if u.status in ("resolved", "completed")), default=None
    )
    return Incident(
        incident_id=url.rpartition("/")[2],
        title=title,
        url=url,
        severity=impact,
        status=status,
        started_at=started,
        # A back-filled incident is posted and resolved at once, which says nothing of its end.
        ended_at=ended if ended != started else None,
        report=report,
        updates=updates,
        is_open=status not in _CLOSED,
        is_maintenance=impact == "maintenance",
        has_final_report=status == "postmortem",
    )
