"""Embed texts by meaning."""

import logging
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from cloudir.records import text_hash
from cloudir.settings.evaluation import ENCODER
from cloudir.store.live import Store
from cloudir.text import pretrained

_log = logging.getLogger(__name__)
_BATCH = 32


def embed(texts: Sequence[str], encoder: str = ENCODER) -> NDArray[np.float32]:
    """A unit vector a text."""
    import torch

    tokenizer, model = pretrained.load(encoder)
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


def stored_vectors(
    store: Store, texts: Collection[str], encoder: str
) -> dict[str, NDArray[np.float32]]:
    """Each text's vector. The encoder is loaded only for texts that it has never seen."""
    hashes = {text: text_hash(text) for text in texts}
    with store.vault() as session:
        rows = session.rows("examples.embeddings", encoder=encoder)
    known = {row["text_hash"]: row["vector"] for row in rows}
    if new := sorted(text for text in hashes if hashes[text] not in known):
        _log.info("Embedding %s inputs, to find their examples", f"{len(new):,}")
        made = {hashes[t]: v.tobytes() for t, v in zip(new, embed(new, encoder), strict=True)}
        with store.vault() as session:
            session.append(
                "embeddings",
                ({"encoder": encoder, "text_hash": key, "vector": v} for key, v in made.items()),
            )
        known |= made
    return {text: np.frombuffer(known[key], np.float32) for text, key in hashes.items()}
