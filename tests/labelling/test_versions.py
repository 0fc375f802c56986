"""Stored labels and items are made again only for a new version, so new output needs one.

recorded_outputs.json holds a hash of each output under a hash of its input. After raising a
version, or adding or editing a report, run: python -m tests.labelling.test_versions
"""

import json
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from cloudir.dataset import items
from cloudir.dataset.proposals import Labelled, propose
from cloudir.labelling import fields
from cloudir.labelling.keywords import screened
from cloudir.records import TASKS, content_hash, texts_of
from cloudir.sample.sites import load_reports

RECORD = Path(__file__).with_name("recorded_outputs.json")
VERSIONS = {"fields.VERSION": fields.VERSION, "items.BUILDER": items.BUILDER}


def reports():
    """The invented styles, and each report of the sample under headings and as updates."""
    styles = tomllib.loads(Path(__file__).with_name("styles.toml").read_text(encoding="utf-8"))
    yield from (style["report"] for style in styles.values())
    for report in load_reports():
        sections = report.sections("Summary", "Root cause", "Mitigation", "Prevention")
        yield report.title + "".join(f"\n## {heading}\n{text}" for heading, text in sections)
        yield report.title + "".join(f"\n\n[undated] update\n{text}" for _, text in sections)


def outputs():
    """For each version's name: the title, the input and the output of every case."""
    labels, proposals = [], []
    for report in reports():
        title = report.partition("\n")[0]
        spans, confidence = fields.find_fields(report)
        labels.append((title, report, (spans, confidence, screened(report, spans))))
        automatic = Labelled("id", "source", title, report, texts_of(report, spans), spans)
        answers = {task: text for task, text in automatic.texts.items() if task in TASKS}
        imported = replace(automatic, texts=answers, spans=(), tier="consensus")
        for label in (automatic, imported):
            made = [
                (each.outcome, each.reason, each.input, each.reference, each.failure_type)
                for each in propose(label)
            ]
            proposals.append((title, (report, sorted(label.texts.items()), label.spans), made))
    return {"fields.VERSION": labels, "items.BUILDER": proposals}


def record_of(name, cases):
    """Raises if an input that is recorded under the present version now gives another output."""
    recorded = json.loads(RECORD.read_text(encoding="utf-8"))[name]
    before = recorded["outputs"] if recorded["version"] == VERSIONS[name] else {}
    now, changed = {}, set()
    for title, given, made in cases:
        key = content_hash(repr(given))
        now[key] = content_hash(repr(made))
        if before.get(key, now[key]) != now[key]:
            changed.add(title)
    assert not changed, f"Raise {name}, since the output has changed for: {sorted(changed)}"
    return {"version": VERSIONS[name], "outputs": now}


@pytest.fixture(scope="module")
def cases():
    return outputs()


@pytest.mark.parametrize("name", VERSIONS)
def test_the_output_changes_only_with_its_version(name, cases):
    is_recorded = record_of(name, cases[name]) == json.loads(RECORD.read_bytes())[name]
    assert is_recorded, "Record the new version or reports: python -m tests.labelling.test_versions"


if __name__ == "__main__":
    record = {name: record_of(name, each) for name, each in outputs().items()}
    RECORD.write_text(json.dumps(record, indent=1, sort_keys=True) + "\n", encoding="utf-8")
