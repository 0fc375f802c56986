"""A release: its items and frozen settings, their hash, and how two releases differ."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from operator import itemgetter
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict

from cloudir.records import Finding, Item, Task, Tier, content_hash
from cloudir.settings.section import Name

DIFFERENCE_COLUMNS = ("change", "source", "task", "title", "fields", "incident_id", "item_id")


class PublicItem(BaseModel):
    """An item as others get it. The fields are an export's columns."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    item_id: str
    source: Name
    vendor: str
    incident_id: str
    task: Task
    input: str
    reference: str
    tier: Tier
    split: Literal["pool", "test"]
    provisional: bool
    started_at: Annotated[AwareDatetime, AfterValidator(lambda time: time.astimezone(UTC))] | None
    failure_type: str | None
    title: str | None
    url: str | None
    findings: tuple[Finding, ...] = ()

    @property
    def version(self) -> str:
        return content_hash(self.input, self.reference)

    def as_item(self) -> Item:
        shared = self.model_dump(include=set(Item.__dataclass_fields__))
        return Item(**shared, version=self.version, private=False)


@dataclass(frozen=True)
class Release:
    name: str
    created_at: datetime
    items: tuple[PublicItem, ...]
    asking: dict[str, Any]
    scoring: dict[str, Any]

    @cached_property
    def content_hash(self) -> str:
        """Of the content and not of any file, so it is the same in every format and every home."""
        ordered = sorted(self.items, key=lambda item: item.item_id)
        # An item with no findings has no such key, as in the releases made before there were any.
        items = [item.model_dump(mode="json", exclude_defaults=True) for item in ordered]
        content = [items, self.asking, self.scoring]
        text = json.dumps(content, sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()


def item_differences(old: Sequence[PublicItem], new: Sequence[PublicItem]) -> list[dict[str, Any]]:
    """A row of `DIFFERENCE_COLUMNS` for each item that was added, changed or removed."""
    before, after = ({item.item_id: item for item in items} for items in (old, new))
    rows = []
    for key, item in (before | after).items():
        change = "added" if key not in before else "changed" if key in after else "removed"
        fields = [name for name, value in item if value != getattr(before.get(key, item), name)]
        if fields or change != "changed":
            row = dict(item, change=change, fields=", ".join(fields))
            rows.append({name: row[name] for name in DIFFERENCE_COLUMNS})
    return sorted(rows, key=itemgetter("change", "source", "incident_id", "task"))


def changed_settings(old: Release, new: Release) -> list[str]:
    """The frozen parts, such as the prompts, that are not the same in both."""
    return [
        part
        for before, after in ((old.asking, new.asking), (old.scoring, new.scoring))
        for part in before | after
        if before.get(part) != after.get(part)
    ]
