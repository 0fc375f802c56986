"""Store ranked answers, their cost and open batches, so that no request is sent twice."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from cloudir.errors import BadInputError
from cloudir.models import prices
from cloudir.models.request import Answer, Reply, Request, Sampling, configuration
from cloudir.models.room import Room
from cloudir.records import text_hash
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.store.live import Store
from cloudir.store.session import Session
from cloudir.text.rouge_l import rouge_l

_COUNTS = "prompt_tokens", "cached_tokens", "completion_tokens"
_MOST_TRIES = 3


@dataclass(frozen=True)
class OpenBatch:
    """`batch_id` is the server's, and None until its reply to the creation is stored.

    `discarded` are its requests about a source that has been removed.
    """

    key: str
    batch_id: str | None
    run: str | None
    state: str
    days: int
    asked_without: str
    discarded: list[str]


def check_server(session: Session, settings: Settings, name: str) -> None:
    """Refuse a model whose requests another name has had answered by another server.

    A name keeps its answers when its server moves, and a new name takes over those of its server.
    """
    model = settings.models[name]
    asked = session.rows("answers.servers", configuration=configuration(model))
    servers = {row["model"]: row["servers"] for row in asked if row["servers"]}
    for row in asked:  # a store may be older than its record of servers
        entry = settings.models.get(row["model"])
        if not row["has_record"] and entry and entry.identity == model.identity:
            servers[row["model"]] = [entry.server]
    if servers and name not in servers and all(model.server not in s for s in servers.values()):
        raise BadInputError(
            f"{min(servers)} has asked another server for {model.model}, and {name} would be "
            f'shown with those answers. Add version = "{name}" under [models."{name}"] or, if this '
            f"is the same model, name its entry {min(servers)}."
        )


def note_server(session: Session, name: str, model: ModelSettings) -> None:
    row = {"configuration": configuration(model), "model": name, "server": model.server}
    session.append("servers", [row])


def room_of(settings: Settings, name: str) -> Room:
    model = settings.models[name]
    [tokens] = Store(settings.home).values("answers.room", configuration=configuration(model))
    return Room(name, model, tokens)


def keep_room(store: Store, model: ModelSettings, tokens: int) -> None:
    with store.transaction() as session:
        session.replace("rooms", [{"configuration": configuration(model), "tokens": tokens}])


def unanswered(store: Store, requests: Sequence[Request]) -> list[Request]:
    """Each request that is neither complete nor in a batch, once, with the answers that it has."""
    with store.transaction() as session:
        taken = {*session.values("answers.complete"), *session.values("batches.awaited")}
        begun = _begun(session)
    return [
        replace(request, answers=tuple(begun[key]))
        for key, request in {request.key: request for request in requests}.items()
        if key not in taken
    ]


def on_last_try(store: Store, name: str, keys: list[str]) -> frozenset[str]:
    """The requests that earlier runs paid for in vain so often that a garbled reply now stands."""
    return frozenset(store.values("answers.in_vain", model=name, keys=keys, runs=_MOST_TRIES - 1))


def _begun(session: Session) -> dict[str, list[Answer]]:
    begun = defaultdict(list)
    for row in session.rows("answers.begun"):
        begun[row.pop("request")].append(Answer(**row))
    return begun


def save(
    store: Store,
    name: str,
    model: ModelSettings,
    replies: Sequence[Reply],
    run: str | None,
    ended_batch: OpenBatch | None = None,
) -> None:
    """A batch closes in the same transaction, so a kill neither loses nor recounts its answers."""
    save_thoughts(store, replies)
    latest = {reply.request: reply for reply in replies}.values()
    # Ranking is done before the store is locked.
    complete = [row for reply in latest if reply.is_complete for row in ranked_rows(reply)]
    begun = [row for reply in latest if not reply.is_complete for row in _rows(reply)]
    price = prices.BATCH_PRICE if ended_batch else 1
    usage = [
        {field: getattr(reply.usage, field) for field in _COUNTS}
        | {"model": name, "purpose": reply.purpose, "request": reply.request, "run": run}
        | {"dollars": price * prices.dollars(model.prices, reply.usage)}
        | {"seconds": reply.seconds}
        for reply in replies
        if reply.usage
    ]
    with store.transaction() as session:
        session.append("answers", complete)
        session.append("unranked_answers", begun)
        if ended := [reply.request for reply in latest if reply.is_complete]:
            session.execute("answers.forget_begun", requests=ended)
        session.append("usage", usage)
        _save_transcripts(session, replies)
        if ended_batch:
            session.execute("batches.close", key=ended_batch.key, state=ended_batch.state)


def _save_transcripts(session: Session, replies: Sequence[Reply]) -> None:
    """Over those of an earlier try, which may have gone further."""
    transcripts = {reply.request: reply.transcript for reply in replies if reply.transcript}
    if not transcripts:
        return
    turns = [
        vars(turn) | {"request": request, "turn": number}
        for request, transcript in transcripts.items()
        for number, turn in enumerate(transcript.turns, start=1)
    ]
    session.replace("turns", turns)
    lengths = [len(each.turns) for each in transcripts.values()]
    session.execute("turns.forget_later", requests=[*transcripts], lengths=lengths)
    briefings = [vars(each.briefing) | {"request": key} for key, each in transcripts.items()]
    session.replace("briefings", briefings)


def first_answers(session: Session, requests: Sequence[str]) -> dict[str, Answer]:
    rows = session.rows("answers.first", requests=list(requests))
    return {row.pop("request"): Answer(**row) for row in rows}


def open_batch(store: Store, batch: dict[str, Any], requests: Sequence[Request]) -> None:
    rows = [
        {"key": batch["key"], "request": each.key, "purpose": each.purpose}
        | {"samples": each.sampling.samples, "max_tokens": each.sampling.max_tokens}
        for each in requests
    ]
    with store.transaction() as session:
        session.append("batches", [batch | {"requests": len(requests)}])
        session.append("batch_requests", rows)


def open_batches(store: Store, name: str) -> list[OpenBatch]:
    return store.records(OpenBatch, "batches.open", model=name)


def must_search(store: Store, name: str, model: ModelSettings) -> bool:
    [is_due] = store.values("batches.must_search", model=name, uses_batches=model.batch)
    return bool(is_due) and model.backend == "openai"


def batch_requests(store: Store, key: str) -> dict[str, Request]:
    """Without their messages, which reading the replies does not need."""
    with store.transaction() as session:
        rows, begun = session.rows("batches.requests", key=key), _begun(session)
    return {
        row["request"]: Request(
            row["request"],
            row["purpose"],
            messages=(),
            sampling=Sampling(row["samples"], max_tokens=row["max_tokens"]),
            answers=tuple(begun[row["request"]]),
        )
        for row in rows
    }


def save_thoughts(store: Store, replies: Sequence[Reply]) -> None:
    thoughts = {
        (reply.request, sample): answer.thinking
        for reply in replies
        for sample, answer in enumerate(reply.answers, start=1)
        if answer.thinking
    }
    if thoughts:
        rows = [{"request": r, "sample": s, "thinking": text} for (r, s), text in thoughts.items()]
        with store.vault() as session:
            session.replace("thoughts", rows)


def ranked_rows(reply: Reply) -> list[dict[str, Any]]:
    """A complete reply, as rows of `internal.answers`."""
    method, order = ranked(reply)
    rows = _rows(reply)
    return [
        row
        | {"rank": rank, "ranked_by": method}
        | {"answer_hash": text_hash(row["text"]), "words": len(row["text"].split())}
        for rank, row in enumerate((rows[index] for index in order), start=1)
    ]


def _rows(reply: Reply) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in vars(answer).items() if name != "thinking"}
        | {"request": reply.request, "sample": sample}
        for sample, answer in enumerate(reply.answers, start=1)
    ]


def ranked(reply: Reply) -> tuple[str, list[int]]:
    """The method, and the answers' indices from first to last. Ties go to the earlier sample."""
    texts = [answer.text for answer in reply.answers]
    confidences = [answer.confidence for answer in reply.answers]
    if reply.is_ranked or len(texts) == 1:
        return "order", list(range(len(texts)))
    if any(confidence is not None for confidence in confidences):
        method, scores = "logprob", [float("-inf") if c is None else c for c in confidences]
    else:
        method, scores = "agreement", [_agreement(texts, index) for index in range(len(texts))]
    return method, sorted(range(len(texts)), key=lambda index: -scores[index])


def _agreement(texts: list[str], index: int) -> float:
    return fmean(rouge_l(texts[index], other) for other in texts[:index] + texts[index + 1 :])
