"""Choose an item's examples: the nearest by meaning in its own source's pool."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import islice

from cloudir.models.encoder import embed
from cloudir.records import Item
from cloudir.scoring.metrics.rouge_l import rouge_l

_EXAMPLES = 5
_SAME_OUTAGE = timedelta(hours=48)
_NEAR_COPY = 80


def nearest(items: Sequence[Item], every_item: Sequence[Item]) -> dict[str, list[Item]]:
    """Each item's examples, nearest first."""
    if not items:
        return {}
    sources = {item.source for item in items}
    pool = [item for item in every_item if item.split == "pool" and item.source in sources]
    inputs = list({item.input for item in [*items, *pool]})
    vectors = dict(zip(inputs, embed(inputs), strict=True))
    examples = {}
    for item in items:
        kin = [each for each in pool if (each.source, each.task) == (item.source, item.task)]
        kin.sort(key=lambda each: -float(vectors[each.input] @ vectors[item.input]))
        examples[item.item_id] = list(islice((e for e in kin if _is_fair(e, item)), _EXAMPLES))
    return examples


def _is_fair(example: Item, item: Item) -> bool:
    if example.incident_id == item.incident_id:
        return False
    first, second = example.started_at, item.started_at
    if first and second and abs(first - second) <= _SAME_OUTAGE:
        return False
    return rouge_l(example.reference, item.reference) < _NEAR_COPY
