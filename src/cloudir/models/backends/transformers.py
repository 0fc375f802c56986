"""A model that runs in this process."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import torch

from cloudir import pretrained
from cloudir.models.exchange import MAX_TOKENS, SAMPLES, TEMPERATURE, Reply, Request, answer_of
from cloudir.records import Deliver
from cloudir.settings.models import ModelSettings


def generate(model: ModelSettings, requests: Sequence[Request], deliver: Deliver[Reply]) -> None:
    tokenizer, network = pretrained.load(model.model, "AutoModelForCausalLM")
    for request in requests:
        with torch.inference_mode():
            deliver([_sample(tokenizer, network, request)])


def _sample(tokenizer: Any, network: Any, request: Request) -> Reply:
    prompt = tokenizer.apply_chat_template(
        [vars(message) for message in request.messages],
        add_generation_prompt=True,
        return_tensors="pt",
    ).to(network.device)
    dice = torch.Generator(network.device).manual_seed(int(request.key[:8], 16))
    # The prompt is read once, and a sample leaves the batch as soon as it ends.
    output = network(**prompt, logits_to_keep=1)
    cache, logits = output.past_key_values, output.logits[:, -1].expand(SAMPLES, -1)
    cache.batch_repeat_interleave(SAMPLES)
    tokens: list[list[int]] = [[] for _ in range(SAMPLES)]
    logprobs: list[list[float]] = [[] for _ in range(SAMPLES)]
    going = list(range(SAMPLES))
    for _ in range(MAX_TOKENS):
        drawn = torch.multinomial((logits / TEMPERATURE).softmax(-1), 1, generator=dice)
        drawn_logprobs = logits.log_softmax(-1).gather(1, drawn)
        rows = [row for row in range(len(going)) if drawn[row].item() != tokenizer.eos_token_id]
        if len(rows) < len(going):
            cache.batch_select_indices(torch.tensor(rows, dtype=torch.long, device=network.device))
        going = [going[row] for row in rows]
        if not going:
            break
        for row, sample in zip(rows, going, strict=True):
            tokens[sample].append(drawn[row].item())
            logprobs[sample].append(drawn_logprobs[row].item())
        logits = network(drawn[rows], cache=cache).logits[:, -1]
    answers = (
        answer_of(tokenizer.decode(ids), fmean(values) if values else None, sample in going)
        for sample, (ids, values) in enumerate(zip(tokens, logprobs, strict=True))
    )
    return Reply(request.key, tuple(answers))
