"""Draw cases of the built-in release for an audit, or sum up the audit in audit.jsonl.

    python benchmarks/core/audit.py draw SEED    # 150 cases, as JSON lines
    python benchmarks/core/audit.py

A reader who has seen neither the prompts nor the writing reads each case beside its report, and
writes a row. docs/core.md says what its keys mean.
"""

import json
import random
import sys
from pathlib import Path

from cloudir import core
from cloudir.records import TASKS

SIZE = 150


def draw(seed: int) -> None:
    for case in random.Random(seed).sample(core.cases(), SIZE):
        print(json.dumps(case))


def sum_up() -> None:
    lines = Path(__file__).with_name("audit.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    items = [(row, row[task]) for row in rows for task in TASKS if task in row]
    wrong = [item["reference"] in ("wrong", "garbled") for _, item in items]
    sound = [
        not (item["leak"] or row["input"] == "noisy" or is_wrong)
        for (row, item), is_wrong in zip(items, wrong, strict=True)
    ]
    for name, flags in {
        "Sound items": sound,
        "Wrong or garbled references": wrong,
        "Cases with anything invented": [row["invented"] for row in rows],
        "Cases that lost a symptom": [row["lost"] for row in rows],
        "Thin inputs": [row["input"] == "thin" for row in rows],
        "Cases with a telling finding": [bool(row["telling"]) for row in rows],
    }.items():
        print(f"{name}: {sum(flags)} of {len(flags)}, {sum(flags) / len(flags):.1%}")


if __name__ == "__main__":
    draw(int(sys.argv[2])) if sys.argv[1:2] == ["draw"] else sum_up()
