"""Turn a label into an input and a reference for each task that it can answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from cloudir.dataset.clauses import without
from cloudir.dataset.failure_types import failure_type
from cloudir.dataset.inputs import compose_input
from cloudir.dataset.leaks import Answers, overlaps
from cloudir.dataset.references import shorten
from cloudir.labelling.rules import find_fields
from cloudir.labelling.words import informative_words, words_of
from cloudir.records import TASKS, Field, Span, Task, Tier, content_hash, texts_of

_INPUT_FIELDS: tuple[Field, ...] = ("summary", "impact", "diagnosis")
_FEWEST_WORDS = 8
_NO_ANSWER: dict[Task, str] = {
    "root_cause": "The report names no specific cause.",
    "mitigation": "The report does not say what was done.",
}


@dataclass(frozen=True)
class Labelled:
    """A label with its report. `fallback_id` is the auto label that filled its gaps."""

    label_id: str
    source: str
    title: str
    report: str
    texts: Mapping[Field, str]
    spans: tuple[Span, ...]
    fallback_id: str | None = None
    tier: Tier = "auto"

    def passages(self, field: Field, hidden: Sequence[Span] = ()) -> list[str]:
        """A field's text span by span, if it is the report's, and without what is `hidden`."""
        text = self.texts.get(field, "")
        if text != texts_of(self.report, self.spans).get(field):
            for span in hidden:
                text = text.replace(self.report[span.start : span.end], "")
            return [text]
        own = sorted((span.start, span.end) for span in self.spans if span.field == field)
        return [_stretch(self.report, start, end, hidden) for start, end in own]

    @cached_property
    def references(self) -> dict[Task, str]:
        answered = [task for task in TASKS if words_of(self.texts.get(task, ""))]
        return {task: shorten(task, self.passages(task)) for task in answered}

    @property
    def answers(self) -> Answers:
        return Answers(*(self.references.get(task, "") for task in TASKS))


@dataclass(frozen=True)
class Proposal:
    label_id: str
    task: Task
    outcome: Literal["included", "held", "no_answer"]
    reason: str | None = None
    input: str = ""
    reference: str = ""
    failure_type: str | None = None
    condenser: str = ""

    @property
    def version(self) -> str | None:
        return content_hash(self.input, self.reference) if self.reference else None


def propose(label: Labelled) -> list[Proposal]:
    """A proposal for each task. Both get the same input."""
    references = label.references
    input_text = _input(label) if references else ""
    kind = failure_type(references.get("root_cause", ""))
    guard = _accepted if label.tier == "consensus" else guarded
    return [
        guard(Proposal(label.label_id, task, "included", None, input_text, references[task], kind))
        if task in references
        else Proposal(label.label_id, task, "no_answer", _NO_ANSWER[task])
        for task in TASKS
    ]


def guarded(proposal: Proposal) -> Proposal:
    """The proposal, held for a person if its input says too much or too little."""
    if overlaps(proposal.input, proposal.reference):
        return replace(proposal, outcome="held", reason="The input gives the answer away.")
    if len(words_of(proposal.input)) < _FEWEST_WORDS or not informative_words(proposal.input):
        return replace(proposal, outcome="held", reason="The input says too little to answer from.")
    return proposal


def _accepted(proposal: Proposal) -> Proposal:
    """A consensus is final, so it is held only if its input is empty or has the reference."""
    is_usable = proposal.input and proposal.reference.casefold() not in proposal.input.casefold()
    return proposal if is_usable else guarded(proposal)


def _input(label: Labelled) -> str:
    leaks = [span for span in label.spans if span.field == "leak"]
    described = label
    if not label.texts.keys() & _INPUT_FIELDS:
        spans = find_fields(label.report).spans
        described = replace(label, spans=spans, texts=texts_of(label.report, spans))
    passages = [passage for field in _INPUT_FIELDS for passage in described.passages(field, leaks)]
    return compose_input(_stretch(label.title, 0, len(label.title), leaks), passages, label.answers)


def _stretch(report: str, start: int, end: int, hidden: Sequence[Span]) -> str:
    return without(report[start:end], ((span.start - start, span.end - start) for span in hidden))
