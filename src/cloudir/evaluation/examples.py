"""An item's examples: the nearest by meaning in its own source's pool, chosen once and kept."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from cloudir.evaluation.selection import Benchmark
from cloudir.records import Item, content_hash, text_hash
from cloudir.settings.evaluation import EvaluationSettings
from cloudir.store.live import Store
from cloudir.text.rouge_l import rouge_l

_log = logging.getLogger(__name__)
_EXAMPLES = 5
SAME_OUTAGE = timedelta(hours=48)
NEAR_COPY = 80


@dataclass(frozen=True)
class Example:
    """Another item, as it read when it was chosen."""

    example_id: str
    version: str
    input: str
    reference: str


class Examples:
    """Choosing stores nothing. `save` keeps what was chosen and embedded."""

    def __init__(self, store: Store, rules: EvaluationSettings, benchmark: Benchmark) -> None:
        self._store, self._rules = store, rules
        self._chosen: dict[Item, tuple[Example, ...]] = {}
        self._new_vectors: dict[str, bytes] = {}
        self._pools: dict[tuple[str, str], dict[str, Item]] = defaultdict(dict)
        for item in benchmark.items:
            in_pool = item.split == "pool" or item.source in rules.leave_one_out
            if in_pool and item.item_id not in benchmark.provisional:
                self._pools[item.source, item.task][item.item_id] = item

    def of(self, items: Sequence[Item]) -> dict[str, tuple[Example, ...]]:
        """Nearest first. New examples would be a new request, so they change only if unfair."""
        if not items:
            return {}
        kept = self._kept()
        examples = {
            # Those that were chosen among all ages stay, if they happen to be older.
            item.item_id: self._chosen.get(
                item, (*(kept[self._key(item)] or kept[self._key(item, any_age=True)]),)
            )
            for item in items
        }
        unfair = [i for i in items if not all(self._is_fair(e, i) for e in examples[i.item_id])]
        if unfair:
            _log.info("%s items get new examples, since one of theirs is not fair now", len(unfair))
        if open_items := unfair + [item for item in items if not examples[item.item_id]]:
            examples |= dict(self._nearest(open_items))
            self._chosen |= {item: examples[item.item_id] for item in open_items}
        return examples

    def _nearest(self, items: Sequence[Item]) -> Iterator[tuple[str, tuple[Example, ...]]]:
        import numpy as np

        groups = defaultdict(list)
        for item in items:
            if self._pool(item):
                groups[item.source, item.task].append(item)
            else:
                yield item.item_id, ()
        pools = {group: list(self._pools[group].values()) for group in groups}
        texts = {item.input for group in groups for item in groups[group] + pools[group]}
        vectors = {text: np.frombuffer(v, np.float32) for text, v in self._vectors(texts).items()}
        for group, pool in pools.items():
            matrix = np.stack([vectors[each.input] for each in pool])
            for item in groups[group]:
                order = np.argsort(-(matrix @ vectors[item.input]), kind="stable")
                yield item.item_id, self._first_fair((pool[index] for index in order), item)

    def _first_fair(self, candidates: Iterator[Item], item: Item) -> tuple[Example, ...]:
        chosen: dict[str, Example] = {}
        for other in candidates:
            example = Example(other.item_id, other.version, other.input, other.reference)
            if self._is_fair(example, item):
                chosen.setdefault(example.reference, example)  # five different answers
            if len(chosen) == _EXAMPLES:
                break
        return tuple(chosen.values())

    def _is_fair(self, example: Example, item: Item) -> bool:
        other = self._pool(item).get(example.example_id)
        if not other or other.incident_id == item.incident_id:
            return False
        age = item.started_at - other.started_at if item.started_at and other.started_at else None
        if age is not None and abs(age) <= SAME_OUTAGE:
            return False
        if self._rules.only_older_examples and (age is None or age < timedelta(0)):
            return False
        return rouge_l(example.reference, item.reference) < NEAR_COPY

    def _pool(self, item: Item) -> dict[str, Item]:
        return self._pools[item.source, item.task]

    def _key(self, item: Item, any_age: bool = False) -> tuple[str, str, str]:
        rules = self._rules
        is_left_out = item.source in rules.leave_one_out
        method = content_hash(rules.encoder, rules.only_older_examples and not any_age, is_left_out)
        return item.item_id, text_hash(item.input), method

    def _kept(self) -> dict[tuple[str, str, str], list[Example]]:
        kept = defaultdict(list)
        for row in self._store.rows("examples.kept"):
            key = row.pop("item_id"), row.pop("input_hash"), row.pop("rules")
            kept[key].append(Example(**row))
        return kept

    def _vectors(self, texts: set[str]) -> dict[str, bytes]:
        """The encoder is loaded only for texts that it has never seen."""
        from cloudir.text.embeddings import embed

        known, encoder = dict(self._new_vectors), self._rules.encoder
        if self._store.vault_path.exists():
            with self._store.vault() as session:
                rows = session.rows("examples.embeddings", encoder=encoder)
            known |= {row["text_hash"]: row["vector"] for row in rows}
        if new := sorted(text for text in texts if text_hash(text) not in known):
            _log.info("Embedding %s inputs, to find their examples", f"{len(new):,}")
            for text, vector in zip(new, embed(new, encoder), strict=True):
                known[text_hash(text)] = self._new_vectors[text_hash(text)] = vector.tobytes()
        return {text: known[text_hash(text)] for text in texts}

    def save(self) -> None:
        if self._new_vectors:
            encoder, vectors = {"encoder": self._rules.encoder}, self._new_vectors.items()
            with self._store.vault() as session:
                new = [encoder | {"text_hash": key, "vector": vector} for key, vector in vectors]
                session.append("embeddings", new)
        if self._chosen:
            rows = [
                dict(zip(("item_id", "input_hash", "rules"), self._key(item), strict=True))
                | {"rank": rank, "example_id": example.example_id, "version": example.version}
                for item, examples in self._chosen.items()
                for rank, example in enumerate(examples, start=1)
            ]
            with self._store.transaction() as session:
                session.execute(
                    "examples.forget", keys=["".join(self._key(i)) for i in self._chosen]
                )
                session.append("examples", rows)
