"""The labeller's training reports, with their marks. All are model-labelled, by roles.txt.

marks.jsonl has the marks of real reports, as offsets under the hashes of their sentences. The
reports themselves are read from $CLOUDIR_HOME, which must have crawled or imported them.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cloudir.labelling.outline import Sentence, sentences_in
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


def real_examples() -> Iterator[Example]:
    with Store(load_settings().home).transaction() as session:
        reports = {(s, i): report for s, i, report in session.connection.sql(_REPORTS).fetchall()}
    for row in map(json.loads, (HERE / "marks.jsonl").read_bytes().splitlines()):
        report, marks = reports.get((row["source"], row["incident_id"]), ""), row["marks"]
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
