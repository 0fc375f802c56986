"""Measure the labeller's sentence model on sources that it never saw, and rebuild its weights.

It learns from the reports in $CLOUDIR_HOME. A sentence's role is that of its heading or, in
prose, that of a plain cue. Needs scikit-learn.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from cloudir.labelling import roles
from cloudir.labelling.causes import Evidence, evidence_of_cause
from cloudir.labelling.cues.fixes import FUTURE
from cloudir.labelling.cues.symptoms import SUFFERING
from cloudir.labelling.fixes import evidence_of_fix
from cloudir.labelling.outline import Sentence, updates_of
from cloudir.labelling.reading import Reading
from cloudir.labelling.rules import find_fields
from cloudir.labelling.words import words_of
from cloudir.records import TASKS, texts_of
from cloudir.settings import home_folder
from cloudir.store.snapshot import connect

REPORTS = """
SELECT source, list(post.incident_id) AS ids, max_by(report, length(report)) AS report
FROM incidents AS post JOIN internal.sources USING (source)
WHERE NOT private AND stage NOT IN ('quarantined', 'maintenance', 'open')
GROUP BY source, coalesce(duplicate_of, incident_id)
ORDER BY ALL
"""
BY_HEADING = {
    "root_cause": "cause",
    "mitigation": "fix",
    "prevention": "plan",
    "summary": "symptom",
    "impact": "symptom",
}
FEWEST_SENTENCES = 4
FEWEST_USES = 8
NO_MODEL = {roles.ALWAYS: [0, 0, 0, 0]}


def examples(report: str) -> Iterator[tuple[str, str]]:
    title = report.partition("\n")[0]
    for post in updates_of(report):
        reading = Reading(post, title)
        if len(post) >= FEWEST_SENTENCES and reading.is_write_up:
            has_headings = bool(reading.under("root_cause"))
            for sentence in post:
                role = BY_HEADING.get(sentence.section) if has_headings else by_cue(sentence, title)
                if role and len(words_of(sentence.text)) > 4:
                    yield sentence.text, "plan" if FUTURE.search(sentence.text) else role


def by_cue(sentence: Sentence, title: str) -> str | None:
    cued = {
        "cause": evidence_of_cause(sentence.text, title) == Evidence.STATED,
        "fix": evidence_of_fix(sentence.text) == Evidence.STATED,
        "plan": FUTURE.search(sentence.text),
        "symptom": SUFFERING.search(sentence.text),
    }
    found = [role for role, is_cued in cued.items() if is_cued]
    return found[0] if len(found) == 1 else None


def train(labelled: dict[str, str]) -> dict[str, list[int]]:
    counter = CountVectorizer(analyzer=roles.features, min_df=FEWEST_USES, binary=True)
    model = LogisticRegression(C=0.3, max_iter=500, fit_intercept=False)
    model.fit(counter.fit_transform(labelled), list(labelled.values()))
    assert tuple(model.classes_) == roles.Roles._fields
    rows = (100 * model.coef_.T).round().astype(int).tolist()
    return dict(zip(counter.get_feature_names_out(), rows, strict=True))


def without_headings(report: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The last post with a root-cause section as plain prose, and what its headings marked."""
    title = report.partition("\n")[0]
    with_section = [post for post in updates_of(report) if Reading(post, title).under("root_cause")]
    for post in with_section[-1:]:
        text = f"{title}\n{report[report.rfind('## ', 0, post[0].start) : post[-1].end]}"
        marked = texts_of(text, find_fields(text).spans)
        yield re.sub(r"(?m)^## .*\n", "", text), {t: marked[t] for t in TASKS if t in marked}


def word_f1(found: str, wanted: str) -> float:
    ours, theirs = Counter(words_of(found)), Counter(words_of(wanted))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def measure(cases: list[tuple[str, dict[str, str]]], weights: dict[str, list[int]]) -> str:
    with patch.object(roles, "weights", lambda: weights):
        found = [(texts_of(text, find_fields(text).spans), wanted) for text, wanted in cases]
    means = (fmean(word_f1(f.get(t, ""), w[t]) for f, w in found if t in w) for t in TASKS)
    return " / ".join(f"{mean:.2f}" for mean in means)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leave-out", type=Path, help="JSON lines with source and incident_id")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    lines = options.leave_out.read_text(encoding="utf-8").splitlines() if options.leave_out else []
    left_out = {(row["source"], row["incident_id"]) for row in map(json.loads, lines)}
    reports, barred = [], set()
    for source, ids, report in connect(home_folder()).execute(REPORTS).fetchall():
        if left_out & {(source, each) for each in ids}:
            barred |= {text for text, _ in examples(report)}
        else:
            reports.append((source, report, dict(examples(report))))

    def learnt(unseen: str | None) -> dict[str, list[int]]:
        known = (each for source, _, own in reports if source != unseen for each in own.items())
        return train({text: role for text, role in known if text not in barred})

    if options.write:
        rows = (f"{json.dumps(name)}: {row}" for name, row in learnt(None).items())
        Path(str(roles.WEIGHTS_FILE)).write_text("{\n" + ",\n".join(rows) + "\n}\n")
        return
    print("Word F1 of root cause / mitigation against the sections, with the headings taken out")
    for name in sorted({source for source, _, _ in reports}):
        own = [report for source, report, found in reports if source == name and found]
        if len(cases := [case for report in own for case in without_headings(report)]) >= 5:
            alone, both = measure(cases, NO_MODEL), measure(cases, learnt(name))
            print(f"{name}, {len(cases)} reports: cues alone {alone}, with the model {both}")


if __name__ == "__main__":
    main()
