"""Append revisions, labels, item versions and releases, each of which several steps make."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from operator import or_
from typing import Any

from cloudir.records import FIELDS, Incident, Label, content_hash, text_hash
from cloudir.store.session import Session


def append_revisions(
    session: Session, source: str, incidents: Iterable[Incident], site: str | None = None
) -> int:
    """Store the incidents that differ from their latest revision, and count them."""
    by_id = {incident.incident_id: incident for incident in incidents}
    if not by_id:
        return 0
    stored = session.rows("revisions.latest", source=source, incident_ids=list(by_id))
    latest = {row["incident_id"]: (row["revision"], row["content_hash"]) for row in stored}
    rows = []
    for incident_id, incident in by_id.items():
        number, stored_hash = latest.get(incident_id, (0, None))
        row = vars(incident) | {"updates": [vars(update) for update in incident.updates]}
        # A site's routes name components differently, and a change of route is no revision.
        if (new_hash := content_hash(row | {"components": None})) != stored_hash:
            row |= {"source": source, "site": site}
            rows.append(row | {"revision": number + 1, "content_hash": new_hash})
    session.append("revisions", rows)
    return len(rows)


def append_labels(session: Session, labels: Iterable[Label]) -> None:
    """A label that was stored before, and since outdone or withdrawn, is the newest again."""
    rows, cases = [], []
    for label in labels:
        row: dict[str, Any] = asdict(label) | {"label_id": label.label_id}
        cases.append(row.pop("case") | {"label_id": row["label_id"]})
        texts = row.pop("texts")
        rows.append(row | {field: texts.get(field) for field in FIELDS})
    if ids := [row["label_id"] for row in rows]:
        session.execute("labelling.renew", labels=ids, now=session.now)
        session.delete("withdrawn_labels", "label_id", ids)
    session.append("labels", rows)
    session.append("cases", cases)


def append_item_versions(session: Session, versions: Iterable[tuple[str, str]]) -> None:
    """Each is an input and a reference."""
    rows = [
        {"version": content_hash(text, reference), "input": text, "reference": reference}
        | {"input_hash": text_hash(text), "reference_hash": text_hash(reference)}
        for text, reference in versions
    ]
    session.append("item_versions", rows)


def append_release(
    session: Session, name: str, head: dict[str, Any], items: Sequence[dict[str, Any]]
) -> None:
    """It takes the place of a built-in release of that name."""
    for table in ("release_items", "releases"):
        session.delete(table, "release", session.values("releases.built_in", release=name))
    rows = [{"release": name} | item for item in items]
    texts = [(row.pop("input"), row.pop("reference")) for row in rows]
    session.append("releases", [{"release": name} | head])
    append_item_versions(session, texts)
    versions = ({"version": content_hash(*each)} for each in texts)
    session.append("release_items", map(or_, rows, versions))
