"""What requests cost, and how much a run may still spend."""

from uuid import uuid4

from cloudir.errors import CloudirError
from cloudir.models.request import Request, Usage
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.store.live import Store

# A command or a scheduled flow is one process, so labelling, asking and judging share a budget.
RUN = uuid4().hex


class BudgetSpentError(CloudirError):
    """The next request might cost more than is left."""


def allowance(settings: Settings) -> float:
    with Store(settings.home).transaction() as session:
        [spent] = session.values("answers.spent", run=RUN)
    return max(0.0, settings.evaluation.budget - float(spent))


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
