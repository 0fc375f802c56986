"""Write the public data, or a release, to a folder that others can load."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal

from cloudir.annotation.paper.export import export_paper, new_entry, write_files
from cloudir.annotation.paper.layout import FIELD_KEYS, local_time
from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.prompt_config import prompt_config_of
from cloudir.evaluation.prompts import conversation
from cloudir.evaluation.selection import read_benchmark, read_findings
from cloudir.publishing import storage
from cloudir.publishing.card import write_card
from cloudir.publishing.datafiles import DataFormat, write_splits
from cloudir.publishing.release import PublicItem
from cloudir.publishing.release_folder import write_manifest
from cloudir.publishing.training import chats, safe_pool
from cloudir.records import ALL, FORECASTS, LIVE, Item, text_hash
from cloudir.settings import Settings
from cloudir.store.session import Session
from cloudir.store.snapshot import reading


def export_to(
    folder: Path,
    settings: Settings,
    form: DataFormat | Literal["paper", "prompts", "chat", "answers"],
    chosen: ItemFilter,
) -> int:
    """Returns how many items were written. Only all of a release can be imported as one."""
    release = chosen.release
    if release == FORECASTS:
        raise BadInputError("Forecasts are published with their seals, on the results site.")
    with reading(settings.home) as session:
        chosen.check(session, settings)
        ids = set(chosen.choose(session))
        frozen = None if release == LIVE else storage.load(session, release)
        public = frozen.items if frozen else storage.public_items(session, LIVE)
        items = [item for item in public if item.item_id in ids]
        if set(chosen.sources) - {ALL} and len(ids) > len(items):
            return _export_private(folder, form, question_rows(settings, session, chosen))
        if not public:
            raise BadInputError("There is no public item to export. Run cloudir crawl first.")
        if not items:
            raise BadInputError("No public item passes these filters. Widen them.")
        with _empty_folder(folder):
            splits = {}
            if form == "prompts":
                rows = question_rows(settings, session, chosen)
                splits["questions"] = _write_lines(folder / "questions.jsonl", rows)
            elif form == "chat":
                items = [item for item in safe_pool(public) if item.item_id in ids]
                if not items:
                    raise BadInputError("No item that is safe to train on passes these filters.")
                rows = chats(settings, session, release, items)
                splits["train"] = _write_lines(folder / "train.jsonl", rows)
            elif form == "answers":
                answered = _write_answers(folder, session, chosen)
                items = [item for item in items if item.item_id in answered]
            elif form == "paper" and frozen:
                _write_as_paper(folder, items)
            elif form == "paper":
                events = {(item.source, item.incident_id) for item in items}
                export_paper(session, folder, None if chosen.is_whole else events)
            else:
                splits = write_splits(folder, items, form)
                if frozen and chosen.is_whole:
                    write_manifest(folder, frozen, form)
            write_card(folder, form, splits, items, frozen, chosen.is_whole)
    return len(items)


def question_rows(settings: Settings, session: Session, chosen: ItemFilter) -> list[dict[str, Any]]:
    """The chosen items' prompts, zero-shot or with the evidence. A private source's only if named.

    With an `answer` added, a row can be imported.
    """
    if chosen.mode == "agent":
        raise BadInputError(
            "An agent's questions follow from its steps, so no file can hold them. Pass --mode "
            'evidence, or plug the system in with backend = "python".'
        )
    ids, config = set(chosen.choose(session)), prompt_config_of(settings, session, chosen.release)
    findings = read_findings(session, chosen.release) if chosen.mode == "evidence" else {}

    def told(item: Item) -> Item:
        seen = findings.get((item.source, item.incident_id))
        return config.investigation.with_evidence(item, seen) if seen else item

    return [
        {
            "item_id": item.item_id,
            "input_hash": text_hash(item.input),
            "source": item.source,
            "task": item.task,
            "split": item.split,
            "input": told(item).input,
            "prompt": conversation(config.prompts, told(item))[0].content,
        }
        for item in read_benchmark(session, chosen.release).items
        if item.item_id in ids and (item.source in chosen.sources or not item.private)
    ]


def _export_private(folder: Path, form: str, rows: Sequence[dict[str, Any]]) -> int:
    """Questions alone, with no dataset card, as they are not for publishing."""
    if form != "prompts":
        raise BadInputError(
            "A private source is exported only as questions. Add --format prompts, or leave it out."
        )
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


def _write_answers(folder: Path, session: Session, chosen: ItemFilter) -> set[str]:
    """A file for each model and mode; every home has its own baselines. Returns the items' ids."""
    rows, release = session.rows("releases.answers", mode=chosen.mode), chosen.release
    if not rows:
        command = f"cloudir evaluate --release {release}" if release else "cloudir evaluate"
        raise BadInputError(
            f"No model but the baselines has answered a public item. Run {command} with a model."
        )
    for (model, mode), own in groupby(rows, itemgetter("model", "mode")):
        _write_lines(folder / f"{model}.{mode}.jsonl", list(own))
    return {row["item_id"] for row in rows}


def _write_as_paper(folder: Path, items: Sequence[PublicItem]) -> None:
    """A release has items and no labels, so it fills fewer of the paper's keys."""
    sources: dict[str, dict[str, dict[str, object]]] = defaultdict(dict)
    for item in items:
        texts = {"title": item.title, "summary": item.input, "start_timezone": "UTC"}
        texts["start_time"] = local_time(item.started_at) if item.started_at else None
        entry = new_entry(texts, item.tier, is_included=True)
        entry = sources[item.source].setdefault(item.incident_id, entry)
        entry[FIELD_KEYS[item.task]] = item.reference
    write_files(folder, sources)
