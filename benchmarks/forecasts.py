"""Step a recording through three months with a loopback model, and check the forecasts.

    python -m benchmarks.forecasts REPLAY [--home FOLDER] [--source NAME]...

REPLAY is a program that serves the recorded status sites. It prints its address, and with
`--as-of DAY` serves them as they were on that day. A second model joins on the last day.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from cloudir.deployments.launch import launch
from cloudir.evaluation import seals
from cloudir.settings import load_settings
from cloudir.store.adhoc import ask
from tests.support.chat_server import ChatServer

FIRST, LAST, STEP = date(2026, 2, 1), date(2026, 5, 1), timedelta(days=3)
COUNTS = "SELECT model, task, state, count(*) AS n FROM forecasts GROUP BY ALL ORDER BY ALL"
RESOLVED = """
SELECT DISTINCT forecast.source, post_id, forecast.sealed_at, reference
FROM internal.forecast_answers AS forecast
JOIN internal.seals USING (model, item_id)
WHERE state = 'resolved'
"""


@contextmanager
def replay(program: str, day: date) -> Iterator[None]:
    command = [sys.executable, program, "--as-of", str(day)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            os.environ["CLOUDIR_MIRROR"] = server.stdout.readline().strip()
            yield
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replay")
    parser.add_argument("--home", type=Path, default=None, help="an empty folder, to keep the run")
    parser.add_argument("--source", action="append", help="the five default ones if left out")
    options = parser.parse_args()
    days = [*(FIRST + n * STEP for n in range((LAST - FIRST) // STEP + 1)), LAST]
    with tempfile.TemporaryDirectory() as scratch, ChatServer() as model:
        home = options.home or Path(scratch)
        home.mkdir(exist_ok=True)
        os.environ["CLOUDIR_HOME"] = str(home)
        for day in days:
            entries = model.entry("early") + model.entry("newcomer") * (day == LAST)
            (home / "cloudir.toml").write_text(entries, encoding="utf-8")
            with replay(options.replay, day):
                settings, since = load_settings(), FIRST - timedelta(days=120)
                problems = launch(settings, "crawl.crawl", sources=options.source, since=since)
                problems += launch(settings, "forecast.forecast")
            print(day, *(problem for problem in problems if problem.failed), flush=True)
        for row in ask(home, COUNTS)[1]:
            print(*row.values())
        contents = seals.verify_home(home)
        print(f"The chain verifies: {len(contents)} files, to {seals.newest_hash(contents)}")


if __name__ == "__main__":
    main()
