"""Score each distinct answer, reference and context once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import Deliver
from cloudir.scoring.scorer import Pair, Scorer
from cloudir.store.live import Store

# How many pairs are in memory at once, and how many scores a crash can lose.
PAIRS_AT_ONCE = 50_000
_SAVED_AT_ONCE = 1024
_KEY = "answer_hash", "reference_hash", "context"

ScoreRow = dict[str, Any]


@dataclass(frozen=True)
class Batch:
    """Pairs that are all public or all private, and the keys that their scores will have."""

    pairs: Sequence[Pair]
    keys: Sequence[dict[str, str]]

    @property
    def is_private(self) -> bool:
        return self.pairs[0].is_private


def pending(
    store: Store, scorer: Scorer, chosen: ItemFilter, models: Sequence[str] = ()
) -> Batch | None:
    """The next pairs that have no score under the scorer's signature: of `models`, or of all."""
    with store.transaction() as session:
        chosen.choose(session)
        rows = session.rows(
            "scoring.unscored",
            mode=chosen.mode,
            models=list(models),
            signature=scorer.signature,
            ranks=scorer.ranks,
            reads_input=scorer.reads_input,
            most=PAIRS_AT_ONCE,
        )
    rows = [row for row in rows if row["is_private"] == rows[0]["is_private"]]
    keys = [{name: row.pop(name) for name in _KEY} for row in rows]
    return Batch([Pair(**row) for row in rows], keys) if rows else None


def score_batch(scorer: Scorer, batch: Batch, deliver: Deliver[ScoreRow]) -> None:
    scores = zip(batch.keys, scorer.score(batch.pairs), strict=True)
    signature = {"signature": scorer.signature}
    rows = (key | signature | score._asdict() for key, score in scores if score)
    while some := list(islice(rows, _SAVED_AT_ONCE)):
        deliver(some)


def save(store: Store, scorer: Scorer, release: str, rows: Sequence[ScoreRow]) -> None:
    """Store the scores, and show the scorer's signature from now on."""
    signature = {"signature": scorer.signature}
    with store.transaction() as session:
        session.append("pair_scores", rows)
        if scorer.is_judge:
            session.replace("judges", [signature | {"judge": scorer.name}])
        else:
            metric = {"release": release, "metric": scorer.name, "ranks": scorer.ranks}
            session.replace("metrics", [signature | metric])
