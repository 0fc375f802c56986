"""The chain of seals: a file for each run, which holds the SHA-256 of the file before it.

A file is written to the home's folder first, and stored from there. So after a kill, or a restore
of an older backup, the folder is ahead of the store, and the chain goes on from the folder's end.
"""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from cloudir.atomic import write_atomically
from cloudir.errors import BadInputError, CloudirError
from cloudir.evaluation.forecasts import SETUP
from cloudir.evaluation.questions import append_questions
from cloudir.models import storage
from cloudir.models.request import Answer, Outcome, Reply
from cloudir.records import FORECASTS, Task, text_hash
from cloudir.store.live import Store
from cloudir.store.session import Session

FOLDER = "seals"
# On the site, the newest file's hash, without which a change to that file could not be seen.
NEWEST = "newest.txt"


class SealedAnswer(BaseModel):
    text: str
    outcome: Outcome


class Seal(BaseModel):
    """A model's ranked answers to one input, and the revision of the page that was read after."""

    model: str
    is_baseline: bool
    item_id: str
    source: str
    incident_id: str
    task: Task
    input: str
    made_on: datetime
    request: str
    answers: list[SealedAnswer]
    post_id: str
    revision: int
    report_hash: str
    sealed_at: datetime
    is_late: bool


class SealFile(BaseModel):
    number: int
    previous: str
    seals: list[Seal]


def file_name(number: int) -> str:
    return f"{number:06}.json"


def newest_hash(contents: Sequence[str]) -> str:
    return hashlib.sha256(contents[-1].encode()).hexdigest() if contents else ""


def seal(store: Store, read_since: datetime) -> list[Seal]:
    """Seal the answers whose page was read since then. They must all have come before that time."""
    with store.transaction() as session:
        seals = session.records(Seal, "forecasts.unsealed", since=read_since)
        contents = session.values("forecasts.files")
    if seals:
        file = SealFile(number=len(contents) + 1, previous=newest_hash(contents), seals=seals)
        path = store.home / FOLDER / file_name(file.number)
        write_atomically(path, file.model_dump_json(indent=1).encode())
        catch_up(store)
    return seals


def catch_up(store: Store) -> None:
    """Store the files that only the folder has. Raises if the two chains differ otherwise."""
    folder, stored = store.home / FOLDER, store.values("forecasts.files")
    texts = {folder / file_name(number): text for number, text in enumerate(stored, start=1)}
    if missing := [path for path in texts if not path.exists()]:
        for path in missing:
            write_atomically(path, texts[path].encode())
        raise CloudirError(
            f"{folder} lacked {len(missing):,} files of seals, as after a restore on another "
            "machine. They were written again from the store, and nothing was sealed. If the "
            "published site has later ones, copy them to that folder before the next run, or the "
            "chain will fork."
        )
    for content in read_chain(folder, stored)[len(stored) :]:
        with store.transaction() as session:
            _store(session, content)


def read_chain(folder: Path, stored: Sequence[str] = ()) -> list[str]:
    """The files' contents, oldest first. Raises if one is missing, changed or not as `stored`."""
    numbers = [int(path.stem) for path in folder.glob("[0-9]" * 6 + ".json")]
    contents: list[str] = []
    for number in range(1, max(numbers, default=0) + 1):
        path = folder / file_name(number)
        try:
            content = path.read_bytes().decode()
            file = SealFile.model_validate_json(content)
        except (FileNotFoundError, UnicodeDecodeError, ValidationError):
            raise _broken(f"{path} is missing, or is not a file of seals") from None
        if (file.number, file.previous) != (number, newest_hash(contents)):
            raise _broken(f"{path} does not follow the file before it, so one of them was changed")
        contents.append(content)
    for number, content in enumerate(stored, start=1):
        if contents[number - 1 : number] != [content]:
            path = folder / file_name(number)
            raise _broken(f"{path} is missing, or differs from the store's copy")
    return contents


def verify_site(site: Path) -> list[str]:
    folder = site / FOLDER if (site / FOLDER).is_dir() else site
    if not (folder / NEWEST).is_file():
        raise BadInputError(
            f"{site} has no {FOLDER}/{NEWEST}. Name a folder with a copy of the site."
        )
    contents = read_chain(folder)
    if (folder / NEWEST).read_bytes().strip() != newest_hash(contents).encode():
        raise _broken(f"the newest file in {folder} is missing or was changed, by {NEWEST}")
    return contents


def verify_home(home: Path) -> list[str]:
    """The folder's chain, if the store has the same files, and the same answers as they do."""
    if not Store(home).live_path.exists():
        raise BadInputError(
            f"{home} holds no store. Check CLOUDIR_HOME, or name a copy of the site."
        )
    with Store(home).transaction() as session:
        stored, rows = session.values("forecasts.files"), session.rows("forecasts.sealed_texts")
    contents = read_chain(home / FOLDER, stored)
    texts = {(row["model"], row["item_id"]): row["texts"] for row in rows}
    for each in seals_in(stored):
        if texts.get((each.model, each.item_id)) != [answer.text for answer in each.answers]:
            raise _broken(
                f"the stored answer of {each.model} on {each.source} {each.incident_id} "
                f"({each.task}) is missing, or is not the one that was sealed"
            )
    return contents


def seals_in(contents: Sequence[str]) -> Iterator[Seal]:
    return (each for content in contents for each in SealFile.model_validate_json(content).seals)


def _store(session: Session, content: str) -> None:
    """A file holds all that its forecasts need, so a store from before them gets them back."""
    file = SealFile.model_validate_json(content)
    session.append("seal_files", [{"number": file.number, "content": content}])
    given = {"item_id", "source", "incident_id", "task", "input", "made_on"}
    inputs = {each.item_id: each.model_dump(include=given) for each in file.seals}.values()
    session.replace("forecast_inputs", [i | {"input_hash": text_hash(i["input"])} for i in inputs])
    for model in {each.model for each in file.seals}:
        own = [each for each in file.seals if each.model == model]
        facts = {"model": model, "is_baseline": own[0].is_baseline, "open_weights": False}
        session.append("models", [facts])
        key = {"release": FORECASTS, "model": model, "setup": SETUP}
        session.append("setups", [key])
        append_questions(session, key, [("zero-shot", s.item_id, s.input, s.request) for s in own])
    answers = {each.request: each.answers for each in file.seals}
    for request in session.values("answers.complete"):
        answers.pop(request, None)
    replies = [
        Reply(request, "forecast", tuple(Answer(**vars(each)) for each in ranked), is_ranked=True)
        for request, ranked in answers.items()
    ]
    session.append("answers", [row for reply in replies for row in storage.ranked_rows(reply)])
    columns = {"model", "item_id", "request", "is_late", "post_id", "report_hash", "sealed_at"}
    session.append("seals", [each.model_dump(include=columns) for each in file.seals])


def _broken(cause: str) -> CloudirError:
    return CloudirError(
        f"The chain of seals is broken: {cause}. Put back the original from a copy."
    )
