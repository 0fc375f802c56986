"""Ten annotators at work, on a quiet home and then during a full crawl.

    python benchmarks/annotating.py MIRROR SITE [--annotators 10] [--pause 2]

MIRROR serves recorded status pages, as for CLOUDIR_MIRROR. SITE is a Statuspage site on it that is
not built in; it is crawled first, to fill the queue. At the end the web app is killed, and every
submission that it acknowledged must be in the store.
"""

import argparse
import json
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np

from cloudir.annotation import annotators
from cloudir.annotation.assignments import Assignments
from cloudir.scoring.metrics import grading_metric
from cloudir.settings import load_settings
from cloudir.store.adhoc import ask
from cloudir.store.live import Store

QUIET_SECONDS = 15
CRAWL = [sys.executable, "-m", "cloudir", "crawl"]
SERVE = """
import socket, sys, uvicorn
from cloudir.settings import load_settings
from cloudir.web.app import create_app
config = uvicorn.Config(create_app(load_settings()), log_config=None, timeout_keep_alive=600)
uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
"""


class Submission(NamedTuple):
    annotator: str
    incident_id: str
    page_seconds: float
    seconds: float


def annotate(
    client: httpx.Client, name: str, pause: float, goes_on: Callable[[], bool]
) -> list[Submission]:
    """Open a page, save a draft and submit, as the page's script does."""
    chance, done = random.Random(name), []
    while goes_on():
        page = client.get("/annotate").raise_for_status()
        time.sleep(chance.uniform(0, 2 * pause))
        if not (state := re.search(r'id="state">(.*?)</script>', page.text)):
            continue
        marks = dict(re.findall(r'data-(csrf|assignment)="(\w+)"', page.text))
        client.headers["X-CSRF-Token"] = marks["csrf"]
        path, work = f"/api/assignments/{marks['assignment']}", json.loads(state[1])["work"]
        work["spans"] = [span for span in work["spans"] if chance.random() > 0.05]
        client.post(f"{path}/draft?stamp={name}", json=work).raise_for_status()
        reply = client.post(f"{path}/label?stamp={name}", json=work).raise_for_status()
        [incident_id] = re.findall(r" · (\S+)</span>", page.text)
        seconds = (each.elapsed.total_seconds() for each in (page, reply))
        done.append(Submission(name, incident_id, *seconds))
    return done


def shift(
    title: str, clients: dict[str, httpx.Client], pause: float, goes_on: Callable[[], bool]
) -> list[Submission]:
    began = time.monotonic()
    with ThreadPoolExecutor(len(clients)) as pool:
        each_ones = pool.map(lambda name: annotate(clients[name], name, pause, goes_on), clients)
        done = [submission for submissions in each_ones for submission in submissions]
    median, p95, most = np.percentile([each.seconds for each in done], [50, 95, 100])
    page = np.percentile([each.page_seconds for each in done], 95)
    print(
        f"{title}: {len(done)} submissions in {time.monotonic() - began:.0f} s; median "
        f"{median:.3f} s, 95% under {p95:.3f} s, slowest {most:.3f} s; 95% of pages {page:.3f} s"
    )
    return done


def work_beside_a_crawl(home: Path, count: int, pause: float) -> list[Submission]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-c", SERVE, str(listener.fileno())]
        server = subprocess.Popen(command, pass_fds=[listener.fileno()])
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    try:
        clients = {}
        for name in (f"annotator-{number}" for number in range(count)):
            clients[name] = httpx.Client(base_url=address, timeout=60, trust_env=False)
            token = annotators.add(Store(home), name)
            clients[name].post("/api/sign-in", json={"token": token}).raise_for_status()
        end = time.monotonic() + QUIET_SECONDS
        done = shift("Quiet", clients, pause, lambda: time.monotonic() < end)
        with subprocess.Popen(CRAWL, stderr=subprocess.DEVNULL) as crawl:
            done += shift("During the crawl", clients, pause, lambda: crawl.poll() is None)
        if crawl.returncode:
            sys.exit(f"The crawl exited with {crawl.returncode}.")
        return done
    finally:
        server.kill()
        server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror")
    parser.add_argument("site")
    parser.add_argument("--annotators", type=int, default=10)
    parser.add_argument("--pause", type=float, default=2, help="mean seconds on an incident")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        os.environ.update(CLOUDIR_HOME=folder, CLOUDIR_MIRROR=arguments.mirror)
        entry = f'[sources.first]\nkind = "statuspage"\nurls = ["{arguments.site}"]'
        (home / "cloudir.toml").write_text(entry)
        subprocess.run([*CRAWL, "--source", "first"], check=True, capture_output=True)
        done = work_beside_a_crawl(home, arguments.annotators, arguments.pause)
        Assignments(load_settings(), grading_metric("match")).sync_with_store(closing=True)
        singles = """
            SELECT author, event_id FROM internal.labels
            JOIN internal.posts USING (source, incident_id) WHERE tier = 'single'
        """
        stored = sorted(tuple(row.values()) for row in ask(home, singles)[1])
    print(f"Acknowledged {len(done)}, stored {len(stored)}")
    if stored != sorted(each[:2] for each in done):
        sys.exit("What is stored is not what was acknowledged.")


if __name__ == "__main__":
    main()
