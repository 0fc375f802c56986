"""Which labels wait for their items, and the saving of those."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from cloudir.dataset.proposals import Labelled, Proposal, propose
from cloudir.progress import Progress
from cloudir.records import Label
from cloudir.store.appends import append_item_versions
from cloudir.store.live import Store

_log = logging.getLogger(__name__)

# Change it with any change to what `propose` gives, and every item is made again.
BUILDER = "7"


def with_report(label: Label, title: str, report: str) -> Labelled:
    made = label.label_id, label.source, title, report, label.texts, label.spans
    return Labelled(*made, tier=label.tier, version=label.version)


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
    fallbacks = {label.label_id: label.fallback_id for label in labels}
    columns = ("label_id", "task", "outcome", "reason", "version", "failure_type", "condenser")
    rows = [
        {name: getattr(each, name) for name in columns}
        | {"builder": BUILDER, "fallback_id": fallbacks[each.label_id]}
        for each in proposals
    ]
    with store.transaction() as session:
        earlier = session.rows(
            "items.made_by_earlier_builder", builder=BUILDER, labels=[*fallbacks]
        )
        append_item_versions(session, [(p.input, p.reference) for p in proposals if p.version])
        session.replace("proposals", rows)
    if earlier:
        _report_changes(earlier, proposals)


def _report_changes(earlier: Sequence[Mapping[str, Any]], proposals: Sequence[Proposal]) -> None:
    """Say what an upgrade did to the items, since a changed input is paid for again."""
    now = {(each.label_id, each.task): each for each in proposals}
    counts: Counter[str] = Counter()
    for row in earlier:
        proposal = now[row["label_id"], row["task"]]
        was_item, is_item = row["outcome"] == "included", proposal.outcome == "included"
        if was_item and is_item:
            counts["input"] += row["input"] != proposal.input
            counts["reference"] += row["reference"] != proposal.reference
        counts["new"] += is_item and not was_item
        counts["dropped"] += was_item and not is_item
    if counts.total():
        _log.warning(
            "This version makes items differently: %d have a new input, %d have a new reference, "
            "%d were added and %d dropped. Models are asked each new input, within the budget. "
            "People's labels and releases are unchanged.",
            *(counts[name] for name in ("input", "reference", "new", "dropped")),
        )
