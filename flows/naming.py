"""Name a run for what it works on, where Prefect would name it after an animal."""

import re
from collections.abc import Callable

from prefect.runtime import flow_run


def named_after(parameter: str, if_empty: str) -> Callable[[], str]:
    def name() -> str:
        chosen = ", ".join(flow_run.parameters.get(parameter) or [if_empty])
        return f"{flow_run.flow_name} " + re.sub(r"[/%&<>]", "", chosen)  # Prefect forbids these

    return name
