"""Put a model's answers in the store, and score them by ROUGE-L unless told otherwise."""

from cloudir.records import LIVE, Item, content_hash, text_hash
from cloudir.settings import load_settings
from cloudir.store.holding import kept_open
from cloudir.store.live import Store
from cloudir.tasks.score import score


@kept_open()
def add_answers(
    model, answer, mode="zero-shot", release=LIVE, dollars=0.0, metrics=("rouge_l",), **description
):
    """`answer(item)` gives texts or (text, outcome) pairs in rank order, or none to skip it."""
    settings = load_settings()
    key = {"release": release, "model": model, "setup": description.pop("setup", "setup")}
    questions, answers, usage = [], [], []
    with Store(settings.home).transaction() as session:
        columns = ", ".join(Item.__annotations__)
        query = f"SELECT {columns} FROM internal.benchmark_items WHERE release = ?"
        for item in [Item(*row) for row in session.connection.execute(query, [release]).fetchall()]:
            given = answer(item) if mode == "zero-shot" or item.split == "test" else []
            request = {"request": content_hash(model, mode, item.version)}
            if given:
                question = {
                    "mode": mode,
                    "item_id": item.item_id,
                    "input_hash": text_hash(item.input),
                }
                tokens = {"prompt_tokens": 1, "cached_tokens": 0, "completion_tokens": 1}
                questions.append(key | question | request)
                usage.append(
                    request | tokens | {"model": model, "purpose": mode, "dollars": dollars}
                )
                answers += [request | _row(*each) for each in enumerate(given, start=1)]
        defaults = {"model": model, "is_baseline": False, "open_weights": False}
        session.replace("models", [defaults | description])
        session.replace("setups", [key])
        session.append("questions", questions)
        session.append("answers", answers)
        session.append("usage", usage)
    for metric in metrics:
        score.fn(settings, metric, release)
    Store(settings.home).publish()


def _row(rank, answer):
    text, outcome = (answer, "ok") if isinstance(answer, str) else answer
    place = {"sample": rank, "rank": rank, "ranked_by": "order", "outcome": outcome}
    return place | {"text": text, "answer_hash": text_hash(text), "words": len(text.split())}
