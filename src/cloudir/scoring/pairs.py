"""Score each distinct pair of answer and reference once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from cloudir.records import Deliver
from cloudir.scoring.metrics import measure, metric
from cloudir.scoring.pinning import settings_in_force
from cloudir.settings.evaluation import ScoringSettings
from cloudir.store.live import Store

# How many pairs are in memory at once, and how many scores a crash can lose.
PAIRS_AT_ONCE = 50_000
_SAVED_AT_ONCE = 1024


@dataclass(frozen=True)
class Pair:
    answer_hash: str
    reference_hash: str
    answer: str
    reference: str
    private: bool


@dataclass(frozen=True)
class PairScore:
    answer_hash: str
    reference_hash: str
    signature: str
    score: float


@dataclass(frozen=True)
class Batch:
    """Pairs that are all public or all private, and how to score them."""

    metric: str
    settings: ScoringSettings
    pairs: Sequence[Pair]

    @property
    def is_private(self) -> bool:
        return self.pairs[0].private


def pending(store: Store, name: str, current: ScoringSettings, release: str) -> Batch | None:
    """Put the metric's signature in force, and return the next pairs that have no score by it."""
    with store.transaction() as session:
        settings = settings_in_force(session, current, name, release)
        if settings is None:
            return None
        key = {"release": release, "signature": metric(name).signature(settings)}
        session.replace("metrics", [key | {"metric": name}])
        pairs = session.records(Pair, "scoring.unscored", **key, most=PAIRS_AT_ONCE)
    alike = [pair for pair in pairs if pair.private == pairs[0].private]
    return Batch(name, settings, alike) if alike else None


def score_batch(batch: Batch, deliver: Deliver[PairScore]) -> None:
    pairs, signature = batch.pairs, metric(batch.metric).signature(batch.settings)
    answers, references = [pair.answer for pair in pairs], [pair.reference for pair in pairs]
    values = measure(batch.metric, batch.settings, answers, references)
    scores = (
        PairScore(pair.answer_hash, pair.reference_hash, signature, value)
        for pair, value in zip(pairs, values, strict=True)
    )
    while some := list(islice(scores, _SAVED_AT_ONCE)):
        deliver(some)


def save(store: Store, scores: Sequence[PairScore]) -> None:
    with store.transaction() as session:
        session.append("pair_scores", map(vars, scores))
