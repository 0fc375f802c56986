"""What a run would ask and cost."""

from collections.abc import Iterable
from dataclasses import dataclass

from cloudir.evaluation import questions
from cloudir.evaluation.selection import Selection
from cloudir.models import budget, storage
from cloudir.models.request import Usage
from cloudir.settings import Settings
from cloudir.store.live import Store


@dataclass(frozen=True)
class Forecast:
    """`dollars` has answers half as long as their cap, and is None where the price is unknown."""

    model: str
    requests: int
    calls: int
    prompt_tokens: int
    completion_tokens: int
    dollars: float | None
    most_dollars: float | None


def forecast(settings: Settings, names: Iterable[str], selection: Selection) -> list[Forecast]:
    forecasts = []
    counted: set[str] = set()
    for name in names:
        model = settings.models[name]
        planned = [] if model.is_retired else questions.plan(settings, name, selection).requests
        with Store(settings.home).transaction() as session:
            requests = [r for r in storage.unanswered(session, planned) if r.key not in counted]
        counted.update(request.key for request in requests)
        sent = [] if model.backend == "baseline" else requests
        usages = [budget.greatest_usage(model, r, model.samples_per_request) for r in sent]
        read = sum(usage.prompt_tokens for usage in usages)
        written = sum(usage.completion_tokens for usage in usages)
        is_known = model.prices or model.is_local
        forecasts.append(
            Forecast(
                name,
                len(requests),
                sum(budget.calls_needed(request, model.samples_per_request) for request in sent),
                read,
                written // 2,
                budget.dollars(model, Usage(read, 0, written // 2)) if is_known else None,
                budget.dollars(model, Usage(read, 0, written)) if is_known else None,
            )
        )
    return forecasts
