"""Embed texts by meaning."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cloudir.settings.evaluation import ENCODER
from cloudir.text import pretrained
from cloudir.text.tuned import batches, padded

_BATCH_TOKENS = 2048
_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"  # of the default encoder


def embed(texts: Sequence[str], encoder: str = ENCODER) -> NDArray[np.float32]:
    """A unit vector for each text, pooled as the encoder's own files say."""
    if encoder == ENCODER:
        return _mean_vectors(texts)
    from sentence_transformers import SentenceTransformer

    with pretrained.downloading(encoder):
        model = SentenceTransformer(encoder, device=pretrained.device_for(encoder))
    vectors = model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(vectors, np.float32)


def _mean_vectors(texts: Sequence[str]) -> NDArray[np.float32]:
    """The mean of each text's tokens, as the default encoder was trained.

    sentence-transformers gives the same, but takes seconds more to import and is slower.
    """
    import torch

    tokenizer, model = _load()
    vectors = np.empty((len(texts), model.config.hidden_size), np.float32)
    tokens = [tokenizer(text, truncation=True, max_length=256)["input_ids"] for text in texts]
    for batch in batches(tokens, _BATCH_TOKENS):
        given = padded([tokens[index] for index in batch], model.device)
        with torch.inference_mode():
            summed = (model(**given).last_hidden_state * given["attention_mask"][..., None]).sum(1)
        vectors[batch] = torch.nn.functional.normalize(summed).cpu().numpy()
    return vectors


@pretrained.kept
def _load() -> tuple[Any, Any]:
    return pretrained.load(ENCODER, revision=_REVISION)
