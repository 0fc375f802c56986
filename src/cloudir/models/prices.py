"""What requests cost, and what the budget counts for them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cloudir.models.request import Reply, Request, Usage
from cloudir.settings.models import ModelSettings, Prices
from cloudir.settings.section import heading

BATCH_PRICE = 0.5
# A prompt's tokens are estimated, and hashes or Japanese take this many more than English.
_DENSEST_TEXT = 1.5
# Hosted models write a long prompt to their cache, and charge more for that than for reading it.
_CACHE_WRITE_PRICE, _SHORTEST_CACHED = 1.25, 1024


def dollars(prices: Prices | None, usage: Usage) -> float:
    if not prices:
        return 0.0
    cached_price = prices.input if prices.cached is None else prices.cached
    return (
        (usage.prompt_tokens - usage.cached_tokens) * prices.input
        + usage.cached_tokens * cached_price
        + usage.cache_write_tokens * prices.input * (_CACHE_WRITE_PRICE - 1)
        + usage.completion_tokens * prices.output
    ) / 1e6


def is_paid(model: ModelSettings) -> bool:
    return bool((prices := model.budget_prices) and (prices.input or prices.output))


def counted(model: ModelSettings, replies: Iterable[Reply]) -> float:
    usages = (usage for reply in replies for usage in (reply.usage, reply.lost) if usage)
    return sum(dollars(model.budget_prices, usage) for usage in usages)


def assumption(name: str, model: ModelSettings) -> str:
    """What to tell of a model that the budget counts at a price that is not its own, or ""."""
    if model.prices or not (assumed := model.budget_prices):
        return ""
    return (
        f"{name} has a key and no prices, so it is counted at ${assumed.input:g} for a million "
        f"tokens read and ${assumed.output:g} written. Give its own under "
        f"{heading('models', name)}, as prices = {{ input = 2, output = 8 }}, with 0 for both if "
        "it is free."
    )


def calls_needed(request: Request, samples_per_call: int) -> int:
    return -(-request.missing // samples_per_call) + len(request.later_prompts)


def greatest_usage(model: ModelSettings, request: Request, samples_per_call: int) -> Usage:
    """If nothing is cached, every answer runs to its cap, and an agent takes every turn."""
    later = request.later_prompts
    read = request.prompt_tokens * (calls_needed(request, samples_per_call) - len(later))
    is_long = max([request.prompt_tokens, *later]) * _DENSEST_TEXT >= _SHORTEST_CACHED
    return Usage(
        read + sum(later),
        0,
        (request.missing + len(later)) * (request.sampling.max_tokens + model.thinking_tokens),
        cache_write_tokens=read + sum(later) if is_long else 0,
    )


def greatest_cost(model: ModelSettings, request: Request) -> float:
    """At worst the server ignores `n`, and reads the prompt again for each answer."""
    if not (prices := model.budget_prices):
        return 0.0
    return dollars(prices, greatest_usage(model, request, samples_per_call=1))


def greatest_costs(
    model: ModelSettings, requests: Sequence[Request], in_batches: bool
) -> dict[str, float]:
    """By the requests' keys."""
    costs = {request.key: greatest_cost(model, request) for request in requests}
    for request in requests[1:] if in_batches else ():  # the first is sent directly
        costs[request.key] = greatest_batch_cost(model, request, model.samples_per_request)
    return costs


def greatest_batch_cost(model: ModelSettings, request: Request, samples_per_call: int) -> float:
    """A batch's calls are fixed when it is submitted."""
    usage = greatest_usage(model, request, samples_per_call)
    dense = replace(usage, prompt_tokens=int(usage.prompt_tokens * _DENSEST_TEXT))
    return BATCH_PRICE * dollars(model.budget_prices, dense)
