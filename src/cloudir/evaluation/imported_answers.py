"""Answers that another system gave, stored as any model's are."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from cloudir.errors import BadInputError
from cloudir.evaluation.investigation import briefing
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.prompt_config import prompt_config_of
from cloudir.evaluation.questions import append_questions
from cloudir.evaluation.selection import read_benchmark, read_findings
from cloudir.importing.files import as_seen
from cloudir.importing.tables import Row, listed_texts, read_table
from cloudir.models import storage
from cloudir.models.request import Answer, Briefing, Outcome, Reply, Sampling
from cloudir.models.thinking import answer_from_elsewhere
from cloudir.records import EVIDENCE_MODES, LIVE, Item, Mode, content_hash, text_hash
from cloudir.settings import Settings
from cloudir.settings.section import check_new_name
from cloudir.store.live import Store
from cloudir.store.session import Session

_SETUP = "imported"
_ID_COLUMNS = ("item_id", "id", "item")
_ANSWER_COLUMNS = ("answer", "answers", "prediction", "response", "output", "completion", "text")
_COLUMNS = {*_ID_COLUMNS, *_ANSWER_COLUMNS, "rank", "input_hash"}
_SAMPLING = Sampling()


@dataclass(frozen=True)
class Origin:
    """Whose answers they are, and to what. What is None is taken from the file, if it says."""

    model: str | None = None
    mode: Mode | None = None
    release: str = LIVE
    cutoff: date | None = None


class _Description(BaseModel):
    """What `export --format answers` says of a model on each of its rows."""

    model: str = ""
    mode: Mode = "zero-shot"
    cutoff: date | None = None
    open_weights: bool = False


@dataclass(frozen=True)
class Imported:
    """One file. `left_out` gives the place of each row that was not taken, under the reason.

    `told` is by item id, for the modes evidence and agent.
    """

    about: _Description
    answers: Mapping[Item, Sequence[Answer]]
    left_out: Mapping[str, Sequence[str]]
    told: Mapping[str, Briefing] | None


def import_answers(settings: Settings, path: Path, origin: Origin) -> list[Imported]:
    """A file, or an export's folder. It replaces the model's earlier answers to the same items."""
    store = Store(settings.home)
    tables = {file: read_table(file, _COLUMNS) for file in _files(path, origin)}
    with store.transaction() as session:
        ItemFilter(release=origin.release).check(session, settings)
        items = {item.item_id: item for item in read_benchmark(session, origin.release).items}
        files = []
        for file, rows in tables.items():
            about = _describe(file, rows, origin)
            _check_name(settings, session, about.model)
            told = None
            if about.mode in EVIDENCE_MODES:
                told = _briefings(settings, session, origin.release, items)
            files.append(Imported(about, *_match(file, rows, items, told), told))
    if not any(each.answers for each in files):
        reason, (place, *_) = next(iter(files[0].left_out.items()))
        raise BadInputError(
            f"{place}: {reason}, and no other row can be taken either. Answer the questions of "
            "cloudir export --format prompts and, if they are a release's, pass --release."
        )
    if not any(one.text for each in files for given in each.answers.values() for one in given):
        raise BadInputError(f"{path}: every answer is empty, and would score 0. Fill them in.")
    for each in files:
        _save(store, origin.release, each)
    store.publish()
    return files


def _briefings(
    settings: Settings, session: Session, release: str, items: Mapping[str, Item]
) -> dict[str, Briefing]:
    """An outside agent's steps are not known, so a judge is shown all that it could have seen."""
    rules = prompt_config_of(settings, session, release).investigation
    findings = read_findings(session, release)
    return {
        item_id: briefing(item.task, rules.with_evidence(item, seen).input)
        for item_id, item in items.items()
        if (seen := findings.get((item.source, item.incident_id)))
    }


def _files(path: Path, origin: Origin) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(path.glob("[!.]*.jsonl"))
    if not files:
        raise BadInputError(
            f"{path} is a folder with no .jsonl file. Give a file of answers, or the folder that "
            "cloudir export --format answers wrote."
        )
    if len(files) > 1 and (origin.model or origin.mode or origin.cutoff):
        raise BadInputError(
            f"{path} holds {len(files)} files, and --model, --mode and --cutoff describe one. "
            "Leave them out, or give one file."
        )
    return files


def _describe(path: Path, rows: Sequence[Row], origin: Origin) -> _Description:
    # In any other file, a column of one of these names may mean something else.
    exported = [row for row in rows if "outcomes" in row]
    said: dict[str, object] = {}
    for name in _Description.model_fields:
        values = {getattr(origin, name, None) or row.get(name) for row in exported} - {None, ""}
        if len(values) > 1:
            raise BadInputError(
                f"{path}: its rows differ in {name}. Split it into a file for each."
            )
        if value := getattr(origin, name, None) or next(iter(values), None):
            said[name] = value
    if "model" not in said:
        raise BadInputError(f"{path} does not say whose answers it holds. Give --model a name.")
    try:
        return _Description.model_validate(said)
    except ValidationError as error:
        [column], cause = error.errors()[0]["loc"], error.errors()[0]["msg"]
        raise BadInputError(f"{path}: its {column} cannot be read. {cause}.") from None


def _check_name(settings: Settings, session: Session, model: str) -> None:
    known = settings.models.get(model)
    if known and (known.enabled or known.backend == "baseline"):
        raise BadInputError(f"{model} is a model that is asked from here. Give --model a new name.")
    check_new_name("model", model)
    if set(session.values("questions.setups", model=model)) - {_SETUP}:
        raise BadInputError(
            f"{model} has answers that were asked for here. Give --model a new name."
        )


def _match(
    path: Path, rows: Sequence[Row], items: Mapping[str, Item], told: Mapping[str, Briefing] | None
) -> tuple[dict[Item, list[Answer]], dict[str, list[str]]]:
    id_column, answer_column = (_column(path, rows, n) for n in (_ID_COLUMNS, _ANSWER_COLUMNS))
    unranked = {
        (r[id_column], r.get("model")) for r in rows if r.get(id_column) and not r.get("rank")
    }
    if len(unranked) > len(dict(unranked)):
        raise BadInputError(
            f"{path}: the answers to one item differ in model. Split it into a file for each "
            "model or, if they are one system's, give each a rank."
        )
    answers: dict[Item, list[Answer]] = defaultdict(list)
    left_out = defaultdict(list)
    for row in sorted(rows, key=_rank):
        item = items.get(row.get(id_column, "").lower())
        if not item:
            left_out["no item has this id"].append(row.place)
        elif row.get("input_hash", "").lower() not in ("", text_hash(item.input)):
            left_out["the item's input has changed since the export"].append(row.place)
        elif told is not None and item.item_id not in told:
            left_out["the item has too few findings for this mode"].append(row.place)
        elif answer_column not in row:
            left_out[f"there is no {answer_column}"].append(row.place)
        else:
            answers[item] += _answers(row, listed_texts(row[answer_column]))
    return {item: given[: _SAMPLING.samples] for item, given in answers.items()}, left_out


def _answers(row: Row, texts: Sequence[str]) -> list[Answer]:
    if not row.get("outcomes"):
        return [answer_from_elsewhere(as_seen(text), _SAMPLING.max_tokens) for text in texts]
    outcomes: list[Any] = listed_texts(row["outcomes"])
    if len(outcomes) != len(texts) or not set(outcomes) <= set(get_args(Outcome)):
        raise BadInputError(
            f"{row.place}: outcomes must list one of {', '.join(get_args(Outcome))} for each "
            "answer. Correct it, or remove the column."
        )
    # These were capped in tokens where they were asked, which can allow more characters.
    read = (answer_from_elsewhere(text, 2 * _SAMPLING.max_tokens) for text in texts)
    return [
        answer if outcome == "ok" else replace(answer, outcome=outcome)
        for answer, outcome in zip(read, outcomes, strict=True)
    ]


def _column(path: Path, rows: Sequence[Row], names: Sequence[str]) -> str:
    present = dict.fromkeys(name for row in rows for name in row)
    if found := [name for name in names if name in present]:
        return found[0]
    raise BadInputError(
        f"{path} has no column named {names[0]}; it has {', '.join(list(present)[:20])}. "
        "Give each row an item_id and an answer."
    )


def _rank(row: Row) -> float:
    if not row.get("rank"):
        return math.inf
    try:
        return int(float(row["rank"].replace(",", ".")))
    except (ValueError, OverflowError):
        raise BadInputError(
            f"{row.place}: the rank {row['rank'][:20]!r} is not a number. Count from 1, best first."
        ) from None


def _save(store: Store, release: str, imported: Imported) -> None:
    about = imported.about
    key = {"release": release, "model": about.model, "setup": _SETUP}
    replies, asked, briefings = [], [], []
    for item, given in imported.answers.items():
        request = content_hash(_SETUP, [vars(answer) for answer in given])
        if imported.told:
            told = imported.told[item.item_id]
            request = content_hash(request, told.context)
            briefings.append(vars(told) | {"request": request})
        replies.append(Reply(request, about.mode, tuple(given), is_ranked=True))
        asked.append((about.mode, item.item_id, item.input, request))
    storage.save_thoughts(store, replies)
    with store.transaction() as session:
        known = {"model": about.model, "is_baseline": False, "open_weights": about.open_weights}
        session.append("models", [known])
        if about.cutoff:
            session.replace("models", [known | {"cutoff": about.cutoff}])
        session.replace("setups", [key])
        append_questions(session, key, asked)
        session.append("briefings", briefings)
        distinct = {reply.request: reply for reply in replies}.values()
        session.append("answers", [row for reply in distinct for row in storage.ranked_rows(reply)])
