"""Tune the labeller's encoder, or measure it on the vendors and teams that were left out.

    python -m benchmarks.labeller.fit [--train ROUND [--resume FILE] | --mean FILE...]

--train replaces the shipped adapters: round 1 starts from the base, and a later one goes on from
them. --mean replaces them with the mean of saved copies, which varies less than any one round.
Round 7 starts from the mean of rounds 4 to 6, and what ships is the mean of that start and its end.
examples.py says which reports it needs.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from sklearn.metrics import roc_auc_score

from benchmarks.labeller import examples
from benchmarks.labeller.examples import LEFT_OUT, Draft, Example, Mark
from benchmarks.tuning import BASE, adapted, tune
from cloudir.labelling import drafts, roles
from cloudir.labelling.outline import sentences_in
from cloudir.records import TASKS
from cloudir.text import tuned

# Each round is one epoch: its learning rate, and its share of the real reports, of the judged
# drafts and of the invented ones.
ROUNDS = {
    1: (7e-4, 1, 0, 0), 2: (6e-4, 1, 0, 0), 3: (4e-4, 1, 0, 0),
    4: (6e-4, 0.4, 1, 0), 5: (6e-4, 0.3, 1, 0), 6: (5e-4, 0.5, 0.4, 1), 7: (2.5e-4, 1, 0.25, 0.3),
}  # fmt: skip
BATCH_TOKENS = 1000
TOPICS = dict(zip("camldt", roles.TOPICS, strict=True))
# The letters that count for each head, word by word and for a whole sentence.
OF_WORDS = {"symptom": "SA", "finding": "camldt", "root_cause": "C", "mitigation": "F"}
OF_SENTENCES = {"explanation": "CE", "response": "FG", "prevention": "P", "workaround": "W"}
UNKNOWN = -1


def targets_of(text: str, marks: list[Mark], looked_for: str) -> np.ndarray:
    """A row for each word, and a column for each head."""
    words = np.array(roles.word_bounds(text)).reshape(-1, 2)
    wanted = np.full((len(words), len(roles.HEADS)), UNKNOWN, np.float32)
    of = dict(zip(roles.HEADS, wanted.T, strict=True))
    letters = {role for role, *_ in marks}
    for head, own in (OF_WORDS | OF_SENTENCES).items():
        if {*own} & {*looked_for}:
            of[head][:] = head in OF_SENTENCES and bool(letters & {*own})
    cut = [mark for mark in marks if mark[0] in "".join(OF_WORDS.values())]
    if cut:
        of["first"][:] = of["last"][:] = 0
    for role, start, end in cut:
        if not len(inside := np.flatnonzero((words[:, 1] > start) & (words[:, 0] < end))):
            continue
        of[next(head for head, own in OF_WORDS.items() if role in own)][inside] = 1
        of["first"][inside[0]] = of["last"][inside[-1]] = 1
        if role in "SA":
            of["effect"][inside[0]] = role == "A"
        for letter, topic in TOPICS.items() if role in TOPICS else ():
            of[topic][inside] = letter == role
    return wanted


def windows_of(tokenizer: Any, example: Example) -> Iterator[tuple[list[int], np.ndarray]]:
    for window in roles.windows_of(tokenizer, sentences_in(example.report), roles.WINDOW_TOKENS):
        wanted = np.full((len(window.tokens), len(roles.HEADS)), UNKNOWN, np.float32)
        for sentence, places in window.places.items():
            if sentence in example.marks:
                targets = targets_of(sentence.text, example.marks[sentence], example.roles)
                wanted[places] = targets[: len(places)]
        if (wanted != UNKNOWN).any():
            yield window.tokens, wanted


def draft_windows(
    tokenizer: Any, draft: Draft, chance: random.Random
) -> Iterator[tuple[list[int], np.ndarray]]:
    """Some passages are left out each time, so that no verdict is learnt by its neighbours."""
    kept = [each for each in draft.passages if chance.random() > 0.1]
    lines = drafts.lines_of(draft.title, [(role, text) for role, text, _ in kept])
    verdicts = dict(zip(lines[1:], kept, strict=True))
    for window in roles.windows_of(tokenizer, lines, drafts.DRAFT_TOKENS):
        wanted = np.full((len(window.tokens), len(roles.HEADS)), UNKNOWN, np.float32)
        for line in window.places.keys() & verdicts.keys():
            role, _, verdict = verdicts[line]
            answers = UNKNOWN if role == "symptom" else verdict == "a"
            wanted[window.places[line], -2:] = verdict in "aso", answers
        yield window.tokens, wanted


def loss_of(logits: torch.Tensor, wanted: list[np.ndarray]) -> torch.Tensor:
    targets = [torch.from_numpy(each) for each in wanted]
    padded = torch.nn.utils.rnn.pad_sequence(targets, batch_first=True, padding_value=UNKNOWN)
    weights = dict.fromkeys(roles.HEADS, 0.3) | dict.fromkeys(roles.ROLES, 1)
    weights |= {"root_cause": 1.5, "mitigation": 1.5, "first": 3, "last": 3, "effect": 5}
    weights |= {"fits": 1, "answers": 1}
    each = torch.nn.functional.binary_cross_entropy_with_logits(logits, padded, reduction="none")
    return (each * (padded != UNKNOWN) * torch.tensor([*weights.values()])).sum() / BATCH_TOKENS


def epoch_of(real: list[Example], share: float, chance: random.Random) -> list[Example]:
    """The invented sentences are dealt into new little reports each time."""
    lines = (examples.HERE / "sentences.txt").read_text(encoding="utf-8").split("\n\n")
    titles, sentences = map(str.splitlines, lines)
    sentences = chance.sample(2 * sentences, int(2 * share * len(sentences)))
    dealt = [
        f"{chance.choice(titles)}\n{' '.join(sentences[n : n + 3])}"
        for n in range(0, len(sentences), 3)
    ]
    return [
        *(each for each in real if chance.random() < share * each.share),
        *examples.invented_examples("reports.txt"),
        *map(examples.marked_up, dealt),
    ]


def train(real: list[Example], number: int, resume: Path | None) -> None:
    torch.manual_seed(0)
    chance, (tokenizer, base) = random.Random(number), tuned.load_base(*BASE, **roles.SHAPE)
    torch.nn.init.constant_(base.classifier.bias, -2)
    model = adapted(base, "[2-8]", roles.ADAPTERS if number > 1 else None)
    rate, of_marks, *of_drafts = ROUNDS[number]
    windows = [each for e in epoch_of(real, of_marks, chance) for each in windows_of(tokenizer, e)]
    judged = [each for each in examples.judged_drafts() if each.source not in LEFT_OUT]
    for own, share in zip((judged, examples.invented_drafts()), of_drafts, strict=True):
        for draft in (each for each in own if chance.random() < share):
            windows += draft_windows(tokenizer, draft, chance)
    texts, wanted = zip(*chance.sample(windows, len(windows)), strict=True)
    batches = [*tuned.batches(texts, BATCH_TOKENS)]
    chance.shuffle(batches)
    steps = [([texts[n] for n in batch], [wanted[n] for n in batch]) for batch in batches]
    tune(model, steps, loss_of, rate, roles.ADAPTERS, resume)


def average(copies: list[Path]) -> None:
    saved = [load_file(each) for each in copies]
    mean = {key: (sum(each[key].float() for each in saved) / len(saved)).half() for key in saved[0]}
    save_file(mean, roles.ADAPTERS / "adapter_model.safetensors", metadata={"format": "pt"})


def measure(left_out: list[Example]) -> None:
    counts = Counter()
    for example in left_out:
        for reading in roles.read(example.report):
            letters = {role for role, *_ in example.marks.get(reading.sentence, ())}
            for role in roles.ROLES if reading.sentence in example.marks else ():
                is_found = reading.chance_of(role) >= 0.6
                counts[role, is_found, bool(letters & {*OF_WORDS[role]})] += 1
    print(f"Sentences of {len(left_out)} reports that were left out")
    for role in roles.ROLES:
        right, wrong, missed = (counts[role, *key] for key in ((1, 1), (1, 0), (0, 1)))
        precision, recall = right / (right + wrong), right / (right + missed)
        print(f"{role:11} precision {precision:.2f}  recall {recall:.2f}  of {right + missed}")


def measure_drafts(left_out: list[Draft]) -> None:
    found = {role: [] for role in ("symptom", *TASKS)}
    for draft in left_out:
        chances = drafts.second_look(draft.title, [each[:2] for each in draft.passages])
        for (role, _, verdict), of in zip(draft.passages, chances, strict=True):
            found[role].append((verdict in "ao", of["fits" if role == "symptom" else "answers"]))
    print(f"The second look at {len(left_out)} drafts: how often a fit passage beats an unfit one")
    for role, pairs in found.items():
        print(f"{role:11} {roc_auc_score(*zip(*pairs, strict=True)):.2f}  of {len(pairs)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, choices=ROUNDS, metavar="ROUND")
    parser.add_argument("--resume", type=Path, metavar="FILE")
    parser.add_argument("--mean", type=Path, nargs="+", metavar="FILE")
    options, real = parser.parse_args(), [*examples.real_examples()]
    if options.mean:
        average(options.mean)
    elif options.train:
        train([each for each in real if each.source not in LEFT_OUT], options.train, options.resume)
    else:
        measure([each for each in real if each.source in LEFT_OUT and each.is_whole])
        measure_drafts([each for each in examples.judged_drafts() if each.source in LEFT_OUT])


if __name__ == "__main__":
    main()
