"""How often `compare` calls two equal models different, and how often it sees a real lead.

    python -m benchmarks.false_alarms [--trials 1000] [--items 40]

A simulated score is the sum of the item's ease, which both models share, skewed noise for the
answer, and noise for the metric. So the metrics are correlated, as real ones are.
"""

import argparse
from collections.abc import Sequence

import numpy as np
from scipy.stats import binomtest

from cloudir.analysis.comparison import Comparison, Side, compare
from cloudir.analysis.results import Entry
from cloudir.scoring.metrics import PAPER_METRICS
from tests.support.results import entry_of, results_of


def trial(
    random: np.random.Generator, items: int, metrics: Sequence[str], lead: float = 0
) -> list[Comparison]:
    ease = random.gamma(4, 3, items)

    def model(name: str, skill: float) -> Entry:
        answers = ease + skill + random.gamma(2, 3, items)
        return entry_of(
            name, [answers + random.gamma(2, 2, items) for _ in metrics], metrics=metrics
        )

    return compare(
        results_of(model("a", lead), model("b", 0)), "all", Side("a"), Side("b"), "rouge_l"
    )


def report(what: str, trials: Sequence[list[Comparison]]) -> None:
    calls = binomtest(sum(any(row.different for row in rows) for rows in trials), len(trials))
    low, high = calls.proportion_ci(method="wilson")
    print(f"{what}: {calls.statistic:.1%} of {calls.n} ({low:.1%} to {high:.1%})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--items", type=int, default=40)
    options = parser.parse_args()
    random, items, count = np.random.default_rng(0), options.items, range(options.trials)
    equal = [trial(random, items, PAPER_METRICS[:1]) for _ in count]
    report("equal models, one metric", equal)
    lead = np.mean([row.smallest_visible for [row] in equal])
    leading = [trial(random, items, PAPER_METRICS[:1], lead) for _ in count[::4]]
    report(f"a lead of smallest_visible, {lead:.1f}", leading)
    report(
        "equal models, any of four metrics", [trial(random, items, PAPER_METRICS) for _ in count]
    )


if __name__ == "__main__":
    main()
