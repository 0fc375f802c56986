"""How near a crawl comes to what the hosts allow, how it grows, and what a hanging site costs.

    python benchmarks/crawl.py fetch http://127.0.0.1:8900 --latency 50
    python benchmarks/crawl.py scale http://127.0.0.1:8901 --copies 27
    python benchmarks/crawl.py hang http://127.0.0.1:8902

The address is a mirror of recorded status pages that counts requests at /_stats, and serves one
site as each copy-N.example. For `fetch` it delays each reply by the latency given. For `hang` it
delays each reply a little, and never answers for copy-0.example.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import date
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from cloudir.settings import load_settings
from cloudir.settings.sources import BUILT_IN_SOURCES
from cloudir.sources.crawler import Crawler
from cloudir.sources.http_client import CONNECTIONS_PER_HOST
from cloudir.store.snapshot import connect


class Night(NamedTuple):
    seconds: float  # of processor time
    megabytes: float
    incidents: int


def requests(mirror: str) -> Counter[str]:
    with urlopen(f"{mirror}/_stats") as reply:
        return Counter(json.load(reply)["requests"])


async def fetch_everything() -> None:
    settings = load_settings()
    async with Crawler(settings, list(settings.chosen_sources())) as crawler:
        found = await asyncio.gather(*(crawler.crawl(site, None) for site in crawler.sites))
    if problems := [str(problem) for problems in found for problem in problems]:
        sys.exit("\n".join(problems))


def fetch(mirror: str, latency_ms: float) -> None:
    """Fetch, parse and store all the built-in sources, into a new home."""
    before, started = requests(mirror), time.perf_counter()
    asyncio.run(fetch_everything())
    took, made = time.perf_counter() - started, requests(mirror) - before
    [(host, most)] = made.most_common(1)
    ideal = most * latency_ms / 1000 / CONNECTIONS_PER_HOST
    print(f"{made.total():,} requests in {took:.1f} s, with {time.process_time():.1f} s of CPU")
    print(f"{host} alone allows {ideal:.1f} s for its {most:,}: ratio {took / ideal:.2f}")


def use_copies(home: Path, count: int) -> None:
    entries = [f"[sources.{name}]\nenabled = false" for name in BUILT_IN_SOURCES] + [
        f'[sources.copy-{n}]\nkind = "statuspage"\nurls = ["https://copy-{n}.example"]'
        for n in range(count)
    ]
    home.mkdir()
    (home / "cloudir.toml").write_text("\n".join(entries), encoding="utf-8")
    os.environ["CLOUDIR_HOME"] = str(home)


def night() -> Night:
    """A whole `cloudir crawl`, from fetching to items."""
    process = subprocess.Popen(
        [sys.executable, "-m", "cloudir", "crawl"], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The crawl failed.")
    with connect(load_settings().home) as snapshot:
        [(incidents,)] = snapshot.sql("SELECT sum(revision) FROM incidents").fetchall()
    result = Night(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, incidents)
    print(
        f"{incidents:,} incidents: {result.seconds:.1f} s, {result.megabytes:,.0f} MB", flush=True
    )
    return result


def scale(scratch: Path, copies: int) -> None:
    """A first night of a ninth of the sites, one of them all, and then a quiet night."""
    use_copies(scratch / "small", max(1, copies // 9))
    small = night()
    use_copies(scratch / "large", copies)
    large, quiet = night(), night()
    seconds, memory, data = (after / before for before, after in zip(small, large, strict=True))
    share = quiet.seconds / large.seconds
    print(f"{data:.1f} times the data: {seconds:.1f} times the time, {memory:.1f} the memory")
    print(f"A quiet night takes {share:.1%} of the first")
    targets = {
        "under 2 GB": large.megabytes < 2000,
        "no faster than the data": max(seconds, memory) <= data,
        "a quiet night under 3%": share < 0.03 and quiet.incidents == large.incidents,
    }
    if missed := [target for target, holds in targets.items() if not holds]:
        sys.exit(f"Missed: {'; '.join(missed)}.")


async def seconds_to_fetch(sources: list[str]) -> float:
    """How long the last of the sources takes for its recent incidents, beside the others."""
    async with Crawler(load_settings(), sources) as crawler:
        started = time.perf_counter()
        *others, last = (
            asyncio.create_task(crawler.crawl(site, date(2026, 1, 1))) for site in crawler.sites
        )
        if await last or any(other.done() for other in others):
            sys.exit("The mirror must hang for copy-0.example, and only for it.")
        took = time.perf_counter() - started
        for other in others:
            other.cancel()
    return took


def hang(scratch: Path) -> None:
    use_copies(scratch / "home", 3)
    alone = asyncio.run(seconds_to_fetch(["copy-1"]))
    beside = asyncio.run(seconds_to_fetch(["copy-0", "copy-2"]))
    print(f"Alone {alone:.1f} s, beside a hanging site {beside:.1f} s: ratio {beside / alone:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["fetch", "scale", "hang"])
    parser.add_argument("mirror")
    parser.add_argument("--latency", type=float, default=50, metavar="MS")
    parser.add_argument("--copies", type=int, default=27)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(CLOUDIR_HOME=scratch, CLOUDIR_MIRROR=options.mirror)
        if options.what == "fetch":
            fetch(options.mirror, options.latency)
        elif options.what == "scale":
            scale(Path(scratch), options.copies)
        else:
            hang(Path(scratch))


if __name__ == "__main__":
    main()
