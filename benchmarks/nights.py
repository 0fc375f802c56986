"""Kill refreshes of the bundled sample at seeded moments, and weigh a quiet night.

    python benchmarks/nights.py [--kills 20] [--seed 0] [--mirror ADDRESS]

With the address of recorded status pages, it weighs a quiet night of the built-in sources too.
It uses the Prefect server in PREFECT_API_URL, or starts one, as `cloudir serve` would.
"""

import argparse
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil

from cloudir.deployments.local_server import api_address, local_server
from cloudir.sample import SampleSites, demo_settings
from cloudir.store.live import Store

# The tables that are only ever added to. The others hold what is in force, and are rewritten.
HISTORY = ("revisions", "assignments", "labels", "item_versions", "answers", "pair_scores")
VIEWS = (
    "incidents EXCLUDE (first_seen_at)",
    "labels",
    "items",
    "predictions",
    "scores",
    "funnel",
    "quarantine",
    "annotation_queue",
    "leaderboard",
)


def sample_home(home: Path) -> Path:
    home.mkdir()
    (home / "cloudir.toml").write_text(demo_settings().partition("[models.")[0])
    return home


def start_refresh(home: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-m", "cloudir", "refresh"],
        env=os.environ | {"CLOUDIR_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def refresh(home: Path) -> float:
    """Its processor seconds, which other work on the machine disturbs less than the clock."""
    before = sum(os.times()[2:4])
    if code := start_refresh(home).wait():
        sys.exit(f"A refresh of {home} exited with {code}.")
    return sum(os.times()[2:4]) - before


def weigh_quiet_night(home: Path, first: float) -> None:
    quiet = refresh(home)
    print(
        f"{home.name}: first night {first:.1f} s, quiet night {quiet:.1f} s: "
        f"ratio {quiet / first:.3f}",
        flush=True,
    )


def kill_after(home: Path, seconds: float) -> bool:
    """Kill a refresh once it has used so many processor seconds. Says if it was still going."""
    run = start_refresh(home)
    while run.poll() is None and sum(psutil.Process(run.pid).cpu_times()[:2]) < seconds:
        time.sleep(0.01)
    if run.poll() is None:
        os.killpg(run.pid, signal.SIGKILL)
    return run.wait() == -signal.SIGKILL


def rows(home: Path, queries: dict[str, str]) -> dict[str, Counter[str]]:
    """Read from a copy, so that the rerun meets the store as the kill left it."""
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(home, copy, dirs_exist_ok=True)
        with Store(Path(copy)).transaction() as session:
            return {
                name: Counter(map(rounded, session.connection.sql(query).fetchall()))
                for name, query in queries.items()
            }


def rounded(row: tuple[object, ...]) -> str:
    # A mean's last digits depend on the order of its terms.
    return repr([round(value, 3) if isinstance(value, float) else value for value in row])


def history(home: Path) -> dict[str, Counter[str]]:
    return rows(home, {table: f"FROM internal.{table}" for table in HISTORY})


def views(home: Path) -> dict[str, Counter[str]]:
    parts = (view.partition(" ") for view in VIEWS)
    return rows(home, {name: f"SELECT * {exclusion} FROM {name}" for name, _, exclusion in parts})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mirror", metavar="ADDRESS")
    options = parser.parse_args()
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        if not os.environ.get("PREFECT_API_URL"):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
            os.environ["PREFECT_HOME"] = str(folder / "prefect")
            os.environ["PREFECT_API_URL"] = api_address("127.0.0.1", port)
            running.enter_context(local_server(folder, "127.0.0.1", port))
        if options.mirror:
            os.environ["CLOUDIR_MIRROR"] = options.mirror
            weigh_quiet_night(folder / "recording", first=refresh(folder / "recording"))
        os.environ["CLOUDIR_MIRROR"] = running.enter_context(SampleSites()).address
        undisturbed = sample_home(folder / "sample")
        first = refresh(undisturbed)
        expected, sizes = views(undisturbed), history(undisturbed)
        weigh_quiet_night(undisturbed, first)
        dice, faults = random.Random(options.seed), 0
        for number in range(options.kills):
            home = folder / f"killed-{number}"
            while not kill_after(sample_home(home), (share := dice.random()) * first):
                shutil.rmtree(home)  # it ended before that moment
            committed = history(home)
            refresh(home)
            kept, seen = history(home), views(home)
            lost = sum((committed[table] - kept[table]).total() for table in HISTORY)
            extra = sum(max(kept[table].total() - sizes[table].total(), 0) for table in HISTORY)
            differing = [name for name in expected if seen[name] != expected[name]]
            faults += bool(lost or extra or differing)
            print(
                f"at {share:4.0%}: committed "
                f"{sum(each.total() for each in committed.values())}, lost {lost}, "
                f"duplicated {extra}, views that differ {differing}",
                flush=True,
            )
        sys.exit(bool(faults))


if __name__ == "__main__":
    main()
