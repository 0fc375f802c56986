"""Turn a label into an input and a reference for each task that it can answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cloudir.labelling.cues import CAUSE_CLAUSE
from cloudir.labelling.sentences import sentences_of
from cloudir.records import TASKS, Label, Task, content_hash, text_hash
from cloudir.store.live import Store

# Change it with any change to what `draft` gives, and every item is made again.
BUILDER = "sentences-1"
_REFERENCE_WORDS = 80
_INPUT_WORDS = 150


@dataclass(frozen=True)
class Labelled:
    label_id: str
    title: str
    summary: str | None
    impact: str | None
    root_cause: str | None
    mitigation: str | None


@dataclass(frozen=True)
class Draft:
    label_id: str
    task: Task
    outcome: Literal["included", "held", "no_answer"]
    reason: str | None = None
    input: str = ""
    reference: str = ""

    @property
    def version(self) -> str | None:
        return content_hash(self.input, self.reference) if self.reference else None


def preview(label: Label, title: str, report: str) -> list[Draft]:
    """What a label would give, with no store and no model."""
    fields = ("summary", "impact", "root_cause", "mitigation")
    return draft(Labelled(label.label_id, title, *map(label.texts.get, fields)))  # type: ignore[arg-type]


def bring_up_to_date(store: Store) -> None:
    """Make the items of every new label, with no model."""
    save(store, [each for label in pending(store) for each in draft(label)])


def pending(store: Store) -> list[Labelled]:
    with store.transaction() as session:
        return session.records(Labelled, "items.undrafted", builder=BUILDER)


def draft(label: Labelled) -> list[Draft]:
    story = _opening(f"{label.summary or ''}\n{label.impact or ''}", _INPUT_WORDS)
    told = "\n".join(re.sub(CAUSE_CLAUSE, ".", part) for part in (label.title, story)).strip()
    return [
        Draft(label.label_id, task, "included", None, told, _opening(answer, _REFERENCE_WORDS))
        if (answer := getattr(label, task))
        else Draft(label.label_id, task, "no_answer", f"The report gives no {task}.")
        for task in TASKS
    ]


def save(store: Store, drafts: Sequence[Draft]) -> None:
    versions = [
        {
            "version": each.version,
            "input": each.input,
            "reference": each.reference,
            "reference_hash": text_hash(each.reference),
        }
        for each in drafts
        if each.version
    ]
    columns = ("label_id", "task", "outcome", "reason", "version")
    rows = [
        {name: getattr(each, name) for name in columns} | {"builder": BUILDER} for each in drafts
    ]
    with store.transaction() as session:
        session.append("item_versions", versions)
        session.replace("drafts", rows)


def _opening(text: str, words: int) -> str:
    """The first sentence, and as many more as fit."""
    kept: list[str] = []
    for sentence in sentences_of(text):
        if kept and len(" ".join([*kept, sentence]).split()) > words:
            break
        kept.append(sentence)
    return " ".join(kept)
