"""What `match` adds to a first refresh: processor time and peak memory.

    python benchmarks/match/speed.py HOME [--share 0.1] [--check-bf16 100]

HOME is an evaluated home. Every first answer to a seeded share of its items is scored.
--check-bf16 shows how far bf16 moves that many scores, and emulates it where it has to.
"""

import argparse
import resource
import time
from statistics import fmean
from unittest.mock import patch

import cloudir
from cloudir.scoring.metrics import metric
from cloudir.scoring.metrics.match import entailment, features
from cloudir.scoring.scorer import Pair
from cloudir.settings.evaluation import ScoringSettings

FIRST_ANSWERS = """
SELECT DISTINCT text, reference, input, items.task, sha256(item_id) AS draw
FROM predictions JOIN items USING (item_id)
WHERE rank = 1
ORDER BY draw, text
"""


def scores(pairs: list[Pair], half_precision: bool = True) -> list[float]:
    scorer = metric("match", ScoringSettings(half_precision=half_precision))
    return [each.score for each in scorer.score(pairs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--check-bf16", type=int, default=0, metavar="PAIRS")
    options = parser.parse_args()
    with cloudir.connect(options.home) as connection:
        every = [Pair(*row[:4]) for row in connection.sql(FIRST_ANSWERS).fetchall()]
    pairs = every[: round(options.share * len(every))]

    start = time.process_time()
    scores([Pair("The disk was full.", "The disk was full.")])
    loaded = time.process_time()
    with patch.object(features, "support", wraps=features.support) as asked:
        scores(pairs)
    spent = time.process_time() - loaded
    costly = sum(len(call.args[0]) for call in asked.call_args_list)
    print(f"{len(pairs):,} of {len(every):,} pairs; the entailment model read {costly:,}")
    print(f"loading {loaded - start:.0f} s, scoring {spent:.0f} s of processor time")
    print(f"for all the pairs {loaded - start + spent * len(every) / len(pairs):.0f} s")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")

    if count := options.check_bf16:
        with patch.object(entailment.pretrained, "has_bf16", return_value=True):
            entailment._load.cache_clear()
            halved = scores(pairs[:count])
        moves = [a - b for a, b in zip(halved, scores(pairs[:count], False), strict=True)]
        print(f"bf16 moves the mean by {fmean(moves):.3f}, a score by {max(map(abs, moves)):.3f}")


if __name__ == "__main__":
    main()
