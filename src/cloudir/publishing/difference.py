"""What changed between two releases, or between one and the current data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cloudir.publishing.release import PublicItem, Release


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
