"""The questions, for a system outside to answer."""

from typing import Any

from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.prompt_config import prompt_config_of
from cloudir.evaluation.prompts import conversation
from cloudir.evaluation.selection import read_benchmark
from cloudir.records import text_hash
from cloudir.settings import Settings
from cloudir.store.session import Session


def question_rows(settings: Settings, session: Session, chosen: ItemFilter) -> list[dict[str, Any]]:
    """The zero-shot prompts of the chosen items. A private source's come only if it is named.

    With an `answer` added, a row can be imported.
    """
    ids = set(chosen.choose(session))
    prompts = prompt_config_of(settings, session, chosen.release).prompts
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
        for item in read_benchmark(session, chosen.release).items
        if item.item_id in ids and (item.source in chosen.sources or not item.private)
    ]
