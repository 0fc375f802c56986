"""Search the fixed answers for those with the best `match` on the pool of core-1.

    python -m benchmarks.match.constant

The winners are the baseline `constant`. Each round scores the best of the last on more items.
"""

import json
import random
from pathlib import Path

import cloudir
from cloudir import core

# How many answers enter each round, and on how many items.
ROUNDS = (None, 10), (40, 40), (8, 150)
WINNERS = 5


def main() -> None:
    fixed = json.loads(Path(__file__).with_name("fixed_answers.json").read_bytes())
    for task, answers in fixed.items():
        pool = [i["reference"] for i in core.items() if (i["task"], i["split"]) == (task, "pool")]
        for round_number, (entrants, size) in enumerate(ROUNDS):
            answers, references = answers[:entrants], random.Random(round_number).sample(pool, size)
            repeated = [answer for answer in answers for _ in references]
            scores = cloudir.score(repeated, references * len(answers), "match")["match"]
            means = dict(zip(answers, scores.to_numpy().reshape(-1, size).mean(1), strict=True))
            answers.sort(key=means.get, reverse=True)
        print(task, *(f"{means[each]:5.1f}  {each}" for each in answers[:WINNERS]), sep="\n")


if __name__ == "__main__":
    main()
