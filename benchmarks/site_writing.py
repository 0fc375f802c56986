"""What writing the site costs on a quiet night, against a night when all of it is drawn.

    python benchmarks/site_writing.py HOME

HOME is an evaluated home. It is copied, and not changed.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from cloudir.publishing.site import writer


def timed(home: Path) -> tuple[float, float]:
    wall, processor = time.perf_counter(), time.process_time()
    writer.write(home)
    return time.perf_counter() - wall, time.process_time() - processor


def main(original: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        shutil.copytree(original, home, ignore=shutil.ignore_patterns("site"), dirs_exist_ok=True)
        first, quiet = timed(home), timed(home)
        files = [path for path in (home / "site").rglob("*") if path.is_file()]
        print(f"{len(files):,} files, {sum(path.stat().st_size for path in files) / 1e6:.1f} MB")
    for clock, full, rest in zip(("wall", "processor"), first, quiet, strict=True):
        print(f"{clock}: first {full:.2f} s, quiet {rest:.2f} s, ratio {rest / full:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
