import json

import numpy as np
import pytest
import torch
import transformers

from cloudir.errors import CloudirError
from cloudir.settings.evaluation import ENCODER
from cloudir.text.embeddings import embed

TEXTS = ["Uploads timed out in Europe.", "Sign-in failed. " * 100, ""]


def test_the_default_encoder_gives_the_librarys_vectors():
    from sentence_transformers import SentenceTransformer

    assert embed(TEXTS) == pytest.approx(SentenceTransformer(ENCODER).encode(TEXTS), abs=1e-5)


def test_an_encoder_is_pooled_as_its_files_say(tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    sizes = {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 1}
    model = transformers.BertModel(transformers.BertConfig(**sizes)).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    modules = [
        {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for n, (path, kind) in enumerate([("", "Transformer"), ("pooling", "Pooling")])
    ]
    (tmp_path / "modules.json").write_text(json.dumps(modules))
    (tmp_path / "pooling").mkdir()
    pooling = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    (tmp_path / "pooling" / "config.json").write_text(
        json.dumps(pooling | {"word_embedding_dimension": 8})
    )
    with torch.no_grad():
        first = model(**tokenizer(TEXTS[0], return_tensors="pt")).last_hidden_state[0, 0].numpy()
    assert embed(TEXTS, str(tmp_path))[0] == pytest.approx(first / np.linalg.norm(first), abs=1e-5)


def test_an_encoder_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(CloudirError, match="could not be downloaded"):
        embed(TEXTS, str(tmp_path))
