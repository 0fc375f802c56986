"""Point Prefect at this home and run a flow.

Prefect reads its settings on import, so nothing may import it before `configure_prefect`.
"""

import logging
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

from cloudir.deployments.local_server import api_address, await_health, running_server
from cloudir.errors import CloudirError, PartlyFailedError, Problem, describe
from cloudir.settings import Settings, home_folder
from cloudir.store.files import BusyError, check_space, make_home
from cloudir.watchdog import watchdog

_log = logging.getLogger(__name__)
# Starting a server would take longer than most runs of the other flows, so they go without one.
_ALWAYS_RECORDED = ("refresh.refresh", "crawl.crawl", "forecast.forecast", "demo.demo")


def launch(settings: Settings, path: str, /, **parameters: object) -> list[Problem]:
    """Run the flow `MODULE.NAME` of `flows/` in this process, and return its problems."""
    module, _, name = path.rpartition(".")
    needs_server = path in _ALWAYS_RECORDED or bool(settings.operations.dask_scheduler)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup has SIGHUP ignored
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    _log.info("Starting %s in %s", name.replace("_", " "), settings.home)
    check_space(settings.home)  # before Prefect, whose own errors would not name the cause
    with watchdog(), _prefect(settings.home, needs_server):
        from cloudir.tasks.recording import is_recorded

        flow = getattr(import_module(f"cloudir.flows.{module}"), name)
        try:
            problems: list[Problem] = (
                flow(**parameters)
                if is_recorded()
                else flow.fn(**flow.validate_parameters(parameters))
            )
        except PartlyFailedError as error:
            return error.problems
        return problems


@contextmanager
def alerting(job: str) -> Iterator[None]:
    """Report what stops an unattended command outside its flow, such as a typo in the settings."""
    try:
        yield
    except BusyError:
        raise
    except Exception as error:
        with suppress(OSError, CloudirError):  # the first error is the one to show
            configure_prefect(home_folder())
        from cloudir.tasks.alerts import report_stop

        report_stop(job, error)
        raise


def configure_prefect(home: Path) -> None:
    """Use the server in PREFECT_API_URL, else the one of `serve`, else none.

    A temporary server keeps its records in the same file as `serve`'s, so the UI shows them too.
    """
    defaults = {
        "PREFECT_HOME": str(home / "prefect"),
        "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
        "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # On a busy machine, Prefect's SQLite can stay locked for longer than the usual five last.
        "PREFECT_CLIENT_MAX_RETRIES": "7",
        # The terminal gets our own lines; Prefect's, with their tracebacks, go to its UI.
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
        "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
    }
    for name, value in defaults.items():
        os.environ.setdefault(name, value)
    make_home(home)
    Path(os.environ["PREFECT_HOME"]).mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.environ.get("PREFECT_API_URL"):
        os.environ.pop("PREFECT_API_URL", None)  # Prefect takes an empty one for an address
        if server := running_server(home):
            await_health(*server)
            use_own_server(server[1])


def use_own_server(api: str) -> None:
    """Send Prefect's calls to a server on this machine, and past any proxy."""
    os.environ["PREFECT_API_URL"] = api
    direct = getproxies_environment().get("no", "")
    if direct != "*":
        os.environ["no_proxy"] = f"{direct},{urlsplit(api).netloc}".lstrip(",")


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


@contextmanager
def _prefect(home: Path, needs_server: bool) -> Iterator[None]:
    configure_prefect(home)
    starts_its_own = os.environ["PREFECT_SERVER_EPHEMERAL_ENABLED"] != "false"
    with ExitStack() as running:
        if needs_server and not starts_its_own and "PREFECT_API_URL" not in os.environ:
            from cloudir.deployments.temporary_server import temporary_server

            listener = running.enter_context(socket.create_server(("127.0.0.1", 0)))
            use_own_server(api_address(*listener.getsockname()))
            running.enter_context(temporary_server(listener))
        else:
            check_connection()
        yield
