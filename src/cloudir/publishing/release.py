"""A release: its items and frozen settings, their hash, and how two releases differ."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict

from cloudir.records import Finding, Item, Task, Tier, content_hash
from cloudir.settings.section import Name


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


@dataclass(frozen=True)
class Difference:
    change: Literal["added", "removed", "changed"]
    source: str
    task: str
    title: str | None
    fields: str
    incident_id: str
    item_id: str


def item_differences(old: Sequence[PublicItem], new: Sequence[PublicItem]) -> list[Difference]:
    before, after = ({item.item_id: item for item in items} for items in (old, new))
    differences = []
    for item_id, item in (before | after).items():
        change: Literal["added", "removed", "changed"]
        fields = []
        if item_id not in before:
            change = "added"
        elif item_id not in after:
            change = "removed"
        elif fields := [name for name, value in item if value != getattr(before[item_id], name)]:
            change = "changed"
        else:
            continue
        differences.append(
            Difference(
                change,
                item.source,
                item.task,
                item.title,
                ", ".join(fields),
                item.incident_id,
                item_id,
            )
        )
    return sorted(differences, key=lambda d: (d.change, d.source, d.incident_id, d.task))


def changed_settings(old: Release, new: Release) -> list[str]:
    """The frozen parts, such as the prompts, that are not the same in both."""
    return [
        part
        for before, after in ((old.asking, new.asking), (old.scoring, new.scoring))
        for part in before | after
        if before.get(part) != after.get(part)
    ]
