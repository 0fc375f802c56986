"""Choose the built-in release's examples, freeze today's prompts and metrics, and write its hash.

Run it after changing src/cloudir/core/cases.jsonl: python benchmarks/core/freeze.py
"""

import json
import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from cloudir import core
from cloudir.evaluation.examples import Examples
from cloudir.evaluation.prompt_config import live_config
from cloudir.evaluation.selection import Benchmark
from cloudir.publishing.release import PublicItem, Release
from cloudir.scoring import pinning
from cloudir.settings import load_settings
from cloudir.store.live import Store

FOLDER = Path(core.__file__).parent


def write(name: str, content: object, indent: int) -> None:
    text = json.dumps(content, indent=indent, ensure_ascii=False)
    (FOLDER / name).write_text(f"{text}\n", encoding="utf-8")


def main() -> None:
    write("examples.json", {}, 0)  # the old ones may name a case that is gone
    public = tuple(PublicItem(**item, provisional=False) for item in core.items())
    items = [each.as_item() for each in public]
    with tempfile.TemporaryDirectory() as home:
        os.environ["CLOUDIR_HOME"] = home
        settings = load_settings()
        chooser = Examples(Store(settings.home), settings.evaluation, Benchmark(items, frozenset()))
        chosen = chooser.of(items)
    named = {key: " ".join(each.example_id for each in chosen[key]) for key in sorted(chosen)}
    write("examples.json", named, 0)
    manifest, today = core.manifest(), datetime.now(UTC)
    manifest["created_at"] = f"{today:%Y-%m-%d}T00:00:00Z"
    manifest["asking"] = live_config(settings).model_dump(mode="json")
    manifest["scoring"] = json.loads(json.dumps(pinning.freeze(settings)))
    release = Release(core.NAME, today, public, core.asking(core.items()), manifest["scoring"])
    manifest["content_hash"] = release.content_hash
    write("release.json", manifest, 1)
    print(f"{core.NAME}: {len(items):,} items, content hash {release.content_hash}")


if __name__ == "__main__":
    main()
