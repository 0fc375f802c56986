"""How long `cloudir report` takes, from start to exit, beside `cloudir leaderboard`.

    python -m benchmarks.report HOME [--items 2000] [--keep FILE]

HOME is a crawled home, and is only read. A scratch copy is filled as in leaderboard.py, with eight
models in two modes and first answers of 100 words. It exits with 1 if the report takes over 10 s.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.leaderboard import clocks, fill
from benchmarks.site_writing import LONG_ANSWERS
from cloudir.store.engine import run
from cloudir.store.live import Store

MOST_SECONDS = 10


def timed(home: Path, *arguments: object) -> list[float]:
    """By the wall's clock and the processor's."""
    command, start = [sys.executable, "-m", "cloudir", *map(str, arguments)], clocks()
    environment = os.environ | {"CLOUDIR_HOME": str(home)}
    subprocess.run(command, check=True, env=environment, stdout=subprocess.DEVNULL)
    return [end - begun for begun, end in zip(start, clocks(), strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--keep", type=Path, help="where to write the report")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        path, items = options.keep or home / "report.html", fill(options.home, home, options.items)
        with Store(home).transaction() as session:
            run(session.connection, LONG_ANSWERS)
        Store(home).publish()
        board, report = timed(home, "leaderboard"), timed(home, "report", path)
        assert path.read_text("utf-8").count('class="answer"') == 8 * items
        print(f"{items:,} items, {path.stat().st_size / 1e6:.1f} MB")
    for clock, own, other in zip(("wall", "processor"), report, board, strict=True):
        print(f"{clock}: {own:.1f} s, {own / other:.1f} times the leaderboard's")
    sys.exit(report[0] > MOST_SECONDS)


if __name__ == "__main__":
    main()
