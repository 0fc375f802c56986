"""Turn a label into an input and a reference for each task that it can answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from cloudir.dataset.inputs import compose_input, says_enough, with_time
from cloudir.dataset.leaks import gives_away, secrets_of
from cloudir.dataset.postmortems import input_and_references, is_too_thin
from cloudir.dataset.references import as_marked, shorten
from cloudir.labelling import fields
from cloudir.labelling.failure_types import failure_type
from cloudir.labelling.outline import sentences_in, title_of
from cloudir.labelling.roles import Reading, read, read_report
from cloudir.labelling.symptoms import symptoms_in
from cloudir.labelling.words import content_words
from cloudir.records import (
    AS_WRITTEN,
    MARKED,
    RELEASED,
    TASKS,
    Field,
    Span,
    Task,
    Tier,
    content_hash,
    texts_of,
)

INPUT_FIELDS: tuple[Field, ...] = ("summary", "impact", "diagnosis")
# The default labeller's item is held for people if its answer is less probable than this.
_SURE_ENOUGH: dict[Task, float] = {"root_cause": 0.2, "mitigation": 0.5}
# So is one whose input has fewer content words. More are needed if the title names nothing.
_FEWEST_TERMS, _FEWEST_UNTITLED = 3, 10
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
    version: str = ""
    is_postmortem: bool = False  # a team's own, which no annotator has labelled

    @property
    def is_marked(self) -> bool:
        return self.version in (MARKED, RELEASED)

    def readings(self, field: Field, hidden: Sequence[Span] = ()) -> list[Reading]:
        """A field's sentences with their roles, and without what is `hidden`."""
        text = self.texts.get(field, "")
        if text != texts_of(self.report, self.spans).get(field):
            for span in hidden:
                text = text.replace(self.report[span.start : span.end], "")
            return _read_alone(text, field)
        readings = []
        for start, end in sorted(
            (span.start, span.end) for span in self.spans if span.field == field
        ):
            passage = _without(hidden, self.report, start, end)
            in_context = self._sentences.get((start, passage))
            readings += [in_context] if in_context else _read_alone(passage, field)
        return readings

    @cached_property
    def references(self) -> dict[Task, str]:
        answers = {task: self.readings(task) for task in TASKS}
        shortened = {
            task: as_marked(task, each)[0] if self.is_marked else shorten(task, each)
            for task, each in answers.items()
            if each
        }
        return {task: text for task, text in shortened.items() if text}

    @cached_property
    def _sentences(self) -> dict[tuple[int, str], Reading]:
        title, updates = read_report(self.report)
        readings = (each for update in [[title], *updates] for each in update)
        return {(each.sentence.start, each.sentence.text): each for each in readings}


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
    if label.version == AS_WRITTEN:
        return [_as_written(label, task) for task in TASKS]
    if label.is_postmortem:
        input_text, references = input_and_references(label.title, label.report, label.texts)
    else:
        references = label.references
        input_text = _input(label) if references else ""
    kind = failure_type(references.get("root_cause", ""))
    return [
        _checked(Proposal(label.label_id, task, "included", None, input_text, text, kind), label)
        if (text := references.get(task))
        else Proposal(label.label_id, task, "no_answer", _NO_ANSWER[task])
        for task in TASKS
    ]


def guarded(proposal: Proposal, fewest_terms: int = 1) -> Proposal:
    """The proposal, held for a person if its input says too much or too little."""
    if gives_away(proposal.input, proposal.reference):
        return replace(proposal, outcome="held", reason="The input gives the answer away.")
    if not says_enough(proposal.input, fewest_terms):
        return replace(proposal, outcome="held", reason="The input says too little to answer from.")
    return proposal


def _as_written(label: Labelled, task: Task) -> Proposal:
    """A row of an edited sheet is neither shortened nor checked."""
    if task not in label.texts:
        return Proposal(label.label_id, task, "no_answer", f"The sheet gives no {task}.")
    texts, kind = label.texts, failure_type(label.texts.get("root_cause", ""))
    return Proposal(label.label_id, task, "included", None, texts["summary"], texts[task], kind)


def _checked(proposal: Proposal, label: Labelled) -> Proposal:
    # What people have released is held only if its input is empty or has the reference.
    is_released = label.version == RELEASED if label.is_marked else label.tier == "consensus"
    is_usable = proposal.input and proposal.reference.casefold() not in proposal.input.casefold()
    if is_released and is_usable:
        return proposal
    if label.is_postmortem and is_too_thin(proposal.input, label.report):
        return replace(proposal, outcome="held", reason="The input says too little to answer from.")
    if label.is_postmortem:
        # Its input has been screened, and one word in common is then a name or a coincidence.
        shared = content_words(proposal.input) & content_words(proposal.reference)
        is_fair = len(shared) == 1 and is_usable and says_enough(proposal.input)
        return proposal if is_fair else guarded(proposal)
    if (label.tier, label.version) != ("auto", fields.VERSION):
        return guarded(proposal)
    task = proposal.task
    if fields.certainty(label.readings(task), task) < _SURE_ENOUGH[task]:
        return replace(proposal, outcome="held", reason="The report may not give an answer.")
    return guarded(proposal, _FEWEST_TERMS if content_words(label.title) else _FEWEST_UNTITLED)


def _input(label: Labelled) -> str:
    leaks = [span for span in label.spans if span.field == "leak"]
    found = symptoms_in(read_report(label.report)[1])
    if not label.texts.keys() & INPUT_FIELDS:
        spans = tuple(Span("summary", each.sentence.start, each.sentence.end) for each in found)
        described = replace(label, spans=spans, texts=texts_of(label.report, spans))
    else:
        described = label
    symptoms = [each for field in INPUT_FIELDS for each in described.readings(field, leaks)]
    # Spans are in the report's order, but the fullest account should come first.
    ranks = {each: rank for rank, each in enumerate(found)}
    if all(each in ranks for each in symptoms):
        symptoms.sort(key=ranks.__getitem__)
    [title] = read([title_of(_without(leaks, label.title, 0, len(label.title)))])
    cause = " ".join(each.cause_text for each in label.readings("root_cause"))
    secrets = secrets_of(" ".join([cause, *label.references.values()]))
    return with_time(compose_input(title, symptoms, secrets, content_words(cause)), label.report)


def _read_alone(text: str, field: Field) -> list[Reading]:
    """A text that is not one of the report's sentences, as if it stood under its own heading."""
    return read(list(sentences_in(text, 0, len(text), field)))


def _without(hidden: Sequence[Span], text: str, start: int, end: int) -> str:
    cut = {at for span in hidden for at in range(max(span.start, start), min(span.end, end))}
    return (
        "".join(text[at] for at in range(start, end) if at not in cut) if cut else text[start:end]
    )
