"""A case as a model writes it, and all that a program can check of it."""

import re
from collections.abc import Iterator

from pydantic import BaseModel

from cloudir.labelling.leaks import TOO_LITTLE, restates, says_enough
from cloudir.labelling.moments import moment_in
from cloudir.labelling.words import content_words, words_of
from cloudir.records import TASKS, Case, FailureType, Finding, Reference, Span, Task, Topic
from cloudir.text.sentences import sentence_bounds

_MOST_WORDS = {"symptoms": 130, "root_cause": 90, "mitigation": 60, "finding": 60}
_MOST_FINDINGS = 10
_FEWEST_QUOTED_WORDS = 2
# A case is in its author's words, so that it may be passed on where its report may not.
_COPIED_WORDS = 10
_ERROR_MESSAGE = re.compile(r'["“`][^"“”`]{1,250}["”`]')
# A part with fewer of its content words in the report is about something else.
_LEAST_GROUNDED = 0.2
_PERCENTAGE = re.compile(r"\d+(?:\.\d+)?(?= ?(?:%|percent))")


class Part(BaseModel):
    text: str
    quotes: list[str]


class WrittenFinding(Part):
    topic: Topic


class Draft(BaseModel):
    """The answers come first, so that the symptoms are written knowing what to keep back."""

    speaks_to_model: bool = False
    root_cause: Part | None
    mitigation: Part | None
    failure_type: FailureType | None = None
    symptoms: Part
    findings: list[WrittenFinding]

    def answers(self) -> dict[Task, Part]:
        return {task: part for task in TASKS if (part := getattr(self, task)) and part.text.strip()}

    def parts(self) -> Iterator[tuple[str, Part]]:
        yield "symptoms", self.symptoms
        yield from self.answers().items()
        yield from (("finding", each) for each in self.findings)


class Review(BaseModel):
    """A part that is None stays as it was drafted."""

    speaks_to_model: bool = False
    flaws: list[str]
    root_cause: Part | None = None
    mitigation: Part | None = None
    failure_type: FailureType | None = None
    symptoms: Part | None = None
    findings: list[WrittenFinding] | None = None
    hold_root_cause: str | None = None
    hold_mitigation: str | None = None

    def mended(self, draft: Draft) -> Draft:
        given = {name: getattr(self, name) for name in Draft.model_fields}
        return draft.model_copy(update={k: v for k, v in given.items() if v is not None})

    def case_of(self, draft: Draft) -> Case:
        told, answers = _one_line(draft.symptoms.text), draft.answers()
        lack = None if says_enough(told) else TOO_LITTLE
        cause, fix = (
            Reference(_one_line(answers[task].text), _one_line(hold or "")[:300] or lack)
            if task in answers
            else Reference.missing(task)
            for task, hold in zip(TASKS, (self.hold_root_cause, self.hold_mitigation), strict=True)
        )
        findings = tuple(Finding(each.topic, _one_line(each.text)) for each in draft.findings)
        return Case(told, findings, cause, fix, draft.failure_type if cause.text else None)


def rests_on(draft: Draft, report: str) -> bool:
    """Whether most of its quotes are in the report, without which it is not worth checking."""
    found = [bool(_place_of(quote, report)) for _, part in draft.parts() for quote in part.quotes]
    return 2 * sum(found) > len(found) or not (found or draft.answers())


def faults_of(draft: Draft, report: str) -> list[str]:
    """Each in words that the model can act on."""
    faults = [
        f"{name}: {each}" for name, part in draft.parts() for each in _faults(name, part, report)
    ]
    if len(draft.findings) > _MOST_FINDINGS:
        faults.append(f"findings: there are more than {_MOST_FINDINGS}.")
    if "root_cause" in draft.answers() and not draft.failure_type:
        faults.append("failure_type: a root cause needs one.")
    for task, answer in draft.answers().items():
        for name, part in draft.parts():
            if name not in TASKS and part.text.strip() and restates(part.text, answer.text):
                faults.append(f'{name}: "{part.text[:40]}" has most of the words of the {task}.')
    return faults


def _faults(name: str, part: Part, report: str) -> Iterator[str]:
    text, words = part.text, content_words(part.text)
    if name == "symptoms" and not text.strip():
        return  # its items are held, as saying too little
    if not (text.strip() and part.quotes):
        yield "it needs a text, and a quote from the report."
    for quote in part.quotes:
        if not _place_of(quote, report):
            yield f'the quote "{quote[:80]}" is not in the report.'
    if len(text.split()) > _MOST_WORDS[name]:
        yield f"it has more than {_MOST_WORDS[name]} words."
    if name not in TASKS and (moment := moment_in(text)):
        yield f'"{moment}" is a date or a time of day.'
    if copied := _copied(text, report):
        yield f'"{copied}" is copied from the report.'
    if len(words & content_words(report)) < _LEAST_GROUNDED * len(words):
        yield "too few of its names and terms are in the report."
    figures = set(map(float, re.findall(r"\d+(?:\.\d+)?", report)))
    for figure in _PERCENTAGE.findall(text):
        if float(figure) not in figures:
            yield f"the report does not give {figure}%."


def passages_of(draft: Draft, report: str) -> tuple[Span, ...]:
    """The whole sentences that its quotes are from."""
    sentences = sentence_bounds(report)
    quoted = (
        ("summary" if name == "symptoms" else name, place)
        for name, part in draft.parts()
        for quote in part.quotes
        if (place := _place_of(quote, report))
    )
    spans = {
        Span(field, start, end)  # type: ignore[arg-type]
        for field, (first, last) in quoted
        for start, end in sentences
        if start < last and first < end
    }
    return tuple(sorted(spans, key=lambda span: (span.start, span.field)))


def _place_of(quote: str, report: str) -> tuple[int, int] | None:
    """The quote's last place in the report. Models retype spaces, capitals and punctuation."""
    words = re.findall(r"[^\W_]+", quote)
    if len(words) < _FEWEST_QUOTED_WORDS:
        return None
    places = list(re.finditer(r"[\W_]+".join(words), report, re.IGNORECASE))
    return places[-1].span() if places else None


def _copied(text: str, report: str) -> str | None:
    said = f" {' '.join(words_of(report))} "
    for stretch in map(words_of, _ERROR_MESSAGE.split(text)):
        for start in range(len(stretch) - _COPIED_WORDS + 1):
            if f" {(run := ' '.join(stretch[start : start + _COPIED_WORDS]))} " in said:
                return run
    return None


def _one_line(text: str) -> str:
    return " ".join(text.split())
