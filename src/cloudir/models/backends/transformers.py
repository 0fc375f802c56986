"""A model that runs in this process."""

from collections.abc import Sequence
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
    torch.manual_seed(int(request.key[:8], 16))
    output = network.generate(
        **prompt,
        do_sample=True,
        temperature=TEMPERATURE,
        top_k=0,
        top_p=1.0,
        num_return_sequences=SAMPLES,
        max_new_tokens=MAX_TOKENS,
        output_logits=True,
        return_dict_in_generate=True,
    )
    tokens = output.sequences[:, prompt.input_ids.shape[1] :]
    logprobs = network.compute_transition_scores(
        output.sequences, output.logits, normalize_logits=True
    )
    answers = []
    for row, row_logprobs in zip(tokens.tolist(), logprobs, strict=True):
        has_ended = tokenizer.eos_token_id in row
        length = row.index(tokenizer.eos_token_id) if has_ended else len(row)
        confidence = row_logprobs[:length].mean().item() if length else None
        text = tokenizer.decode(row[:length], skip_special_tokens=True)
        answers.append(answer_of(text, confidence, not has_ended))
    return Reply(request.key, tuple(answers))
