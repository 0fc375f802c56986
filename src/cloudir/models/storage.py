"""Store answers, ranked, with what they cost, so that no request is sent twice."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from cloudir.models import budget
from cloudir.models.request import Answer, Reply, Request
from cloudir.records import text_hash
from cloudir.settings.models import ModelSettings
from cloudir.store.live import Store
from cloudir.store.session import Session
from cloudir.text.rouge_l import rouge_l


def unanswered(session: Session, requests: Sequence[Request]) -> list[Request]:
    """Each request that is not complete, once, with the answers that it has."""
    complete = set(session.values("answers.complete"))
    begun = defaultdict(list)
    for row in session.rows("answers.begun"):
        begun[row.pop("request")].append(Answer(**row))
    return [
        replace(request, answers=tuple(begun[key]))
        for key, request in {request.key: request for request in requests}.items()
        if key not in complete
    ]


def save(
    store: Store, name: str, model: ModelSettings, replies: Sequence[Reply], run: str | None
) -> None:
    save_thoughts(store, replies)
    latest = {reply.request: reply for reply in replies}.values()
    complete = [row for reply in latest if reply.is_complete for row in ranked_rows(reply)]
    begun = [row for reply in latest if not reply.is_complete for row in _rows(reply)]
    usage = [
        vars(reply.usage)
        | {"model": name, "purpose": reply.purpose, "request": reply.request, "run": run}
        | {"dollars": budget.dollars(model, reply.usage)}
        for reply in replies
        if reply.usage
    ]
    with store.transaction() as session:
        session.append("answers", complete)
        session.append("unranked_answers", begun)
        if ended := [reply.request for reply in latest if reply.is_complete]:
            session.execute("answers.forget_begun", requests=ended)
        session.append("usage", usage)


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
