"""Replace the site's folder whole, making anew only the parts whose content has changed."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A path within the site, and what the file holds.
Files = Iterable[tuple[str, str | bytes]]

_CONTENTS = ".parts.json"


@dataclass(frozen=True)
class Part:
    """Files that are kept for as long as `fingerprint` stays. With none, they never are."""

    fingerprint: str | None
    make: Callable[[], Files]


def replace_site(site: Path, parts: Mapping[str, Part]) -> None:
    draft, old = site.with_name(f".{site.name}.draft"), site.with_name(f".{site.name}.old")
    _remove(draft, old)
    try:
        earlier, contents = _read_contents(site), {}
        for name, part in parts.items():
            paths = _keep(site, draft, earlier.get(name), part) or _write(draft, part.make())
            contents[name] = {"fingerprint": part.fingerprint, "paths": paths}
        _write(draft, [(_CONTENTS, json.dumps(contents))])
        if site.exists():
            site.rename(old)
        draft.rename(site)
    finally:
        _remove(draft, old)


def _read_contents(site: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((site / _CONTENTS).read_bytes()))
    except (OSError, ValueError):
        return {}


def _keep(site: Path, draft: Path, earlier: dict[str, Any] | None, part: Part) -> list[str]:
    """Link an unchanged part's files into the draft. No paths: the part has to be made."""
    if not (earlier and part.fingerprint and part.fingerprint == earlier["fingerprint"]):
        return []
    paths: list[str] = earlier["paths"]
    if not all((site / path).is_file() for path in paths):
        return []
    for folder in {(draft / path).parent for path in paths}:
        folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        try:
            os.link(site / path, draft / path)
        except OSError:  # not every file system has hard links
            shutil.copyfile(site / path, draft / path)
    return paths


def _write(draft: Path, files: Files) -> list[str]:
    paths = []
    for path, content in files:
        (draft / path).parent.mkdir(parents=True, exist_ok=True)
        (draft / path).write_bytes(content.encode() if isinstance(content, str) else content)
        paths.append(path)
    return paths


def _remove(*folders: Path) -> None:
    for folder in folders:
        if folder.exists():
            shutil.rmtree(folder)
