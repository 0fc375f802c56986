"""How near a crawl comes to what the hosts allow, and how it grows with the number of sources.

    python benchmarks/crawl.py fetch http://127.0.0.1:8900 --latency 50
    python benchmarks/crawl.py scale http://127.0.0.1:8901

The address is a mirror of recorded status pages that counts requests at /_stats. For `fetch` it
delays each reply by the latency given. For `scale` it serves one site as each copy-N.example.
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
from pathlib import Path
from urllib.request import urlopen

from cloudir.settings import load_settings
from cloudir.settings.sources import BUILT_IN_SOURCES
from cloudir.sources.crawler import Crawler
from cloudir.sources.http_client import CONNECTIONS_PER_HOST
from cloudir.sources.storage import StatusSite


def requests(mirror: str) -> Counter[str]:
    with urlopen(f"{mirror}/_stats") as reply:
        return Counter(json.load(reply)["requests"])


async def fetch_everything() -> None:
    settings = load_settings()
    sources = settings.chosen_sources()
    sites = [StatusSite(name, url) for name, source in sources.items() for url in source.urls]
    async with Crawler(settings, list(sources)) as crawler:
        problems = await asyncio.gather(*(crawler.crawl(site, None) for site in sites))
    if any(problems):
        sys.exit("\n".join(str(problem) for problem in problems if problem))


def fetch(mirror: str, latency_ms: float) -> None:
    """Fetch, parse and store all the built-in sources, into a new home."""
    before, started = requests(mirror), time.perf_counter()
    asyncio.run(fetch_everything())
    took, made = time.perf_counter() - started, requests(mirror) - before
    [(host, most)] = made.most_common(1)
    ideal = most * latency_ms / 1000 / CONNECTIONS_PER_HOST
    print(f"{made.total():,} requests in {took:.1f} s, with {time.process_time():.1f} s of CPU")
    print(f"{host} alone allows {ideal:.1f} s for its {most:,}: ratio {took / ideal:.2f}")


def crawl_copies(home: Path, count: int) -> tuple[float, float]:
    """The seconds and the peak megabytes of a whole `cloudir crawl`."""
    entries = [f"[sources.{name}]\nenabled = false" for name in BUILT_IN_SOURCES] + [
        f'[sources.copy-{n}]\nkind = "statuspage"\nurls = ["https://copy-{n}.example"]'
        for n in range(count)
    ]
    home.mkdir()
    (home / "cloudir.toml").write_text("\n".join(entries), encoding="utf-8")
    started = time.perf_counter()
    command = [sys.executable, "-m", "cloudir", "crawl"]
    process = subprocess.Popen(command, env=os.environ | {"CLOUDIR_HOME": str(home)})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The crawl failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def scale(scratch: Path) -> None:
    one, ten = crawl_copies(scratch / "one", 1), crawl_copies(scratch / "ten", 10)
    for unit, small, large in zip(("s", "MB"), one, ten, strict=True):
        print(f"one source {small:.0f} {unit}, ten {large:.0f} {unit}: ratio {large / small:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["fetch", "scale"])
    parser.add_argument("mirror")
    parser.add_argument("--latency", type=float, default=50, metavar="MS")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(CLOUDIR_HOME=scratch, CLOUDIR_MIRROR=options.mirror)
        if options.what == "fetch":
            fetch(options.mirror, options.latency)
        else:
            scale(Path(scratch))


if __name__ == "__main__":
    main()
