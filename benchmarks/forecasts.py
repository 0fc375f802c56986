"""Step a recording through three months with a loopback model, and check the forecasts.

    python -m benchmarks.forecasts REPLAY [--home FOLDER]

REPLAY is a program that serves the recorded status sites. It prints its address, and with
`--as-of DAY` serves them as they were on that day. Beside it, `sites/*.jsonl.gz` has a line for
each incident, with `earlier.until` if the vendor rewrote it then. A second model joins on the
last day.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from pathlib import Path

from cloudir.deployments.launch import launch
from cloudir.evaluation import seals
from cloudir.evaluation.forecasts import states
from cloudir.settings import load_settings
from cloudir.store.adhoc import ask
from tests.support.chat_server import ChatServer

FIRST, LAST, STEP = date(2026, 2, 1), date(2026, 5, 1), timedelta(days=3)
COUNTS = "SELECT model, task, state, count(*) AS n FROM forecasts GROUP BY ALL ORDER BY ALL"
RESOLVED = """
SELECT model, incident_id, sealed_at, reference, list({'at': posted_at, 'text': text}) AS updates
FROM forecasts JOIN updates USING (source, incident_id)
WHERE state = 'resolved'
GROUP BY ALL
"""


@contextmanager
def replay(program: Path, day: date) -> Iterator[None]:
    command = [sys.executable, program, "--as-of", str(day)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            os.environ["CLOUDIR_MIRROR"] = server.stdout.readline().strip()
            yield
        finally:
            server.terminate()


def rewrites(program: Path) -> dict[str, dict]:
    """By incident, the version that the vendor replaced, and `until` when it stood."""
    found = {}
    for path in program.parent.glob("sites/*.jsonl.gz"):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            found |= {
                row["id"]: row["earlier"] for row in map(json.loads, lines) if "earlier" in row
            }
    return found


def published_at(forecast: dict, earlier: dict | None) -> datetime:
    """When the reference first stood on the site. A rewrite keeps its update's first date."""
    reference = forecast["reference"]
    if earlier and not states(json.dumps(earlier, ensure_ascii=False), reference):
        return datetime.fromisoformat(earlier["until"])
    updates = forecast["updates"]
    stating = [each["at"] for each in updates if states(each["text"], reference)]
    return min(stating or [each["at"] for each in updates])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replay", type=Path)
    parser.add_argument("--home", type=Path, help="an empty folder, to keep the run")
    options = parser.parse_args()
    days = [*(FIRST + n * STEP for n in range((LAST - FIRST) // STEP + 1)), LAST]
    with tempfile.TemporaryDirectory() as scratch, ChatServer() as model:
        home = options.home or Path(scratch)
        home.mkdir(exist_ok=True)
        os.environ["CLOUDIR_HOME"] = str(home)
        from cloudir.flows.crawl import crawl
        from cloudir.flows.forecast import forecast

        for day in days:
            entries = model.entry("early") + model.entry("newcomer") * (day == LAST)
            (home / "cloudir.toml").write_text(entries, encoding="utf-8")
            with replay(options.replay, day):
                problems = launch(load_settings(), crawl)
                problems += launch(load_settings(), forecast)
            print(day, *(problem for problem in problems if problem.failed), flush=True)
        for row in ask(home, COUNTS)[1]:
            print(*row.values())
        contents, resolved = seals.verify_home(home), ask(home, RESOLVED)[1]
    print(f"The chain verifies: {len(contents)} files, to {seals.newest_hash(contents)}")
    earlier = rewrites(options.replay)
    leads = [published_at(f, earlier.get(f["incident_id"])) - f["sealed_at"] for f in resolved]
    late = sum(lead <= timedelta(0) for lead in leads)
    newcomers = sum(forecast["model"] == "newcomer" for forecast in resolved)
    print(f"Of {len(leads)} that count, {late} were sealed after their reference was published.")
    print(f"The least lead is {min(leads)}. The model of the last day has {newcomers} that count.")
    sys.exit(bool(late or newcomers))


if __name__ == "__main__":
    main()
