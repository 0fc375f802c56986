"""Read label files. A mistake in any of them refuses them all."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from cloudir.annotation.paper.layout import FIELD_KEYS, KEYS, MISSING, TIME_KEYS, bare, zone_named
from cloudir.errors import BadInputError
from cloudir.importing.dates import read_moment
from cloudir.importing.files import as_seen, read_text
from cloudir.records import Field

_SHAPE = 'Write the paper\'s format: {"ID": {"title": "…", "root cause": "…"}}'
_SPELLINGS = {bare(key): key for key in KEYS} | {"prevention": FIELD_KEYS["prevention"]}
_BOOLEAN = TypeAdapter(bool)


@dataclass(frozen=True)
class PaperRecord:
    """`rest` holds every key whose value is not in `texts` or the times."""

    incident_id: str
    texts: Mapping[Field, str]
    started_at: datetime | None
    ended_at: datetime | None
    is_included: bool
    is_completed: bool
    rest: Mapping[str, Any]

    def text(self, key: str) -> str | None:
        return _text(self.rest, key)


def read_records(paths: Iterable[Path]) -> list[PaperRecord]:
    records: dict[str, PaperRecord] = {}
    for path in paths:
        for incident_id, entry in _entries(path).items():
            try:
                record = _record(as_seen(incident_id).strip(), entry)
                if records.setdefault(record.incident_id, record) != record:
                    raise ValueError("it is given twice, with different labels. Keep one")
            except ValueError as error:
                raise BadInputError(f"{path}, incident {incident_id!r}: {error}.") from None
    return list(records.values())


def _entries(path: Path) -> dict[str, Any]:
    try:
        entries = json.loads(read_text(path), object_pairs_hook=_without_duplicates)
        json.dumps(entries, ensure_ascii=False, allow_nan=False).encode()  # half an emoji, or NaN
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{path} cannot be read as JSON: {error}. {_SHAPE}.") from None
    if not isinstance(entries, dict) or not entries:
        raise BadInputError(f"{path} maps no incident id to its fields. {_SHAPE}.")
    return entries


def _without_duplicates(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    pairs = list(pairs)
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key {key!r} occurs {count} times")
    return dict(pairs)


def _record(incident_id: str, written: object) -> PaperRecord:
    if not re.fullmatch(r"\S+", incident_id):
        raise ValueError("an id must be one word. Correct it")
    if not isinstance(written, dict):
        raise ValueError(f"it holds no fields. {_SHAPE}")
    entry = _without_duplicates((_SPELLINGS.get(bare(key)) or key, written[key]) for key in written)
    if not entry.keys() & {FIELD_KEYS["root_cause"], FIELD_KEYS["mitigation"]}:
        raise ValueError(f'it has no key "root cause" or "mitigation". {_SHAPE}')
    for key in ("title", "severity", "status", "updates"):
        _text(entry, key)
    texts = {field: text for field, key in FIELD_KEYS.items() if (text := _text(entry, key))}
    times = {keys[0]: _time(entry, *keys) for keys in TIME_KEYS.values()}
    start, end = times.values()
    if start and end and end < start:
        raise ValueError("it ends before it starts. Correct its times or their zones")
    held = {FIELD_KEYS[field] for field in texts} | {key for key in times if times[key]}
    return PaperRecord(
        incident_id=incident_id,
        texts=texts,
        started_at=start,
        ended_at=end,
        is_included=_flag(entry, "is_included"),
        is_completed=_flag(entry, "is_completed"),
        rest={key: value for key, value in entry.items() if key not in held},
    )


def _text(entry: Mapping[str, Any], key: str) -> str | None:
    value = entry.get(key)
    if value is not None and not isinstance(value, str):
        raise ValueError(f'"{key}" is not text. Put it in quotes, or write "{MISSING}"')
    text = as_seen(value or "")
    return None if text.strip().upper() in ("", MISSING) else text


def _flag(entry: Mapping[str, Any], key: str) -> bool:
    try:
        return _BOOLEAN.validate_python(entry.get(key, True))
    except ValidationError:
        raise ValueError(f'"{key}" is {entry[key]!r}. Write true or false') from None


def _time(entry: Mapping[str, Any], key: str, zone_key: str) -> datetime | None:
    if not (written := _text(entry, key)):
        return None
    name = _text(entry, zone_key)
    zone = zone_named(name) if name else None
    try:
        if ":" not in written:
            raise ValueError(f"{written!r} has no time of day")
        moment = read_moment(written.strip(), None, zone)
        if moment.tzinfo:
            return moment.astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise ValueError(f'in "{key}", {error}. Write it as 2026-03-01 14:30') from None
    raise ValueError(f'"{key}" has no zone. Give "{zone_key}", such as UTC')
