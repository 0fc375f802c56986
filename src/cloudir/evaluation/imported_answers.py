"""Answers that another system gave, stored as any model's are."""

import ast
import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from cloudir.errors import BadInputError
from cloudir.evaluation.questions import append_questions
from cloudir.evaluation.selection import Selection, read_benchmark
from cloudir.importing.tables import Row, read_table
from cloudir.models import storage
from cloudir.models.request import Answer, Reply, Sampling
from cloudir.models.thinking import Generation, answer_of
from cloudir.records import Item, Mode, content_hash, text_hash
from cloudir.settings import Settings
from cloudir.settings.section import Name
from cloudir.store.live import Store

_SETUP = "imported"
_ID_COLUMNS = ("item_id", "id", "item")
_ANSWER_COLUMNS = ("answer", "answers", "prediction", "response", "output", "completion", "text")


@dataclass(frozen=True)
class Origin:
    """Whose answers they are, and to what."""

    model: str
    mode: Mode
    release: str
    cutoff: date | None = None


@dataclass(frozen=True)
class Imported:
    """`left_out` gives the place of each row that was not taken, under the reason."""

    items: int
    answers: int
    left_out: Mapping[str, Sequence[str]]


def import_answers(settings: Settings, path: Path, origin: Origin) -> Imported:
    """The answers replace those that the model gave to the same items before."""
    store = Store(settings.home)
    _check_name(settings, origin.model)
    rows = read_table(path, {*_ID_COLUMNS, *_ANSWER_COLUMNS, "rank", "input_hash"})
    with store.transaction() as session:
        Selection(release=origin.release).check(settings, session)
        if set(session.values("questions.setups", model=origin.model)) - {_SETUP}:
            raise BadInputError(
                f"{origin.model} has answers that were asked for here. Give --model a new name."
            )
        items = {item.item_id: item for item in read_benchmark(session, origin.release).items}
    answers, left_out = _match(path, rows, items)
    if not answers:
        reason, (place, *_) = next(iter(left_out.items()))
        raise BadInputError(
            f"{place}: {reason}, and no other row can be taken either. Answer the questions of "
            "cloudir export --format prompts and, if they are a release's, pass --release."
        )
    if not any(answer.text for given in answers.values() for answer in given):
        raise BadInputError(f"{path}: every answer is empty, and would score 0. Fill them in.")
    _save(store, origin, {items[item_id]: given for item_id, given in answers.items()})
    store.publish()
    return Imported(len(answers), sum(map(len, answers.values())), left_out)


def _check_name(settings: Settings, model: str) -> None:
    if model in settings.models:
        raise BadInputError(f"{model} is a model that is asked from here. Give --model a new name.")
    try:
        TypeAdapter(Name).validate_python(model)
    except ValidationError:
        raise BadInputError(
            f"--model {model!r}: use only letters, digits, dots, dashes and underscores."
        ) from None


def _match(
    path: Path, rows: Sequence[Row], items: Mapping[str, Item]
) -> tuple[dict[str, list[Answer]], dict[str, list[str]]]:
    id_column, answer_column = (_column(path, rows, n) for n in (_ID_COLUMNS, _ANSWER_COLUMNS))
    sampling = Sampling()
    answers: dict[str, list[Answer]] = defaultdict(list)
    left_out = defaultdict(list)
    for row in sorted(rows, key=_rank):
        item = items.get(row.get(id_column, "").lower())
        if not item:
            left_out["no item has this id"].append(row.place)
        elif row.get("input_hash", "").lower() not in ("", text_hash(item.input)):
            left_out["the item's input has changed since the export"].append(row.place)
        elif answer_column not in row:
            left_out[f"there is no {answer_column}"].append(row.place)
        else:
            texts = _texts(row[answer_column])
            answers[item.item_id] += [answer_of(Generation(t), sampling.max_tokens) for t in texts]
    return {key: given[: sampling.samples] for key, given in answers.items()}, left_out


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


def _texts(cell: str) -> list[str]:
    """A cell is one answer, or a list of them as JSON or as pandas writes it."""
    for parse in (json.loads, ast.literal_eval) if cell.startswith("[") else ():
        with suppress(ValueError, TypeError, SyntaxError, RecursionError):
            listed = parse(cell)
            if all(isinstance(each, str | None) for each in listed):
                return [(each or "").encode(errors="replace").decode() for each in listed] or [""]
    return [cell]


def _save(store: Store, origin: Origin, answers: Mapping[Item, Sequence[Answer]]) -> None:
    key = {"release": origin.release, "model": origin.model, "setup": _SETUP}
    replies, asked = [], []
    for item, given in answers.items():
        request = content_hash(_SETUP, [vars(answer) for answer in given])
        replies.append(Reply(request, origin.mode, tuple(given), is_ranked=True))
        asked.append((item, origin.mode, request))
    storage.save_thoughts(store, replies)
    with store.transaction() as session:
        known = {"model": origin.model, "is_baseline": False, "open_weights": False}
        session.append("models", [known])
        if origin.cutoff:
            session.replace("models", [known | {"cutoff": origin.cutoff}])
        session.replace("setups", [key])
        append_questions(session, key, asked)
        distinct = {reply.request: reply for reply in replies}.values()
        session.append("answers", [row for reply in distinct for row in storage.ranked_rows(reply)])
