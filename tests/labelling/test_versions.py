"""Stored labels are made again only for a new version, so new output needs one.

recorded_outputs.json holds a hash of each label under a hash of its report. After raising the
version, or adding or editing a report, run: python -m tests.labelling.test_versions
"""

import json
import tomllib
from functools import cache
from pathlib import Path

import pytest

from cloudir.labelling import linear, roles
from cloudir.labelling.default_labeller import VERSION, label
from cloudir.labelling.keywords import screened
from cloudir.labelling.storage import MainPost
from cloudir.records import content_hash, text_hash
from cloudir.text import pretrained, tuned

RECORD = Path(__file__).with_name("recorded_outputs.json")
STYLES = tomllib.loads(Path(__file__).with_name("styles.toml").read_text(encoding="utf-8"))


def outputs():
    """In fp32, which every machine computes alike."""
    yield "weights", text_hash(tuned.signature(roles.ADAPTERS) + linear.WEIGHTS.read_text())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pretrained, "has_bf16", lambda _: False)
        patch.setattr(tuned, "load", cache(tuned.load.__wrapped__))
        patch.setattr(roles, "read_sentences", roles.read_sentences.__wrapped__)
        for report in (style["report"] for style in STYLES.values()):
            made = label(MainPost("acme", "one", 1, report))
            output = content_hash(made.case, made.spans, screened(report, made.spans))
            yield content_hash(report), output


def record():
    """Raises if what is recorded under the present version now gives another label."""
    recorded, now = json.loads(RECORD.read_bytes()), dict(outputs())
    before = recorded["outputs"] if recorded.get("version") == VERSION else {}
    changed = [key for key in now if before.get(key, now[key]) != now[key]]
    assert not changed, f"Raise VERSION, since the label has changed for: {changed}"
    return {"version": VERSION, "outputs": now}


def test_a_label_changes_only_with_the_version():
    is_recorded = record() == json.loads(RECORD.read_bytes())
    assert is_recorded, "Record the new version or reports: python -m tests.labelling.test_versions"


if __name__ == "__main__":
    RECORD.write_text(json.dumps(record(), indent=1, sort_keys=True) + "\n", encoding="utf-8")
