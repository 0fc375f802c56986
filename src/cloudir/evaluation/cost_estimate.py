"""What a run would ask and cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cloudir.evaluation import questions
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.models import prices, storage
from cloudir.models.request import Request, Usage
from cloudir.settings import Settings
from cloudir.store.live import Store


@dataclass(frozen=True)
class CostEstimate:
    """`dollars` has answers half as long as their cap, and is None where the price is unknown."""

    model: str
    requests: int
    calls: int
    prompt_tokens: int
    completion_tokens: int
    dollars: float | None
    most_dollars: float | None


def estimate_costs(
    settings: Settings, names: Iterable[str], chosen: ItemFilter
) -> list[CostEstimate]:
    estimates = []
    counted: set[str] = set()
    planner, store = questions.Planner(settings, chosen), Store(settings.home)
    for name in names:
        left = questions.unanswered(store, plan := planner.plan(name))
        new = {each.key: each.request for each in left if each.key not in counted}
        counted.update(new)
        estimates.append(estimate(settings, name, list(new.values()), plan.in_batches))
    return estimates


def estimate(
    settings: Settings, name: str, requests: Sequence[Request], in_batches: bool
) -> CostEstimate:
    model = storage.room_of(settings, name).model
    sent = [] if model.backend in ("baseline", "python") else requests
    usages = [prices.greatest_usage(model, r, model.samples_per_request) for r in sent]
    read = sum(usage.prompt_tokens for usage in usages)
    written = sum(usage.completion_tokens for usage in usages)
    to_cache = sum(usage.cache_write_tokens for usage in usages)
    price = prices.BATCH_PRICE if in_batches else 1
    rates = model.budget_prices
    is_known = rates or model.is_local or model.is_on_loopback or model.function
    return CostEstimate(
        name,
        len(requests),
        sum(prices.calls_needed(request, model.samples_per_request) for request in sent),
        read,
        written // 2,
        price * prices.dollars(rates, Usage(read, 0, written // 2)) if is_known else None,
        price * prices.dollars(rates, Usage(read, 0, written, to_cache)) if is_known else None,
    )
