"""What Prefect must find in the environment when it is imported."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from cloudir.store.files import make_home

_DEFAULTS = {
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    # The terminal gets our own lines; Prefect's, with their tracebacks, go to its UI.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_HANDLERS_DEBUG_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
}


def configure_prefect(home: Path) -> None:
    """Prefect keeps its records in the home, whichever of our servers writes them."""
    for name, value in (_DEFAULTS | {"PREFECT_HOME": str(home / "prefect")}).items():
        os.environ.setdefault(name, value)
    # Prefect would complain of each line of its log that it cannot send to a server that has gone.
    logging.raiseExceptions = False
    with suppress(OSError):  # the run's own checks name the cause
        make_home(home)
        Path(os.environ["PREFECT_HOME"]).mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.environ.get("PREFECT_API_URL"):
        os.environ.pop("PREFECT_API_URL", None)  # Prefect takes an empty one for an address
