"""Run the web app, the Prefect server and the deployments together, until a signal comes."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import uvicorn
from starlette.types import ASGIApp

from cloudir._environment import keep_off_the_proxy
from cloudir.deployments.launch import check_connection
from cloudir.deployments.local_server import api_address, listen, local_server
from cloudir.errors import CloudirError
from cloudir.settings import Settings
from cloudir.store.files import job_lock
from cloudir.tasks.environment import configure_prefect
from cloudir.watchdog import STOP_SIGNALS, watchdog


def run_services(
    settings: Settings,
    create_app: Callable[[Settings], ASGIApp],
    on_ready: Callable[[str, str], None],
) -> None:
    """`on_ready` gets the address of the Prefect UI and the time of the next refresh."""
    host, port = settings.operations.prefect_host, settings.operations.prefect_port
    if is_local := not os.environ.get("PREFECT_API_URL"):
        os.environ["PREFECT_API_URL"] = api_address(host, port)  # also for the runs' processes
        keep_off_the_proxy(api_address(host, port))
    os.environ["CLOUDIR_HOME"] = str(settings.home)
    configure_prefect(settings.home)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: sys.exit(0))

    with job_lock(settings.home, "serve"), watchdog(always=True), ExitStack() as running:
        server = None
        if is_local:  # first, so that other commands find it and wait for it
            server = running.enter_context(local_server(settings.home, host, port))
        running.enter_context(_web_server(settings, create_app(settings)))
        check_connection()

        from cloudir.deployments.runner import run_deployments  # imports Prefect

        def check() -> None:
            if server and server.poll() is not None:
                raise CloudirError("The Prefect server died. Start cloudir serve again.")

        asyncio.run(run_deployments(settings, on_ready, check))


@contextmanager
def _web_server(settings: Settings, app: ASGIApp) -> Iterator[None]:
    host, port = settings.annotation.host, settings.annotation.port
    with listen(host, port, "port under [annotation]") as socket:
        config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([socket],))
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join()
