"""A page for each incident that has an item, and the list that finds them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from cloudir.analysis.filters import MAIN_METRIC
from cloudir.publishing import storage
from cloudir.publishing.release import PublicItem
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import incident_path, page
from cloudir.records import LIVE
from cloudir.scoring.metrics import PAPER_METRICS
from cloudir.store.session import Session


@dataclass(frozen=True)
class FirstAnswer:
    item_id: str
    model: str
    mode: str
    is_baseline: bool
    text: str
    outcome: str
    scores: dict[str, float]
    verdicts: list[str]


def files(session: Session) -> Files:
    answers = defaultdict(list)
    for answer in session.records(FirstAnswer, "site.first_answers"):
        answers[answer.item_id].append(answer)
    newest_first = storage.public_items(session, LIVE)
    grouped = groupby(newest_first, lambda item: incident_path(item.source, item.incident_id))
    incidents = {path: list(items) for path, items in grouped}
    metrics = MAIN_METRIC, *PAPER_METRICS
    for path, items in incidents.items():
        yield page(path, "incident.html", items=items, answers=answers, metrics=metrics)
    sources = sorted({item.source for item in newest_first})
    yield page("incidents.html", "incidents.html", sources=sources)
    # As scripts, since a page that is opened from a folder may not fetch.
    yield _script(
        "INCIDENTS", "list", [_entry(path, items[0]) for path, items in incidents.items()]
    )
    yield _script("WORDS", "words", [_words(items) for items in incidents.values()])


def _entry(path: str, item: PublicItem) -> dict[str, str]:
    day = f"{item.started_at:%Y-%m-%d}" if item.started_at else ""
    return {
        "path": path,
        "day": day,
        "source": item.source,
        "title": item.title or item.incident_id,
    }


def _words(items: Sequence[PublicItem]) -> str:
    """Each word once, which halves what a search has to load."""
    texts = (f"{item.incident_id} {item.vendor} {item.input} {item.reference}" for item in items)
    return " ".join(dict.fromkeys(" ".join(texts).lower().split()))


def _script(variable: str, name: str, value: object) -> tuple[str, str]:
    return (
        f"incidents/{name}.js",
        f"window.{variable} = {json.dumps(value, separators=(',', ':'))};",
    )
