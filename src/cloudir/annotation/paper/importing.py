"""Store the paper's records as consensus labels, and the incidents that we have not crawled."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from cloudir.annotation.paper.layout import FIELD_KEYS, UPDATE_STAMP, bare, zone_named
from cloudir.annotation.paper.reading import PaperRecord
from cloudir.annotation.work import tidy
from cloudir.errors import BadInputError
from cloudir.importing.storage import check_source
from cloudir.labelling.marked import imported_case
from cloudir.records import Field, Incident, Label, Span, content_hash
from cloudir.settings import Settings
from cloudir.settings.section import unknown_name
from cloudir.settings.sources import SourceSettings
from cloudir.sources.report import UpdateText, compose
from cloudir.store.appends import append_labels, append_revisions
from cloudir.store.live import Store
from cloudir.store.session import Session
from cloudir.text.sentences import sentences_of

AUTHOR = "import"


def import_records(
    settings: Settings, source: str, records: Sequence[PaperRecord]
) -> dict[str, dict[str, str]]:
    """By incident, what became of it and of its label, and the fields not in its report."""
    with Store(settings.home).transaction() as session:
        _register(session, settings, source)
        stored = _known(session, source, records)
        created = [_incident(each) for each in records if each.incident_id not in stored]
        append_revisions(session, source, created)
        known = _known(session, source, records)
        labels, rows, outcomes = [], [], {}
        for record in records:
            incident, record_hash = known[record.incident_id], content_hash(vars(record))
            label, not_found = _label(source, record, incident)
            if is_changed := record_hash != incident["record_hash"]:
                labels.append(label)
                key = {"source": source, "incident_id": record.incident_id}
                kept = {"record_hash": record_hash, "rest": json.dumps(record.rest)}
                rows.append(key | kept | {"label_id": label.label_id})
            outcomes[record.incident_id] = {
                "incident": "known" if record.incident_id in stored else "created",
                "label": "stored" if is_changed else "unchanged",
                "not_in_report": ", ".join(not_found),
            }
        append_labels(session, labels)
        session.replace("paper_records", rows)
    return outcomes


def _register(session: Session, settings: Settings, source: str) -> None:
    """A source that is not crawled is private, like any other that is imported."""
    known = {*settings.sources, *(row["source"] for row in session.rows("crawl.sources"))}
    if source not in known:
        check_source(settings, source)
        # A misspelling would silently make a private copy of a public source.
        if bare(source) in map(bare, known):
            raise BadInputError(unknown_name("source", source, known))
    entry = settings.sources.get(source, SourceSettings())
    row = {"source": source, "kind": entry.kind, "vendor": entry.vendor or source}
    session.append("sources", [row | {"private": not entry.urls}])


def _known(session: Session, source: str, records: Sequence[PaperRecord]) -> dict[str, Any]:
    ids = [record.incident_id for record in records]
    rows = session.rows("paper.known", source=source, incident_ids=ids)
    return {row["incident_id"]: row for row in rows}


def _label(source: str, record: PaperRecord, incident: dict[str, Any]) -> tuple[Label, list[Field]]:
    """The label, and its fields whose wording is not in the report."""
    report = incident["report"]
    found = {field: _locate(field, text, report) for field, text in record.texts.items()}
    spans = tidy((span for each in found.values() for span in each), report)
    label = Label(
        source=source,
        incident_id=record.incident_id,
        revision=incident["revision"],
        tier="consensus",
        author=AUTHOR,
        case=imported_case(report, record.texts, spans),
        texts=record.texts,
        spans=spans,
        excluded=None if record.is_included else "Excluded in the imported file",
        started_at=record.started_at,
        ended_at=record.ended_at,
    )
    return label, [field for field, each in found.items() if not each]


def _locate(field: Field, text: str, report: str) -> list[Span]:
    """Each sentence's last place in the report, whatever its punctuation; or none, if one fails."""
    spans = []
    for words in filter(None, (re.findall(r"\w+", each) for each in sentences_of(text))):
        pattern = r"\b" + r"\W+".join(words) + r"\b[.!?]?"
        if not (matches := list(re.finditer(pattern, report, re.IGNORECASE))):
            return []
        spans.append(Span(field, *matches[-1].span()))
    return spans


def _incident(record: PaperRecord) -> Incident:
    """The report is the updates, and then whatever the labels quote from beyond them."""
    title = " ".join((record.text("title") or "").split())
    if not (title and record.started_at):
        raise BadInputError(
            f'{record.incident_id} is not in the store, and cannot be created without a "title" '
            'and a "start_time". Add them, or check --source.'
        )
    timeline = list(_updates(record.text("updates") or "", record.started_at))
    posted = "\n".join(update.text for update in timeline)
    sections = [
        f"## {FIELD_KEYS[field].capitalize()}\n{_paragraphs(text)}"
        for field, text in record.texts.items()
        if not _locate(field, text, posted)
    ]
    last = max([record.ended_at or record.started_at, *(each.posted_at for each in timeline)])
    postmortem = UpdateText(last, "postmortem", "\n".join(sections))
    report, updates = compose(title, [*timeline, postmortem])
    return Incident(
        incident_id=record.incident_id,
        title=title,
        url="",
        severity=record.text("severity"),
        status=record.text("status") or "resolved",
        started_at=record.started_at,
        ended_at=record.ended_at,
        report=report,
        updates=updates,
        has_final_report=True,
    )


def _updates(updates: str, started_at: datetime) -> Iterator[UpdateText]:
    """Split the text at its timestamps. An unreadable timestamp stays in the update before it."""
    posted_at, start = started_at, 0
    for stamp in UPDATE_STAMP.finditer(updates):
        clock, zone, day = stamp.groups()
        try:
            moment = datetime.strptime(f"{day} {clock}", "%d %b %Y %H:%M").replace(
                tzinfo=zone_named(zone)
            )
        except ValueError:
            continue
        yield UpdateText(posted_at, "update", _paragraphs(updates[start : stamp.start()]))
        posted_at, start = moment, stamp.end()
    yield UpdateText(posted_at, "update", _paragraphs(updates[start:]))


def _paragraphs(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))
