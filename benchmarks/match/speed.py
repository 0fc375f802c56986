"""Processor time and peak memory of `match` on 1,000 graded answers, beside another checkout's.

    python -m benchmarks.match.speed OTHER_CHECKOUT

The times include importing and loading the models. It exits with 1 past 1.25 times, or 2 GB.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from benchmarks.match.fit import graded_pairs
from cloudir import core

SCORE = """
import json, resource, sys, time
from cloudir.scoring.metrics import metric
from cloudir.scoring.scorer import Pair
from cloudir.settings.evaluation import ScoringSettings

scorer = metric("match", ScoringSettings(half_precision=sys.argv[1] == "True"))
scores = [each.score for each in scorer.score([Pair(*row) for row in json.load(sys.stdin)])]
memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
print(json.dumps([time.process_time(), memory, scores]))
"""


def run(name: str, checkout: Path, pairs: str, half_precision: bool) -> tuple[float, float, list]:
    environment = os.environ | {"PYTHONPATH": str(checkout / "src"), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", SCORE, str(half_precision)]
    shown = subprocess.check_output(command, input=pairs, env=environment, text=True)
    seconds, memory, scores = json.loads(shown)
    print(f"{name}: {seconds:.1f} s, {memory:.2f} GB")
    return seconds, memory, scores


def main() -> bool:
    inputs = {item["incident_id"]: item["input"] for item in core.items()}
    drawn = random.Random(0).sample(graded_pairs(), 1000)
    pairs = json.dumps([(p.answer, p.reference, inputs[p.incident], p.task) for p in drawn])
    here = Path(__file__).parents[2]
    before, *_ = run("the other checkout", Path(sys.argv[1]), pairs, True)
    seconds, memory, halved = run("this one", here, pairs, True)
    *_, exact = run("this one, without bf16", here, pairs, False)
    moves = [a - b for a, b in zip(halved, exact, strict=True)]
    print(f"bf16 moves the mean by {fmean(moves):.3f}, and a score by {max(map(abs, moves)):.2f}")
    print(f"ratio {seconds / before:.2f}")
    return seconds > 1.25 * before or memory > 2


if __name__ == "__main__":
    sys.exit(main())
