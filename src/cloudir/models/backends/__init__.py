"""Ways to reach a model. None of them sees the store."""

from importlib import import_module

from cloudir.models.exchange import Job, Reply
from cloudir.records import Deliver


def generate(job: Job, deliver: Deliver[Reply]) -> None:
    """Deliver the replies as they come, or raise `ModelError` or `BudgetSpentError`."""
    import_module(f"{__name__}.{job.model.backend}").generate(job, deliver)
