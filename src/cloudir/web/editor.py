"""The JSON that the editor page receives. Nothing else of a case reaches the browser."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from cloudir.annotation.cases import Case
from cloudir.annotation.in_progress import Assignment
from cloudir.annotation.work import TIMES, YEARS, Report, Work, differences, label_of
from cloudir.labelling.excerpts import INPUT_FIELDS, cut_from
from cloudir.text.sentences import sentence_bounds
from cloudir.web.wording import MARKS, NAMES


def editor_state(assignment: Assignment, case: Case) -> dict[str, Any]:
    report, sides = case.report, [opinion.work for opinion in case.opinions]
    disputed = differences(sides[0], sides[1], report) if sides else []
    work = assignment.work if isinstance(assignment.work, Work) else _initial_work(case, disputed)
    is_suggested = not (case.is_blank or case.opinions or assignment.is_correction)
    acceptable = case.automatic if is_suggested else None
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
        "acceptable": acceptable and acceptable.model_dump(mode="json")["spans"],
        "is_decided": bool(case.proposal or assignment.is_correction),
        "years": [YEARS[0], YEARS[-1]],
        "preview": preview_of(work, case),
        "sides": [side.model_dump(mode="json") for side in sides],
        "disputed": disputed,
    }


def preview_of(work: Work, case: Case) -> list[dict[str, str | None]]:
    """The items that result, whether the label stays one person's or becomes a consensus."""
    report = case.report
    written = label_of(work, report, "single", "preview").case
    # With no symptoms marked, the input is the labeller's, which a blank page must not show.
    is_hidden = case.is_blank and not any(span.field in INPUT_FIELDS for span in work.spans)
    return [
        {"task": task, "outcome": each.outcome, "reason": each.objection, "reference": each.text}
        | {"cut": cut_from(report.report, work.spans, task)}
        | ({} if is_hidden else {"input": written.symptoms if each.text else ""})
        for task, each in written.references.items()
    ]


def revision_changes(case: Case) -> tuple[list[int], list[str]]:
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


def _initial_work(case: Case, disputed: list[str]) -> Work:
    """The suggestions, if any are shown; in an adjudication, a proposal or what the two share."""
    if case.proposal:
        return case.proposal.work
    if not case.opinions:
        return Work() if case.is_blank else case.automatic
    first = case.opinions[0].work
    spans = tuple(span for span in first.spans if span.field not in disputed)
    return Work(spans=spans, **first.model_dump(exclude={"spans", *disputed}))


def _sentences(report: Report) -> Iterator[tuple[int, int]]:
    """Where the cursor can stand: the title and the updates, but not the lines that date them."""
    yield 0, len(report.report.partition("\n")[0])
    for update in report.updates:
        yield from sentence_bounds(report.report, update.start, update.end)
