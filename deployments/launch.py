"""Run a flow in this process, with the Prefect server that there is, or with none.

Prefect takes seconds to import, so nothing here imports it before it is needed.
"""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec

from cloudir._environment import keep_off_the_proxy
from cloudir.deployments.local_server import await_health, running_server, temporary_server
from cloudir.errors import CloudirError, PartlyFailedError, Problem, describe
from cloudir.settings import Settings, home_folder
from cloudir.store.files import BusyError, check_space
from cloudir.tasks.environment import configure_prefect
from cloudir.watchdog import watchdog

if TYPE_CHECKING:
    from prefect import Flow

_log = logging.getLogger(__name__)
_Parameters = ParamSpec("_Parameters")


def launch(
    settings: Settings,
    flow: "Flow[_Parameters, Any]",
    /,
    *arguments: _Parameters.args,
    **named: _Parameters.kwargs,
) -> list[Problem]:
    """Returns the flow's problems."""
    from cloudir.tasks.step import runnable

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup has SIGHUP ignored
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    _log.info("Starting %s in %s", flow.name.replace("-", " "), settings.home)
    check_space(settings.home)  # before Prefect, whose own errors would not name the cause
    needs_server = bool(settings.operations.dask_scheduler)  # workers report to one
    with watchdog(), prefect_server(settings.home, needs_server):
        check_connection()
        try:
            problems: list[Problem] = runnable(flow)(*arguments, **named)
        except PartlyFailedError as error:
            return error.problems
        return problems


@contextmanager
def prefect_server(home: Path, is_needed: bool = False) -> Iterator[None]:
    """Use the server in PREFECT_API_URL, else that of `serve`, else a temporary one if needed."""
    configure_prefect(home)
    from prefect.settings import temporary_settings

    from cloudir.tasks.step import is_recorded

    api = None
    if not is_recorded():
        if server := running_server(home):
            await_health(*server)
            api = server[1]
        elif is_needed:
            check_space(home)
            api = temporary_server()
    if api:
        keep_off_the_proxy(api)
    with temporary_settings({"api.url": api} if api else {}):
        yield


@contextmanager
def alerting(job: str) -> Iterator[None]:
    """Report what stops an unattended command outside its flow, such as a typo in the settings."""
    try:
        yield
    except BusyError:
        raise
    except Exception as error:
        with ExitStack() as connected:
            with suppress(OSError, CloudirError):  # the first error is the one to show
                connected.enter_context(prefect_server(home_folder()))  # it holds the saved blocks
            from cloudir.tasks.alerts import report_stop

            report_stop(job, error)
        raise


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
