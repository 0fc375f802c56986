"""The sheet that a dry run writes, and that a team edits: a finished case in each row."""

import re
from collections.abc import Iterable, Mapping

from cloudir.errors import BadInputError
from cloudir.labelling.linear import failure_type
from cloudir.records import TASKS, TOPICS, Case, Finding, Reference

COLUMNS = {"incident_id", "input", *TASKS}
_FINDING = re.compile(r"(?:[-*•]|\d+[.)])?\s*(\w+)\s*:\s*(\S.*)")
# People also type a topic in the singular.
_TOPICS = {name: topic for topic in TOPICS for name in (topic, topic.replace("ies", "ys")[:-1])}


def findings_cell(findings: Iterable[Mapping[str, str]]) -> str:
    return "\n".join(f"{each['topic']}: {each['text']}" for each in findings)


def case_in(cells: Mapping[str, str], place: str, has_findings: bool) -> Case | None:
    """The row as it is written. One that gave no item, and was given none, corrects nothing."""
    answers = {task: cells[task] for task in TASKS if task in cells}
    if not answers and "reason" in cells and not re.search("[1-9]", cells.get("items", "")):
        return None
    if not answers and cells.keys().isdisjoint({"title", "input"}):
        return None  # a total, or a note under the table
    for needed in ("incident_id", "input") if answers else ("incident_id",):
        if needed not in cells:
            raise BadInputError(f"{place} has no {needed}. Fill it in, or delete the row.")
    for task, answer in answers.items():
        if answer.casefold() in cells["input"].casefold():
            raise BadInputError(f"{place}: the input holds its {task}. Take that out of it.")
    cause, fix = (
        Reference(answers[task])
        if task in answers
        else Reference("", f"The sheet gives no {task}.")
        for task in TASKS
    )
    lines = filter(None, map(str.strip, cells.get("findings", "").splitlines()))
    findings = tuple(_finding(line, place) for line in lines) if has_findings else None
    return Case(cells.get("input", ""), findings, cause, fix, failure_type(cause.text))


def _finding(line: str, place: str) -> Finding:
    found = _FINDING.fullmatch(line)
    if found and (topic := _TOPICS.get(found[1].lower())):
        return Finding(topic, found[2])
    raise BadInputError(
        f'{place}: the finding "{line[:60]}" names no topic. Write each on a line of its own, as '
        f'"metrics: Memory use rose". The topics are {", ".join(TOPICS)}.'
    )
