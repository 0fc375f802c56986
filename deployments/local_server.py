"""The Prefect server of `serve`, which other commands find by a file, or of one command."""

import atexit
import json
import logging
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import httpx
import psutil

from cloudir.atomic import write_atomically
from cloudir.errors import CloudirError
from cloudir.watchdog import end, supervised

_START_SECONDS = 180
# What only the UI, the schedules and automations need. `serve` makes up for it on the same records.
_LEFT_OUT = (
    "PREFECT_SERVER_UI_ENABLED",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION",
    "PREFECT_SERVER_SERVICES_SCHEDULER_ENABLED",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED",
)


def running_server(home: Path) -> tuple[psutil.Process, str] | None:
    """The process and API address of the home's server, if one is running."""
    with suppress(OSError, ValueError, psutil.Error):
        details = json.loads(_server_file(home).read_bytes())
        process = psutil.Process(details["pid"])
        # Ids are reused, and a copied home names another home's server.
        is_ours = process.cwd() == str(_server_file(home).parent.resolve())
        if is_ours and process.create_time() == details["created"]:
            return process, details["api"]
    return None


@contextmanager
def local_server(home: Path, host: str, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Run the server until the block ends. The caller holds the lock of `serve`."""
    if orphan := running_server(home):
        end([orphan[0]])
    listen(host, port, "prefect_port under [operations]").close()
    _server_file(home).parent.mkdir(parents=True, exist_ok=True)
    folder, api = _server_file(home).parent, api_address(host, port)
    # Ctrl-C leaves it up until the runs are marked as stopped.
    with supervised(_command(host, port), cwd=folder, stdout=subprocess.DEVNULL) as server:
        process = psutil.Process(server.pid)
        try:
            details = {"pid": server.pid, "created": process.create_time(), "api": api}
            write_atomically(_server_file(home), json.dumps(details).encode())
            await_health(process, api)
            yield server
        finally:
            _server_file(home).unlink(missing_ok=True)


@cache
def temporary_server() -> str:
    """The address of a server that no other command finds, on the same records as `serve`'s.

    It lasts as long as this process, since Prefect sends its last logs and states on exit.
    """
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host, port = probe.getsockname()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = os.environ | dict.fromkeys(_LEFT_OUT, "false")
    running = ExitStack()
    atexit.register(running.close)
    server = running.enter_context(supervised(_command(host, port), environment, **quiet))
    await_health(psutil.Process(server.pid), api := api_address(host, port))
    return api


def _command(host: str, port: int) -> list[str]:
    return [sys.executable, "-P", "-m", "cloudir.deployments.prefect_server", host, str(port)]


def api_address(host: str, port: int) -> str:
    """Where others reach a server that listens on `host`."""
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http://[{name}]:{port}/api" if ":" in name else f"http://{name}:{port}/api"


def listen(host: str, port: int, setting: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise CloudirError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Stop what uses that port, or "
            f"set {setting}."
        ) from None


def is_healthy(api: str) -> bool:
    """Our servers speak plain HTTP, and loading certificates at each look slows their start."""
    try:
        return httpx.get(f"{api}/health", timeout=10, trust_env=False, verify=False).is_success
    except httpx.HTTPError:
        return False


def await_health(server: psutil.Process, api: str) -> None:
    deadline = time.monotonic() + _START_SECONDS
    if not is_healthy(api):
        logging.getLogger(__name__).info("Waiting for the Prefect server to start")
    while not is_healthy(api):
        if psutil.wait_procs([server], timeout=0.25)[0] or time.monotonic() > deadline:
            raise CloudirError(
                "The Prefect server did not start. cloudir serve prints its error. If its records "
                "are damaged, delete the home's folder prefect: it holds no results."
            )


def _server_file(home: Path) -> Path:
    return home / "prefect" / "server.json"
