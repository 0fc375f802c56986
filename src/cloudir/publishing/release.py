"""A release: the items and all that a score on them depends on, under one hash."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict

from cloudir.records import Item, Task, Tier, content_hash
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
        content = [[item.model_dump(mode="json") for item in ordered], self.asking, self.scoring]
        text = json.dumps(content, sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()
