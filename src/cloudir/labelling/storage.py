"""A report that waits for a label, and the saving of labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from cloudir.records import TASKS, Case, Label, Span, Task, Tier, texts_of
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
    is_private: bool = False
    minutes: int = 0  # from its start to its end, if the site gives both

    def default_label(
        self, version: str, case: Case, spans: Iterable[Span], confidence: float
    ) -> Label:
        return replace(self._label("auto", "rules", version, case, {*spans}), confidence=confidence)

    def _label(
        self, tier: Tier, author: str, version: str, case: Case, spans: Iterable[Span]
    ) -> Label:
        key = self.source, self.incident_id, self.revision
        ordered = tuple(sorted(spans, key=lambda span: (span.start, span.field)))
        return Label(*key, tier, author, case, texts_of(self.report, ordered), ordered, version)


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
        label = self._label("model", author, version, case, [*own, *kept])
        return replace(label, is_pinned=is_pinned)


@dataclass(frozen=True)
class Named:
    """The labeller that one import names for its reports, whoever has written them before.

    Prefect stores a flow's parameters, so the reports' ids, which may be private, go as hashes.
    """

    labeller: str
    source: str
    id_hashes: list[str]


def save(store: Store, labels: Sequence[Label]) -> None:
    if labels:
        with store.transaction() as session:
            append_labels(session, labels)
