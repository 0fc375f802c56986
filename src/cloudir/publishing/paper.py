"""A release in the paper's format. It froze items and not labels, so it fills fewer keys."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cloudir.annotation.paper.layout import FIELD_KEYS, KEYS, MISSING, local_time
from cloudir.publishing.release import PublicItem


def write_as_paper(folder: Path, items: Sequence[PublicItem]) -> None:
    sources: dict[str, dict[str, dict[str, object]]] = defaultdict(dict)
    for item in items:
        entry = sources[item.source].setdefault(item.incident_id, _entry(item))
        entry[FIELD_KEYS[item.task]] = item.reference
    for source, entries in sources.items():
        (folder / f"{source}.json").write_text(json.dumps(entries, indent=2) + "\n", "utf-8")


def _entry(item: PublicItem) -> dict[str, object]:
    return dict.fromkeys(KEYS, MISSING) | {
        "title": item.title or MISSING,
        "start_timezone": "UTC",
        "start_time": local_time(item.started_at) if item.started_at else MISSING,
        "summary": item.input,
        "is_confused": False,
        "is_included": True,
        "is_completed": item.tier == "consensus",
        "is_saved": True,
    }
