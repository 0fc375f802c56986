"""Write a case in a report's own sentences, from the fields that were found or marked in it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cloudir.labelling import fields
from cloudir.labelling.failure_types import failure_type
from cloudir.labelling.inputs import compose_input
from cloudir.labelling.leaks import is_usable, objection_to, secrets_of
from cloudir.labelling.outline import sentences_in, title_of
from cloudir.labelling.references import as_marked, shorten
from cloudir.labelling.roles import Reading, read, read_report
from cloudir.labelling.symptoms import symptoms_in
from cloudir.labelling.words import content_words
from cloudir.records import TASKS, Case, Field, Reference, Span, Task, texts_of

INPUT_FIELDS: tuple[Field, ...] = ("summary", "impact", "diagnosis")
# The default labeller's item is held for people if its answer is less probable than this.
_SURE_ENOUGH: dict[Task, float] = {"root_cause": 0.2, "mitigation": 0.5}
# So is one whose input has fewer content words. More are needed if the title names nothing.
_FEWEST_TERMS, _FEWEST_UNTITLED = 3, 10
_Writer = Callable[[Task, Sequence[Reading]], str]


def default_case(report: str, spans: tuple[Span, ...], holds_doubts: bool = True) -> Case:
    """Of the fields that the default labeller found in a vendor's report."""
    found = _Fields(report, texts_of(report, spans), spans)
    told, answers = _input_and_answers(found, shorten)
    fewest_terms = _FEWEST_TERMS if content_words(found.title) else _FEWEST_UNTITLED

    def objection(task: Task, text: str) -> str | None:
        if not holds_doubts:
            return objection_to(told, text)
        if fields.certainty(found.readings(task), task) < _SURE_ENOUGH[task]:
            return "The report may not give an answer."
        return objection_to(told, text, fewest_terms)

    return case_of(told, answers, objection)


def marked_case(report: str, spans: tuple[Span, ...]) -> Case:
    """Of a person's marks, whose sentences are kept whole."""
    found = _Fields(report, texts_of(report, spans), spans)
    told, answers = _input_and_answers(found, lambda task, readings: as_marked(task, readings)[0])
    return case_of(told, answers, lambda _, text: objection_to(told, text))


def cut_from(report: str, spans: tuple[Span, ...], task: Task) -> str:
    """The marked sentences for which `marked_case` had no room."""
    return as_marked(task, _Fields(report, texts_of(report, spans), spans).readings(task))[1]


def imported_case(report: str, texts: Mapping[Field, str], spans: tuple[Span, ...]) -> Case:
    """Of the fields that people agreed on elsewhere. It has only the parts that they gave."""
    found = _Fields(report, texts, spans)
    told, answers = _input_and_answers(found, shorten)
    case = case_of(told, answers, lambda _, text: objection_to(told, text))
    answered = answers_of(case, texts)
    if texts.keys().isdisjoint(INPUT_FIELDS):
        return answered
    cause, fix = (
        each if task in texts else None for task, each in released(case).references.items()
    )
    return replace(answered, symptoms=told, root_cause=cause, mitigation=fix)


def case_of(
    symptoms: str, answers: Mapping[Task, str], objection: Callable[[Task, str], str | None]
) -> Case:
    cause, fix = (
        Reference(text, objection(task, text))
        if (text := answers.get(task))
        else Reference.missing(task)
        for task in TASKS
    )
    return Case(symptoms, (), cause, fix, failure_type(cause.text))


def answers_of(case: Case, given: Mapping[Field, str]) -> Case:
    """The case's answers to the `given` tasks, to go with another author's symptoms."""
    cause, fix = (
        None if task not in given else Reference(each.text) if each.text else each
        for task, each in case.references.items()
    )
    return Case(root_cause=cause, mitigation=fix, failure_type=case.failure_type if cause else None)


def released(case: Case) -> Case:
    """With no item held, unless its input is empty or has its whole reference."""
    cause, fix = (
        Reference(each.text) if each and is_usable(case.symptoms or "", each.text) else each
        for each in (case.root_cause, case.mitigation)
    )
    return replace(case, root_cause=cause, mitigation=fix)


@dataclass(frozen=True)
class _Fields:
    report: str
    texts: Mapping[Field, str]
    spans: tuple[Span, ...]

    @property
    def title(self) -> str:
        return self.report.partition("\n")[0]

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
    def _sentences(self) -> dict[tuple[int, str], Reading]:
        title, updates = read_report(self.report)
        readings = (each for update in [[title], *updates] for each in update)
        return {(each.sentence.start, each.sentence.text): each for each in readings}


def _input_and_answers(label: _Fields, write: _Writer) -> tuple[str, dict[Task, str]]:
    answers = {task: write(task, each) for task in TASKS if (each := label.readings(task))}
    leaks = [span for span in label.spans if span.field == "leak"]
    found = symptoms_in(read_report(label.report)[1])
    described = label
    if not label.texts.keys() & INPUT_FIELDS:
        spans = tuple(Span("summary", each.sentence.start, each.sentence.end) for each in found)
        described = replace(label, spans=spans, texts=texts_of(label.report, spans))
    symptoms = [each for field in INPUT_FIELDS for each in described.readings(field, leaks)]
    # Spans are in the report's order, but the fullest account should come first.
    ranks = {each: rank for rank, each in enumerate(found)}
    if all(each in ranks for each in symptoms):
        symptoms.sort(key=ranks.__getitem__)
    [title] = read([title_of(_without(leaks, label.title, 0, len(label.title)))])
    cause = " ".join(each.cause_text for each in label.readings("root_cause"))
    secrets = secrets_of(" ".join([cause, *answers.values()]))
    return compose_input(title, symptoms, secrets, content_words(cause)), answers


def _read_alone(text: str, field: Field) -> list[Reading]:
    """A text that is not one of the report's sentences, as if it stood under its own heading."""
    return read(list(sentences_in(text, 0, len(text), field)))


def _without(hidden: Sequence[Span], text: str, start: int, end: int) -> str:
    cut = {at for span in hidden for at in range(max(span.start, start), min(span.end, end))}
    return (
        "".join(text[at] for at in range(start, end) if at not in cut) if cut else text[start:end]
    )
