"""Point Prefect at this home. It reads its settings on import, so this comes first."""

import os
from pathlib import Path

from cloudir.deployments.local_server import running_server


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
