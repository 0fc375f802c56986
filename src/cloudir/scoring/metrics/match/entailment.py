"""Ask a natural language inference model whether one text supports another."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from cloudir.text import pretrained

_MOST_TOKENS = 160
# The model needs about 0.2 MB for each token of a batch.
_BATCH_TOKENS = 1024
# Brings the model's log odds to about -1 to 1, the range of the other features.
_LOG_ODDS_SCALE = 10


def support(
    statements: Sequence[tuple[str, str]], half_precision: bool, name: str, revision: str
) -> list[float]:
    """For each premise and hypothesis: above 0 if it follows, and below 0 if they contradict."""
    if not statements:
        return []
    import torch

    tokenizer, model = _load(name, revision, half_precision)
    follows, contradicts = (model.config.label2id[k] for k in ("entailment", "contradiction"))
    tokens = {
        statement: tokenizer(*statement, truncation=True, max_length=_MOST_TOKENS)
        for statement in dict.fromkeys(statements)
    }
    lengths = {statement: len(each["input_ids"]) for statement, each in tokens.items()}
    waiting = sorted(lengths, key=lengths.__getitem__, reverse=True)
    found: dict[tuple[str, str], float] = {}
    while waiting:
        size = _BATCH_TOKENS // lengths[waiting[0]]
        batch, waiting = waiting[:size], waiting[size:]
        padded = tokenizer.pad([tokens[statement] for statement in batch], return_tensors="pt")
        with torch.inference_mode():
            logits = model(**padded.to(model.device)).logits
        odds = (logits[:, follows] - logits[:, contradicts]) / _LOG_ODDS_SCALE
        found.update(zip(batch, odds.tolist(), strict=True))
    return [found[statement] for statement in statements]


@lru_cache(maxsize=1)
def _load(name: str, revision: str, half_precision: bool) -> tuple[Any, Any]:
    tokenizer, model = pretrained.load(
        name, "AutoModelForSequenceClassification", revision=revision
    )
    if half_precision and pretrained.has_bf16(model.device.type):
        pretrained.halve_linear_parts(model.base_model.encoder.layer)
    return tokenizer, model
