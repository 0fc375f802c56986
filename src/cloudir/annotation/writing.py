"""The case that an annotator's work gives, and how two such cases compare."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from cloudir.annotation.work import (
    ASPECTS,
    Record,
    Report,
    Typed,
    Work,
    differences,
    marked_words,
    words_in,
)
from cloudir.labelling.leaks import TOO_LITTLE, TOO_MUCH, clash, objection_to
from cloudir.labelling.linear import failure_type
from cloudir.labelling.marked import INPUT_FIELDS, marked_case, released
from cloudir.records import FIELDS, TASKS, Case, Field, Label, Reference, Task, Tier, texts_of

# The marks that each part is written from.
MARKS_OF: dict[str, tuple[str, ...]] = {"symptoms": (*INPUT_FIELDS, "leak")}
MARKS_OF |= {task: (task,) for task in TASKS}
MOST_WORDS = {"symptoms": 130, "root_cause": 100, "mitigation": 100, "finding": 60}
MOST_FINDINGS = 10


class Finished(Record):
    """A label without its author and tier. A part that its case lacks is written from its marks."""

    work: Work = Work()
    case: Case = Case()
    texts: Mapping[Field, str] = {}

    def label(self, report: Report, tier: Tier, author: str) -> Label:
        work, key = self.work, (report.source, report.incident_id, report.revision)
        given = work.model_dump(include={"excluded", "started_at", "ended_at"})
        given["is_released"] = work.released
        return Label(*key, tier, author, self.case, self.texts, work.spans, **given)


def finish(work: Work, report: Report, shown: Sequence[Finished]) -> Finished:
    """Each part is as typed, or as in the first of `shown` with its marks, or written from them."""
    if shown and shown[0].work == work and _is_whole(shown[0].case):
        return Finished(work=work, case=shown[0].case, texts=shown[0].texts)
    from_marks = cache(lambda: marked_case(report.report, work.spans))

    def marked_alike(fields: Sequence[str]) -> Iterator[Finished]:
        for each in shown:
            if all(
                marked_words(each.work, report, f) == marked_words(work, report, f) for f in fields
            ):
                yield each

    def untyped(part: str) -> Any:
        kept = (getattr(each.case, part) for each in marked_alike(MARKS_OF[part]))
        found = next((each for each in kept if each is not None), None)
        return getattr(from_marks(), part) if found is None else found

    typed = work.typed
    told = untyped("symptoms") if typed.symptoms is None else typed.symptoms
    answers = []
    for task in TASKS:
        text = getattr(typed, task)
        is_typed = text is not None or typed.symptoms is not None
        answer = untyped(task) if text is None else Reference(text)
        if answer.text:
            answer = Reference(answer.text, _hold(task, told, answer.text, shown, is_typed))
        answers.append(answer if answer.text or answer.objection else Reference.missing(task))
    cause, fix = answers
    kinds = (each.case.failure_type for each in shown if text_of(each.case) == cause.text)
    findings = shown[0].case.findings if shown else None
    if typed.findings is not None:
        findings = tuple(each.finding for each in typed.findings if each.text)
    case = Case(told, findings, cause, fix, next(kinds, failure_type(cause.text)))
    # A sheet, a table and an imported label also have fields that are marked nowhere.
    unmarked = {f: next((e.texts.get(f) for e in marked_alike([f])), None) for f in FIELDS}
    texts = texts_of(report.report, work.spans) | {f: text for f, text in unmarked.items() if text}
    return Finished(
        work=work.model_copy(update={"typed": Typed()}),
        case=released(case) if work.released else case,
        texts=texts,
    )


def whole(label: Finished, report: Report) -> Finished:
    """Version 0.1 and 0.2 kept a label's text only if it gave an item."""
    return finish(label.work, report, [label])


def faults_in(typed: Typed, case: Case, shown: Sequence[Finished]) -> Iterator[str]:
    """Why typed text cannot be submitted. What was too long already may stay as long."""
    cases = [each.case for each in shown]
    for part in MARKS_OF:
        most = max([MOST_WORDS[part], *(len(text_of(each, part).split()) for each in cases)])
        if (count := len((getattr(typed, part) or "").split())) > most:
            yield f"{_name(part)}: {count} words are too many. Shorten it to {most}."
    known = {finding.text for each in cases for finding in each.findings or ()}
    findings = [] if typed.findings is None else [each.text for each in case.findings or ()]
    if len(findings) > (most := max([MOST_FINDINGS, *(len(e.findings or ()) for e in cases)])):
        yield f"{len(findings)} findings are too many. Keep {most}."
    for number, finding in enumerate(case.findings or (), 1):
        if finding.text not in known and len(finding.text.split()) > MOST_WORDS["finding"]:
            yield f"Finding {number} is too long. Shorten it to {MOST_WORDS['finding']} words."
    for task, answer in case.references.items():
        is_new = getattr(typed, task) is not None and all(
            text_of(each, task) != answer.text for each in cases
        )
        told = case.symptoms or ""
        is_retold = typed.symptoms is not None and all(each.symptoms != told for each in cases)
        if (is_new or is_retold) and _holds(told, answer.text):
            yield f"The symptoms hold the {_name(task).lower()}. Take that out of them."
        for number, finding in enumerate(case.findings or (), 1):
            if (is_new or finding.text not in known) and _holds(finding.text, answer.text):
                yield f"Finding {number} holds the {_name(task).lower()}. Take that out of it."


def disputes(first: Finished, second: Finished, report: Report) -> list[str]:
    """The aspects in which the marks or the cases differ, punctuation and letter case aside."""
    if first.work.excluded and second.work.excluded:
        return []
    one, other = (whole(each, report).case for each in (first, second))
    found = set(differences(first.work, second.work, report))
    found |= {p for p in MARKS_OF if words_in(text_of(one, p)) != words_in(text_of(other, p))}
    if _findings(one) != _findings(other):
        found.add("findings")
    for task in TASKS:
        is_same_item = found.isdisjoint({"symptoms", task})
        if is_same_item and one.references[task].outcome != other.references[task].outcome:
            found.add("released")
    return [each for each in (*ASPECTS, "symptoms", "findings", "released") if each in found]


def text_of(case: Case, part: str = "root_cause") -> str:
    given: Reference | str | None = getattr(case, part)
    return given.text if isinstance(given, Reference) else given or ""


def _hold(
    task: Task, told: str, text: str, shown: Sequence[Finished], is_typed: bool
) -> str | None:
    """A hold stays with its reference. One that blames the input is judged again with a new one."""
    alike = [e.case for e in shown if not e.work.released and text_of(e.case, task) == text]
    for case in alike:
        objection = case.references[task].objection
        if objection and (case.symptoms == told or objection not in (TOO_MUCH, TOO_LITTLE)):
            return objection
    if any(case.symptoms == told for case in alike):
        return None
    return clash(told, text) if is_typed else objection_to(told, text)


def _is_whole(case: Case) -> bool:
    return all(getattr(case, part) is not None for part in MARKS_OF)


def _holds(text: str, reference: str) -> bool:
    wanted = " ".join(words_in(reference))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words_in(text))} "


def _findings(case: Case) -> list[tuple[str, list[str]]]:
    return [(each.topic, words_in(each.text)) for each in case.findings or ()]


def _name(part: str) -> str:
    return part.replace("_", " ").capitalize()
