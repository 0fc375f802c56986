"""Score each distinct pair of answer and reference once."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from cloudir.records import Deliver
from cloudir.scoring.metrics import metric
from cloudir.settings.scoring import ScoringSettings
from cloudir.store.live import Store

_BATCH = 1000


@dataclass(frozen=True)
class PairScore:
    answer_hash: str
    reference_hash: str
    signature: str
    score: float


def pending(store: Store, name: str, settings: ScoringSettings, release: str) -> pl.DataFrame:
    signature = metric(name).signature(settings)
    with store.transaction() as session:
        session.replace("metrics", [{"release": release, "metric": name, "signature": signature}])
        return session.frame("scoring.unscored", signature=signature, release=release)


def score_pairs(
    name: str, settings: ScoringSettings, pairs: pl.DataFrame, deliver: Deliver[PairScore]
) -> None:
    signature, scorer = metric(name).signature(settings), metric(name).scorer(settings)
    for batch in pairs.iter_slices(_BATCH):
        scores = scorer(batch["answer"].to_list(), batch["reference"].to_list())
        rows = zip(batch["answer_hash"], batch["reference_hash"], scores, strict=True)
        deliver(
            [PairScore(answer, reference, signature, score) for answer, reference, score in rows]
        )


def save(store: Store, scores: Sequence[PairScore]) -> None:
    with store.transaction() as session:
        session.append("pair_scores", map(vars, scores))
