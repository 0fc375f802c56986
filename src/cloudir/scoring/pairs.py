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
    is_last: bool

    @property
    def is_private(self) -> bool:
        return self.pairs[0].is_private


@dataclass(frozen=True)
class Answers:
    """The answers to the chosen items. `models` and `item_ids` keep only theirs, if given."""

    chosen: ItemFilter
    models: Sequence[str] = ()
    item_ids: Sequence[str] = ()
    ranks: int = 5  # how many of each question's first answers


def unscored(
    store: Store, answers: Answers, signature: str, ranks: int, reads_input: bool, most: int | None
) -> list[tuple[str, dict[str, str], Pair]]:
    """Each pair that has no score under a signature, after the id of its item and its key."""
    with store.transaction() as session:
        answers.chosen.choose(session)
        rows = session.rows(
            "scoring.unscored",
            mode=answers.chosen.mode,
            models=list(answers.models),
            item_ids=list(answers.item_ids),
            signature=signature,
            ranks=min(ranks, answers.ranks),
            reads_input=reads_input,
            most=most,
        )
    return [(row.pop("item_id"), {n: row.pop(n) for n in _KEY}, Pair(**row)) for row in rows]


def pending(store: Store, scorer: Scorer, answers: Answers) -> Batch | None:
    """The next pairs that have no score by the scorer."""
    rows = unscored(
        store, answers, scorer.signature, scorer.ranks, scorer.reads_input, PAIRS_AT_ONCE
    )
    alike = [(pair, key) for _, key, pair in rows if pair.is_private == rows[0][2].is_private]
    is_last = len(alike) == len(rows) < PAIRS_AT_ONCE
    return Batch([pair for pair, _ in alike], [key for _, key in alike], is_last) if alike else None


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
