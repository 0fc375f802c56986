"""Processor time and peak memory of a first crawl of the five sources, beside another checkout's.

    python -m benchmarks.labeller.speed MIRROR OTHER_CHECKOUT

It exits with 1 past twice the other's time, or 1.5 GB.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path


def crawl(name: str, checkout: Path, home: str) -> tuple[float, float]:
    own = {"PYTHONPATH": str(checkout / "src"), "CLOUDIR_HOME": home, "CLOUDIR_MIRROR": sys.argv[1]}
    command, quiet = [sys.executable, "-m", "cloudir", "crawl"], subprocess.DEVNULL
    process = subprocess.Popen(command, env=os.environ | own, stdout=quiet, stderr=quiet)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name}: the crawl failed")
    seconds, memory = used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20
    print(f"{name}: {seconds:.1f} s, {memory:.2f} GB")
    return seconds, memory


def main() -> bool:
    with tempfile.TemporaryDirectory() as other, tempfile.TemporaryDirectory() as home:
        before, _ = crawl("the other checkout", Path(sys.argv[2]), other)
        seconds, memory = crawl("this one", Path(__file__).parents[2], home)
        crawl("its quiet night", Path(__file__).parents[2], home)
    print(f"ratio {seconds / before:.2f}")
    return seconds > 2 * before or memory > 1.5


if __name__ == "__main__":
    sys.exit(main())
