"""Embed texts by meaning."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cloudir.settings.evaluation import ENCODER
from cloudir.text import pretrained

_BATCH = 32


def embed(
    texts: Sequence[str], encoder: str = ENCODER, revision: str = "main"
) -> NDArray[np.float32]:
    """A unit vector for each text."""
    import torch

    tokenizer, model = _load(encoder, revision)
    vectors = np.empty((len(texts), model.config.hidden_size), np.float32)
    by_length = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    for start in range(0, len(texts), _BATCH):
        indices = by_length[start : start + _BATCH]
        tokens = tokenizer(
            [texts[index] for index in indices],
            padding=True,
            truncation=True,
            max_length=256,
            return_tensors="pt",
        ).to(model.device)
        with torch.inference_mode():
            summed = (model(**tokens).last_hidden_state * tokens.attention_mask[..., None]).sum(1)
        vectors[indices] = torch.nn.functional.normalize(summed).cpu().numpy()
    return vectors


@lru_cache(maxsize=2)  # one for the choice of examples, and one for `match`
def _load(encoder: str, revision: str) -> tuple[Any, Any]:
    return pretrained.load(encoder, revision=revision)
