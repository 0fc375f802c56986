"""Send requests to a model within the run's budget, and save the replies as they come."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cloudir.errors import Problem
from cloudir.models import storage
from cloudir.models.backends import generate
from cloudir.models.budget import Budget, BudgetSpentError, dollars
from cloudir.models.request import ModelError, Reply, Request, Workload
from cloudir.progress import Progress
from cloudir.records import Deliver
from cloudir.settings import Settings
from cloudir.store.live import Store


@dataclass(frozen=True)
class Sender:
    """`dispatch` runs a workload: by default on this machine, and in a flow on a worker."""

    settings: Settings
    budget: Budget
    dispatch: Callable[[Workload, Deliver[Reply]], None] = generate

    def send(self, name: str, requests: Sequence[Request]) -> list[Problem]:
        """Returns why some requests stay pending, if any do."""
        model = self.settings.models[name]
        if model.is_retired:
            message = f"It was retired on {model.retired}. Name another model."
            return [Problem("model", name, message)]
        progress = Progress(f"Asking {name}", len(requests))
        left = {request.key for request in requests}
        unspent = self.budget.reserve(math.inf if model.prices else 0)

        def save(replies: Sequence[Reply]) -> None:
            nonlocal unspent
            unspent -= sum(dollars(model, reply.usage) for reply in replies if reply.usage)
            storage.save(Store(self.settings.home), name, model, replies, self.budget.run)
            complete = [reply.request for reply in replies if reply.is_complete]
            left.difference_update(complete)
            progress.advance(len(complete))

        try:
            for part in filter(None, self._by_machine(requests)):
                vllm = self.settings.evaluation.vllm
                self.dispatch(Workload(name, model, part, max(0, unspent), vllm), save)
        except BudgetSpentError:
            message = (
                f"This run's budget of ${self.budget.dollars:g} does not cover its next request, "
                f"so {len(left):,} of {len(requests):,} wait for the next run. To spend more at "
                "once, raise budget under [evaluation]."
            )
            return [Problem("budget", name, message, failed=False)]
        except ModelError as error:
            return [Problem("model", name, f"{error} Requests still pending: {len(left):,}.")]
        finally:
            self.budget.release(unspent)
        return []

    def _by_machine(self, requests: Sequence[Request]) -> list[Sequence[Request]]:
        """Private text stays off a cluster. With no cluster, one workload loads the model once."""
        if not self.settings.operations.dask_scheduler:
            return [requests]
        return [[r for r in requests if r.is_private == private] for private in (False, True)]
