"""Embed each token of a text for BERTScore, in the way that suits the hardware."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import GPT2Tokenizer, RobertaTokenizer

from cloudir.errors import CloudirError
from cloudir.settings.evaluation import ScoringSettings
from cloudir.text import pretrained

# Some tokenizers, such as DeBERTa's, state no limit of their own.
_MOST_TOKENS = 512
# Signatures and releases name this model without its revision, so the revision never changes.
_REVISIONS = {"distilbert/distilbert-base-uncased": "12040accade4e8a0f71eabdb258fecc2e7e948be"}


@dataclass(frozen=True)
class Tuning:
    """Texts are padded to a multiple of `step` tokens, and only equal lengths share a batch.

    So nothing is spent on padding where arithmetic is slow, and a text's score does not depend on
    its neighbours. Quicker hardware pads more, to have fewer and larger batches.
    """

    bf16: bool
    step: int
    batch_tokens: int
    batch_pairs: int


FP32_CPU = Tuning(bf16=False, step=1, batch_tokens=768, batch_pairs=1)
BF16_CPU = Tuning(bf16=True, step=4, batch_tokens=2048, batch_pairs=1)
FP32_GPU = Tuning(bf16=False, step=16, batch_tokens=16_384, batch_pairs=128)
BF16_GPU = Tuning(bf16=True, step=16, batch_tokens=16_384, batch_pairs=128)


def tuning_for(device: str, half_precision: bool) -> Tuning:
    bf16 = half_precision and pretrained.has_bf16(device)
    if device == "cuda":
        return BF16_GPU if bf16 else FP32_GPU
    return BF16_CPU if bf16 else FP32_CPU


@dataclass(frozen=True)
class Embedded:
    """A vector and a weight for each token. The marks at a text's two ends weigh nothing."""

    vectors: torch.Tensor
    weights: torch.Tensor
    is_blank: bool
    is_cut: bool


class Encoder:
    def __init__(self, settings: ScoringSettings) -> None:
        name, revision = settings.bertscore_model, ""
        if not Path(name).is_dir():
            name, _, revision = name.partition("@")
        revision = revision or _REVISIONS.get(name, "main")
        self._tokenizer, self._model = pretrained.load(name, revision=revision)
        self.most_tokens: int = min(self._tokenizer.model_max_length, _MOST_TOKENS)
        self.tuning = tuning_for(self._model.device.type, settings.half_precision)
        layers = _layers_of(self._model, settings)
        del layers[settings.bertscore_layer :]
        if self.tuning.bf16:
            pretrained.halve_linear_parts(layers)

    def embed(self, texts: Sequence[str]) -> Iterator[tuple[str, Embedded]]:
        by_width = defaultdict(list)
        for text, tokens in zip(texts, self.tokenize(texts), strict=True):
            width = min(len(tokens) + -len(tokens) % self.tuning.step, self.most_tokens)
            by_width[width].append((text, tokens))
        for width, alike in by_width.items():
            size = max(1, self.tuning.batch_tokens // max(1, width))
            for start in range(0, len(alike), size):
                batch, ids = zip(*alike[start : start + size], strict=True)
                yield from zip(batch, self._embed_batch(ids, width), strict=True)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        if not texts:
            return []
        # bert-score asks these for a space before the first word, which transformers 5 ignores.
        is_spaced = isinstance(self._tokenizer, GPT2Tokenizer | RobertaTokenizer)
        stripped = (text.strip() for text in texts)
        spaced = [f" {text}" if is_spaced and text else text for text in stripped]
        encoded = self._tokenizer(spaced, truncation=True, max_length=self.most_tokens)
        return list(encoded["input_ids"])

    def _embed_batch(self, batch: Sequence[list[int]], width: int) -> list[Embedded]:
        tokenizer, device = self._tokenizer, self._model.device
        padding = [tokenizer.pad_token_id or 0] * width
        ids = torch.tensor([(tokens + padding)[:width] for tokens in batch], device=device)
        lengths = torch.tensor([len(tokens) for tokens in batch], device=device)
        mask = torch.arange(width, device=device) < lengths[:, None]
        with torch.no_grad():
            vectors = self._model(ids, attention_mask=mask.long()).last_hidden_state
        marks = {tokenizer.cls_token_id, tokenizer.sep_token_id} - {None}
        weights = torch.isin(ids, ids.new_tensor([*marks]), invert=True).float()
        return [
            Embedded(
                # A copy, so that one text that is kept does not hold its whole batch in memory.
                vectors=vectors[row, : len(tokens)].clone(),
                weights=weights[row, : len(tokens)],
                is_blank=marks.issuperset(tokens),
                is_cut=len(tokens) == self.most_tokens,
            )
            for row, tokens in enumerate(batch)
        ]


# The last one stays loaded, for the next batch or call.
load_encoder = pretrained.kept(Encoder)


def _layers_of(model: Any, settings: ScoringSettings) -> Any:
    depth = model.config.num_hidden_layers
    lists = (module for module in model.modules() if isinstance(module, torch.nn.ModuleList))
    layers: Any = next((each for each in lists if len(each) == depth), [])
    if model.config.is_encoder_decoder or not layers:
        raise CloudirError(
            f"{settings.bertscore_model} is not a plain stack of encoder layers. Set "
            "scoring.bertscore_model to a model of the BERT, RoBERTa or DeBERTa kind."
        )
    if settings.bertscore_layer > depth:
        raise CloudirError(
            f"{settings.bertscore_model} has {depth} layers, and scoring.bertscore_layer is "
            f"{settings.bertscore_layer}. Set it to {depth} or less."
        )
    return layers
