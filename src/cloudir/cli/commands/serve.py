import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from cloudir.cli.app import OPERATE, app
from cloudir.cli.output import note
from cloudir.errors import CloudirError
from cloudir.settings import Settings, load_settings
from cloudir.store.files import job_lock


@app.command(rich_help_panel=OPERATE)
def serve() -> None:
    """Run the Prefect server and UI, the schedules and the web app, until stopped."""
    import asyncio

    from cloudir.deployments.environment import configure_prefect
    from cloudir.deployments.local_server import api_address, local_server, stop_children

    settings = load_settings()
    host, port = settings.operations.prefect_host, settings.operations.prefect_port
    is_local = not os.environ.get("PREFECT_API_URL")
    if is_local:
        os.environ["PREFECT_API_URL"] = api_address(host, port)
    os.environ["CLOUDIR_HOME"] = str(settings.home)
    configure_prefect(settings.home)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))

    from cloudir.deployments.connection import check_connection, ui_address
    from cloudir.deployments.runner import run_deployments

    with job_lock(settings.home, "serve"), ExitStack() as running:
        running.callback(stop_children)
        web_app = running.enter_context(_web_app(settings))
        if is_local:
            note("Starting the Prefect server")
        server = (
            running.enter_context(local_server(settings.home, host, port)) if is_local else None
        )
        check_connection()

        def announce(next_refresh: str) -> None:
            lines = f"Prefect UI:   {ui_address()}", f"Web app:      {web_app}"
            print(*lines, f"Next refresh: {next_refresh}", sep="\n", flush=True)

        def check() -> None:
            if server and server.poll() is not None:
                raise CloudirError("The Prefect server died. Start cloudir serve again.")

        asyncio.run(run_deployments(settings, announce, check))
    note("Stopped.")


@contextmanager
def _web_app(settings: Settings) -> Iterator[str]:
    import uvicorn

    from cloudir.deployments.local_server import listen
    from cloudir.web.app import create_app

    host, port = settings.annotation.host, settings.annotation.port
    with listen(host, port, "port under [annotation]") as socket:
        config = uvicorn.Config(
            create_app(settings), log_config=None, access_log=False, timeout_graceful_shutdown=5
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([socket],))
        thread.start()
        try:
            yield settings.annotation.address
        finally:
            server.should_exit = True
            thread.join()
