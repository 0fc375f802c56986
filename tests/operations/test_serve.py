import os
import signal
import socket
import subprocess
import sys

import httpx
import psutil
import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def ports(configure):
    prefect, web = free_port(), free_port()
    configure(f"[operations]\nprefect_port = {prefect}\n[annotation]\nport = {web}")
    return prefect, web


def serve():
    environment = {name: value for name, value in os.environ.items() if "PREFECT" not in name}
    command = [sys.executable, "-m", "cloudir", "serve"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, text=True, **pipes)


@pytest.mark.slow
def test_serve_starts_everything_and_a_signal_leaves_nothing(ports):
    prefect, web = (f"http://127.0.0.1:{port}" for port in ports)
    with serve() as served:
        try:
            printed = "".join(served.stdout.readline() for _ in range(3))
            registered = httpx.post(f"{prefect}/api/deployments/filter", timeout=60).json()
            page = httpx.get(web, timeout=60)
            children = psutil.Process(served.pid).children(recursive=True)
        finally:
            served.send_signal(signal.SIGINT)
        complaints = served.stderr.read()
    assert (served.returncode, "Traceback" in complaints) == (0, False)
    assert all(part in printed for part in (f"{prefect}/v2/", web, "03:00 UTC"))
    assert {each["entrypoint"].rpartition(".")[2] for each in registered} == {
        "refresh", "crawl", "forecast", "evaluate", "backup",
    }  # fmt: skip
    assert not page.is_server_error
    assert children
    _, left = psutil.wait_procs(children, timeout=15)
    assert [child for child in left if child.status() != psutil.STATUS_ZOMBIE] == []
