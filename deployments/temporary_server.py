"""A Prefect server for the length of one command.

It is a thread, not Prefect's own subprocess: Prefect is then imported once, Ctrl-C does not end
the server before the run, and nothing is left behind.
"""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from cloudir.errors import CloudirError

_STOP_SECONDS = 5
# What only the UI and automations need. `serve` makes up for it on the same records.
_LEFT_OUT = (
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED",
)


@contextmanager
def temporary_server(listener: socket.socket) -> Iterator[None]:
    """PREFECT_API_URL must already name `listener`, since Prefect reads it on import."""
    os.environ.update(dict.fromkeys(_LEFT_OUT, "false"), PREFECT__SERVER_EPHEMERAL="1")
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.server.api.server import create_app

    config = uvicorn.Config(create_app(), log_config=None, log_level="critical", access_log=False)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    while not server.started:
        if not thread.is_alive():
            raise CloudirError(
                f"Prefect cannot use its records in {os.environ['PREFECT_HOME']}. Check the disk's "
                "free space. If they are damaged, delete that folder: it holds no results."
            )
        time.sleep(0.05)
    try:
        yield
    finally:
        APILogWorker.drain_all(_STOP_SECONDS)
        EventsWorker.drain_all(_STOP_SECONDS)
        server.should_exit = True
        thread.join(_STOP_SECONDS)
