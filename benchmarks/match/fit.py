"""Tune `match` on the graded pairs, or measure it on what was left out.

    python -m benchmarks.match.fit [--train ROUND [--resume FILE]]

--train replaces the shipped adapters. Round 1 starts from the base. A later round goes on from the
adapters, with its own pairs and a share of the earlier ones.
"""

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from zlib import crc32

import torch
from sklearn.metrics import roc_auc_score

import cloudir
from benchmarks.tuning import BASE, adapted, tune
from cloudir.scoring.judge import POINTS
from cloudir.scoring.metrics import match
from cloudir.text import tuned

HERE = Path(__file__).parent
STYLES_LEFT_OUT = "json", "chat", "broken"
# Each round is one epoch: its learning rate, and the share of the earlier pairs that it repeats.
ROUNDS = {1: (4e-4, 0), 2: (3e-4, 0.2), 3: (2e-4, 0.15)}
BATCH_TOKENS = 1200
PADDED_SHARE, DRESSED_SHARE = 0.04, 0.08


class Graded(NamedTuple):
    round: int
    incident: str
    task: str
    reference: str
    style: str
    answer: str
    points: int

    @property
    def is_incident_left_out(self) -> bool:
        return crc32(self.incident.encode()) % 10 == 0


def graded_pairs() -> list[Graded]:
    rows = map(json.loads, (HERE / "pairs.jsonl").read_text(encoding="utf-8").splitlines())
    return [
        Graded(
            *(row[key] for key in ("round", "incident_id", "task", "reference")),
            style,
            text,
            POINTS.get(said, 0),
        )
        for row in rows
        for style, text, said in row["answers"]
    ]


def varied(pairs: list[Graded], chance: random.Random) -> list[Graded]:
    """Some answers get words around them that say nothing, and so keep their grade."""
    before, leads, after = json.loads((HERE / "padding.json").read_bytes()).values()

    def vary(answer: str) -> str:
        draw = chance.random()
        if draw > PADDED_SHARE + DRESSED_SHARE:
            return answer
        count = chance.randint(4, 12) if draw < PADDED_SHARE else chance.randint(0, 1)
        opening, closing = chance.sample(before, count), chance.sample(after, chance.randint(0, 2))
        parts = [*opening, chance.choice(leads), answer, *closing]
        return " ".join(parts if chance.random() < 0.85 else [answer, *opening, *closing])

    return [pair._replace(answer=vary(pair.answer)) for pair in pairs]


def train(pairs: list[Graded], number: int, resume: Path | None) -> None:
    torch.manual_seed(0)
    chance, (tokenizer, base) = random.Random(number), tuned.load_base(*BASE)
    model = adapted(base, "([4-9]|1[01])", match.ADAPTERS if number > 1 else None)
    (learning_rate, share), steps = ROUNDS[number], []
    earlier = [pair for pair in pairs if pair.round < number and chance.random() < share]
    epoch = varied([*earlier, *(pair for pair in pairs if pair.round == number)], chance)
    texts = [match.tokens_of(tokenizer, pair.answer, pair.reference) for pair in epoch]
    batches = [*tuned.batches(texts, BATCH_TOKENS)]
    for batch in chance.sample(batches, len(batches)):
        classes = [match.POINTS.index(epoch[index].points) for index in batch]
        steps.append(([texts[index] for index in batch], torch.tensor(classes)))
    mean_size = fmean(len(classes) for _, classes in steps)

    def loss_of(logits: torch.Tensor, classes: torch.Tensor) -> torch.Tensor:
        """Not a batch's mean, or a long answer would count for more."""
        return torch.nn.functional.cross_entropy(logits, classes, reduction="sum") / mean_size

    tune(model, steps, loss_of, learning_rate, match.ADAPTERS, resume)


def measure(title: str, pairs: list[Graded]) -> None:
    answers, references = [pair.answer for pair in pairs], [pair.reference for pair in pairs]
    scored = [*zip(pairs, cloudir.score(answers, references, "match")["match"], strict=True)]
    groups = defaultdict(list)
    for pair, score in scored:
        for name in ("all", pair.task, pair.style):
            groups[name].append((score, pair.points))
    print(f"\n{title}\n{'':14}{'pairs':>6}{'score':>7}{'grade':>7}{'auc':>6}")
    for name, group in groups.items():
        score, grade = map(fmean, zip(*group, strict=True))
        clear = [(points == 100, each) for each, points in group if points != 50]
        has_both = len({is_right for is_right, _ in clear}) == 2
        auc = f"{roc_auc_score(*zip(*clear, strict=True)):6.2f}" if has_both else ""
        print(f"{name:14}{len(group):6}{score:7.1f}{grade:7.1f}{auc}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, choices=ROUNDS, metavar="ROUND")
    parser.add_argument("--resume", type=Path, metavar="FILE")
    options, pairs = parser.parse_args(), graded_pairs()
    unseen_styles = [pair for pair in pairs if pair.style in STYLES_LEFT_OUT]
    others = [pair for pair in pairs if pair.style not in STYLES_LEFT_OUT]
    if options.train:
        train([p for p in others if not p.is_incident_left_out], options.train, options.resume)
    else:
        measure("Incidents left out", [pair for pair in others if pair.is_incident_left_out])
        measure("Styles left out", unseen_styles)


if __name__ == "__main__":
    main()
