"""What requests cost."""

from dataclasses import replace

from cloudir.models.request import Request, Usage
from cloudir.settings.models import ModelSettings

BATCH_PRICE = 0.5
ROUNDING = 1e-9  # dollars by which two sums of the same costs may differ
# A prompt's tokens are estimated, and hashes or Japanese take this many more than English.
_DENSEST_TEXT = 1.5


def dollars(model: ModelSettings, usage: Usage) -> float:
    if not (prices := model.prices):
        return 0.0
    cached_price = prices.input if prices.cached is None else prices.cached
    return (
        (usage.prompt_tokens - usage.cached_tokens) * prices.input
        + usage.cached_tokens * cached_price
        + usage.completion_tokens * prices.output
    ) / 1e6


def calls_needed(request: Request, samples_per_call: int) -> int:
    return -(-(request.sampling.samples - len(request.answers)) // samples_per_call)


def greatest_usage(model: ModelSettings, request: Request, samples_per_call: int) -> Usage:
    """If nothing is cached and every answer runs to its cap."""
    missing = request.sampling.samples - len(request.answers)
    return Usage(
        request.prompt_tokens * calls_needed(request, samples_per_call),
        0,
        missing * (request.sampling.max_tokens + model.thinking_tokens),
    )


def greatest_cost(model: ModelSettings, request: Request) -> float:
    """At worst the server ignores `n`, and reads the prompt again for each answer."""
    return dollars(model, greatest_usage(model, request, samples_per_call=1))


def greatest_batch_cost(model: ModelSettings, request: Request, samples_per_call: int) -> float:
    """A batch's calls are fixed when it is submitted."""
    usage = greatest_usage(model, request, samples_per_call)
    dense = replace(usage, prompt_tokens=int(usage.prompt_tokens * _DENSEST_TEXT))
    return BATCH_PRICE * dollars(model, dense)
