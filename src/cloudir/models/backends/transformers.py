"""A model that runs in this process."""

import logging
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import DynamicCache

from cloudir.errors import CloudirError
from cloudir.models.backends.gpu_lock import holding_gpus
from cloudir.models.request import Answer, ModelError, Reply, Request, Usage, Workload
from cloudir.models.room import Room
from cloudir.models.screening import Screen
from cloudir.models.thinking import Generation, answer_of
from cloudir.records import Deliver
from cloudir.settings.models import ModelSettings
from cloudir.text import pretrained

_log = logging.getLogger(__name__)
_PROMPT = -1
_SECONDS_BETWEEN_LINES = 5


@dataclass
class Sample:
    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    has_ended: bool = False


def generate(workload: Workload, deliver: Deliver[Reply]) -> None:
    has_gpu = torch.cuda.is_available()
    with holding_gpus(workload.name, lambda: deliver([])) if has_gpu else nullcontext():
        try:
            _answer_all(workload, deliver)
        except torch.OutOfMemoryError:
            raise ModelError('It does not fit on the GPU. Set backend = "vllm".') from None
        except TemplateError as error:
            raise ModelError(f"Its chat template refuses the prompt ({error}).") from None
        finally:
            torch.cuda.empty_cache()


def _answer_all(workload: Workload, deliver: Deliver[Reply]) -> None:
    try:
        tokenizer, network = pretrained.load(workload.model.model, "AutoModelForCausalLM", "auto")
    except CloudirError as error:
        raise ModelError(str(error), cause=error.cause) from None
    layers = getattr(network.config, "layer_types", None) or ["full_attention"]
    if not tokenizer.chat_template or set(layers) != {"full_attention"}:
        raise ModelError(
            "The transformers backend takes chat models with full attention in every layer, "
            f'which {workload.model.model} is not. Set backend = "vllm".'
        )
    on_tokens = _reporting(workload.name, deliver)
    context = workload.model.context_length or network.config.max_position_embeddings
    model = workload.model.model_copy(update={"context_length": context})
    room, screen = Room(workload.name, model, workload.room), Screen(workload)

    def ask(turn: Request | None) -> None:
        while turn:
            screen.begin(turn)
            began, had = time.monotonic(), room.tokens
            reply = _reply(tokenizer, network, room.model, turn, on_tokens)
            if not room.grow(had, reply.answers, reply.usage):
                admitted = screen.admit(replace(reply, seconds=time.monotonic() - began))
                deliver([replace(each, room=room.tokens) for each in admitted])
                turn = None if screen.holds(turn) else turn.after(reply.answers[0])

    for request in workload.requests:
        ask(request)
        if screen.is_full or request is workload.requests[-1]:
            ask(screen.control())
            screen.settle()
    screen.raise_if_garbled()


def _reporting(name: str, deliver: Deliver[Reply]) -> Callable[[int], None]:
    """An item's answers end together, after minutes on a CPU, so tokens show the progress."""
    written, last_call, last_line = 0, time.monotonic(), time.monotonic()

    def on_tokens(count: int) -> None:
        nonlocal written, last_call, last_line
        written, now = written + count, time.monotonic()
        if now - last_call >= 1:
            last_call = now
            deliver([])
        if now - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = now
            _log.info("%s has written %s tokens", name, f"{written:,}")

    return on_tokens


def _reply(
    tokenizer: Any,
    network: Any,
    model: ModelSettings,
    request: Request,
    on_tokens: Callable[[int], None],
) -> Reply:
    options: Any = model.extra_body.get("chat_template_kwargs", {})
    prompt = tokenizer.apply_chat_template(
        [vars(message) for message in request.messages], add_generation_prompt=True, **options
    )["input_ids"]
    most = request.sampling.max_tokens + model.thinking_tokens
    if len(prompt) + most > (model.context_length or network.config.max_position_embeddings):
        return Reply(request.key, request.purpose, (Answer("", outcome="too_long"),))
    listed = network.generation_config.eos_token_id
    endings = {tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])}
    samples = draw(network, prompt, request, most, endings, on_tokens)
    answers = tuple(
        answer_of(
            Generation(
                tokenizer.decode(sample.tokens),
                was_cut=not sample.has_ended,
                tokens=[tokenizer.decode([token]) for token in sample.tokens],
                logprobs=sample.logprobs,
            ),
            request.sampling.max_tokens,
            opens_thinking=model.thinking_tokens > 0,
        )
        for sample in samples
    )
    usage = Usage(len(prompt), 0, sum(len(sample.tokens) for sample in samples))
    return Reply(request.key, request.purpose, answers, usage)


def draw(
    network: Any,
    prompt: list[int],
    request: Request,
    most: int,
    endings: set[int],
    on_tokens: Callable[[int], None],
) -> list[Sample]:
    """Draw all the samples at once, with their log-probabilities before temperature.

    A batch would need a copy of the prompt's cache for each sample. So the samples' tokens take
    turns in one sequence after the prompt, and a mask shows each only the prompt and its own.
    For ten short samples after 400 tokens, `generate()` took over four times the processor time,
    and 1.3 times when it was given those copies.
    """
    device, sampling = network.device, request.sampling
    generator = torch.Generator(device).manual_seed(int(request.key[:8], 16))
    samples = [Sample() for _ in range(sampling.samples)]
    going = torch.arange(len(samples), device=device)
    owners = torch.full((len(prompt),), _PROMPT, device=device)
    cache = DynamicCache()
    with torch.inference_mode():
        read = network(torch.tensor([prompt], device=device), cache=cache, logits_to_keep=1)
        logits = read.logits[0].float().expand(len(samples), -1)
        for position in range(len(prompt), len(prompt) + most):
            drawn = _choose(logits, sampling.temperature, generator)
            logprobs = logits.log_softmax(-1).gather(1, drawn[:, None])[:, 0]
            for number, token, logprob in zip(
                going.tolist(), drawn.tolist(), logprobs.tolist(), strict=True
            ):
                samples[number].has_ended = token in endings
                if token not in endings:
                    samples[number].tokens.append(token)
                    samples[number].logprobs.append(logprob)
            on_tokens(len(drawn))
            rows = [row for row, token in enumerate(drawn.tolist()) if token not in endings]
            if not rows:
                break
            going = going[rows]
            owners = torch.cat([owners, going])
            is_hidden = (owners != _PROMPT) & (owners != going[:, None])
            mask = is_hidden.to(network.dtype) * torch.finfo(network.dtype).min
            step = network(
                drawn[None, rows],
                attention_mask=mask[None, None],
                position_ids=torch.full((1, len(rows)), position, device=device),
                cache=cache,
            )
            logits = step.logits[0].float()
    return samples


def _choose(logits: Any, temperature: float, generator: Any) -> Any:
    if not temperature:
        return logits.argmax(-1)
    # One random number a sample, where `multinomial` draws one for each word of the vocabulary.
    cumulative = (logits / temperature).softmax(-1).cumsum(-1)
    points = torch.rand((len(logits), 1), generator=generator, device=logits.device)
    return torch.searchsorted(cumulative, points * cumulative[:, -1:])[:, 0]
