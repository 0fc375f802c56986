"""Append labels, whoever made them."""

from collections.abc import Iterable
from dataclasses import asdict

from cloudir.records import FIELDS, Label
from cloudir.store.session import Session


def append_labels(session: Session, labels: Iterable[Label]) -> None:
    rows = []
    for label in labels:
        row = asdict(label) | {"label_id": label.label_id}
        del row["texts"]
        rows.append(row | {field: label.texts.get(field) for field in FIELDS})
    session.append("labels", rows)
