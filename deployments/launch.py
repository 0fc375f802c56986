"""Point Prefect at this home and run a flow.

Prefect reads its settings on import, so nothing may import it before `configure_prefect`.
"""

import logging
import os
from importlib import import_module
from pathlib import Path

from cloudir.deployments.local_server import running_server
from cloudir.errors import CloudirError, PartlyFailedError, Problem, describe
from cloudir.settings import Settings


def configure_prefect(home: Path) -> None:
    """Use the server in PREFECT_API_URL, else the one of `serve`, else a temporary one.

    The last two keep their records in the same file, so the UI shows the runs of both.
    """
    defaults = {
        "PREFECT_HOME": str(home / "prefect"),
        "PREFECT_SERVER_EPHEMERAL_ENABLED": "true",
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
        "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # The terminal gets our own lines; Prefect's, with their tracebacks, go to its UI.
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
        "PREFECT_LOGGING_EXTRA_LOGGERS": "cloudir",
        "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
    }
    if not os.environ.get("PREFECT_API_URL"):
        os.environ.pop("PREFECT_API_URL", None)  # Prefect takes an empty one for an address
        if server := running_server(home):
            defaults["PREFECT_API_URL"] = server[1]
    for name, value in defaults.items():
        os.environ.setdefault(name, value)
    Path(os.environ["PREFECT_HOME"]).mkdir(parents=True, exist_ok=True)


def check_connection() -> None:
    """Report an unreachable server plainly, where Prefect would give a traceback."""
    from prefect import get_client
    from prefect.settings import get_current_settings

    address = get_current_settings().api.url
    if address and (error := get_client(sync_client=True).api_healthcheck()):
        raise CloudirError(
            f"The Prefect server at {address} cannot be reached ({describe(error)}). Start it, or "
            "unset PREFECT_API_URL to use this home's own."
        )


def launch(settings: Settings, path: str, /, **parameters: object) -> list[Problem]:
    """Run the flow `MODULE.NAME` of `flows/` in this process, and return its problems."""
    configure_prefect(settings.home)
    check_connection()
    module, _, name = path.rpartition(".")
    logging.getLogger(__name__).info("Starting %s in %s", name.replace("_", " "), settings.home)
    flow = getattr(import_module(f"cloudir.flows.{module}"), name)
    try:
        problems: list[Problem] = flow(**parameters)
    except PartlyFailedError as error:
        return error.problems
    return problems
