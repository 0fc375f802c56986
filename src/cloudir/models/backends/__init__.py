"""Ways to reach a model. None of them sees the store."""

from collections.abc import Sequence
from importlib import import_module

from cloudir.models.exchange import Reply, Request
from cloudir.records import Deliver
from cloudir.settings.models import ModelSettings


def generate(model: ModelSettings, requests: Sequence[Request], deliver: Deliver[Reply]) -> None:
    import_module(f"{__name__}.{model.backend}").generate(model, requests, deliver)
