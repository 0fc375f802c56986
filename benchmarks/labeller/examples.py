"""The labeller's training reports, with their marks. All are model-labelled, by roles.txt.

marks.jsonl has the marks of real reports, as offsets under the hashes of their sentences, and
drafts.jsonl has drafts that earlier rounds made, with each passage's verdict by verdicts.txt. The
reports themselves are read from $CLOUDIR_HOME, which must have crawled or imported them.
reports.txt, sentences.txt and drafts.txt are invented.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cloudir.labelling.outline import Sentence, sentences_in
from cloudir.labelling.quoting import worded
from cloudir.labelling.roles import Passage, Role
from cloudir.records import text_hash
from cloudir.settings import load_settings
from cloudir.store.live import Store

HERE = Path(__file__).parent
# The shipped model has read nothing of these, so it is measured on them.
LEFT_OUT = {"aws", "slack", "datocms", "netlify", "vercel", "sentry"}
_EVERY_ROLE = "SACEFGPWcamldt"
_REPORTS = "SELECT source, incident_id, report FROM internal.current_revisions"

# A role's letter in roles.txt, and where it starts and ends in its sentence.
Mark = tuple[str, int, int]


class Example(NamedTuple):
    """A sentence that is not in `marks` is only context. `roles` are those that were looked for."""

    source: str
    report: str
    marks: dict[Sentence, list[Mark]]
    roles: str = _EVERY_ROLE

    @property
    def is_whole(self) -> bool:
        return self.roles == _EVERY_ROLE

    @property
    def share(self) -> float:
        """Of the epochs that read it. Reports with no answer are many, and much alike."""
        has_answer = any(role in "CF" for own in self.marks.values() for role, *_ in own)
        return 0.15 if not self.is_whole else 1 if has_answer else 0.5


class Draft(NamedTuple):
    """Each passage has its role, its text and its verdict's letter."""

    source: str
    title: str
    passages: list[tuple[Role, str, str]]


@cache
def _reports() -> dict[tuple[str, str], str]:
    with Store(load_settings().home).transaction() as session:
        reports = {(s, i): report for s, i, report in session.connection.sql(_REPORTS).fetchall()}
    invented = (each.report for each in invented_examples("reports.txt"))
    return reports | {("invented", text_hash(report)[:12]): report for report in invented}


def _rows(name: str) -> Iterator[tuple[dict, str]]:
    for row in map(json.loads, (HERE / name).read_bytes().splitlines()):
        yield row, _reports().get((row["source"], row["incident_id"]), "")


def judged_drafts() -> Iterator[Draft]:
    for row, report in _rows("drafts.jsonl"):
        sentences = {text_hash(each.text)[:6]: each for each in sentences_in(report)}
        passages = []
        for role, key, start, end, lacks_subject, verdict in row["passages"]:
            if own := sentences.get(key):
                passage = Passage(role, own, 0, own.text[start:end], 1, 1, lacks_subject, "logs")
                passages.append((role, worded(passage), verdict))
        if passages:
            yield Draft(row["source"], sentences_in(report)[0].text, passages)


def invented_drafts() -> Iterator[Draft]:
    """Under a title, "S h The disk was full." is a symptom whose verdict is h."""
    roles: dict[str, Role] = {"C": "root_cause", "F": "mitigation", "S": "symptom"}
    for text in (HERE / "drafts.txt").read_text(encoding="utf-8").strip().split("\n\n"):
        title, *lines = text.splitlines()
        yield Draft("invented", title, [(roles[line[0]], line[4:], line[2]) for line in lines])


def real_examples() -> Iterator[Example]:
    for row, report in _rows("marks.jsonl"):
        marks = row["marks"]
        hashed = {each: text_hash(each.text)[:6] for each in sentences_in(report)}
        if found := {each: marks[key] for each, key in hashed.items() if key in marks}:
            yield Example(row["source"], report, found, *filter(None, [row.get("roles")]))


def invented_examples(name: str) -> Iterator[Example]:
    """A blank line parts the reports of such a file, and "{S pushes failed}" is a mark."""
    for text in (HERE / name).read_text(encoding="utf-8").strip().split("\n\n"):
        yield marked_up(text)


def marked_up(text: str) -> Example:
    report, opened, marks = "", [], []
    for piece in re.split(r"(\{[A-Za-z] |\})", text):
        if re.fullmatch(r"\{[A-Za-z] ", piece):
            opened.append((piece[1], len(report)))
        elif piece == "}":
            marks.append((*opened.pop(), len(report)))
        else:
            report += piece

    def within(sentence: Sentence) -> list[Mark]:
        at, size = sentence.start, len(sentence.text)
        cut = [(role, max(start - at, 0), min(end - at, size)) for role, start, end in marks]
        return [(role, start, end) for role, start, end in cut if start < end]

    return Example("invented", report, {each: within(each) for each in sentences_in(report)})
