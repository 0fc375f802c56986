"""Stored labels are made again only for a new version, so new output needs one.

recorded_outputs.json holds a hash of each label under a hash of its report. After raising the
version, or adding or editing a report, run: python -m tests.labelling.test_versions
"""

import json
import tomllib
from pathlib import Path

from cloudir.labelling.default_labeller import VERSION, label
from cloudir.labelling.keywords import screened
from cloudir.labelling.storage import MainPost
from cloudir.records import content_hash
from cloudir.sample.sites import load_reports

RECORD = Path(__file__).with_name("recorded_outputs.json")


def reports():
    """The invented styles, and each report of the sample under headings and as updates."""
    styles = tomllib.loads(Path(__file__).with_name("styles.toml").read_text(encoding="utf-8"))
    yield from (style["report"] for style in styles.values())
    for report in load_reports():
        sections = report.sections("Summary", "Root cause", "Mitigation", "Prevention")
        yield report.title + "".join(f"\n## {heading}\n{text}" for heading, text in sections)
        yield report.title + "".join(f"\n\n[undated] update\n{text}" for _, text in sections)


def record():
    """Raises if a report that is recorded under the present version now gives another label."""
    recorded = json.loads(RECORD.read_bytes())
    before = recorded["outputs"] if recorded.get("version") == VERSION else {}
    now, changed = {}, set()
    for report in reports():
        made, key = label(MainPost("acme", "one", 1, report)), content_hash(report)
        now[key] = content_hash(made.label_id, screened(report, made.spans))
        if before.get(key, now[key]) != now[key]:
            changed.add(report.partition("\n")[0])
    assert not changed, f"Raise VERSION, since the label has changed for: {sorted(changed)}"
    return {"version": VERSION, "outputs": now}


def test_a_label_changes_only_with_the_version():
    is_recorded = record() == json.loads(RECORD.read_bytes())
    assert is_recorded, "Record the new version or reports: python -m tests.labelling.test_versions"


if __name__ == "__main__":
    RECORD.write_text(json.dumps(record(), indent=1, sort_keys=True) + "\n", encoding="utf-8")
