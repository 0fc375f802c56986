"""BERTScore's matching of tokens, over any number of pairs in bounded memory."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import torch
from bert_score.utils import greedy_cos_idf
from torch.nn.utils.rnn import pad_sequence

from cloudir.scoring.metrics.bertscore.encoder import Embedded, Encoder

_log = logging.getLogger(__name__)
_WINDOW_PAIRS = 1024
# What is kept between windows for the texts that come again: 300 MB with DistilBERT.
_KEPT_TOKENS = 100_000


def f1_scores(
    encoder: Encoder, answers: Sequence[str], references: Sequence[str]
) -> Iterator[float]:
    pairs = list(zip(answers, references, strict=True))
    uses_left = Counter(chain(answers, references))
    known: dict[str, Embedded] = {}
    cut: set[str] = set()
    for start in range(0, len(pairs), _WINDOW_PAIRS):
        window = pairs[start : start + _WINDOW_PAIRS]
        texts = Counter(chain.from_iterable(window))
        known.update(encoder.embed([text for text in texts if text not in known]))
        cut.update(text for text in texts if known[text].is_cut)
        yield from _match([(known[a], known[r]) for a, r in window], encoder.tuning.batch_pairs)
        uses_left.subtract(texts)
        known = _worth_keeping(known, uses_left)
    if cut:
        _log.warning(
            "bertscore reads the first %s tokens of a text. Texts cut there: %s",
            encoder.most_tokens,
            f"{len(cut):,}",
        )


def _match(pairs: Sequence[tuple[Embedded, Embedded]], size: int) -> list[float]:
    scores = [0.0] * len(pairs)
    places = [place for place, pair in enumerate(pairs) if not any(t.is_blank for t in pair)]
    for start in range(0, len(places), size):
        batch = places[start : start + size]
        answers, references = zip(*(pairs[place] for place in batch), strict=True)
        *_, f1 = greedy_cos_idf(*_padded(references), *_padded(answers))
        for place, score in zip(batch, f1.tolist(), strict=True):
            scores[place] = 100 * score
    return scores


def _padded(texts: Sequence[Embedded]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Vectors, mask and weights. They are copies, which bert-score is free to change in place."""
    # A vector of zeros could not be normalised.
    vectors = pad_sequence([text.vectors for text in texts], batch_first=True, padding_value=1)
    weights = pad_sequence([text.weights for text in texts], batch_first=True)
    lengths = weights.new_tensor([len(text.weights) for text in texts])
    mask = torch.arange(weights.shape[1], device=weights.device) < lengths[:, None]
    return vectors, mask, weights


def _worth_keeping(known: dict[str, Embedded], uses_left: Counter[str]) -> dict[str, Embedded]:
    kept, room = {}, _KEPT_TOKENS
    for text in sorted(known, key=lambda text: -uses_left[text]):
        room -= len(known[text].weights)
        if room < 0 or not uses_left[text]:
            break
        kept[text] = known[text]
    return kept
