"""From cases to items. An item is the best case's text, unchanged."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cloudir.labelling.leaks import TOO_LITTLE, TOO_MUCH, clash
from cloudir.records import TASKS, Case, Reference, Task, Tier, content_hash
from cloudir.store.appends import append_item_versions
from cloudir.store.live import Store

_log = logging.getLogger(__name__)
_Row = dict[str, Any]


@dataclass(frozen=True)
class _Event:
    """`cases` are those of its labels, the best first, with their tiers."""

    label_id: str
    fallback_id: str | None
    cases: list[tuple[Tier, Case]]


def bring_up_to_date(store: Store) -> bool:
    """Make the items of every event whose best label, or what that borrows from, has changed.

    Returns whether the default labeller held any of them.
    """
    with store.transaction() as session:
        events = session.records(_Event, "items.pending")
        if not events:
            return False
        rows = [row for event in events for row in _proposals(event)]
        earlier = session.rows("items.earlier", labels=[event.label_id for event in events])
        made = {(row["label_id"], row["task"]): dict(row) for row in rows}
        texts = [(row.pop("input"), row.pop("reference")) for row in rows]
        append_item_versions(session, [each for each in texts if each[1]])
        session.replace("proposals", rows)
    _report_changes(earlier, made)
    return any(row["tier"] == "auto" and row["outcome"] == "held" for row in rows)


def case_in_force(cases: Sequence[Case]) -> Case:
    """Each part is that of the first case which has it."""
    describing = next((case for case in cases if case.symptoms is not None), Case())
    references: dict[Task, Reference] = {}
    for case in reversed(cases):
        for task, given in case.references.items():
            # What its author said of their own input does not hold for another's.
            is_open = given.text and given.objection in (None, TOO_LITTLE, TOO_MUCH)
            if is_open and case is not describing:
                given = Reference(given.text, clash(describing.symptoms or "", given.text))
            references[task] = given
    return Case(
        describing.symptoms,
        next((case.findings for case in cases if case.findings is not None), None),
        references.get("root_cause"),
        references.get("mitigation"),
        next((case.failure_type for case in cases if case.root_cause), None),
    )


def _proposals(event: _Event) -> Iterator[_Row]:
    """What the event gives for each task."""
    whole = case_in_force([case for _, case in event.cases])
    told, kind = whole.symptoms or "", whole.failure_type
    for task in TASKS:
        tier, _ = next((each for each in event.cases if task in each[1].references), event.cases[0])
        reference = whole.references.get(task, Reference.missing(task))
        yield {
            "label_id": event.label_id,
            "fallback_id": event.fallback_id,
            "task": task,
            "tier": tier,
            "outcome": reference.outcome,
            "reason": reference.objection,
            "version": content_hash(told, reference.text) if reference.text else None,
            "failure_type": (kind or "other") if reference.text else None,
            "input": told,
            "reference": reference.text,
        }


def _report_changes(earlier: Sequence[_Row], made: Mapping[tuple[str, str], _Row]) -> None:
    """Say what a new version or labeller did to the items, since a new input is paid for again."""
    counts: Counter[str] = Counter()
    dollars = 0.0
    for before in earlier:
        row = made[before["label_id"], before["task"]]
        was_item, is_item = before["outcome"] == "included", row["outcome"] == "included"
        if was_item and is_item and before["input"] != row["input"]:
            counts.update(input=1, questions=before["questions"])
            dollars += before["dollars"]
        counts["reference"] += was_item and is_item and before["reference"] != row["reference"]
        counts["new"] += is_item and not was_item
        counts["dropped"] += was_item and not is_item
    if counts.total():
        _log.warning(
            "A new labeller or version has changed the items: %d have a new input, %d have a new "
            "reference, %d were added and %d dropped. Models are asked each new input, within the "
            "budget: %d questions, which cost $%.2f when they were first asked. People's labels "
            "and releases are unchanged.",
            *(counts[name] for name in ("input", "reference", "new", "dropped", "questions")),
            dollars,
        )
