"""Replay nights of the bundled sample twice: as they are, and with a fault on a third of them.

    python -m benchmarks.soak [--nights 60] [--seed 0]

It fails unless both homes end with the same data, each new problem gave one alert, no other night
gave any, `status` failed after just the bad nights, and no process is left. To be quick, a home's
nights share a process until it is killed, and answers are scored by ROUGE-L alone. A limit on the
size of files stands for a full disk. It uses the Prefect server in PREFECT_API_URL, or starts one.
"""

import argparse
import multiprocessing
import os
import random
import resource
import socket
import sys
import tempfile
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from benchmarks.nights import rows
from cloudir.cli import _collect_garbage_seldom
from cloudir.deployments.launch import alerting, configure_prefect, launch
from cloudir.deployments.local_server import api_address, local_server
from cloudir.errors import CloudirError
from cloudir.records import text_hash
from cloudir.sample import SampleSites, demo_settings
from cloudir.sample.sites import Report, load_reports
from cloudir.scoring import metrics
from cloudir.settings import load_settings
from cloudir.settings.models import BASELINES
from cloudir.store.health import marker_path
from cloudir.store.status import statuses
from tests.support.chat_server import ChatServer, choice, error

FAULTS = ("kill", "full disk", "broken site", "dead model", "typo")
FIRST_NIGHT = datetime(2026, 4, 1, tzinfo=UTC)
COMPARED = {
    "reports": "SELECT * EXCLUDE (first_seen_at) FROM incidents",
    "labels": "FROM labels",
    "items": "FROM items",
    "scores": "FROM scores",
}


def start_process(home: Path, mirror: str) -> None:
    _collect_garbage_seldom()
    os.environ.update(CLOUDIR_HOME=str(home), CLOUDIR_MIRROR=mirror)
    configure_prefect(home)
    metrics.METRICS = ("rouge_l",)


def refresh(largest_file: int) -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, resource.RLIM_INFINITY))
    with suppress(CloudirError), alerting("refresh"):
        launch(load_settings(), "refresh.refresh")
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def status_fails() -> bool:
    """After a look for killed runs, such as `serve` takes every few seconds."""
    from cloudir.deployments.runner import report_killed_runs

    try:
        report_killed_runs((settings := load_settings()).home)
        return any(row.is_alarm for row in statuses(settings))
    except CloudirError:
        return True


def spread_over(nights: int) -> list[Report]:
    """The sample's year in so many days. Each site has its first report from the start."""
    reports, hosts, spread = sorted(load_reports(), key=lambda each: each.start), set(), []
    first, last = reports[0].start.date(), reports[-1].start.date()
    for report in reports:
        day = int((report.start.date() - first) / (last - first) * (nights - 3))
        date = (FIRST_NIGHT + timedelta(days=day if report.host in hosts else -3)).date()
        spread.append(replace(report, start=datetime.combine(date, report.start.timetz())))
        hosts.add(report.host)
    return spread


def draw_faults(nights: int, dice: random.Random) -> dict[int, str]:
    """Never three in a row, nor on the first or last night. A model dies when it has work."""
    days = {(r.end - FIRST_NIGHT).days + 1 for r in spread_over(nights) if r.cause and r.fix}
    while True:
        bad = dice.sample(range(1, nights - 1), nights // 3)
        faults = {night: FAULTS[number % len(FAULTS)] for number, night in enumerate(bad)}
        has_work = all(night in days for night in bad if faults[night] == "dead model")
        if has_work and not any({night + 1, night + 2} <= set(bad) for night in bad):
            return faults


class Installation:
    """A home, with its own sites, model and webhook."""

    def __init__(self, home: Path, running: ExitStack) -> None:
        self.home, self.fault, self.has_struck = home, None, False
        self.sites = running.enter_context(SampleSites())
        self.sites.page = lambda address, page=self.sites.page: (
            None if "orvane" in address and self.strikes("broken site") else page(address)
        )
        self.webhook = running.enter_context(ChatServer(lambda _: (200, {})))
        self.settings = (
            demo_settings().partition("[models.")[0]
            + "".join(f"[models.{name}]\nenabled = false\n" for name in BASELINES)
            + running.enter_context(ChatServer(self.answer)).entry("loopback")
            + f'modes = ["zero-shot"]\n[alerts]\nwebhook = "{self.webhook.url}"\n'
        )
        home.mkdir()
        self.restart()
        running.callback(lambda: self.process.shutdown())

    def restart(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.process = ProcessPoolExecutor(1, spawn, start_process, (self.home, self.sites.address))

    def strikes(self, fault: str) -> bool:
        self.has_struck |= self.fault == fault
        return self.fault == fault

    def answer(self, body: dict) -> object:
        if self.strikes("dead model"):
            return error(503, "No server is available.")
        prompt = body["messages"][-1]["content"]
        dice = random.Random(text_hash(prompt))
        return [choice(" ".join(dice.choices(prompt.split(), k=12)), -1)] * body.get("n", 1)

    def night(self, fault: str | None, seconds_to_kill: float) -> tuple[list[str], bool]:
        """The alerts' subjects, and whether `status` fails."""
        self.fault, self.has_struck = fault, False
        self.webhook.requests.clear()
        typo = "[evaluation\n" * self.strikes("typo")
        (self.home / "cloudir.toml").write_text(typo + self.settings)
        process = psutil.Process(self.process.submit(os.getpid).result())
        largest_file = 100_000 if self.strikes("full disk") else resource.RLIM_INFINITY
        run = self.process.submit(refresh, largest_file)
        if fault == "kill":
            while not (run.done() or marker_path(self.home, "refresh").exists()):
                time.sleep(0.02)
            seconds_to_kill += sum(process.cpu_times()[:2])
            while not run.done() and sum(process.cpu_times()[:2]) < seconds_to_kill:
                time.sleep(0.02)
            if not run.done() and self.strikes("kill"):
                process.kill()
        try:
            run.result()
        except BrokenExecutor:
            self.restart()
        fails = self.process.submit(status_fails).result()
        return [alert["subject"] for alert in self.webhook.requests], fails


def replay(place: Installation, nights: int, faults: dict[int, str], dice: random.Random) -> int:
    """Prints each night, and counts those with the wrong alerts or the wrong status."""
    reports, wrong, last = spread_over(nights), 0, None
    for night in range(nights):
        place.sites.today = today = FIRST_NIGHT + timedelta(days=night)
        place.sites.reports = [report for report in reports if report.end < today]
        alerts, fails = place.night(faults.get(night), dice.uniform(0, 1.5))
        fault = faults.get(night) if place.has_struck else None
        is_new = fault is not None and (fault != last or fault == "kill")
        is_right, last = (len(alerts), fails) == (is_new, fault is not None), fault
        wrong += not is_right
        verdict = "right" if is_right else "WRONG"
        print(f"{place.home.name} {night}: {verdict}, {fault=}, {fails=}, {alerts=}", flush=True)
    return wrong


def processes_in(folder: Path) -> list[psutil.Process]:
    found = psutil.process_iter(["environ"])
    return [p for p in found if str(folder) in (p.info["environ"] or {}).get("CLOUDIR_HOME", "")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    dice = random.Random(options.seed)
    plans = {"calm": {}, "faulty": draw_faults(options.nights, dice)}
    print(sorted(plans["faulty"].items()), flush=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(CLOUDIR_HOME=name, PREFECT_HOME=str(folder / "prefect"))
        with ExitStack() as running, ThreadPoolExecutor() as threads:
            if not os.environ.get("PREFECT_API_URL"):
                with socket.create_server(("127.0.0.1", 0)) as probe:
                    port = probe.getsockname()[1]
                os.environ["PREFECT_API_URL"] = api_address("127.0.0.1", port)
                running.enter_context(local_server(folder, "127.0.0.1", port))
            replays = [
                threads.submit(
                    replay,
                    Installation(folder / home, running),
                    options.nights,
                    faults,
                    random.Random(options.seed),
                )
                for home, faults in plans.items()
            ]
            wrong = sum(each.result() for each in replays)
        # Python's own helper for spawned processes ends with this one.
        left = [p for p in processes_in(folder) if "resource_tracker" not in str(p.cmdline())]
        calm, faulty = (rows(folder / home, COMPARED) for home in plans)
    differing = [name for name in COMPARED if calm[name] != faulty[name] or not calm[name]]
    print({name: each.total() for name, each in calm.items()})
    print(f"Wrong nights: {wrong}. Data that differs: {differing}. Processes left: {len(left)}.")
    sys.exit(bool(wrong or differing or left))


if __name__ == "__main__":
    main()
