"""The chain of seals: a file for each run, which holds the SHA-256 of the file before it.

A file is written to the home's folder first, and stored from there. So after a kill, or a restore
of an older backup, the folder is ahead of the store, and the chain goes on from the folder's end.
Where the store's answer is not the sealed one, the seal is right.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from cloudir.atomic import write_atomically
from cloudir.errors import BadInputError, CloudirError
from cloudir.evaluation.forecasts import SETUP
from cloudir.evaluation.questions import append_questions
from cloudir.models import storage
from cloudir.models.request import Answer, Outcome, Reply
from cloudir.records import FORECASTS, Task, content_hash, text_hash
from cloudir.store.live import Store
from cloudir.store.session import Session

FOLDER = "seals"
# On the site, the newest file's hash, without which a change to that file could not be seen.
NEWEST = "newest.txt"
# Posts that began further apart are never merged into one event.
_DAYS_APART = 3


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

    @property
    def texts(self) -> list[str]:
        return [answer.text for answer in self.answers]


class SealedReport(BaseModel):
    source: str
    vendor: str
    post_id: str
    title: str | None
    url: str | None
    report: str

    @property
    def report_hash(self) -> str:
        return hashlib.sha256(self.report.encode()).hexdigest()


class SealFile(BaseModel):
    """`reports` are those that decide whether its seals count, unless an earlier file has them.

    Files from before 0.4.0 have None.
    """

    number: int
    previous: str
    seals: list[Seal]
    reports: list[SealedReport] | None = None


def file_name(number: int) -> str:
    return f"{number:06}.json"


def newest_hash(contents: Sequence[str]) -> str:
    return hashlib.sha256(contents[-1].encode()).hexdigest() if contents else ""


def seal(store: Store, read_since: datetime) -> list[Seal]:
    """Seal the answers whose page was read since that time of the store's. All came before it."""
    with store.transaction() as session:
        seals = session.records(Seal, "forecasts.unsealed", since=read_since)
        contents = session.values("forecasts.files")
        posts = {"sources": [s.source for s in seals], "posts": [s.post_id for s in seals]}
        reports = session.records(SealedReport, "forecasts.reports", **posts, days=_DAYS_APART)
    if seals:
        number, previous = len(contents) + 1, newest_hash(contents)
        file = SealFile(number=number, previous=previous, seals=seals, reports=reports)
        path = store.home / FOLDER / file_name(number)
        write_atomically(path, file.model_dump_json(indent=1).encode())
        catch_up(store)
    return seals


def write_missing(store: Store) -> int:
    """Give the folder the files that only the store or the site has, and count them."""
    folder, contents = store.home / FOLDER, store.values("forecasts.files")
    with suppress(CloudirError):
        contents = read_chain(store.home / "site" / FOLDER, contents)
    texts = {folder / file_name(number): text for number, text in enumerate(contents, start=1)}
    missing = [path for path in texts if not path.exists()]
    for path in missing:
        write_atomically(path, texts[path].encode())
    return len(missing)


def catch_up(store: Store) -> int:
    """Store the files that only the folder has, and count them. Raises if the chains differ."""
    stored = store.values("forecasts.files")
    contents = read_chain(store.home / FOLDER, stored)
    for content in contents[len(stored) :]:
        with store.transaction() as session:
            _store(session, content)
    with store.transaction() as session:
        _store_answers(session, _not_as_sealed(session, contents))
    return len(contents) - len(stored)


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
        stored = session.values("forecasts.files")
        contents, changed = read_chain(home / FOLDER, stored), _not_as_sealed(session, stored)
    for each in changed:
        raise CloudirError(
            f"The stored answer of {each.model} on {each.source} {each.incident_id} ({each.task}) "
            "is missing, or is not the one that was sealed. Run cloudir forecast, which takes it "
            "from the chain again."
        )
    return contents


def files_in(contents: Sequence[str]) -> list[SealFile]:
    return [SealFile.model_validate_json(content) for content in contents]


def seals_in(contents: Sequence[str]) -> Iterator[Seal]:
    return (each for file in files_in(contents) for each in file.seals)


def _not_as_sealed(session: Session, contents: Sequence[str]) -> list[Seal]:
    texts = {(r["model"], r["item_id"]): r["texts"] for r in session.rows("forecasts.sealed_texts")}
    return [s for s in seals_in(contents) if texts.get((s.model, s.item_id)) != s.texts]


def _store(session: Session, content: str) -> None:
    """A file holds all that its forecasts need, so a store from before them gets them back."""
    file = SealFile.model_validate_json(content)
    session.append("seal_files", [{"number": file.number, "content": content}])
    reports, kept = file.reports or [], {"source", "post_id", "report"}
    rows = [each.model_dump(include=kept) | {"report_hash": each.report_hash} for each in reports]
    session.append("sealed_reports", rows)
    vendors = {s.source: s.source for s in file.seals} | {r.source: r.vendor for r in reports}
    session.append("sources", [{"source": s, "kind": "", "vendor": v} for s, v in vendors.items()])
    given = {"item_id", "source", "incident_id", "task", "input", "made_on"}
    inputs = {each.item_id: each.model_dump(include=given) for each in file.seals}.values()
    session.replace("forecast_inputs", [i | {"input_hash": text_hash(i["input"])} for i in inputs])
    for model, is_baseline in {each.model: each.is_baseline for each in file.seals}.items():
        facts = {"model": model, "is_baseline": is_baseline, "open_weights": False}
        session.append("models", [facts])
        session.append("setups", [{"release": FORECASTS, "model": model, "setup": SETUP}])
    columns = {"model", "item_id", "request", "is_late", "post_id", "report_hash", "sealed_at"}
    session.append("seals", [each.model_dump(include=columns) for each in file.seals])
    _store_answers(session, file.seals)


def _store_answers(session: Session, seals: Sequence[Seal]) -> None:
    """If its request has since got other answers, which stay, a seal gets a key of its own."""
    rows = session.rows("forecasts.texts", requests=[each.request for each in seals])
    stored = {row["request"]: row["texts"] for row in rows}
    asked, new = defaultdict(list), {}
    for each in seals:
        key = each.request
        if stored.get(key, each.texts) != each.texts:
            key = content_hash(key, each.texts)
            own = {"model": each.model, "item_id": each.item_id}
            session.execute("forecasts.move_seal", **own, request=key)
        if key not in stored:
            stored[key], new[key] = each.texts, tuple(Answer(**vars(a)) for a in each.answers)
        asked[each.model].append(("zero-shot", each.item_id, each.input, key))
    session.delete("answers", "request", [*new])
    replies = (Reply(key, "forecast", answers, is_ranked=True) for key, answers in new.items())
    session.append("answers", [row for reply in replies for row in storage.ranked_rows(reply)])
    for model, its in asked.items():
        append_questions(session, {"release": FORECASTS, "model": model, "setup": SETUP}, its)


def fork_warning(home: Path, count: int) -> str:
    return (
        f"{home / FOLDER} lacked {count:,} files of seals, which were written again. If the "
        "published site has later ones, copy them to that folder before the next forecast, or the "
        "chain will fork."
    )


def _broken(cause: str) -> CloudirError:
    return CloudirError(
        f"The chain of seals is broken: {cause}. Put back the original from a copy."
    )
