"""Which requests a model has still to answer, and the answers that it gave."""

from collections.abc import Sequence
from typing import Any

from cloudir.models import prompts
from cloudir.models.baselines import baseline_answers
from cloudir.models.examples import nearest
from cloudir.models.exchange import MAX_TOKENS, SAMPLES, TEMPERATURE, Message, Reply, Request
from cloudir.models.ranking import ranked
from cloudir.models.selection import Selection
from cloudir.records import TASKS, Item, content_hash, text_hash
from cloudir.settings.models import ModelSettings
from cloudir.store.live import Store


def pending(store: Store, name: str, model: ModelSettings, selection: Selection) -> list[Request]:
    """Tie each chosen item to its request, and return the requests that have no answer."""
    configuration = content_hash(model.model, SAMPLES, TEMPERATURE, MAX_TOKENS)
    setup = content_hash(configuration, [prompts.template(task) for task in TASKS])
    key = {"release": selection.release, "model": name, "setup": setup}
    with store.transaction() as session:
        every_item = session.records(Item, "answers.items", release=selection.release)
        ties, answered = (
            session.rows("answers.tied", **key),
            session.values("answers.answered", **key),
        )
    finished = set(answered)
    done = {(t["mode"], t["item_id"], t["version"]) for t in ties if t["request"] in finished}
    questions, requests = [], {}
    for mode in selection.modes(model):
        chosen = selection.items(every_item, model, mode)
        items = [item for item in chosen if (mode, item.item_id, item.version) not in done]
        needs_examples = mode == "icl" or model.model == "nearest-incident"
        examples = nearest(items, every_item) if needs_examples else {}
        for item in items:
            messages = _messages(model, item, examples.get(item.item_id, []))
            request = Request(content_hash(configuration, [vars(m) for m in messages]), messages)
            requests[request.key] = request
            tie = {"mode": mode, "item_id": item.item_id, "version": item.version}
            questions.append(key | tie | {"request": request.key})
    with store.transaction() as session:
        session.replace("models", [_description(name, model)])
        session.replace("setups", [key])
        session.replace("questions", questions)
        finished = set(session.values("answers.answered", **key))
    return [request for request in requests.values() if request.key not in finished]


def save(store: Store, replies: Sequence[Reply]) -> None:
    rows = []
    for reply in replies:
        method, order = ranked(reply)
        for rank, index in enumerate(order, start=1):
            answer = reply.answers[index]
            rows.append(
                vars(answer)
                | {"request": reply.request, "sample": index + 1, "rank": rank, "ranked_by": method}
                | {"answer_hash": text_hash(answer.text), "words": len(answer.text.split())}
            )
    with store.transaction() as session:
        session.append("answers", rows)


def _messages(model: ModelSettings, item: Item, examples: Sequence[Item]) -> tuple[Message, ...]:
    if model.backend != "baseline":
        return prompts.conversation(item, examples)
    return tuple(Message("assistant", t) for t in baseline_answers(model.model, item, examples))


def _description(name: str, model: ModelSettings) -> dict[str, Any]:
    return {
        "model": name,
        "is_baseline": model.backend == "baseline",
        "open_weights": model.open_weights,
        "cutoff": model.cutoff,
    }
