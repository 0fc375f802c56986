"""Run a pretrained encoder that was tuned here: its base is downloaded, and its adapters ship."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cloudir.text import pretrained

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BATCH_TOKENS = 2048
_FARTHEST_TOKEN = 64


@cache
def signature(adapters: Path) -> str:
    name, revision = _base_of(adapters)
    digest = hashlib.sha256((adapters / "adapter_model.safetensors").read_bytes()).hexdigest()
    return f"{name}@{revision[:12]}|adapters:{digest[:12]}"


def load_base(name: str, revision: str, /, **tagger: Any) -> tuple[Any, Any]:
    """A classifier of whole texts or, given a `tagger`'s outputs and layers, of each token."""
    kind = f"AutoModelFor{'Token' if tagger else 'Sequence'}Classification"
    tokenizer, model = pretrained.load(
        name, kind, revision=revision, ignore_mismatched_sizes=True, **tagger
    )
    # DeBERTa's attention to 512 distances is a third of its work on a short text.
    encoder = model.base_model.encoder
    middle, table = encoder.position_buckets, encoder.rel_embeddings.weight
    table.data = table.data[middle - _FARTHEST_TOKEN : middle + _FARTHEST_TOKEN]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = _FARTHEST_TOKEN
    return tokenizer, model


@partial(pretrained.kept, most=None)
def load(adapters: Path, half_precision: bool, **tagger: int) -> tuple[Any, Any]:
    from peft import PeftModel

    tokenizer, base = load_base(*_base_of(adapters), **tagger)
    model = PeftModel.from_pretrained(base, adapters).merge_and_unload()
    if half_precision and pretrained.has_bf16(model.device.type):
        pretrained.halve_linear_parts(model.base_model.encoder.layer)
    return tokenizer, model


def logits(
    model: Any, texts: Sequence[Sequence[int]], step: int = 1
) -> "list[NDArray[np.float32]]":
    """The model's outputs for each text, given as its tokens.

    Lengths are padded to a multiple of `step`, since torch keeps a kernel for each that it meets.
    """
    import torch

    found: dict[int, NDArray[np.float32]] = {}
    for batch in batches(texts, _BATCH_TOKENS):
        given = padded([texts[index] for index in batch], model.device, step)
        with torch.inference_mode():
            outputs = model(**given).logits
        found.update(zip(batch, outputs.float().cpu().numpy(), strict=True))
    return [found[index] for index in range(len(texts))]


def batches(texts: Sequence[Sequence[int]], most_tokens: int) -> Iterator[list[int]]:
    """The places of texts of like length, so that little is padding."""
    waiting = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
    while waiting:
        size = max(1, most_tokens // len(texts[waiting[0]]))
        yield waiting[:size]
        waiting = waiting[size:]


def padded(texts: Sequence[Sequence[int]], device: Any, step: int = 1) -> dict[str, Any]:
    import torch

    length = step * math.ceil(max(map(len, texts)) / step)
    ids = [[*text, *[0] * (length - len(text))] for text in texts]
    mask = [[1] * len(text) + [0] * (length - len(text)) for text in texts]
    return {
        "input_ids": torch.tensor(ids, device=device),
        "attention_mask": torch.tensor(mask, device=device),
    }


def _base_of(adapters: Path) -> tuple[str, str]:
    config = json.loads((adapters / "adapter_config.json").read_bytes())
    return config["base_model_name_or_path"], config["revision"]
