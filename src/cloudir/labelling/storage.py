"""Which reports wait for a label, and the saving of labels."""

from collections.abc import Sequence
from dataclasses import dataclass

from cloudir.records import TASKS, Case, Label, Span, Task, texts_of
from cloudir.store.appends import append_labels
from cloudir.store.live import Store


@dataclass(frozen=True)
class MainPost:
    """The fullest post of an event."""

    source: str
    incident_id: str
    revision: int
    report: str
    is_postmortem: bool = False  # a team's own


@dataclass(frozen=True, kw_only=True)
class Unwritten(MainPost):
    """With what the default labeller found in it."""

    spans: tuple[Span, ...]
    answered: tuple[Task, ...]  # the tasks for which it is sure of an answer
    is_written: bool = False  # by some model

    def label(
        self, author: str, version: str, case: Case, passages: Sequence[Span], is_pinned: bool
    ) -> Label:
        """Those of the paper's fields that a case has no part for stay the default labeller's."""
        kept = [each for each in self.spans if each.field not in ("summary", *TASKS)]
        taken = {each.start for each in kept if each.field in ("impact", "diagnosis")}
        own = [each for each in passages if each.field != "summary" or each.start not in taken]
        spans = tuple(sorted([*own, *kept], key=lambda span: (span.start, span.field)))
        key, texts = (self.source, self.incident_id, self.revision), texts_of(self.report, spans)
        return Label(*key, "model", author, case, texts, spans, version, is_pinned=is_pinned)


@dataclass(frozen=True)
class Named:
    """The labeller that one import names for its reports, whoever has written them before.

    Prefect stores a flow's parameters, so the reports' ids, which may be private, go as hashes.
    """

    labeller: str
    source: str
    id_hashes: list[str]


def unlabelled(store: Store, version: str) -> list[MainPost]:
    """Those with no label by this version of the default labeller, newest first."""
    return store.records(MainPost, "labelling.unlabelled", version=version)


def unwritten(
    store: Store,
    version: str,
    labeller: str,
    readable: Sequence[str],
    named: Named | None,
) -> list[Unwritten]:
    """Those that a model's `version` has neither written nor, as `labeller`, declined."""
    source, ids = (named.source, named.id_hashes) if named else (None, [])
    key = {"version": version, "labeller": labeller, "source": source, "id_hashes": ids}
    return store.records(Unwritten, "labelling.unwritten", readable=readable, **key)


def count_written(store: Store, version: str) -> int:
    """Its cases that have an answer."""
    return int(store.values("labelling.count_written", version=version)[0])


def decline(store: Store, labeller: str, reasons: Sequence[tuple[MainPost, str]]) -> None:
    rows = [
        {"source": post.source, "incident_id": post.incident_id, "revision": post.revision}
        | {"labeller": labeller, "reason": reason}
        for post, reason in reasons
    ]
    if rows:
        store.append("declined_reports", rows)


def save(store: Store, labels: Sequence[Label]) -> None:
    if labels:
        with store.transaction() as session:
            append_labels(session, labels)
