"""Ways to reach a model. None of them sees the store."""

from importlib import import_module

from cloudir.models.request import Reply, Workload
from cloudir.records import Deliver


def generate(workload: Workload, deliver: Deliver[Reply]) -> None:
    """Deliver the replies as they come, or raise `ModelError` or `BudgetSpentError`.

    While none comes, an empty list is delivered each second, so that `deliver` can end the work.
    """
    import_module(f"{__name__}.{workload.model.backend}").generate(workload, deliver)
