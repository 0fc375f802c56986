"""Have a model answer requests within the run's budget, and save the replies as they come."""

from collections.abc import Callable, Sequence

from cloudir.errors import Problem
from cloudir.models import budget, storage
from cloudir.models.request import ModelError, Reply, Request, Workload
from cloudir.progress import Progress
from cloudir.records import Deliver
from cloudir.settings import Settings
from cloudir.store.live import Store


def buy(
    settings: Settings,
    name: str,
    requests: Sequence[Request],
    generate: Callable[[Workload, Deliver[Reply]], None],
) -> list[Problem]:
    """Why some requests stay pending, if any do. `generate` decides where the work runs."""
    model = settings.models[name]
    if model.is_retired:
        return [Problem("model", name, f"It was retired on {model.retired}. Name another model.")]
    progress = Progress(f"Asking {name}", len(requests))
    left = {request.key for request in requests}

    def save(replies: Sequence[Reply]) -> None:
        storage.save(Store(settings.home), name, model, replies)
        complete = [reply.request for reply in replies if reply.is_complete]
        left.difference_update(complete)
        progress.advance(len(complete))

    allowance = budget.allowance(settings) if model.prices else 0
    try:
        generate(Workload(name, model, requests, allowance, settings.evaluation.vllm), save)
    except budget.BudgetSpentError:
        message = (
            f"This run's budget of ${settings.evaluation.budget:g} does not cover its next "
            f"request, so {len(left):,} of {len(requests):,} wait for the next run. To spend more "
            "at once, raise budget under [evaluation]."
        )
        return [Problem("budget", name, message, failed=False)]
    except ModelError as error:
        return [Problem("model", name, f"{error} Requests still pending: {len(left):,}.")]
    return []
