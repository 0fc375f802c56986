"""An exported release: write its manifest, and import it with its data files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args

import polars as pl
from pydantic import AwareDatetime, BaseModel, ValidationError

from cloudir.errors import BadInputError
from cloudir.evaluation.prompt_config import PromptConfig
from cloudir.importing.files import read_text
from cloudir.publishing import storage
from cloudir.publishing.datafiles import DataFormat, file_name, read_items
from cloudir.publishing.release import PublicItem, Release
from cloudir.store.live import Store

MANIFEST = "release.json"
_LAYOUT = 1
_COPY_AGAIN = "Nothing was stored. Copy or export the release again."


class _Layout(BaseModel):
    layout: int


class _Manifest(_Layout):
    name: str
    content_hash: str
    created_at: AwareDatetime
    format: DataFormat
    splits: list[Literal["pool", "test"]]
    asking: dict[str, Any]
    scoring: dict[str, Any]


def write_manifest(folder: Path, release: Release, form: DataFormat) -> None:
    manifest = _Manifest(
        layout=_LAYOUT,
        name=release.name,
        content_hash=release.content_hash,
        created_at=release.created_at,
        format=form,
        splits=sorted({item.split for item in release.items}),
        asking=release.asking,
        scoring=release.scoring,
    )
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")


def import_release(store: Store, folder: Path, name: str | None = None) -> tuple[Release, bool]:
    """The release, and whether it is new to this home."""
    release = _read(folder, name)
    with store.transaction() as session:
        stored_hash = storage.stored_hash_of(session, release.name)
        stored = session.rows("releases.named", release=release.name)
        if any(each["content_hash"] == release.content_hash for each in stored):
            return release, False
        if stored_hash:
            raise BadInputError(
                f"This home has another release named {release.name} ({stored_hash[:12]}, against "
                f"{release.content_hash[:12]}). Nothing was stored. Pass --name with a free name."
            )
        storage.save(session, release, imported=True)
        if storage.load(session, release.name).content_hash != release.content_hash:
            raise BadInputError(
                f"{folder} cannot be kept as it is: it repeats an item, or holds a provisional "
                f"one, or one that clashes with this home's. {_COPY_AGAIN}"
            )
    store.publish()
    return release, True


def read_export(folder: Path) -> tuple[Sequence[PublicItem], Release | None]:
    """An export's items and, if it is one, its release."""
    if (folder / MANIFEST).exists():
        release = _read(folder, None)
        return release.items, release
    paths = [
        (path, form)
        for form in get_args(DataFormat)
        for path in sorted(folder.glob(file_name("*", form)))
    ]
    if not paths:
        raise BadInputError(
            f"{folder} holds no items. Give a folder that was written by cloudir export, as "
            "parquet, jsonl or csv."
        )
    return [item for path, form in paths for item in _read_split(path, form)], None


def _read(folder: Path, name: str | None) -> Release:
    manifest = _read_manifest(folder / MANIFEST)
    items = tuple(
        item
        for split in manifest.splits
        for item in _read_split(folder / file_name(split, manifest.format), manifest.format)
    )
    release = Release(
        name or manifest.name, manifest.created_at, items, manifest.asking, manifest.scoring
    )
    if release.content_hash != manifest.content_hash:
        raise BadInputError(
            f"{folder} is damaged or was edited: its content has the hash "
            f"{release.content_hash[:12]}, but {MANIFEST} says {manifest.content_hash[:12]}. "
            + _COPY_AGAIN
        )
    return release


def _read_manifest(path: Path) -> _Manifest:
    if not path.is_file():
        raise BadInputError(
            f"{path.parent} is not a folder with a {MANIFEST}. Give one that was written by "
            "cloudir export --release NAME, as parquet, jsonl or csv."
        )
    text = read_text(path)
    try:
        if _Layout.model_validate_json(text).layout > _LAYOUT:
            raise BadInputError(f"{path} is from a newer CloudIR Live. Upgrade cloudir-live.")
        manifest = _Manifest.model_validate_json(text)
        PromptConfig.model_validate(manifest.asking)
    except ValueError as error:
        raise _damaged(path, error) from None
    return manifest


def _read_split(path: Path, form: DataFormat) -> list[PublicItem]:
    try:
        return read_items(path, form)
    except (ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise _damaged(path, error) from None


def _damaged(path: Path, error: BaseException) -> BadInputError:
    cause = str(error).partition("\n")[0]
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
    return BadInputError(f"{path} is damaged or was edited: {cause}. {_COPY_AGAIN}")
