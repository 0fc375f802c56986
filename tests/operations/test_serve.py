import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psutil
import pytest

from tests.support.chat_server import ChatServer


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def ports(configure):
    prefect, web = free_port(), free_port()
    configure(f"[operations]\nprefect_port = {prefect}\n[annotation]\nport = {web}")
    return prefect, web


def start(*arguments):
    environment = {name: value for name, value in os.environ.items() if "PREFECT" not in name}
    command = [sys.executable, "-m", "cloudir", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, text=True, **pipes)


@pytest.fixture
def evaluation(crawled, configure):
    """Starts `cloudir evaluate`, and gives its process once its model has been asked."""
    was_asked, may_answer = threading.Event(), threading.Event()

    def respond(body):
        was_asked.set()
        may_answer.wait(300)
        return 500, {}

    @contextmanager
    def running():
        was_asked.clear()
        with start("evaluate", "--model", "m", "--mode", "zero-shot", "--limit", "1") as command:
            try:
                assert was_asked.wait(120)
                yield command
            finally:
                command.kill()

    with ChatServer(respond) as server:
        configure(server.entry("m"))
        yield running
        may_answer.set()


def ending_of(command):
    """Its exit code, and what it printed after its progress."""
    complaints = command.communicate(timeout=60)[1]
    return command.returncode, complaints.rpartition(" to do\n")[2].partition(", so it ends")[0]


def submit_forms(api, deployment):
    """At once, so that each reads Prefect's records while another writes. None is due yet."""
    state = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2099-01-01T00:00:00Z"}}
    path = f"/deployments/{deployment['id']}/create_flow_run"
    with ThreadPoolExecutor(5) as threads:
        replies = threads.map(lambda _: api.post(path, json={"state": state}), range(20))
        return {reply.status_code for reply in replies}


@pytest.mark.slow
def test_serve_takes_forms_ends_commands_and_leaves_nothing(evaluation, ports, home):
    prefect, web = (f"http://127.0.0.1:{port}" for port in ports)
    with start("serve") as served, httpx.Client(base_url=f"{prefect}/api", timeout=90) as api:
        try:
            printed = "".join(served.stdout.readline() for _ in range(3))
            registered = api.post("/deployments/filter").json()
            page = httpx.get(web, timeout=60)
            assert submit_forms(api, registered[0]) == {201}
            with evaluation() as command:
                api.delete(f"/flow_runs/{(home / 'store' / 'evaluation.running').read_text()}")
                assert ending_of(command) == (1, "The run was deleted in the Prefect UI")
            assert not (home / "store" / "evaluation.running").exists()  # so no alert follows
            with evaluation() as command:
                children = psutil.Process(served.pid).children(recursive=True)
                served.send_signal(signal.SIGINT)
                assert ending_of(command) == (1, "The Prefect server has stopped")
                served.wait(60)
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
