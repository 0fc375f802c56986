"""The prompts for systems outside: questions to answer, and chats to train on."""

from collections.abc import Sequence
from typing import Any

from cloudir.models.exchange import Message
from cloudir.models.freezing import recipe_of
from cloudir.models.prompts import conversation, templates
from cloudir.models.selection import read_benchmark
from cloudir.records import Item, text_hash
from cloudir.settings import Settings
from cloudir.store.session import Session


def question_rows(settings: Settings, session: Session, release: str) -> list[dict[str, Any]]:
    """The public items' zero-shot prompts. With an `answer` added, a row can be imported."""
    prompts = recipe_of(settings, session, release).prompts
    return [
        {
            "item_id": item.item_id,
            "input_hash": text_hash(item.input),
            "source": item.source,
            "task": item.task,
            "split": item.split,
            "input": item.input,
            "prompt": conversation(prompts, item)[0].content,
        }
        for item in read_benchmark(session, release).items
        if not item.private
    ]


def training_chats(settings: Settings, items: Sequence[Item]) -> list[dict[str, Any]]:
    prompts = templates(settings)
    chats = (
        [*conversation(prompts, item), Message("assistant", item.reference)]
        for item in items
        if not item.private
    )
    return [{"messages": [vars(message) for message in chat]} for chat in chats]
