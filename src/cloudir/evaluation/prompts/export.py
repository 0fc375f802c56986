"""The questions, for a system outside to answer."""

from typing import Any

from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.prompt_config import prompt_config_of
from cloudir.evaluation.prompts import conversation
from cloudir.evaluation.selection import read_benchmark, read_findings
from cloudir.records import Item, text_hash
from cloudir.settings import Settings
from cloudir.store.session import Session


def question_rows(settings: Settings, session: Session, chosen: ItemFilter) -> list[dict[str, Any]]:
    """The chosen items' prompts, zero-shot or with the evidence. A private source's only if named.

    With an `answer` added, a row can be imported.
    """
    if chosen.mode == "agent":
        raise BadInputError(
            "An agent's questions follow from its steps, so no file can hold them. Pass --mode "
            'evidence, or plug the system in with backend = "python".'
        )
    ids, config = set(chosen.choose(session)), prompt_config_of(settings, session, chosen.release)
    findings = read_findings(session, chosen.release) if chosen.mode == "evidence" else {}

    def told(item: Item) -> Item:
        seen = findings.get((item.source, item.incident_id))
        return config.investigation.with_evidence(item, seen) if seen else item

    return [
        {
            "item_id": item.item_id,
            "input_hash": text_hash(item.input),
            "source": item.source,
            "task": item.task,
            "split": item.split,
            "input": told(item).input,
            "prompt": conversation(config.prompts, told(item))[0].content,
        }
        for item in read_benchmark(session, chosen.release).items
        if item.item_id in ids and (item.source in chosen.sources or not item.private)
    ]
