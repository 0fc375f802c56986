"""Replay nights of the bundled sample twice: as they are, and with a fault on a third of them.

    python -m benchmarks.soak [--nights 60] [--seed 0] [--metric rouge_l]... [--fault restore]...

A report first shows only its symptoms, so forecasts are asked, sealed and resolved too. A second
model is asked in batches, which end a night later, and never gives the same answer twice. The soak
fails unless every fault struck, both homes end with the same data, each new problem gave one
alert, no other night gave any, `status` failed after just the bad nights, every counted forecast
equals its seal, no batched request was paid for twice or left out of the costs, and no process is
left.

To be quick, one Prefect server without its background services records all the nights, and a
home's nights share a process until it is killed. Each home is a small disk in memory, so this needs
Linux's `unshare`. To move a process's clock it needs a C compiler.
"""

import argparse
import ctypes
import json
import multiprocessing
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import psutil

from benchmarks.nights import rows
from cloudir.cli import _collect_garbage_seldom
from cloudir.deployments.launch import alerting, launch
from cloudir.deployments.local_server import api_address, local_server
from cloudir.errors import CloudirError
from cloudir.evaluation import seals
from cloudir.publishing.site.forecasts import check_pages
from cloudir.records import text_hash
from cloudir.sample import SampleSites, demo_settings
from cloudir.sample.sites import Report, load_reports
from cloudir.scoring import metrics
from cloudir.settings import load_settings
from cloudir.settings.models import BASELINES
from cloudir.store.adhoc import ask
from cloudir.store.backups import back_up
from cloudir.store.health import marker_path
from cloudir.store.status import statuses
from cloudir.tasks.environment import configure_prefect
from tests.support.batch_server import BatchServer
from tests.support.chat_server import ChatServer, choice, error

# Each fault, and a word that its alert must have. One with None must give no alert.
FAULTS = {
    "kill": "killed",
    "full disk": "store",
    "broken site": "orvane",
    "dead model": "loopback",
    "typo": "settings",
    "restore": None,
    "clock ahead": None,
    "clock behind": None,
    "wrong date": None,
}
DAYS_OFF, NIGHTS_LOST = {"clock ahead": 30, "clock behind": -30}, 2
CLOCK = """#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int days_off;
int clock_gettime(clockid_t clock, struct timespec *now) {
    int failed = syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += days_off * 86400L;
    return failed;
}
"""
FIRST_NIGHT = datetime(2026, 4, 1, tzinfo=UTC)
UNTIL_EXPLAINED = timedelta(days=2)
# After a lost night, a report's first version may never have been seen.
COMPARED = {
    "reports": "SELECT * EXCLUDE (first_seen_at, revision) FROM incidents",
    "labels": "FROM labels",
    "items": "FROM items",
    "scores": "FROM scores WHERE model = 'loopback'",
    "scored in batches": "SELECT item_id, metric FROM scores WHERE model = 'batched'",
}
COUNTED = """
SELECT model, item_id, input, list(text ORDER BY rank) AS texts
FROM internal.asked JOIN internal.answers USING (request)
WHERE release = '@forecasts'
GROUP BY ALL
"""
UNCOSTED = """
SELECT request FROM internal.batch_requests JOIN internal.batches USING (key)
ANTI JOIN internal.usage USING (request)
WHERE state = 'completed'
"""


def start_process(home: Path, mirror: str, scored_by: list[str]) -> None:
    _collect_garbage_seldom()
    os.environ.update(CLOUDIR_HOME=str(home), CLOUDIR_MIRROR=mirror)
    configure_prefect(home)
    metrics.METRICS = tuple(scored_by)


def set_clock(days_off: int) -> datetime:
    ctypes.c_int.in_dll(ctypes.CDLL(os.environ["LD_PRELOAD"]), "days_off").value = days_off
    return datetime.now(UTC)


def restore(backup: Path) -> None:
    from cloudir.cli.commands.backup import restore as command

    command(backup)


def refresh() -> None:
    from cloudir.flows.refresh import refresh as flow

    with suppress(CloudirError), alerting("refresh"):
        launch(load_settings(), flow)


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
        day = int((report.start.date() - first) / (last - first) * (nights - 4))
        date = (FIRST_NIGHT + timedelta(days=day if report.host in hosts else -4)).date()
        spread.append(replace(report, start=datetime.combine(date, report.start.timetz())))
        hosts.add(report.host)
    return spread


def shown_on(today: datetime, reports: list[Report]) -> list[Report]:
    return [
        r if r.end + UNTIL_EXPLAINED < today else replace(r, cause="", fix="", prevention="")
        for r in reports
        if r.end < today
    ]


def draw_faults(nights: int, kinds: list[str], dice: random.Random) -> dict[int, str]:
    """Never three in a row, nor on the first nights or the last. A model dies when it has work."""
    days = {(r.end - FIRST_NIGHT).days + 1 for r in spread_over(nights) if r.cause and r.fix}
    while True:
        bad = dice.sample(range(NIGHTS_LOST + 1, nights - 1), nights // 3)
        faults = dict(zip(bad, kinds * nights, strict=False))
        has_work = all(night in days for night in bad if faults[night] == "dead model")
        if has_work and not any({night + 1, night + 2} <= set(bad) for night in bad):
            return faults


class Installation:
    """A home on a disk of its own, with its own sites, model and webhook."""

    def __init__(self, home: Path, options: argparse.Namespace, running: ExitStack) -> None:
        self.home, self.options, self.dice = home, options, random.Random(options.seed)
        self.fault, self.has_struck, self.shortest_night = None, False, float("inf")
        self.sites = running.enter_context(SampleSites())
        self.sites.page = lambda address, page=self.sites.page: (
            None if "orvane" in address and self.strikes("broken site") else page(address)
        )
        self.webhook = running.enter_context(ChatServer(lambda _: (200, {})))
        self.batches = running.enter_context(BatchServer())
        self.batches.respond = lambda body: [choice(f"Cause {uuid4()}", -1)] * body.get("n", 1)
        self.settings = (
            demo_settings().partition("[models.")[0]
            + "".join(f"[models.{name}]\nenabled = false\n" for name in BASELINES)
            + self.batches.entry("batched")
            + 'modes = ["zero-shot"]\nbatch = true\n'
            + running.enter_context(ChatServer(self.answer)).entry("loopback")
            + f'modes = ["zero-shot"]\n[alerts]\nwebhook = "{self.webhook.url}"\n'
        )
        home.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", home], check=True)
        running.callback(subprocess.run, ["umount", "--lazy", home])
        self.restart()

    def restart(self) -> None:
        arguments = self.home, self.sites.address, self.options.metric or ["rouge_l"]
        spawn = multiprocessing.get_context("spawn")
        self.process = ProcessPoolExecutor(1, spawn, start_process, arguments)

    def strikes(self, fault: str) -> bool:
        self.has_struck |= self.fault == fault
        return self.fault == fault

    def answer(self, body: dict) -> object:
        if self.strikes("dead model"):
            return error(503, "No server is available.")
        prompt = body["messages"][-1]["content"]
        dice = random.Random(text_hash(prompt))
        return [choice(" ".join(dice.choices(prompt.split(), k=12)), -1)] * body.get("n", 1)

    def night(self, fault: str | None, backup: Path | None) -> tuple[list[str], bool]:
        """The alerts' subjects, and whether `status` fails."""
        self.fault, self.has_struck = fault, False
        self.webhook.requests.clear()
        (self.home / "cloudir.toml").write_text("[crawl\n" * self.strikes("typo") + self.settings)
        clock = self.process.submit(set_clock, DAYS_OFF.get(fault, 0)).result()
        self.has_struck |= abs(clock - datetime.now(UTC)) > timedelta(days=1)
        self.sites.today += timedelta(days=365 * self.strikes("wrong date"))
        if self.strikes("restore"):  # last night's batch is still open
            self.process.submit(restore, backup).result()
        self.batches.end()
        filler = self.home / "filler"
        if self.strikes("full disk"):  # from the start, or once the run has used what is left
            left = self.dice.choice([0, self.dice.randrange(10**6, 2 * 10**6)])
            filler.write_bytes(bytes(shutil.disk_usage(self.home).free - left))
        process = psutil.Process(self.process.submit(os.getpid).result())
        began, run = seconds_used(process), self.process.submit(refresh)
        if fault == "kill":
            self.kill_during(run, process)
        try:
            run.result()
        except BrokenExecutor:
            self.restart()
        if not fault:
            self.shortest_night = min(self.shortest_night, seconds_used(process) - began)
        fails = self.process.submit(status_fails).result()
        filler.unlink(missing_ok=True)
        return [alert["subject"] for alert in self.webhook.requests], fails

    def kill_during(self, run: Future[None], process: psutil.Process) -> None:
        """The moment is in processor time, which other work on the machine changes little."""
        marker = marker_path(self.home, "refresh")
        while not (run.done() or marker.exists()):
            time.sleep(0.02)
        moment = seconds_used(process) + self.dice.uniform(0, 0.9) * min(self.shortest_night, 5)
        while marker.exists() and seconds_used(process) < moment:
            time.sleep(0.02)
        if marker.exists() and self.strikes("kill"):
            process.kill()

    def replay(self, faults: dict[int, str]) -> Counter[str]:
        """Prints each night. Counts the faults that struck, the alerts, and the wrong nights."""
        reports, counts, last = spread_over(self.options.nights), Counter[str](), None
        backups = {}
        for night in range(self.options.nights + 1):  # one more, to collect the last batch
            self.sites.today = FIRST_NIGHT + timedelta(days=night)
            self.sites.reports = shown_on(self.sites.today, reports)
            if faults.get(night + NIGHTS_LOST) == "restore":
                backups[night + NIGHTS_LOST] = back_up(self.home, self.home.parent / "backups")
            alerts, fails = self.night(fault := faults.get(night), backups.get(night))
            word = FAULTS.get(fault)
            is_new = word is not None and (fault != last or fault == "kill")
            named = [(word or "") in alert for alert in alerts]
            is_right = named == [True] * is_new and fails == bool(word)
            is_right |= fault == "wrong date"  # by that date the sites have long been silent
            is_right &= self.has_struck == bool(fault)
            counts.update(faults=self.has_struck, alerts=len(alerts), wrong=not is_right)
            verdict, last = "right" if is_right else "WRONG", fault
            print(f"{self.home.name} {night}: {verdict}, {fault=}, {fails=}, {alerts=}", flush=True)
        self.process.shutdown()
        return counts

    def audit(self) -> Counter[str]:
        """Counts the forecasts and the batches, and what is wrong with them."""
        site, files = self.home / "site", sorted(self.home.glob("seals/*.json"))
        check_pages(site, seals.verify_site(site))
        sealed = {
            (each["model"], each["item_id"]): (each["input"], [a["text"] for a in each["answers"]])
            for path in files
            for each in json.loads(path.read_bytes())["seals"]
        }
        counted = ask(self.home, COUNTED)[1]
        unlike = [
            r for r in counted if sealed.get((r["model"], r["item_id"])) != (r["input"], r["texts"])
        ]
        billed = Counter(json.dumps(body) for body in self.batches.billed)
        known = {row["batch_id"] for row in ask(self.home, "FROM internal.batches")[1]}
        faults = {
            "unlike their seals": len(unlike),
            "paid twice": billed.total() - len(billed),
            "forgotten": len(self.batches.batches.keys() - known)
            + len(ask(self.home, UNCOSTED)[1]),
        }
        totals = {"seals": len(sealed), "counted": len(counted), "batched": len(billed)}
        print(self.home.name, totals | faults)
        return Counter(wrong=sum(faults.values()) + (not all(totals.values())))


def seconds_used(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def processes_in(folder: Path) -> list[psutil.Process]:
    """Except Python's own helper for spawned processes, which ends with this one."""
    return [
        each
        for each in psutil.process_iter(["environ", "cmdline"])
        if str(folder) in (each.info["environ"] or {}).get("CLOUDIR_HOME", "")
        and "resource_tracker" not in str(each.info["cmdline"])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--metric", action="append", choices=metrics.METRICS)
    parser.add_argument("--fault", action="append", choices=FAULTS, help="all if left out")
    parser.add_argument("--may-mount", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.may_mount:
        os.execvp(
            "unshare", ["unshare", "-r", "-m", sys.executable, *sys.orig_argv[1:], "--may-mount"]
        )
    kinds = options.fault or list(FAULTS)
    if options.nights < max(9, 3 * len(kinds)):
        parser.error(f"These faults need {max(9, 3 * len(kinds))} nights.")
    plans = {"calm": {}, "faulty": draw_faults(options.nights, kinds, random.Random(options.seed))}
    print(sorted(plans["faulty"].items()), flush=True)
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        compiler = ["cc", "-shared", "-fPIC", "-x", "c", "-o", folder / "clock.so", "-"]
        subprocess.run(compiler, input=CLOCK, text=True, check=True)
        os.environ.update(
            LD_PRELOAD=str(folder / "clock.so"),
            CLOUDIR_HOME=str(folder),
            PREFECT_HOME=str(folder / "prefect"),
            PREFECT__SERVER_WEBSERVER_ONLY="1",
            PREFECT_API_URL=api_address("127.0.0.1", port),
        )
        places = [Installation(folder / home, options, running) for home in plans]
        with local_server(folder, "127.0.0.1", port), ThreadPoolExecutor() as threads:
            counts = list(threads.map(Installation.replay, places, plans.values()))
        left, audits = processes_in(folder), [place.audit() for place in places]
        calm, faulty = (rows(place.home, COMPARED) for place in places)
    differing = [name for name in COMPARED if calm[name] != faulty[name] or not calm[name]]
    for name in differing:
        print(f"Only in the calm home's {name}:", *calm[name] - faulty[name], sep="\n")
        print(f"Only in the faulty home's {name}:", *faulty[name] - calm[name], sep="\n")
    print({name: each.total() for name, each in calm.items()}, *map(dict, counts))
    wrong = sum(each["wrong"] for each in counts + audits)
    print(f"Wrong: {wrong}. Data that differs: {differing}. Processes left: {len(left)}.")
    sys.exit(bool(wrong or differing or left))


if __name__ == "__main__":
    main()
