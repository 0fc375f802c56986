"""Write the current labels in the paper's format."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC
from pathlib import Path
from typing import Any

from cloudir.annotation.paper.layout import FIELD_KEYS, KEYS, MISSING, TIME_KEYS, local_time
from cloudir.store.session import Session


def export_paper(
    session: Session, folder: Path, events: Collection[tuple[str, str]] | None = None
) -> list[Path]:
    """Write SOURCE.json for each public source, of `events` or of all, and return the files."""
    sources: dict[str, dict[str, object]] = defaultdict(dict)
    for row in session.rows("paper.exported"):
        if events is None or (row["source"], row["event_id"]) in events:
            sources[row["source"]][row["id"]] = _entry(row)
    return write_files(folder, sources)


def write_files(folder: Path, sources: Mapping[str, object]) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / f"{source}.json": entries for source, entries in sources.items()}
    for path, entries in files.items():
        path.write_text(json.dumps(entries, indent=2) + "\n", encoding="utf-8")
    return list(files)


def _entry(row: dict[str, Any]) -> dict[str, object]:
    entry: dict[str, Any] = json.loads(row["rest"]) if row["rest"] else _from_report(row)
    entry |= {key: row[field] for field, key in FIELD_KEYS.items() if row[field]}
    for name, (key, zone_key) in TIME_KEYS.items():
        if row[name]:
            if entry.get(zone_key) in (None, "", MISSING):
                entry[zone_key] = "UTC"
            entry[key] = local_time(row[name], entry[zone_key])
    return {key: entry[key] for key in KEYS if key in entry} | entry


def _from_report(row: dict[str, Any]) -> dict[str, Any]:
    texts = {key: row[key] for key in ("title", "severity", "status")}
    texts["updates"] = "\n\n".join(
        f"{each['posted_at'].astimezone(UTC):%H:%M UTC on %d %b %Y}: "
        + row["report"][each["start"] : each["end"]]
        for each in row["updates"]
    )
    for name, (key, zone_key) in TIME_KEYS.items():
        moment = row[f"vendor_{name}"]
        texts |= {key: moment and local_time(moment), zone_key: "UTC"}
    texts["last_save_time"] = local_time(row["labelled_at"])
    return new_entry(texts, row["tier"], is_included=not row["excluded"])


def new_entry(texts: Mapping[str, object], tier: str, is_included: bool) -> dict[str, object]:
    return {key: texts.get(key) or MISSING for key in KEYS} | {
        "is_confused": False,
        "is_included": is_included,
        # An import takes what is completed as consensus, so no lesser label may claim it.
        "is_completed": tier == "consensus",
        "is_saved": True,
    }
