"""Whether Prefect records this process's run. With no server, its flows are plain functions."""

import os

from prefect.runtime import flow_run
from prefect.settings import get_current_settings


def is_recorded() -> bool:
    prefect = get_current_settings()
    return bool(prefect.api.url or prefect.server.ephemeral.enabled)


def current_run() -> str | None:
    """What a flow and its subflows have in common. A command with no server is one run."""
    return flow_run.root_flow_run_id if is_recorded() else f"process {os.getpid()}"
