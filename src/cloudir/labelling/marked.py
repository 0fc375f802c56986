"""Write a case from the fields that people marked in a report, or typed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from cloudir.errors import DownloadError
from cloudir.labelling import drafts, quoting
from cloudir.labelling.default_labeller import UNSURE
from cloudir.labelling.leaks import is_usable, objection_to
from cloudir.labelling.linear import failure_type
from cloudir.labelling.roles import Reading, read
from cloudir.labelling.words import as_sentence, content_words, words_of
from cloudir.records import TASKS, Case, Field, Reference, Span, Task, texts_of
from cloudir.text.sentences import sentences_of

INPUT_FIELDS: tuple[Field, ...] = ("summary", "impact", "diagnosis")


def prepare() -> None:
    """Load the encoder, which takes seconds. If that fails, its first use tells why."""
    with suppress(DownloadError):
        read("")


def marked_case(report: str, spans: Sequence[Span]) -> Case:
    """An annotator's answers are their marks as they stand. Their symptoms lose what leaks."""
    answers = {task: as_marked(report, spans, task)[0] for task in TASKS}
    told = _symptoms(report, texts_of(report, spans), spans, answers)
    cause, fix = (
        Reference(text, objection_to(told, text)) if text else Reference.missing(task)
        for task, text in answers.items()
    )
    return Case(told, (), cause, fix, failure_type(cause.text))


def as_marked(report: str, spans: Sequence[Span], task: Task) -> tuple[str, str]:
    """A task's marked sentences as a reference, and those for which it had no room."""
    texts = sentences_of(text := texts_of(report, spans).get(task, ""))
    kept, room = set[int](), quoting.LONGEST_REFERENCE
    ranked = [*range(len(texts))]
    if len(words_of(text)) > room:
        chances = {each.sentence.text: each.chance_of(task) for each in _under(task, text)}
        ranked.sort(key=lambda number: -chances.get(texts[number], 0))
    for number in ranked:
        if (length := len(words_of(texts[number]))) <= room or not kept:
            kept.add(number)
            room -= length
    whole = " ".join(as_sentence(texts[number]) for number in sorted(kept))
    reference = quoting.cut_to_fit(whole)
    cut = [whole[len(reference) :], *(text for n, text in enumerate(texts) if n not in kept)]
    return reference, " ".join(cut).strip()


def imported_case(report: str, texts: Mapping[Field, str], spans: Sequence[Span]) -> Case:
    """Of the fields that people agreed on elsewhere. It has only the parts that they gave."""
    case = released(answers_in(texts, kept_words=0))
    if texts.keys().isdisjoint(INPUT_FIELDS):
        return case
    answers = {task: each.text for task, each in case.references.items()}
    told = _symptoms(report, texts, spans, answers)
    held = {task: Reference(text, objection_to(told, text)) for task, text in answers.items()}
    cause, fix = map(held.get, TASKS)
    return released(Case(told, None, cause, fix, case.failure_type))


def answers_in(texts: Mapping[Field, str], kept_words: int = quoting.LONGEST_REFERENCE) -> Case:
    """Of fields such as a table's, where "Root cause" may say no more than "Still unknown".

    A text of more than `kept_words` is cut to its passages that answer.
    """

    def answer(task: Task) -> Reference | None:
        if task not in texts:
            return None
        text = texts[task]
        if len(words_of(text)) > kept_words:
            passages = [each for each in drafts.checked(_under(task, text)) if each.role == task]
            if any(each.chance >= drafts.POSSIBLE for each in passages):
                return Reference(quoting.reference_from(passages))
        whole = quoting.cut_to_fit(" ".join(map(as_sentence, sentences_of(text))))
        return Reference(whole, None if content_words(whole) else UNSURE)

    cause, fix = map(answer, TASKS)
    return Case(None, None, cause, fix, failure_type(cause.text) if cause else None)


def released(case: Case) -> Case:
    """With no item held, unless its input is empty or has its whole reference."""

    def release(answer: Reference | None) -> Reference | None:
        is_fit = answer and (case.symptoms is None or is_usable(case.symptoms, answer.text))
        return Reference(answer.text) if answer and answer.text and is_fit else answer

    return replace(case, root_cause=release(case.root_cause), mitigation=release(case.mitigation))


def _symptoms(
    report: str, texts: Mapping[Field, str], spans: Sequence[Span], answers: Mapping[Task, str]
) -> str:
    """The clean part of the fields that describe or, if none is given, of the whole report."""
    leaks = [span for span in spans if span.field == "leak"]
    hidden = {at for span in leaks for at in range(span.start, span.end)}
    title_end = len(report.partition("\n")[0])

    def shown(start: int, end: int) -> str:
        return "".join(report[at] for at in range(start, end) if at not in hidden)

    def described(field: Field) -> str:
        if texts[field] == texts_of(report, spans).get(field):
            return "\n".join(shown(span.start, span.end) for span in spans if span.field == field)
        text = texts[field]
        for span in leaks:
            text = text.replace(report[span.start : span.end], "")
        return text

    body = "".join(f"\n## {field}\n{described(field)}" for field in INPUT_FIELDS if field in texts)
    readings = read(shown(0, title_end) + (body or shown(title_end, len(report))))
    return quoting.input_from(quoting.symptoms_among(drafts.checked(readings, answers)))


def _under(task: Task, text: str) -> tuple[Reading, ...]:
    return read(f"\n## {task.replace('_', ' ')}\n{text}")
