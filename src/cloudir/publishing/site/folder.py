"""Replace the site's folder whole, rebuilding only the sections whose content has changed."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cloudir.atomic import replacing

# A path within the site, and what the file holds.
Files = Iterable[tuple[str, str | bytes]]

_CONTENTS = ".parts.json"


@dataclass(frozen=True)
class Section:
    """Files that are kept while `fingerprint` is unchanged. With None, they are always rebuilt."""

    fingerprint: str | None
    make: Callable[[], Files]


def replace_site(site: Path, sections: Mapping[str, Section]) -> None:
    with replacing(site) as new:
        earlier, contents = _read_contents(site), {}
        for name, section in sections.items():
            paths = _keep(site, new, earlier.get(name), section) or _write(new, section.make())
            contents[name] = {"fingerprint": section.fingerprint, "paths": paths}
        _write(new, [(_CONTENTS, json.dumps(contents))])


def _read_contents(site: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((site / _CONTENTS).read_bytes()))
    except (OSError, ValueError):
        return {}


def _keep(site: Path, new: Path, earlier: dict[str, Any] | None, section: Section) -> list[str]:
    """Link unchanged files into the new site. Returns no paths if they must be rebuilt."""
    if not (earlier and section.fingerprint and section.fingerprint == earlier["fingerprint"]):
        return []
    paths: list[str] = earlier["paths"]
    if not all((site / path).is_file() for path in paths):
        return []
    for folder in {(new / path).parent for path in paths}:
        folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        try:
            os.link(site / path, new / path)
        except OSError:  # not every file system has hard links
            shutil.copyfile(site / path, new / path)
    return paths


def _write(new: Path, files: Files) -> list[str]:
    paths = []
    for path, content in files:
        (new / path).parent.mkdir(parents=True, exist_ok=True)
        (new / path).write_bytes(content.encode() if isinstance(content, str) else content)
        paths.append(path)
    return paths
