"""What writing the site costs on a first and on a quiet night, and how large its pages are.

    python -m benchmarks.site_writing HOME [--items 20000] [--keep FOLDER]

HOME is an evaluated home. It is copied, and not changed. With --items, a crawled home will do: its
sources are repeated as in leaderboard.py, and eight models answer every item in 100 words.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.leaderboard import fill
from cloudir.publishing.site import writer
from cloudir.store.engine import run
from cloudir.store.live import Store

LONG_ANSWERS = "UPDATE internal.answers SET text = repeat('sixes ', 100) WHERE rank = 1"
# The first page of the list of incidents loads this many files of the index.
LISTED_FILES = 4


def timed(home: Path) -> tuple[float, float]:
    wall, processor = time.perf_counter(), time.process_time()
    writer.write(home)
    return time.perf_counter() - wall, time.process_time() - processor


def print_sizes(site: Path) -> None:
    sizes = {path: path.stat().st_size for path in site.rglob("*") if path.is_file()}
    print(f"{len(sizes):,} files, {sum(sizes.values()) / 1e6:.1f} MB")
    shared = sum(sizes[path] for path in site.glob("static/*"))
    listed = sorted(sizes[path] for path in site.glob("search/entries-*"))[-LISTED_FILES:]
    sizes[site / "incidents.html"] += sum(listed)
    print("The largest pages, each with all the site's scripts and styles:")
    for pattern in ("index.html", "incidents.html", "*.html", "boards/*/*", "incidents/*"):
        path = max(site.glob(pattern), key=sizes.get)
        print(f"  {path.relative_to(site)}: {(sizes[path] + shared) / 1000:.0f} KB")
    print(f"  any page: {(max(map(sizes.get, site.rglob('*.html'))) + shared) / 1000:.0f} KB")
    words = max(sizes[path] for path in site.glob("search/words-*"))
    print(f"A word that is searched for loads {words / 1000:.0f} KB of the index at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--items", type=int)
    parser.add_argument("--keep", type=Path, help="a new folder for the site")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        if options.items:
            print(f"{fill(options.home, home, options.items):,} items")
            with Store(home).transaction() as session:
                run(session.connection, LONG_ANSWERS)
            Store(home).publish()
        else:
            not_site = shutil.ignore_patterns("site")
            shutil.copytree(options.home, home, ignore=not_site, dirs_exist_ok=True)
        first, quiet = timed(home), timed(home)
        print_sizes(home / "site")
        if options.keep:
            shutil.move(home / "site", options.keep)
    for clock, full, rest in zip(("wall", "processor"), first, quiet, strict=True):
        print(f"{clock}: first {full:.2f} s, quiet {rest:.2f} s, ratio {rest / full:.3f}")


if __name__ == "__main__":
    main()
