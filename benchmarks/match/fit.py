"""Tune `match` on the graded pairs, and measure it on what was left out.

    python benchmarks/match/fit.py [--train [--resume FILE]]

--train replaces the shipped adapters. --resume saves to FILE as it goes, and starts from there.
"""

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from zlib import crc32

from sklearn.metrics import roc_auc_score

import cloudir
from cloudir.scoring.judge import POINTS
from cloudir.scoring.metrics import match
from cloudir.text import tuned

HERE = Path(__file__).parent
BASE = "cross-encoder/nli-deberta-v3-small", "fa2804872c3b4bd748f38c0185cc85775361e735"
STYLES_LEFT_OUT = "json", "chat", "broken"
EPOCHS, LEARNING_RATE, RANK, BATCH_TOKENS = 3, 5e-4, 32, 1600
PADDED_SHARE, DRESSED_SHARE = 0.04, 0.08


class Graded(NamedTuple):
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
        Graded(row["incident_id"], row["task"], row["reference"], style, text, POINTS.get(said, 0))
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


def train(pairs: list[Graded], resume: Path | None) -> None:
    import torch
    from peft import LoraConfig, get_peft_model
    from peft.helpers import disable_input_dtype_casting
    from transformers import get_linear_schedule_with_warmup

    torch.manual_seed(0)
    chance, (tokenizer, base) = random.Random(0), tuned.load_base(*BASE)
    config = LoraConfig(
        r=RANK,
        lora_alpha=2 * RANK,
        target_modules=r".*layer\.[1-5]\..*(_proj|dense)",
        modules_to_save=["classifier"],
        revision=BASE[1],
    )
    model, steps = get_peft_model(base, config), []
    for _ in range(EPOCHS):
        epoch = varied(pairs, chance)
        texts = [match.tokens_of(tokenizer, pair.answer, pair.reference) for pair in epoch]
        batches = [*tuned.batches(texts, BATCH_TOKENS)]
        for batch in chance.sample(batches, len(batches)):
            classes = [match.POINTS.index(epoch[index].points) for index in batch]
            steps.append(([texts[index] for index in batch], classes))
    weights = {name: each for name, each in model.named_parameters() if each.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), LEARNING_RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 20, len(steps))
    if resume and resume.exists():
        saved = torch.load(resume)
        model.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
    mean_size, losses = fmean(len(classes) for _, classes in steps), []
    if has_bf16 := tuned.pretrained.has_bf16(model.device.type):
        for frozen in (each for each in model.parameters() if not each.requires_grad):
            frozen.data = frozen.data.bfloat16()
    # The model stays in eval mode, since dropout's random numbers are slow on a CPU.
    for texts, classes in steps[schedule.last_epoch :]:
        halved = torch.autocast(model.device.type, torch.bfloat16, enabled=has_bf16)
        with halved, disable_input_dtype_casting(model):
            logits = model(**tuned.padded(texts, model.device)).logits.float()
        loss = torch.nn.functional.cross_entropy(logits, torch.tensor(classes).to(model.device))
        (loss * len(classes) / mean_size).backward()  # so that a long answer counts no more
        torch.nn.utils.clip_grad_norm_(weights.values(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if schedule.last_epoch % 50 == 0:
            print(f"step {schedule.last_epoch} of {len(steps)}: loss {fmean(losses[-50:]):.3f}")
            state = {"optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
            if resume:
                torch.save(state | {"weights": weights}, resume)
    model.half().save_pretrained(match.ADAPTERS)
    (match.ADAPTERS / "README.md").unlink()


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
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--resume", type=Path, metavar="FILE")
    options, pairs = parser.parse_args(), graded_pairs()
    unseen_styles = [pair for pair in pairs if pair.style in STYLES_LEFT_OUT]
    others = [pair for pair in pairs if pair.style not in STYLES_LEFT_OUT]
    if options.train:
        train([pair for pair in others if not pair.is_incident_left_out], options.resume)
    measure("Incidents left out", [pair for pair in others if pair.is_incident_left_out])
    measure("Styles left out", unseen_styles)


if __name__ == "__main__":
    main()
