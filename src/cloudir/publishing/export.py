"""Write the public data, or a release, to a folder that others can load."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from cloudir.annotation.paper import export_paper
from cloudir.annotation.paper.layout import FIELD_KEYS, KEYS, MISSING, local_time
from cloudir.errors import BadInputError
from cloudir.evaluation.prompts.export import question_rows
from cloudir.publishing import storage
from cloudir.publishing.answers import answer_files
from cloudir.publishing.card import write_card
from cloudir.publishing.datafiles import DataFormat, write_splits
from cloudir.publishing.release import PublicItem
from cloudir.publishing.release_folder import write_manifest
from cloudir.publishing.training import chats, safe_pool
from cloudir.records import LIVE
from cloudir.settings import Settings, check_names
from cloudir.store.snapshot import reading


def export_to(
    folder: Path,
    settings: Settings,
    form: DataFormat | Literal["paper", "prompts", "chat", "answers"],
    release: str,
) -> Sequence[PublicItem]:
    """Returns the items that were written."""
    with reading(settings.home) as session:
        frozen = None if release == LIVE else storage.load(session, release)
        items: Sequence[PublicItem] = (
            frozen.items if frozen else storage.public_items(session, LIVE)
        )
        if not items:
            raise BadInputError("There is no public item to export. Run cloudir crawl first.")
        with _empty_folder(folder):
            splits = {}
            if form == "prompts":
                rows = question_rows(settings, session, release)
                splits["questions"] = _write_lines(folder / "questions.jsonl", rows)
            elif form == "chat":
                items = safe_pool(items)
                rows = chats(settings, session, release, items)
                splits["train"] = _write_lines(folder / "train.jsonl", rows)
            elif form == "answers":
                answered = set()
                for name, rows in answer_files(session, release):
                    _write_lines(folder / name, rows)
                    answered |= {row["item_id"] for row in rows}
                items = [item for item in items if item.item_id in answered]
            elif form == "paper" and frozen:
                _write_as_paper(folder, items)
            elif form == "paper":
                export_paper(session, folder)
            else:
                splits = write_splits(folder, items, form)
                if frozen:
                    write_manifest(folder, frozen, form)
            write_card(folder, form, splits, items, frozen)
    return items


def export_questions(folder: Path, settings: Settings, release: str, source: str) -> int:
    """One source's questions, with no dataset card, as they may be private. Returns how many."""
    with reading(settings.home) as session:
        if release != LIVE:
            storage.load(session, release)
        check_names(
            "source", [source], {row["source"] for row in session.rows("importing.sources")}
        )
        rows = question_rows(settings, session, release, source)
    if not rows:
        raise BadInputError(f"{source} has no item to export. cloudir sources lists those that do.")
    with _empty_folder(folder):
        _write_lines(folder / "questions.jsonl", rows)
    return len(rows)


@contextmanager
def _empty_folder(folder: Path) -> Iterator[None]:
    """Nothing of the user's is overwritten, and a failure leaves nothing behind."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInputError(f"{folder} is not an empty folder. Give a new or an empty one.")
    was_there = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for path in list(folder.iterdir()) if was_there else [folder]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise


def _write_lines(path: Path, rows: Sequence[dict[str, Any]]) -> str:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return path.name


def _write_as_paper(folder: Path, items: Sequence[PublicItem]) -> None:
    """A release has items and no labels, so it fills fewer of the paper's keys."""
    sources: dict[str, dict[str, dict[str, object]]] = defaultdict(dict)
    for item in items:
        entry = sources[item.source].setdefault(item.incident_id, _paper_entry(item))
        entry[FIELD_KEYS[item.task]] = item.reference
    for source, entries in sources.items():
        (folder / f"{source}.json").write_text(json.dumps(entries, indent=2) + "\n", "utf-8")


def _paper_entry(item: PublicItem) -> dict[str, object]:
    return dict.fromkeys(KEYS, MISSING) | {
        "title": item.title or MISSING,
        "start_timezone": "UTC",
        "start_time": local_time(item.started_at) if item.started_at else MISSING,
        "summary": item.input,
        "is_confused": False,
        "is_included": True,
        "is_completed": item.tier == "consensus",
        "is_saved": True,
    }
