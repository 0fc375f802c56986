"""The default labeller: headings where a report has them, cue phrases where it has none."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from cloudir.labelling.cues import HEADINGS, PHRASES, VAGUE
from cloudir.labelling.sentences import sentence_bounds
from cloudir.records import Field, Label, Span, Update, texts_of
from cloudir.store.labels import append_labels
from cloudir.store.live import Store

AUTHOR = "rules"
VERSION = "1"


@dataclass(frozen=True)
class Account:
    source: str
    incident_id: str
    revision: int
    report: str
    updates: tuple[Update, ...]


def pending(store: Store) -> list[Account]:
    with store.transaction() as session:
        return session.records(Account, "labelling.unlabelled", author=AUTHOR, version=VERSION)


def label(account: Account) -> Label:
    readings = [list(_spans(account.report, update)) for update in reversed(account.updates)]
    spans = max(readings, key=_fullness, default=[])
    return Label(
        source=account.source,
        incident_id=account.incident_id,
        revision=account.revision,
        tier="auto",
        author=AUTHOR,
        version=VERSION,
        texts=texts_of(account.report, spans),
        spans=tuple(spans),
    )


def save(store: Store, labels: Sequence[Label]) -> None:
    with store.transaction() as session:
        append_labels(session, labels)


def _fullness(spans: Sequence[Span]) -> tuple[bool, bool, int]:
    fields = {span.field for span in spans}
    return "root_cause" in fields, "mitigation" in fields, sum(s.end - s.start for s in spans)


def _spans(report: str, update: Update) -> Iterator[Span]:
    bounds = sentence_bounds(report, update.start, update.end)
    has_sections = bool(
        re.search(r"(?im)^## .*(root cause|went wrong)", report[update.start : update.end])
    )
    section: Field | None = "summary"
    for number, (start, end) in enumerate(bounds):
        sentence = report[start:end]
        if sentence.startswith("## "):
            section = _match(HEADINGS, sentence[3:]) or (section if has_sections else "summary")
            continue
        field = section if has_sections else _match(PHRASES, sentence) or section
        if field == "root_cause" and not has_sections:
            if number == 0:
                yield Span("summary", start, end)
            if re.search(VAGUE, sentence, re.IGNORECASE):
                continue
        if field:
            yield Span(field, start, end)
        if field == "root_cause" and not has_sections and section == "summary":
            section = None


def _match(patterns: Mapping[Field, str], text: str) -> Field | None:
    found = (field for field, cue in patterns.items() if re.search(cue, text, re.IGNORECASE))
    return next(found, None)
