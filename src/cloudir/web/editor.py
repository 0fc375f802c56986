"""The JSON that the editor page receives. Nothing else of a case reaches the browser."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from difflib import SequenceMatcher
from typing import Any

from cloudir.annotation.cases import ReportToLabel
from cloudir.annotation.in_progress import Assignment
from cloudir.annotation.work import TIMES, YEARS, Report, Work
from cloudir.annotation.writing import MARKS_OF, Finished, disputes, faults_in, text_of, whole
from cloudir.labelling.marked import INPUT_FIELDS, as_marked, marked_case
from cloudir.records import Case
from cloudir.text.sentences import sentence_bounds
from cloudir.web.wording import MARKS, NAMES


def editor_state(assignment: Assignment, case: ReportToLabel) -> dict[str, Any]:
    report = case.report
    sides = [whole(opinion, report) for opinion in case.opinions]
    disputed = disputes(sides[0], sides[1], report) if sides else []
    work = assignment.work if isinstance(assignment.work, Work) else _initial_work(case, disputed)
    is_suggested = not (case.is_blank or case.opinions or assignment.is_correction)
    return {
        "report": report.report,
        "sentences": list(_sentences(report)),
        "date_lines": [report.report.rfind("\n", 0, each.start - 1) + 1 for each in report.updates],
        "added": revision_changes(case)[0],
        "vendor": report.model_dump(mode="json", include=set(TIMES)),
        "marks": list(MARKS),
        "names": NAMES,
        "work": work.model_dump(mode="json"),
        "stamp": assignment.stamp,
        "acceptable": _side(case.suggestion) if is_suggested else None,
        "is_decided": assignment.is_correction or bool(case.proposal and not assignment.work),
        "proposal": case.proposal and _side(whole(case.proposal, report)),
        "marks_of": MARKS_OF,
        "years": [YEARS[0], YEARS[-1]],
        "preview": preview_of(work, case),
        "sides": [_side(side) for side in sides],
        "disputed": disputed,
    }


def preview_of(work: Work, case: ReportToLabel) -> dict[str, Any]:
    """The case that results, whether the label stays one person's or becomes a consensus."""
    written = case.finish(work).case
    texts = _texts(written)
    # With no symptoms marked, the input is the labeller's, which a blank page must not show.
    is_described = any(span.field in INPUT_FIELDS for span in work.spans)
    if case.is_blank and not (is_described or case.opinions or work.typed.symptoms is not None):
        texts["symptoms"] = written.symptoms if case.own and _has_typed(case.own, case) else None
    items = []
    for task, each in written.references.items():
        is_kept = any(text_of(shown.case, task) == each.text for shown in case.shown)
        is_marked = not is_kept and getattr(work.typed, task) is None
        cut = as_marked(case.report.report, work.spans, task)[1] if is_marked else ""
        items.append({"task": task, "outcome": each.outcome, "reason": each.objection, "cut": cut})
    return texts | {"items": items, "faults": list(faults_in(work.typed, written, case.shown))}


def _has_typed(label: Finished, case: ReportToLabel) -> bool:
    return label.case.symptoms != marked_case(case.report.report, label.work.spans).symptoms


def _texts(case: Case) -> dict[str, Any]:
    findings = [asdict(each) for each in case.findings or ()]
    return {part: text_of(case, part) for part in MARKS_OF} | {"findings": findings}


def _side(label: Finished) -> dict[str, Any]:
    """As the work that gives it: its marks, and all of its text."""
    is_held = any(each.outcome == "held" for each in label.case.references.values())
    return label.work.model_dump(mode="json") | {"typed": _texts(label.case), "is_held": is_held}


def revision_changes(case: ReportToLabel) -> tuple[list[int], list[str]]:
    """Where the lines start that a revision brought, and the lines that it took away."""
    if case.earlier_report is None:
        return [], []
    before = re.findall(r".+", case.earlier_report)
    after = list(re.finditer(r".+", case.report.report))
    matcher = SequenceMatcher(None, before, [line[0] for line in after], autojunk=False)
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    return (
        [line.start() for _, _, _, first, last in edits for line in after[first:last]],
        [line for _, first, last, _, _ in edits for line in before[first:last]],
    )


def _initial_work(case: ReportToLabel, disputed: list[str]) -> Work:
    """The suggestions, if any are shown; in an adjudication, a proposal or what the two share."""
    if case.proposal:
        return case.proposal.work
    if not case.opinions:
        return Work() if case.is_blank else case.suggestion.work
    first = case.opinions[0].work
    spans = tuple(span for span in first.spans if span.field not in disputed)
    return Work(spans=spans, **first.model_dump(exclude={"spans", *disputed}))


def _sentences(report: Report) -> Iterator[tuple[int, int]]:
    """Where the cursor can stand: the title and the updates, but not the lines that date them."""
    yield 0, len(report.report.partition("\n")[0])
    for update in report.updates:
        yield from sentence_bounds(report.report, update.start, update.end)
