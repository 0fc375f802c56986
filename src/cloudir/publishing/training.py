"""The pool as chats to fine-tune on, without items that may describe a test item's outage."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from cloudir.errors import BadInputError
from cloudir.evaluation.examples import NEAR_COPY, SAME_OUTAGE
from cloudir.evaluation.prompt_config import prompt_config_of
from cloudir.evaluation.prompts import conversation
from cloudir.models.request import Message
from cloudir.publishing.release import PublicItem
from cloudir.settings import Settings
from cloudir.store.session import Session
from cloudir.text.rouge_l import rouge_l, tokens

# De-duplication misses some posts of an outage, and never looks across sources, though one
# outage can reach several of them.
_SAME_OUTAGE_ELSEWHERE = timedelta(hours=3)


def safe_pool(items: Sequence[PublicItem]) -> list[PublicItem]:
    """If one item of an incident may describe a test outage, both are left out."""
    pool = [item for item in items if item.split == "pool"]
    tests = [item for item in items if item.split == "test"]
    suspect = {
        (item.source, item.incident_id)
        for item in pool
        if any(_began_together(item, test) or _is_near_copy(item, test) for test in tests)
    }
    if safe := [item for item in pool if (item.source, item.incident_id) not in suspect]:
        return safe
    raise BadInputError("Every pool item may describe a test item's outage. Crawl more incidents.")


def chats(
    settings: Settings, session: Session, release: str, items: Sequence[PublicItem]
) -> list[dict[str, Any]]:
    """In a release's own prompts, whatever the settings say today."""
    prompts = prompt_config_of(settings, session, release).prompts
    turns = (
        [*conversation(prompts, item.as_item()), Message("assistant", item.reference)]
        for item in items
    )
    return [{"messages": [vars(message) for message in chat]} for chat in turns]


def _began_together(item: PublicItem, test: PublicItem) -> bool:
    if not (item.started_at and test.started_at):
        return False
    window = SAME_OUTAGE if item.source == test.source else _SAME_OUTAGE_ELSEWHERE
    return abs(item.started_at - test.started_at) <= window


def _is_near_copy(item: PublicItem, test: PublicItem) -> bool:
    first, second = tokens(item.reference), tokens(test.reference)
    # A cheap upper bound on ROUGE-L, which rules out nearly every pair.
    most_in_common = len(first) - len(set(first).difference(second))
    if 200 * most_in_common < NEAR_COPY * (len(first) + len(second)):
        return False
    return rouge_l(item.reference, test.reference) >= NEAR_COPY
