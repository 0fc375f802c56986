"""Freeze the current data as a release, unless something is wrong with it."""

import json
from collections import Counter
from datetime import UTC, datetime

from cloudir.errors import BadInputError
from cloudir.evaluation import prompt_config as asking
from cloudir.publishing import storage
from cloudir.publishing.release import PublicItem, Release
from cloudir.scoring import pinning as scoring
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.store.session import Session
from cloudir.validation.checks import release_blockers


def create(settings: Settings, name: str, *, allow_shrink: bool = False) -> Release:
    store = Store(settings.home)
    with store.transaction() as session:
        _check_free(session, name)
        items = storage.final_items(session)
        losses = [] if allow_shrink else _losses(session, items)
    if not items:
        raise BadInputError(
            "There is nothing to release: no public item is final yet. Run cloudir crawl first."
        )
    if failures := release_blockers(store):
        raise _refusal(name, "validation fails", failures, "Correct that, and run cloudir crawl.")
    if losses:
        advice = "See cloudir release diff. If the loss is meant, pass --allow-shrink."
        raise _refusal(name, "the dataset has shrunk", losses, advice)
    # Through JSON, so that the hash is of what will be read back.
    frozen = json.loads(json.dumps([asking.freeze(settings, store), scoring.freeze(settings)]))
    release = Release(name, datetime.now(UTC), items, *frozen)
    with store.transaction() as session:
        _check_free(session, name)
        if storage.final_items(session) != items:
            raise BadInputError("The items changed while they were being frozen. Run this again.")
        storage.save(session, release, imported=False)
    store.publish()
    return release


def _check_free(session: Session, name: str) -> None:
    if storage.stored_hash_of(session, name):
        raise BadInputError(f"The release {name} exists, and never changes. Choose another name.")


def _losses(session: Session, items: tuple[PublicItem, ...]) -> list[str]:
    """Source by source, since one source's growth would hide the loss of another."""
    now = Counter(item.source for item in items)
    return [
        f"{source} has {now[source]:,} items, and had {count:,} in {last}"
        for last in session.values("releases.newest_made_here")
        for source, count in Counter(i.source for i in storage.public_items(session, last)).items()
        if now[source] < count
    ]


def _refusal(name: str, cause: str, details: list[str], advice: str) -> BadInputError:
    lines = [f"{name} was not created, because {cause}:", *(f"  {each}" for each in details)]
    return BadInputError("\n".join([*lines, advice]))
