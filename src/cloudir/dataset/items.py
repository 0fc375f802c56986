"""Which labels wait for their items, and the saving of those."""

from collections.abc import Sequence

from cloudir.dataset.proposals import Labelled, Proposal, propose
from cloudir.progress import Progress
from cloudir.records import Label, text_hash
from cloudir.store.live import Store

# Change it with any change to what `propose` gives, and every item is made again.
BUILDER = "4"


def preview(label: Label, title: str, report: str) -> list[Proposal]:
    """What a label would give, with no store and no model."""
    texts, spans = label.texts, label.spans
    return propose(
        Labelled(label.label_id, label.source, title, report, texts, spans, tier=label.tier)
    )


def bring_up_to_date(store: Store) -> None:
    """Make the items of every new label, with no model."""
    with store.transaction() as session:
        labels = session.records(
            Labelled, "items.pending_labels", builder=BUILDER, condenser=None, readable=None
        )
    save(store, labels, propose_all(labels))


def pending(store: Store, condenser: str | None, readable: Sequence[str]) -> list[Labelled]:
    """The new labels, and those whose items were not condensed as the settings now ask."""
    with store.transaction() as session:
        return session.records(
            Labelled,
            "items.pending_labels",
            builder=BUILDER,
            condenser=condenser,
            readable=readable,
        )


def propose_all(labels: Sequence[Labelled]) -> list[Proposal]:
    progress, proposals = Progress("Making items", len(labels)), []
    for label in labels:
        proposals += propose(label)
        progress.advance()
    return proposals


def save(store: Store, labels: Sequence[Labelled], proposals: Sequence[Proposal]) -> None:
    if not proposals:
        return
    versions = [
        {
            "version": each.version,
            "input": each.input,
            "input_hash": text_hash(each.input),
            "reference": each.reference,
            "reference_hash": text_hash(each.reference),
        }
        for each in proposals
        if each.version
    ]
    fallbacks = {label.label_id: label.fallback_id for label in labels}
    columns = ("label_id", "task", "outcome", "reason", "version", "failure_type", "condenser")
    rows = [
        {name: getattr(each, name) for name in columns}
        | {"builder": BUILDER, "fallback_id": fallbacks[each.label_id]}
        for each in proposals
    ]
    with store.transaction() as session:
        session.append("item_versions", versions)
        session.replace("proposals", rows)
